/* A frame as Prometheus series. */
#pragma once

#include "export/exposition.h"
#include "frame/frame.h"

/* Of a table or of a program's own counters; further thread pools are summed as "other". */
enum { METRICS_MAX_ROWS = 32, METRICS_MAX_COUNTERS = 1000 };

/* `every_counter`: the frame holds only raw counters that the user asked for. */
void metrics_add_frame(struct exposition *exposition, const struct frame *frame,
                       bool every_counter);
