/* The tables `classes` and `holders`, as `heaptop heap` prints them. `holders` may be NULL. */
#pragma once

#include "base/buffer.h"
#include "frame/table.h"

void heap_page_text(struct buffer *out, const struct table *classes, const struct table *holders);
void heap_page_json(struct buffer *out, const struct table *classes, const struct table *holders);
