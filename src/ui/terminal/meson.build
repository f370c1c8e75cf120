sources += files(
  'charset.c',
  'input.c',
  'keyboard.c',
  'painter.c',
  'rescue.c',
  'signals.c',
  'terminal.c',
  'terminfo.c',
)
libraries += dependency('ncursesw')
