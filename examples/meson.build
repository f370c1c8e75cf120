example_collector = executable(
  'collector',
  'collector.c',
  c_args: strict_warnings,
  dependencies: publisher,
)
