sources += files(
  'digest.c',
  'event_log.c',
  'hidden_pauses.c',
  'histogram.c',
  'history.c',
  'recorded.c',
  'ring.c',
  'series.c',
  'stops.c',
)
