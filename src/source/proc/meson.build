sources += files(
  'cgroup.c',
  'memory_limit.c',
  'pages.c',
  'rss.c',
  'threads.c',
  'throttle.c',
  'totals.c',
)
