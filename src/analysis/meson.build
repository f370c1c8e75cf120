sources += files('collections.c')
