/* What the process list looks like. */
#pragma once

#include "source/discovery.h"
#include "ui/dashboard/console.h"

struct picker_list {
    struct candidates found; /* those that match the filter */
    size_t total;            /* before the filter */
    size_t selected;
    size_t top; /* the first one in view */
    char filter[64];
    bool typing;
    bool can_go_back;
    struct rect rows; /* where they were last drawn */
};

void picker_draw(struct picker_list *list, const struct console *console, struct canvas *canvas);
