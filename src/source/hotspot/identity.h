/* Who the JVM is and how it was started, for when it has no counters to say so. */
#pragma once

#include "frame/frame.h"
#include "source/hotspot/vm.h"

/* Zero-initialised, it knows nothing. */
struct identity {
    struct text name;
    struct text version;
    struct text command;
    struct text arguments;
    double heap_max;
};

void identity_read(struct identity *identity, const struct vm *vm);
/* Gives only what `so_far` lacks. */
void identity_publish(const struct identity *identity, const struct frame *so_far,
                      struct frame *part);
void identity_free(struct identity *identity);
