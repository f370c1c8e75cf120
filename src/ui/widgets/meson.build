sources += files(
  'chart.c',
  'gauge.c',
  'lines.c',
  'plot.c',
  'registry.c',
  'search.c',
  'selection.c',
  'sparkline.c',
  'text.c',
  'value.c',
  'widths.c',
)

subdir('regions')
subdir('table')
subdir('waits')
