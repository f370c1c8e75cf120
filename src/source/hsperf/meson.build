sources += files('perfdata.c')
