built_in_views = []
foreach name : [
  'overview', 'regions', 'threads', 'gc', 'pacing', 'native', 'allocations', 'runtime', 'counters',
  'host',
]
  if fs.exists(name + '.yaml')
    built_in_views += files(name + '.yaml')
  endif
endforeach

sources += custom_target(
  'built-in-views',
  input: built_in_views,
  output: 'built_in_views.c',
  command: [embed, '@OUTPUT@', 'built_in_views', '@INPUT@'],
)
