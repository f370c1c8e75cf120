/* From the tree of a trace to the few fields in which its bytes gather. */
#include "analysis/suspects.h"

#include "source/derived_metrics.h"

/* A row whose own objects take more than this is many objects, or the array that holds them. */
#define FAN_OUT_BYTES (4 * KIB)
#define FAN_OUT_SHARE 0.0005
/* A child that holds this much of its parent goes on with the same story. */
#define MAIN_SHARE 0.3
/* Another child that holds this much of their root is a story of its own. */
#define SIDE_SHARE 0.1
/* A holder that may have grown this much of what the likeliest has leaves a doubt. */
#define RIVAL_SHARE 0.1
/* A holder of other classes than the one that grew is taken for this much smaller. */
#define UNRELATED 0.25
/* And one that has not grown, for this much. */
#define OLD_SHARE 0.05

enum { MOST_ROWS = 4096, NO_CHILD = 0 };

struct holder_rows {
    const struct table *table;
    const double *bytes, *own_bytes, *parents;
    uint16_t heaviest[MOST_ROWS]; /* child of each row */
    uint16_t roots[MOST_ROWS];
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

static bool has_parent(const struct holder_rows *rows, size_t row)
{
    return rows->parents[row] >= 0 && rows->parents[row] < (double)row;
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

/* The last field of the program's or of an executor on the way to a row, or else its root. */
static size_t field_above(const struct holder_rows *rows, size_t row)
{
    for (; rows->roots[row] != row; row = (size_t)rows->parents[row]) {
        const size_t parent = (size_t)rows->parents[row];
        const char *owner = text_at(rows, "class", parent);
        const bool is_named = strchr(text_at(rows, "step", row), '.') != NULL;
        /* A thread's own fields tell a local variable from a ThreadLocal. */
        if ((is_named && (is_programs_own(owner) || text_ends_with(owner, "Executor"))) ||
            (parent == rows->roots[row] &&
             text_starts_with(text_at(rows, "root", parent), "thread "))) {
            break;
        }
    }
    return row;
}

/* `row` is where a path fans out, or ends. */
static struct holder describe(const struct holder_rows *rows, size_t field, size_t row)
{
    const size_t root = rows->roots[row];
    struct holder holder = {.bytes = rows->bytes[field]};
    holder.is_local = text_starts_with(text_at(rows, "step", field), "(local");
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

/* Down each heavy path to where it fans out. */
static void find_holders(struct holder_rows *rows, size_t count, struct traced_heap *trace)
{
    bool leads_on[MOST_ROWS] = {0};
    bool is_taken[MOST_ROWS] = {0};
    for (size_t row = 0; row < count; row++) {
        const bool is_root = isnan(rows->parents[row]) && rows->bytes[row] > 0;
        const size_t parent = has_parent(rows, row) ? (size_t)rows->parents[row] : row;
        rows->roots[row] = is_root ? (uint16_t)row : rows->roots[parent];
        trace->bytes += is_root ? rows->bytes[row] : 0;
        const bool is_heavy = rows->heaviest[parent] == row ||
                              rows->bytes[row] >= SIDE_SHARE * rows->bytes[rows->roots[row]];
        if (!is_root && !(leads_on[parent] && is_heavy)) {
            continue;
        }
        leads_on[row] = !fans_out(rows, row) && rows->heaviest[row] != NO_CHILD;
        const size_t field = field_above(rows, row);
        if (!leads_on[row] && !is_taken[field]) {
            is_taken[field] = true;
            add_holder(trace, describe(rows, field, row));
        }
    }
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
                               {0},
                               {0}};
    if (rows.bytes == NULL || rows.own_bytes == NULL || rows.parents == NULL) {
        return;
    }
    const size_t count = holders->row_count < MOST_ROWS ? holders->row_count : MOST_ROWS;
    /* Largest first, and a parent before its children. */
    for (size_t row = count; row-- > 0;) {
        if (has_parent(&rows, row)) {
            rows.heaviest[(size_t)rows.parents[row]] = (uint16_t)row;
        }
    }
    struct traced_heap trace = {.at = time};
    find_holders(&rows, count, &trace);
    /* What a spoiled trace has found need not be what matters, but it was there by then. */
    if (holders->quality == QUALITY_LOWER_BOUND) {
        suspects->spoiled_trace = suspects->last_trace.count == 0 ? trace : suspects->spoiled_trace;
        return;
    }
    suspects->first_trace = suspects->first_trace.count > 0 ? suspects->first_trace : trace;
    suspects->last_trace = trace;
    suspects->fullest_trace =
        trace.bytes >= suspects->fullest_trace.bytes ? trace : suspects->fullest_trace;
}

static double held_in(const struct traced_heap *trace, const struct holder *holder)
{
    const size_t index = index_of(trace, holder->name);
    return index < trace->count ? trace->holders[index].bytes : 0;
}

struct likely_holders suspects_likely_holders(const struct suspects *suspects,
                                              const struct traced_heap *last, double least,
                                              double least_growth)
{
    const struct traced_heap *first = &suspects->first_trace;
    const struct top_contributors grown = suspects_growth(&suspects->classes, "");
    const bool compares = last->bytes - first->bytes >= least_growth;
    struct likely_holders likely = {0};
    double best_weight = 0;
    double rival_weight = 0;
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
            likely = (struct likely_holders){holder, likely.best};
            rival_weight = best_weight;
            best_weight = weight;
        } else if (holder->bytes >= least && weight > rival_weight) {
            likely.rival = holder;
            rival_weight = weight;
        }
    }
    likely.rival = !compares && rival_weight >= RIVAL_SHARE * best_weight ? likely.rival : NULL;
    return likely;
}
