sources += files(
  'allocation.c',
  'counter_file.c',
  'gc_reading.c',
  'heap.c',
  'interpreter.c',
  'jstat.c',
  'pauses.c',
  'perfdata.c',
  'region_sampling.c',
  'runtime.c',
)
