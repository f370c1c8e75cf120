/* The descendants of a process, among which a launched program's JVM is looked for. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_FAMILY = 1024 };

/* Processes, each after its parent. */
struct family {
    pid_t members[MAX_FAMILY];
    size_t count;
};

void family_add_children(struct family *family, pid_t parent, struct buffer *scratch);
/* Start scripts often ask java for its version first. */
bool family_is_only_a_question(pid_t pid, struct buffer *scratch);
