sources += files('call_tree.c', 'flame.c')
