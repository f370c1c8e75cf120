/* From the tree of a trace to the few fields in which its bytes gather. */
#include "analysis/suspects.h"

#include "source/derived_metrics.h"

/* A row whose own objects take more than this is many objects, or the array that holds them. */
#define FAN_OUT_BYTES (4 * KIB)
#define FAN_OUT_SHARE 0.0005
/* A child that holds this much of its parent goes on with the same story. */
#define MAIN_SHARE 0.3
/* A holder of other classes than the one that grew is taken for this much smaller. */
#define UNRELATED 0.25
/* And one that has not grown, for this much. */
#define OLD_SHARE 0.05

enum { MOST_ROWS = 4096, NO_CHILD = 0 };

struct holder_rows {
    const struct table *table;
    const double *bytes, *own_bytes, *parents;
    uint16_t heaviest[MOST_ROWS]; /* child of each row */
};

static const char *text_at(const struct holder_rows *rows, const char *column, size_t row)
{
    const char *text = table_text_at(rows->table, column, row);
    return text != NULL ? text : "";
}

static bool is_programs_own(const char *class)
{
    return class[0] != '\0' && !text_ends_with(class, "[]") && !stack_frame_is_of_jdk(class);
}

static bool fans_out(const struct holder_rows *rows, size_t row)
{
    return rows->own_bytes[row] > fmax(FAN_OUT_BYTES, FAN_OUT_SHARE * rows->bytes[row]);
}

static void name_classes(const struct holder_rows *rows, size_t row, struct holder *holder)
{
    size_t bulk = row;
    const char *own = NULL;
    for (size_t at = row;; at = rows->heaviest[at]) {
        bulk = rows->own_bytes[at] > rows->own_bytes[bulk] ? at : bulk;
        own = own == NULL && is_programs_own(text_at(rows, "class", at))
                  ? text_at(rows, "class", at)
                  : own;
        if (rows->heaviest[at] == NO_CHILD ||
            !(rows->bytes[rows->heaviest[at]] >= MAIN_SHARE * rows->bytes[at])) {
            break;
        }
    }
    text_copy(holder->bulk_class, sizeof holder->bulk_class, text_at(rows, "class", bulk));
    text_copy(holder->class, sizeof holder->class, own != NULL ? own : holder->bulk_class);
}

/* Down the heaviest path to where it fans out. The last field of the program's before that holds
 * it. */
static struct holder describe(const struct holder_rows *rows, size_t root)
{
    size_t field = root;
    size_t row = root;
    while (!fans_out(rows, row) && rows->heaviest[row] != NO_CHILD) {
        const size_t child = rows->heaviest[row];
        const bool is_named = strchr(text_at(rows, "step", child), '.') != NULL;
        /* A thread's own fields tell a local variable from a ThreadLocal. */
        field = (is_named && is_programs_own(text_at(rows, "class", row))) ||
                        (row == root && text_starts_with(text_at(rows, "root", root), "thread "))
                    ? child
                    : field;
        row = child;
    }
    struct holder holder = {.bytes = rows->bytes[field]};
    char pool[SUSPECT_TEXT_SIZE];
    char name[SUSPECT_TEXT_SIZE + TEXT_MAX_SIZE + 8];
    const char *start = text_at(rows, "root", root);
    derived_metrics_pool_name(start, pool, sizeof pool);
    start = text_starts_with(start, "thread ") ? pool : start;
    if (field == root) {
        text_copy(holder.name, sizeof holder.name, start);
    } else {
        snprintf(name, sizeof name, "%s of %.*s", text_at(rows, "step", field), SUSPECT_TEXT_SIZE,
                 start);
        text_copy(holder.name, sizeof holder.name, name);
    }
    name_classes(rows, row, &holder);
    return holder;
}

static size_t index_of(const struct traced_heap *trace, const char *name)
{
    size_t index = 0;
    while (index < trace->count && !text_equals(trace->holders[index].name, name)) {
        index++;
    }
    return index;
}

static void add_holder(struct traced_heap *trace, struct holder holder)
{
    size_t index = index_of(trace, holder.name);
    if (index < trace->count) {
        const double bytes = trace->holders[index].bytes + holder.bytes;
        holder = trace->holders[index];
        holder.bytes = bytes;
    } else if (trace->count < KEPT_HOLDERS) {
        trace->count++;
    } else if (!(holder.bytes > trace->holders[--index].bytes)) {
        return;
    }
    for (; index > 0 && trace->holders[index - 1].bytes < holder.bytes; index--) {
        trace->holders[index] = trace->holders[index - 1];
    }
    trace->holders[index] = holder;
}

void suspects_add_holders(struct suspects *suspects, const struct table *holders, double time)
{
    if (holders == NULL || holders->stamp == suspects->holders_stamp) {
        return;
    }
    suspects->holders_stamp = holders->stamp;
    struct holder_rows rows = {holders,
                               table_cells(holders, "bytes"),
                               table_cells(holders, "own_bytes"),
                               table_cells(holders, "parent"),
                               {0}};
    if (rows.bytes == NULL || rows.own_bytes == NULL || rows.parents == NULL) {
        return;
    }
    const size_t count = holders->row_count < MOST_ROWS ? holders->row_count : MOST_ROWS;
    /* Largest first, and a parent before its children. */
    for (size_t row = count; row-- > 0;) {
        if (rows.parents[row] >= 0 && rows.parents[row] < (double)row) {
            rows.heaviest[(size_t)rows.parents[row]] = (uint16_t)row;
        }
    }
    struct traced_heap trace = {.at = time};
    for (size_t row = 0; row < count; row++) {
        if (isnan(rows.parents[row]) && rows.bytes[row] > 0) {
            trace.bytes += rows.bytes[row];
            add_holder(&trace, describe(&rows, row));
        }
    }
    /* What a spoiled trace has found need not be what matters, but it was there by then. */
    if (holders->quality == QUALITY_LOWER_BOUND) {
        suspects->spoiled_trace = suspects->last_trace.count == 0 ? trace : suspects->spoiled_trace;
        return;
    }
    suspects->first_trace = suspects->first_trace.count > 0 ? suspects->first_trace : trace;
    suspects->last_trace = trace;
}

static double held_in(const struct traced_heap *trace, const struct holder *holder)
{
    const size_t index = index_of(trace, holder->name);
    return index < trace->count ? trace->holders[index].bytes : 0;
}

const struct holder *suspects_growing_holder(const struct suspects *suspects, double least)
{
    const struct traced_heap *first = &suspects->first_trace;
    const struct traced_heap *last = &suspects->last_trace;
    const struct top_contributors grown = suspects_growth(&suspects->classes, "");
    const bool compares = last->bytes - first->bytes >= least;
    const struct holder *best = NULL;
    double best_weight = 0;
    for (const struct holder *holder = last->holders; holder < last->holders + last->count;
         holder++) {
        const bool is_related = grown.count == 0 ||
                                text_equals(grown.items[0].name, holder->class) ||
                                text_equals(grown.items[0].name, holder->bulk_class);
        const double maybe_new = fmax(holder->bytes - held_in(&suspects->spoiled_trace, holder),
                                      OLD_SHARE * holder->bytes);
        const double weight = compares ? holder->bytes - held_in(first, holder)
                                       : maybe_new * (is_related ? 1 : UNRELATED);
        if (holder->bytes >= least && weight > best_weight) {
            best = holder;
            best_weight = weight;
        }
    }
    return best;
}
