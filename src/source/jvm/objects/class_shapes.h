/* Where the instances of each class hold references, read when a trace first meets the class. */
#pragma once

#include "source/jvm/objects/class_book.h"

struct reference_run {
    uint32_t offset;
    uint32_t count;
};

struct class_shape {
    uint32_t first_run;
    uint32_t run_count;
    bool is_read;
    bool is_collection; /* one of the JDK's */
    bool is_inside;     /* an array of references, or a node or entry of such a collection */
    bool holds_softly;  /* its referent stays alive, though other paths say more of why */
};

struct class_shapes {
    struct class_book *book;
    struct class_shape *items; /* as the book's */
    struct reference_run *runs;
    size_t run_count;
    size_t run_capacity;
    int64_t referent_offset;
    uint64_t soft_class, final_class;
};

/* Good until the book is read again. */
void class_shapes_open(struct class_shapes *shapes, struct class_book *book);
void class_shapes_close(struct class_shapes *shapes);
const struct class_shape *class_shapes_get(struct class_shapes *shapes, uint32_t class);
