sources += files('charset.c', 'input.c', 'keyboard.c', 'rescue.c', 'signals.c', 'terminal.c')
libraries += dependency('ncursesw')
