sources += files(
  'chart.c',
  'gauge.c',
  'lines.c',
  'plot.c',
  'registry.c',
  'sparkline.c',
  'text.c',
  'value.c',
)
