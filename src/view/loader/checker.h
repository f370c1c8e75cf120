/*
 * What libcyaml lacks. Before it loads, a pass over the document writes out the short forms and the
 * defaults, and finds what libcyaml would refuse, to tell where that is and what was meant.
 */
#pragma once

#include "view/loader/document.h"
#include "view/loader/schema.h"

/* What a mapping passes down to those inside it. */
struct surroundings {
    const char *table;
    uint32_t units; /* a bit for the unit of each value that is drawn */
    bool draws_numbers;
};

struct checker {
    struct document *document;
    const void *context; /* for the shapes' own functions */
    struct surroundings around;
    size_t panel_count;
    struct error *err;
};

bool checker_check(struct checker *checker, const struct shape *shape, struct item *item);

/* Sets the error, with its place. Returns false. */
bool checker_refuse(const struct checker *checker, struct place place, const char *remedy,
                    const char *format, ...) PRINTF_LIKE(4, 5);
