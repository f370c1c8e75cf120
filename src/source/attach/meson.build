sources += files('client.c', 'listener.c', 'log_folder.c', 'logging.c', 'temp_folder.c')
