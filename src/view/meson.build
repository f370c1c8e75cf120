if fs.exists('keys.c')
  sources += files('keys.c')
endif
