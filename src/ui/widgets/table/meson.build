sources += files(
  'footnotes.c',
  'grid.c',
  'outline.c',
  'rows.c',
  'sheet.c',
  'table.c',
  'tracks.c',
)
