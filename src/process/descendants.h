/* The descendants of a process, among which a launched program's JVM is looked for. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_DESCENDANTS = 1024 };

/* Processes, each after its parent. */
struct descendants {
    pid_t members[MAX_DESCENDANTS];
    size_t count;
};

void descendants_add_children(struct descendants *found, pid_t parent, struct buffer *scratch);
/* Start scripts often ask java for its version first. */
bool descendants_is_only_a_question(pid_t pid, struct buffer *scratch);
