sources += files(
  'decode.c',
  'live.c',
)
