sources += files('state_file.c')
