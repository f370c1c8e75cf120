/* For tests of the panels that take keys: reading lines off the screen, acting, and made-up data.
 */
#pragma once

#include "unit/ui/support/render.h"

/* The line that holds `part`, from there on, with runs of blanks as one and no border. */
char *line_from(const char *screen, const char *part);
/* Fails unless the blank-separated words first occur in this order. */
void assert_in_order(const char *screen, const char *words);

struct widget_outcome stage_act(struct stage *stage, enum action action);
/* Clicks where `text` was last drawn. */
struct widget_outcome stage_click(struct stage *stage, const char *text);
/* The line that was last drawn as selected, as line_from gives it; empty for none. */
char *selected_text(const struct stage *stage);

/* Adds a row to the frame's threads. Its pool is its name with a last "-N" as "-*". */
void add_thread(struct frame *frame, const char *name, double tid, double alloc_rate);
/* Regions of 1 MiB, by the letters of the legend; a capital is full, a small one a quarter. */
void set_regions(struct frame *frame, const char *letters);
/* Returns the frame's copy, for the test to fill in further. */
struct event *add_event(struct frame *frame, enum event_kind kind, const char *name, double start,
                        double duration);
