/* What a container runtime, a journal or a terminal has put around a JVM's line. */
#pragma once

#include "base/string_view.h"
#include "source/jvm/gclog/line_splitter.h"
#include "source/stream/decoders.h"

/* The line without its JSON, colours and no-break spaces. It may lie in `room`. */
struct string_view wrappers_remove(const struct decoders *decoders, struct string_view line,
                                   char room[LINE_LIMIT]);
/* Of the words before a JVM's line, those that say whose it is: no times, and no stream's name. */
void wrappers_label(struct string_view prefix, char *label, size_t size);
