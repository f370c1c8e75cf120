/* Reads a JVM's heap and classes without bringing any of it back from swap. */
#pragma once

#include "process/pages.h"
#include "source/jvm/vm/forwarding.h"

struct careful_reader {
    struct reader reader; /* the one to use */
    const struct reader *plain;
    const struct process *process; /* NULL when there is only a reader */
    struct pages pages;
    bool minds_swap;
    /* ZGC's heap is read at an offset with this bit set, and through the view that is in use. */
    uint64_t heap_bit;
    uint64_t view_address;
    uint64_t view;
};

/* It must stay where it is. */
void careful_reader_open(struct careful_reader *careful, const struct reader *plain,
                         const struct process *process, const struct forwarding *forwarding);
/* Looks again whether the host swaps, and which view of the heap is in use. */
void careful_reader_refresh(struct careful_reader *careful);
void careful_reader_close(struct careful_reader *careful);
