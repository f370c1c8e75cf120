sources += files(
  'charset.c',
  'input.c',
  'keyboard.c',
  'painter.c',
  'paste.c',
  'rescue.c',
  'signals.c',
  'terminal.c',
  'terminfo.c',
)
libraries += dependency('ncursesw')
