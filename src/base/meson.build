sources += files(
  'buffer.c',
  'clock.c',
  'errands.c',
  'error.c',
  'file.c',
  'memory.c',
  'stop.c',
  'string_pool.c',
  'text.c',
  'thread.c',
  'units.c',
)
