/* Leaves in a frame only the names that /proc shows to every user of the host. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/options/main_class.h"

/* Zero-initialised, it is ready. */
struct public_names {
    double refresh_due;
    bool is_hidden; /* /proc shows other users nothing of the process */
    char process[PROCESS_NAME_SIZE];
    struct public_thread *threads; /* a cache, at tid % capacity */
    size_t capacity;
};

/* It reads the process's command line, and so may block. */
void public_names_apply(struct public_names *names, const struct process *process,
                        const struct process_stat *stat, struct frame *frame);
void public_names_free(struct public_names *names);
