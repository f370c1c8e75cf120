sources += files(
  'cgroup.c',
  'memory_limit.c',
  'threads.c',
  'throttle.c',
  'totals.c',
)
