sources += files(
  'heap_map.c',
  'occupancy.c',
  'palette.c',
  'region_totals.c',
  'regions.c',
  'tiling.c',
)
