#include "source/derived_metrics.h"

#include "base/memory.h"
#include "frame/region.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The cell value that stands for a state; NaN, which equals nothing, when no region has had it. */
static double state_id(const struct table *table, enum region_state state)
{
    uint32_t id = 0;
    return string_pool_find(&table->strings, region_state_name(state), &id) ? id : (double)NAN;
}

static void add_region_figures(struct derived_metrics *derived, struct frame *frame)
{
    const struct table *table = frame_table(frame, "regions");
    if (table == NULL || table->row_count == 0) {
        return;
    }
    const double *states = table_cells(table, "state");
    const double *sizes = table_cells(table, "size");
    const double free_id = state_id(table, REGION_FREE);
    const double uncommitted_id = state_id(table, REGION_UNCOMMITTED);
    double free_count = 0;
    double free_bytes = 0;
    double run = 0;
    double longest = 0;
    double smallest = INFINITY;
    for (size_t row = 0; row < table->row_count; row++) {
        const double size = sizes != NULL ? sizes[row] : (double)NAN;
        smallest = size < smallest ? size : smallest;
        if (states != NULL && (states[row] == free_id || states[row] == uncommitted_id)) {
            free_count++;
            free_bytes += size;
            run += size;
            longest = run > longest ? run : longest;
        } else {
            run = 0;
        }
    }
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"regions.count", (double)table->row_count},
        {"regions.size", smallest},
        {"regions.free", free_count},
        {"regions.longest_free_run", longest},
        {"regions.fragmentation", round((1 - longest / free_bytes) * 1000) / 1000},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        /* A source that has set one, or said why it cannot be had, knows better. */
        const struct scalar *given = scalars_find(&frame->metrics, figures[i].name);
        if (given == NULL || scalar_is_blank(given) || (derived->own_figures >> i & 1) != 0) {
            derived->own_figures |= 1U << i;
            scalar_qualify(frame_set(frame, figures[i].name, figures[i].value), table->quality,
                           table->note.chars);
        }
    }
}

/* As in G1, C2 and log4j, where a digit is part of a word. */
static bool is_in_word(const char *name, const char *digits, const char *after)
{
    const bool follows_initial = digits > name && isupper((unsigned char)digits[-1]) &&
                                 (digits == name + 1 || !isalnum((unsigned char)digits[-2]));
    return (follows_initial && *after != '\0') || isalpha((unsigned char)*after);
}

void derived_metrics_pool_name(const char *name, char *pool, size_t size)
{
    size_t length = 0;
    for (const char *at = name; *at != '\0' && length + 1 < size;) {
        const char *after = at;
        while (isdigit((unsigned char)*after) ||
               (after > at && *after == '.' && isdigit((unsigned char)after[1]))) {
            after++;
        }
        if (after > at && !is_in_word(name, at, after)) {
            pool[length++] = '*';
        } else {
            after += strcspn(after, "0123456789");
            length += text_copy_bytes(pool + length, size - length, at, (size_t)(after - at));
        }
        at = after;
    }
    pool[length] = '\0';
}

static void add_thread_pools(struct frame *frame)
{
    if (frame_table(frame, "threads") == NULL) {
        return;
    }
    struct table *table = frame_add_table(frame, "threads");
    /* A GC log's table lasts, and gains rows at its end. */
    const double *had = table_cells(table, "pool");
    if (had != NULL && (table->row_count == 0 || !isnan(had[table->row_count - 1]))) {
        return;
    }
    table_touch(table);
    const struct column *names = table_find(table, "name");
    struct column *pools = table_column(table, "pool");
    for (size_t row = 0; row < table->row_count; row++) {
        const char *name = table_text(table, names, row);
        char pool[NAME_MAX_SIZE];
        if (name != NULL) {
            derived_metrics_pool_name(name, pool, sizeof pool);
            table_set_text(table, pools, row, pool);
        }
    }
}

/* A total may fall only to correct a worse estimate, and `alloc.total` not even then. */
static void hold_totals(struct scalars *peaks, struct scalars *metrics)
{
    for (size_t i = 0; i < metrics->count; i++) {
        struct scalar *metric = &metrics->items[i];
        struct scalar *peak = scalars_add_like(peaks, metric, i);
        if (metric->kind != KIND_COUNTER || metric->quality == QUALITY_ABSENT || peak == NULL) {
            continue;
        }
        const bool corrects =
            metric->quality > peak->quality && !text_equals(metric->name, "alloc.total");
        if (metric->number < peak->number && !corrects) {
            scalar_set_number(metric, peak->number);
            scalar_qualify(metric, QUALITY_STALE,
                           "the last good value; its source has fallen back");
        } else {
            peak->number = metric->number;
            peak->quality = metric->quality;
        }
    }
}

/* A concurrent cycle frees memory before it ends, which outdates the figure from the last one. */
static void cap_live_estimate(struct frame *frame)
{
    const struct scalar *live = scalars_find(&frame->metrics, "heap.live");
    const struct scalar *used = scalars_find(&frame->metrics, "heap.used");
    if (live != NULL && used != NULL && live->quality == QUALITY_ESTIMATE &&
        used->quality == QUALITY_EXACT && live->number > used->number) {
        scalar_qualify(frame_set(frame, "heap.live", used->number), QUALITY_ESTIMATE,
                       "no more than is in use now; a collection is freeing memory");
    }
}

/* The two were read at different instants, or from different sources. */
static void raise_to(struct frame *frame, const char *name, const char *least, const char *why)
{
    const double number = frame_number(frame, least);
    if (frame_number(frame, name) < number) {
        scalar_qualify(frame_set(frame, name, number), QUALITY_LOWER_BOUND, why);
    }
}

void derived_metrics_renew(struct derived_metrics *derived, struct frame *frame)
{
    raise_to(frame, "heap.committed", "heap.used", "at least what is in use; the heap is growing");
    raise_to(frame, "heap.max", "heap.committed", "at least what is committed");
    cap_live_estimate(frame);
    add_region_figures(derived, frame);
    hold_totals(&derived->peaks, &frame->metrics);
}

void derived_metrics_add(struct derived_metrics *derived, struct frame *frame)
{
    derived->own_figures = 0;
    add_thread_pools(frame);
    promotion_add(&derived->promotion, frame);
    derived_metrics_renew(derived, frame);
}

void derived_metrics_free(struct derived_metrics *derived)
{
    scalars_free(&derived->peaks);
}
