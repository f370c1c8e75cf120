sources += files(
  'address_map.c',
  'buckets.c',
  'chart.c',
  'findings.c',
  'gauge.c',
  'heatmap.c',
  'histogram.c',
  'lines.c',
  'plot.c',
  'reason.c',
  'registry.c',
  'row_history.c',
  'search.c',
  'selection.c',
  'sparkline.c',
  'text.c',
  'value.c',
  'widths.c',
)

subdir('flame')
subdir('regions')
subdir('table')
subdir('waits')
