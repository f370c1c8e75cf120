sources += files(
  'cgroup.c',
  'threads.c',
  'throttle.c',
  'totals.c',
)
