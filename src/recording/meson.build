sources += files(
  'codec.c',
  'compression.c',
  'event_codec.c',
  'scalar_codec.c',
  'summary.c',
  'summary_codec.c',
  'table_codec.c',
  'wire.c',
)
libraries += dependency('libzstd')
