sources += files(
  'catalogue.c',
  'catalogue/gc.c',
  'catalogue/heap.c',
  'catalogue/native.c',
  'catalogue/process.c',
  'catalogue/runtime.c',
  'catalogue/threads.c',
  'event.c',
  'frame.c',
  'scalars.c',
  'table.c',
  'value.c',
)
