/* The stacks of the table `sites`, as flame-graph tools read them: "outer;inner;class bytes". */
#include "export/format.h"

#include "base/memory.h"

#include <stdlib.h>

struct collapsed {
    const char *measure;
    struct table *sites; /* the latest; its figures count from when sampling began */
    struct error absence;
};

static void *open_measure(const char *measure)
{
    struct collapsed *collapsed = memory_alloc(1, sizeof *collapsed);
    collapsed->measure = measure;
    collapsed->sites = table_new("sites");
    return collapsed;
}

static void *open_allocated(const struct metric_filter *selection)
{
    (void)selection;
    return open_measure("bytes");
}

static void *open_live(const struct metric_filter *selection)
{
    (void)selection;
    return open_measure("live_bytes");
}

static bool keep_sites(void *state, const struct frame *frame, struct buffer *out,
                       struct error *err)
{
    (void)out;
    (void)err;
    struct collapsed *collapsed = state;
    const struct table *sites = frame_find_table(frame, "sites");
    const struct column *measure = table_find(sites, collapsed->measure);
    if (sites != NULL && sites->quality != QUALITY_ABSENT && measure != NULL &&
        measure->quality != QUALITY_ABSENT) {
        table_copy(collapsed->sites, sites);
    } else if (sites != NULL) {
        const bool lacks_table = sites->quality == QUALITY_ABSENT || measure == NULL;
        error_set(&collapsed->absence, "%s", text_get(lacks_table ? &sites->note : &measure->note));
    }
    return true;
}

static bool has_sites(const void *state, struct error *err)
{
    const struct collapsed *collapsed = state;
    const char *why = collapsed->absence.cause;
    return collapsed->sites->quality != QUALITY_ABSENT ||
           error_set(err, "there are no stacks to print: %s",
                     why[0] != '\0' ? why : "only a JVM watched with --agent has them");
}

/* Rows that differ in their thread or line alone become one line. */
static void print_stacks(const struct table *sites, const char *measure, struct buffer *out)
{
    struct string_pool stacks = {0};
    struct buffer line = {0};
    double *sums = memory_alloc(sites->row_count + 1, sizeof *sums);
    for (size_t row = 0; row < sites->row_count; row++) {
        const char *stack = table_text_at(sites, "stack", row);
        const char *class = table_text_at(sites, "class", row);
        const double value = table_number(table_find(sites, measure), row);
        if (stack != NULL && class != NULL && value > 0) {
            const bool is_remainder = text_equals(stack, class);
            buffer_clear(&line);
            buffer_printf(&line, "%s%s%s", stack, is_remainder ? "" : ";",
                          is_remainder ? "" : class);
            sums[string_pool_intern(&stacks, buffer_text(&line))] += value;
        }
    }
    for (uint32_t i = 0; i < stacks.count; i++) {
        buffer_printf(out, "%s %.0f\n", string_pool_get(&stacks, i), sums[i]);
    }
    free(sums);
    buffer_free(&line);
    string_pool_free(&stacks);
}

static void finish_collapsed(void *state, struct buffer *out)
{
    struct collapsed *collapsed = state;
    print_stacks(collapsed->sites, collapsed->measure, out);
    table_free(collapsed->sites);
    free(collapsed);
}

const struct export_format collapsed_format = {
    .name = "collapsed",
    .open = open_allocated,
    .add = keep_sites,
    .has_result = has_sites,
    .finish = finish_collapsed,
};

const struct export_format collapsed_live_format = {
    .name = "collapsed-live",
    .open = open_live,
    .add = keep_sites,
    .has_result = has_sites,
    .finish = finish_collapsed,
};
