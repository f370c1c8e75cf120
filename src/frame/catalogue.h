/* The vocabulary: every metric, table and column, with its unit and meaning. */
#pragma once

#include "frame/value.h"

#include <stddef.h>

/* A metric, or a column of a table. */
struct definition {
    const char *name;
    enum unit unit;
    enum kind kind;
    const char *meaning;
};

struct table_definition {
    const char *name;
    const char *key; /* the column that tells a row from frame to frame */
    const char *meaning;
    const struct definition *columns; /* ends with a NULL name */
};

/* One file under catalogue/. Both lists end with a NULL name. */
struct topic {
    const char *title;
    const struct definition *metrics;
    const struct table_definition *tables;
};

/* NULL past the last one. */
const struct topic *catalogue_topic(size_t index);

/* NULL for an unknown name. */
const struct definition *catalogue_metric(const char *name);
const struct table_definition *catalogue_table(const char *name);
const struct definition *catalogue_column(const char *table, const char *name);
