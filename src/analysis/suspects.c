#include "analysis/suspects.h"

#define OTHER_CLASSES "[others]"

const char *suspects_short_class(const char *class)
{
    const char *dot = strrchr(class, '.');
    return dot != NULL && strchr(class, ' ') == NULL ? dot + 1 : class;
}

/* With no column of sizes, each row counts as 1. False when the table is not a new one. */
static bool follow(struct breakdown *breakdown, const struct table *table, const char *name_column,
                   const char *size_column)
{
    if (table == NULL || table->row_count == 0 || table->stamp == breakdown->stamp) {
        return false;
    }
    const struct column *names = table_find(table, name_column);
    const struct column *sizes = size_column != NULL ? table_find(table, size_column) : NULL;
    breakdown->stamp = table->stamp;
    breakdown->last.count = 0;
    breakdown->last.total = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        top_contributors_add(&breakdown->last, table_text(table, names, row),
                             size_column != NULL ? table_number(sizes, row) : 1);
    }
    if (breakdown->first.count == 0) {
        breakdown->first = breakdown->last;
    }
    return true;
}

static void follow_classes(struct suspects *suspects, const struct table *classes)
{
    const bool has_live = table_cells(classes, "live_bytes") != NULL;
    if (classes == NULL || (suspects->classes_are_live && !has_live)) {
        return;
    }
    if (has_live && !suspects->classes_are_live) {
        suspects->classes.first.count = 0;
        suspects->classes_are_live = true;
    }
    follow(&suspects->classes, classes, "class", has_live ? "live_bytes" : "bytes");
}

static void add_allocated_classes(struct suspects *suspects, const struct table *classes)
{
    const double *rates = table_cells(classes, "alloc_rate");
    for (size_t row = 0; rates != NULL && row < classes->row_count; row++) {
        const char *name = table_text_at(classes, "class", row);
        if (name != NULL && !text_equals(name, OTHER_CLASSES)) {
            top_contributors_add(&suspects->allocated_classes, name, rates[row]);
        }
    }
}

static void find_top_site(const struct table *sites, const char *column, struct contributor *top,
                          uint32_t *stack)
{
    const double *amounts = table_cells(sites, column);
    size_t best = 0;
    for (size_t row = 0; amounts != NULL && row < sites->row_count; row++) {
        best = amounts[row] > amounts[best] || isnan(amounts[best]) ? row : best;
    }
    const char *site = amounts != NULL && sites->row_count > 0 && amounts[best] > 0
                           ? table_text_at(sites, "site", best)
                           : NULL;
    const char *class = site != NULL ? table_text_at(sites, "class", best) : NULL;
    if (class == NULL) {
        return;
    }
    char name[2 * TEXT_MAX_SIZE];
    snprintf(name, sizeof name, "%s from %s", suspects_short_class(class), site);
    text_copy(top->name, sizeof top->name, name);
    top->amount = amounts[best];
    const char *text = table_text_at(sites, "stack", best);
    *stack = stack_parse(text != NULL ? text : "");
}

bool suspects_add_tables(struct suspects *suspects, const struct frame *frame)
{
    const struct table *sites = frame_table(frame, "sites");
    if (sites != NULL && sites->stamp != suspects->sites_stamp) {
        suspects->sites_stamp = sites->stamp;
        find_top_site(sites, "live_bytes", &suspects->live_site, &suspects->live_stack);
        find_top_site(sites, "bytes", &suspects->busy_site, &suspects->busy_stack);
    }
    follow_classes(suspects, frame_table(frame, "classes"));
    add_allocated_classes(suspects, frame_table(frame, "classes"));
    follow(&suspects->pools, frame_table(frame, "threads"), "pool", NULL);
    follow(&suspects->native, frame_table(frame, "native"), "category", "committed");
    return follow(&suspects->resident, frame_table(frame, "resident"), "area", "bytes");
}

struct top_contributors suspects_growth(const struct breakdown *breakdown, const char *except)
{
    struct top_contributors growth = {0};
    for (size_t i = 0; i < breakdown->last.count; i++) {
        const struct contributor *row = &breakdown->last.items[i];
        if (!text_equals(row->name, except) && !text_equals(row->name, OTHER_CLASSES)) {
            top_contributors_add(&growth, row->name,
                                 row->amount -
                                     top_contributors_amount(&breakdown->first, row->name));
        }
    }
    return growth;
}
