sources += files(
  'arguments.c',
  'commands.c',
  'help.c',
)
