# In the order of their tabs.
built_in_views = files(
  'overview.yaml',
  'regions.yaml',
  'threads.yaml',
  'gc.yaml',
  'pacing.yaml',
  'native.yaml',
  'allocations.yaml',
  'runtime.yaml',
  'counters.yaml',
  'host.yaml',
  'heap.yaml',
)

sources += custom_target(
  'built-in-views',
  input: built_in_views,
  output: 'built_in_views.c',
  command: [embed, '@OUTPUT@', 'built_in_views', '@INPUT@'],
)
