sources += files(
  'g1_young.c', 'numbering.c', 'pacing.c', 'pause_counts.c', 'poller.c', 'reading.c', 'record.c',
  'ring.c', 'rings.c', 'story.c', 'story_cover.c', 'story_cycles.c', 'trim.c', 'watchpoint.c',
  'zgc_pauses.c',
)
