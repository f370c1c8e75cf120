sources += files('reader.c')
