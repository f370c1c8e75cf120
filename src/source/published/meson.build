sources += files(
  'layout.c',
  'published.c',
  'ring.c',
  'threads.c',
)
