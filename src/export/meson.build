sources += files(
  'collapsed.c',
  'csv.c',
  'exposition.c',
  'format.c',
  'json.c',
  'jsonl.c',
  'listen_address.c',
  'metrics.c',
  'openmetrics.c',
  'selection.c',
  'server.c',
  'trace.c',
)
libraries += dependency('libmicrohttpd').partial_dependency(compile_args: true, includes: true)
