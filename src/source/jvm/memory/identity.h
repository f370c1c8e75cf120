/* Who the JVM is and how it was started. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/vm/vm.h"

/* Up to 1 MiB of text, as it was read. */
struct words {
    char *text; /* NULL when it could not be read */
    bool is_cut;
};

/* Zero-initialised, it knows nothing. */
struct identity {
    struct text name;
    struct text version;
    struct words command;
    struct words arguments;
    double heap_max;
};

void identity_read(struct identity *identity, const struct vm *vm);
/* Gives the command line, which the counters may have cut, and what else `upstream` lacks. */
void identity_publish(const struct identity *identity, const struct frame *upstream,
                      struct frame *part);
void identity_free(struct identity *identity);
