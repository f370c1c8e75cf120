sources += files(
  'concurrent.c', 'numbering.c', 'pacing.c', 'poller.c', 'record.c', 'ring.c', 'rings.c', 'story.c',
  'trim.c', 'watchpoint.c',
)
