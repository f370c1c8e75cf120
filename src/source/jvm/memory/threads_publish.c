#include "source/jvm/memory/threads.h"

#include <math.h>

/* Threads are paced and evacuate only as they allocate, so so little unseen work cannot matter. */
#define NEGLIGIBLE_BYTES MIB

static const char reset_note[] =
    "the JVM resets paced time each cycle while it logs gc+stats, as under --attach";
static const char unseen_note[] = "threads that ended unseen are missing";

static void fill_allocation(struct threads *threads, double uptime, struct table *table)
{
    struct column *totals = table_column(table, "alloc_total");
    struct column *rates = table_column(table, "alloc_rate");
    for (size_t row = 0; row < threads->count; row++) {
        struct tracked_thread *thread = &threads->items[row];
        totals->cells[row] = thread->told_total = thread->allocated;
        rates->cells[row] = thread->told_rate =
            rate_update(&thread->rate, uptime, thread->allocated);
    }
}

static void fill_identities(const struct threads *threads, struct table *table)
{
    struct column *names = table_column(table, "name");
    struct column *tids = table_column(table, "tid");
    struct column *states = table_column(table, "state");
    for (size_t row = 0; row < threads->count; row++) {
        const struct tracked_thread *thread = &threads->items[row];
        table_set_text(table, names, row,
                       thread->known.name[0] != '\0' ? thread->known.name : NULL);
        table_set_text(table, states, row, thread->state);
        tids->cells[row] = thread->known.tid;
    }
}

static void publish_allocation(struct threads *threads, double uptime, struct frame *part)
{
    const double rate = rate_update(&threads->rate, uptime, threads->allocated);
    frame_set(part, "alloc.total", threads->allocated);
    frame_set(part, "alloc.rate", rate);
    if (isnan(threads->exited) && !isnan(threads->allocated)) {
        scalar_qualify(frame_set(part, "alloc.total", threads->allocated), QUALITY_LOWER_BOUND,
                       unseen_note);
        scalar_qualify(frame_set(part, "alloc.rate", rate), QUALITY_LOWER_BOUND, unseen_note);
    }
}

/* A sum over all threads, of which the JVM keeps no share for those that have ended. */
static struct scalar *set_sum(const struct threads *threads, struct frame *part, const char *name,
                              double sum)
{
    struct scalar *scalar = frame_set(part, name, sum);
    const double unseen = threads->exited - threads->ended.allocated;
    if (isnan(unseen) || unseen > NEGLIGIBLE_BYTES) {
        scalar_qualify(scalar, QUALITY_LOWER_BOUND, unseen_note);
    }
    return scalar;
}

static void publish_pacing(const struct threads *threads, struct frame *part)
{
    if (!threads->pacing.paces) {
        frame_set_absent(part, "pacing.time", threads->pacing.absent);
        return;
    }
    struct scalar *total =
        set_sum(threads, part, "pacing.time", round_to_microseconds(threads_paced_time(threads)));
    if (threads->pacing_resets) {
        scalar_qualify(total, QUALITY_LOWER_BOUND, reset_note);
    }
}

static void fill_pacing(const struct threads *threads, struct table *table)
{
    struct column *column = table_column(table, "paced_time");
    if (!threads->pacing.paces) {
        column_qualify(column, QUALITY_ABSENT, threads->pacing.absent);
        return;
    }
    for (size_t row = 0; row < threads->count; row++) {
        column->cells[row] = round_to_microseconds(threads->items[row].known.paced_time);
    }
    if (threads->pacing_resets) {
        column_qualify(column, QUALITY_LOWER_BOUND, reset_note);
    }
}

static const char *why_no_evacuation(const struct threads *threads)
{
    return threads->pacing.buffer_offset >= 0 ? NULL
           : threads->pacing.applies
               ? "the layout of this JVM's evacuation buffers was not recognised"
               : "known only under Shenandoah";
}

static void publish_evacuation(const struct threads *threads, struct frame *part)
{
    if (why_no_evacuation(threads) != NULL) {
        frame_set_absent(part, "evacuation.bytes", why_no_evacuation(threads));
        return;
    }
    double sum = threads->ended.evacuated;
    for (size_t row = 0; row < threads->count; row++) {
        sum += fmax(threads->items[row].evacuated, 0);
    }
    set_sum(threads, part, "evacuation.bytes", sum);
}

static void fill_evacuation(const struct threads *threads, struct table *table)
{
    struct column *column = table_column(table, "evacuated_bytes");
    if (why_no_evacuation(threads) != NULL) {
        column_qualify(column, QUALITY_ABSENT, why_no_evacuation(threads));
        return;
    }
    for (size_t row = 0; row < threads->count; row++) {
        column->cells[row] = threads->items[row].evacuated;
    }
}

void threads_rest(struct threads *threads, double until)
{
    rate_rest(&threads->rate, until);
    for (size_t i = 0; until > 0 && i < threads->count; i++) {
        rate_rest(&threads->items[i].rate, until);
    }
}

void threads_publish(struct threads *threads, double uptime, bool with_table, struct frame *part)
{
    publish_allocation(threads, uptime, part);
    publish_pacing(threads, part);
    publish_evacuation(threads, part);
    if (with_table) {
        struct table *table = frame_begin_table(part, "threads");
        table_resize(table, threads->count);
        fill_identities(threads, table);
        fill_allocation(threads, uptime, table);
        fill_pacing(threads, table);
        fill_evacuation(threads, table);
    }
}

/* `row_count` if it has none. Rows keep their places until the next sample. */
static size_t row_of(struct tracked_thread *thread, const double *tids, size_t row_count)
{
    if (thread->row >= row_count || tids[thread->row] != thread->known.tid) {
        thread->row = 0;
        while (thread->row < row_count && tids[thread->row] != thread->known.tid) {
            thread->row++;
        }
    }
    return thread->row;
}

bool threads_patch(struct threads *threads, double uptime, struct patch *patch)
{
    const struct table *table = frame_table(patch->frame, "threads");
    const double *tids = table_cells(table, "tid");
    if (tids == NULL) {
        return false;
    }
    for (struct tracked_thread *thread = threads->items; thread < threads->items + threads->count;
         thread++) {
        const double rate = rate_update(&thread->rate, uptime, thread->allocated);
        if (!same_number(thread->told_total, thread->allocated) ||
            !same_number(thread->told_rate, rate)) {
            const size_t row = row_of(thread, tids, table->row_count);
            thread->told_total = thread->allocated;
            thread->told_rate = rate;
            patch_cell(patch, "threads", "alloc_total", row, thread->allocated);
            patch_cell(patch, "threads", "alloc_rate", row, rate);
        }
    }
    return patch_metric(patch, "alloc.total", threads->allocated) &&
           patch_metric(patch, "alloc.rate",
                        rate_update(&threads->rate, uptime, threads->allocated));
}
