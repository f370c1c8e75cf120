sources += files(
  'maps.c',
  'process.c',
  'process_file.c',
  'rate.c',
)
