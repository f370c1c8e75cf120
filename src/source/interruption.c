#include "source/interruption.h"

#include "base/memory.h"

#include <math.h>

#define SHORTEST 1.0
/* A target so large, or a machine so busy, that every sample is slow must still get its rates. */
#define TIMES_THE_USUAL 4.0
/* Rates span about a second, and those of threads are then shown for another. */
#define RECOVERY 2.5
#define WHY "heaptop's sampling was interrupted a moment ago"

bool interruption_notice_in_lull(struct interruption *interruption, double began, double ended)
{
    const bool interrupted = ended - began > SHORTEST + TIMES_THE_USUAL * interruption->usual;
    if (interrupted) {
        interruption->doubted_until = ended + RECOVERY;
    }
    return interrupted;
}

bool interruption_notice(struct interruption *interruption, double began, double ended)
{
    const bool interrupted = interruption_notice_in_lull(interruption, began, ended);
    interruption->usual = ended - began;
    return interrupted;
}

static void qualify(struct frame *frame, const char *name, enum quality quality, const char *why)
{
    const double number = frame_number(frame, name);
    if (!isnan(number)) {
        scalar_qualify(frame_set(frame, name, number), quality, why);
    }
}

void interruption_mark_old_stat(struct interruption *interruption, struct frame *frame)
{
    static const char *const names[] = {"process.rss", "process.threads", "process.cpu.time"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        qualify(frame, names[i], QUALITY_STALE, "/proc cannot be read; raise 'ulimit -n'");
    }
    interruption->doubted_until = frame->uptime + RECOVERY;
}

static void withhold_column(struct table *threads, const char *name)
{
    if (table_find(threads, name) != NULL) {
        struct column *column = table_column(threads, name);
        for (size_t row = 0; row < threads->row_count; row++) {
            column->cells[row] = NAN;
        }
        column_qualify(column, QUALITY_ABSENT, WHY);
        table_touch(threads);
    }
}

void interruption_withhold_rates(const struct interruption *interruption, struct frame *frame)
{
    if (frame->uptime >= interruption->doubted_until) {
        return;
    }
    qualify(frame, "alloc.rate", QUALITY_ABSENT, WHY);
    qualify(frame, "process.cpu", QUALITY_ABSENT, WHY);
    qualify(frame, "process.cpu.with_threads", QUALITY_ABSENT, WHY);
    if (frame_table(frame, "threads") != NULL) {
        withhold_column(frame_add_table(frame, "threads"), "alloc_rate");
        withhold_column(frame_add_table(frame, "threads"), "cpu");
    }
}
