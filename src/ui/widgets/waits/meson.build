sources += files(
  'collection_detail.c',
  'collections.c',
  'cycles.c',
  'event_style.c',
  'events.c',
  'lanes.c',
  'moment.c',
  'pauses.c',
  'strip.c',
  'timeline.c',
)
