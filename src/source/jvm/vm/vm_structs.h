/* The tables in which HotSpot describes its own structures to debuggers. */
#pragma once

#include "source/jvm/vm/image.h"

/* Fields are named "Type::field". */
struct tables {
    struct name_map offsets;
    struct name_map statics;
    struct name_map sizes;
    struct name_map constants;
};

/* Takes what can be read, up to 16384 entries of each table. */
void vm_structs_read(struct tables *tables, const struct reader *reader, const struct image *image);
void vm_structs_free(struct tables *tables);
