/* jstat's output options: their columns, and the counters behind each. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

struct jstat_option {
    const char *name;    /* without its dash */
    const char *columns; /* separated by blanks */
};

/* NULL past the last one. */
const struct jstat_option *jstat_option_at(size_t index);

/* The columns are those of the jstat that came with the target's own JDK. */
void jstat_add_header(struct buffer *out, const struct jstat_option *option,
                      const struct frame *frame, bool timestamp);
void jstat_add_row(struct buffer *out, const struct jstat_option *option, const struct frame *frame,
                   bool timestamp);
/* NAME=VALUE, sorted by name. Like jstat, it leaves out `sun.*` unless `unsupported`. */
void jstat_add_snap(struct buffer *out, const struct frame *frame, bool unsupported);
