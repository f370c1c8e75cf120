sources += files('charset.c', 'input.c', 'rescue.c', 'signals.c', 'terminal.c')
libraries += dependency('ncursesw')
