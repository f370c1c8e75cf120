sources += files('ownership.c', 'sums.c', 'timeline.c', 'totals.c')
