#include "source/on_screen.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

/* A screen is drawn more often than this. */
#define SHOWN_FOR 2.0

static const struct {
    const char *name;
    enum shown_table table;
} tables[] = {
    {"classes", SHOWN_CLASSES}, {"frames", SHOWN_STACKS},  {"threads", SHOWN_THREADS},
    {"resident", SHOWN_AREAS},  {"mappings", SHOWN_AREAS}, {"region_classes", SHOWN_REGION},
};

void on_screen_note(struct on_screen *on_screen, const char *table, double row)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!text_equals(table, tables[i].name)) {
            continue;
        }
        if (tables[i].table == SHOWN_REGION) {
            on_screen->region = row;
        }
        on_screen->until[tables[i].table] = clock_monotonic() + SHOWN_FOR;
    }
}

uint32_t on_screen_tables(const struct on_screen *on_screen, double now)
{
    uint32_t shown = 0;
    for (enum shown_table table = 0; table < SHOWN_LIMIT; table++) {
        shown |= now < on_screen->until[table] ? SHOWN_BIT(table) : 0;
    }
    return shown;
}
