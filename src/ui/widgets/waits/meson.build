sources += files(
  'collection_detail.c',
  'recent_collections.c',
  'cycles.c',
  'event_style.c',
  'events.c',
  'lanes.c',
  'moment.c',
  'pauses.c',
  'polled_phases.c',
  'strip.c',
  'timeline.c',
)
