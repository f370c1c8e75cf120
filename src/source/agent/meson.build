sources += files(
  'allocations.c',
  'barriers.c',
  'launching.c',
  'library.c',
  'link.c',
  'naming.c',
  'profile.c',
  'scaling.c',
  'sites.c',
)
