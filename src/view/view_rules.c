#include "view/view_rules.h"

#include "base/memory.h"
#include "view/suggest.h"

#include <strings.h>

const char *view_widget_name(size_t type)
{
    static const char *const names[WIDGET_LIMIT] = {
        [WIDGET_ROWS] = "rows",
        [WIDGET_COLUMNS] = "columns",
        [WIDGET_CHART] = "chart",
        [WIDGET_GAUGE] = "gauge",
        [WIDGET_VALUE] = "value",
        [WIDGET_SPARKLINE] = "sparkline",
        [WIDGET_HISTOGRAM] = "histogram",
        [WIDGET_HEATMAP] = "heatmap",
        [WIDGET_TEXT] = "text",
        [WIDGET_TABLE] = "table",
        [WIDGET_REGIONS] = "regions",
        [WIDGET_REGION_TOTALS] = "region_totals",
        [WIDGET_TIMELINE] = "timeline",
        [WIDGET_EVENTS] = "events",
        [WIDGET_CYCLES] = "cycles",
        [WIDGET_PAUSES] = "pauses",
        [WIDGET_ADDRESS_MAP] = "address_map",
        [WIDGET_FLAME] = "flame",
        [WIDGET_FINDINGS] = "findings",
        [WIDGET_HOLDERS] = "holders",
        [WIDGET_STACKS] = "stacks",
    };
    return type < WIDGET_LIMIT ? names[type] : NULL;
}

/* Walks a list, or the one value that stands for a list. Start with NULL. */
static const struct item *entry_after(const struct item *list, const struct item *entry)
{
    if (list == NULL || list->kind != ITEM_LIST) {
        return entry == NULL ? list : NULL;
    }
    return entry == NULL ? list->first : entry->next;
}

static bool has_type(const struct item *panel, enum widget_type type)
{
    const char *text = item_text(panel, "type");
    return text != NULL && strcasecmp(text, view_widget_name(type)) == 0;
}

bool rules_begin_view(struct checker *checker, struct item *view)
{
    const struct item *alerts = item_find(view, "alerts");
    if (alerts != NULL) {
        return checker_refuse(checker, alerts->key_place,
                              "it belongs in ~/.config/heaptop/config.yaml",
                              "'alerts' cannot stand in a view");
    }
    const struct item *stray =
        item_find(view, "panels") != NULL ? item_find(view, "panels") : item_find(view, "type");
    return stray == NULL ||
           checker_refuse(checker, stray->key_place,
                          "start with 'rows:', and put this in an entry of that list",
                          "'%s' cannot stand at the top of a view", stray->key);
}

static bool refuse_untyped(const struct checker *checker, const struct item *panel)
{
    static const char *const deciding[] = {"type", "rows", "panels"};
    for (const struct item *item = panel->first; item != NULL; item = item->next) {
        struct suggestion suggestion = suggestion_for(item->key);
        for (size_t i = 0; i < COUNT_OF(deciding); i++) {
            suggestion_offer(&suggestion, deciding[i]);
        }
        if (suggestion.best[0] != '\0') {
            error_set(checker->err, "unknown key '%s' in this panel", item->key);
            suggestion_advise(&suggestion, "", checker->err);
            return document_blame(checker->document, item->key_place, checker->err);
        }
    }
    return checker_refuse(
        checker, panel->place,
        "write 'type: chart' or another widget, or split it with 'panels:' or 'rows:'",
        "this panel needs 'type'");
}

bool rules_begin_panel(struct checker *checker, struct item *panel)
{
    if (++checker->panel_count >= VIEW_MAX_PANELS) {
        return checker_refuse(checker, panel->place, "",
                              "a view holds fewer than %d rows and panels", VIEW_MAX_PANELS);
    }
    if (item_find(panel, "type") != NULL) {
        return true;
    }
    const bool has_rows = item_find(panel, "rows") != NULL;
    if (!has_rows && item_find(panel, "panels") == NULL) {
        return refuse_untyped(checker, panel);
    }
    document_add_text(checker->document, panel, "type",
                      view_widget_name(has_rows ? WIDGET_ROWS : WIDGET_COLUMNS));
    return true;
}

/* `value:`, with its `label`, `color` and `detail`, is a list of one series. */
static bool gather_series(const struct checker *checker, struct item *panel)
{
    static const char *const keys[] = {"value", "label", "color", "detail"};
    const struct item *series = item_find(panel, "series");
    struct item *single = document_new_item(checker->document, ITEM_MAPPING, panel->place);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct item *item = item_take(panel, keys[i]);
        if (item != NULL && series != NULL) {
            return checker_refuse(checker, item->key_place, "move it into an entry of 'series'",
                                  "'%s' cannot stand beside 'series'", keys[i]);
        }
        if (item != NULL) {
            item_append(single, item);
        }
    }
    if (single->first != NULL) {
        single->key = "series";
        item_append(panel, single);
    }
    const bool may_show_events =
        has_type(panel, WIDGET_HISTOGRAM) || has_type(panel, WIDGET_HEATMAP);
    if (single->first != NULL || series != NULL || has_type(panel, WIDGET_TIMELINE) ||
        (may_show_events && item_find(panel, "kinds") != NULL &&
         item_find(panel, "table") == NULL)) {
        return true;
    }
    return checker_refuse(checker, panel->place,
                          "write 'value: heap.used', or a list under 'series'",
                          "this %s has nothing to show", item_text(panel, "type"));
}

