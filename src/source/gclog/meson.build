sources += files(
  'archives.c',
  'collections.c', 'cycle_builder.c', 'decorators.c', 'file.c', 'follower.c', 'format.c', 'lines.c',
  'live.c', 'options.c', 'parser.c', 'scan.c', 'sums.c', 'tally.c', 'title.c', 'watch.c',
)
