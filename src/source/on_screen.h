/* Which of the tables that are dear to keep fresh a screen is showing. Any thread may use it. */
#pragma once

#include <stdint.h>

enum shown_table {
    SHOWN_CLASSES,
    SHOWN_STACKS,
    SHOWN_THREADS,
    SHOWN_AREAS,
    SHOWN_REGION,
    SHOWN_LIMIT
};

#define SHOWN_BIT(table) (UINT32_C(1) << (table))

/* Zero-initialised, nothing is. */
struct on_screen {
    _Atomic double until[SHOWN_LIMIT]; /* on the monotonic clock */
    _Atomic double region;
};

/* `row` is the region, for `region_classes`. */
void on_screen_note(struct on_screen *on_screen, const char *table, double row);
/* By SHOWN_BIT. */
uint32_t on_screen_tables(const struct on_screen *on_screen, double now);