bool rules_check_table(const char *name, struct error *err)
{
    const struct table_definition *definition = expression_table(name);
    if (definition != NULL) {
        return true;
    }
    struct suggestion suggestion = suggestion_for(name);
    suggestion_offer(&suggestion, "counters");
    for (size_t i = 0; catalogue_topic(i) != NULL; i++) {
        for (definition = catalogue_topic(i)->tables; definition->name != NULL; definition++) {
            suggestion_offer(&suggestion, definition->name);
        }
    }
    error_set(err, "unknown table '%s'", name);
    return suggestion_advise(&suggestion, "'heaptop metrics' lists the tables", err);
}

/* `sort` and `group` may name a column by its label. */
static void follow_label(const struct item *panel, const char *key)
{
    struct item *item = item_find(panel, key);
    const struct item *columns = item_find(panel, "columns");
    if (item == NULL || item->text == NULL || columns == NULL) {
        return;
    }
    for (const struct item *column = entry_after(columns, NULL); column != NULL;
         column = entry_after(columns, column)) {
        const char *label = item_text(column, "label");
        if (label != NULL && text_equals(label, item->text) && item_text(column, "value") != NULL) {
            item->text = item_text(column, "value");
            item->on_one_line = false;
            return;
        }
    }
}

static bool check_row_keys(const struct checker *checker, const struct item *panel)
{
    static const char *const keys[] = {"filter", "row_label"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct item *item = item_find(panel, keys[i]);
        if (item != NULL && item_find(panel, "table") == NULL) {
            return checker_refuse(checker, item->key_place, "", "'%s' needs 'table'", keys[i]);
        }
    }
    return true;
}

static bool check_distribution(const struct checker *checker, const struct item *panel)
{
    const struct item *series = item_find(panel, "series");
    const struct item *kinds = item_find(panel, "kinds");
    if (series != NULL && kinds != NULL) {
        return checker_refuse(checker, kinds->key_place, "",
                              "give either 'kinds' or a value, not both");
    }
    const bool shows_one = has_type(panel, WIDGET_HISTOGRAM) ||
                           (item_find(panel, "table") != NULL && !has_type(panel, WIDGET_FLAME));
    if (shows_one && series != NULL && series->kind == ITEM_LIST && item_count(series) > 1) {
        return checker_refuse(checker, series->key_place, "give each series a panel of its own",
                              "this %s shows one value", item_text(panel, "type"));
    }
    return true;
}

/* A size across its parent's direction would have no effect. */
static bool check_directions(const struct checker *checker, const struct item *parent,
                             const char *list_key, const char *idle_key, const char *remedy)
{
    const struct item *list = item_find(parent, list_key);
    for (const struct item *child = entry_after(list, NULL); child != NULL;
         child = entry_after(list, child)) {
        const struct item *idle = item_find(child, idle_key);
        if (idle != NULL) {
            return checker_refuse(checker, idle->key_place, remedy,
                                  "an entry of '%s' has no '%s' of its own", list_key, idle_key);
        }
    }
    return true;
}

static bool check_frame_keys(const struct checker *checker, const struct item *panel)
{
    const struct item *item =
        item_find(panel, "title") != NULL ? item_find(panel, "title") : item_find(panel, "border");
    return item == NULL || !(has_type(panel, WIDGET_ROWS) || has_type(panel, WIDGET_COLUMNS)) ||
           checker_refuse(checker, item->key_place, "set it on a widget inside",
                          "a group of panels has no '%s'", item->key);
}

bool rules_prepare_layout(struct checker *checker, struct item *parent)
{
    return check_directions(checker, parent, "rows", "width",
                            "put the panel in a list of 'panels'") &&
           check_directions(checker, parent, "panels", "height",
                            "set it on the row that holds the panel");
}

bool rules_prepare_panel(struct checker *checker, struct item *panel)
{
    follow_label(panel, "sort");
    follow_label(panel, "group");
    bool takes_series = false;
    for (enum widget_type type = 0; type < WIDGET_LIMIT; type++) {
        takes_series = takes_series || ((WITH_SERIES & ONLY(type)) != 0 && has_type(panel, type));
    }
    return rules_prepare_layout(checker, panel) && check_frame_keys(checker, panel) &&
           check_row_keys(checker, panel) &&
           (!takes_series || (gather_series(checker, panel) && check_distribution(checker, panel)));
}

void rules_enter_panel(struct checker *checker, const void *record)
{
    const struct panel *panel = record;
    checker->around = (struct surroundings){
        .table = panel->table != NULL ? expression_table(panel->table)->name : NULL,
        .draws_numbers = (WITH_SERIES & ONLY(panel->type)) != 0 && panel->type != WIDGET_VALUE,
    };
}

void rules_enter_measure(struct checker *checker, const void *record)
{
    (void)record;
    checker->around.units = 0;
}

bool rules_prepare_threshold(struct checker *checker, struct item *threshold)
{
    return (item_find(threshold, "above") != NULL) != (item_find(threshold, "below") != NULL) ||
           checker_refuse(checker, threshold->place, "",
                          "a threshold needs either 'above' or 'below'");
}
