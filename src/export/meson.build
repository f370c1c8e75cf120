sources += files(
  'json.c',
  'jsonl.c',
)
