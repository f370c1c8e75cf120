sources += files(
  'archives.c', 'backlog.c', 'collections.c', 'decorators.c', 'file.c', 'follower.c', 'format.c',
  'lines.c', 'live.c', 'options.c', 'parser.c', 'scan.c', 'title.c', 'trigger.c', 'watch.c',
)
