sources += files(
  'grid.c',
  'outline.c',
  'rows.c',
  'sheet.c',
  'table.c',
  'tracks.c',
)
