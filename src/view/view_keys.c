/*
 * Every key of a view. A new one needs a member in view.h and a row here. The tests then ask for
 * its line in docs/views.md, and say how to write the JSON Schema anew.
 */
#include "view/shapes.h"
#include "view/view_rules.h"

#define WEEK (7 * 86400.0)

enum { MAX_SERIES = 32, MAX_THRESHOLDS = 8, MAX_CELLS = 10000, MAX_RANK = 1000000 };

const char *widget_type_name(size_t type)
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
    };
    return type < WIDGET_LIMIT ? names[type] : NULL;
}

static const char *units(size_t index)
{
    return index < UNIT_LIMIT ? unit_name((enum unit)index) : NULL;
}

static const char *event_kinds(size_t index)
{
    /* Sums go by the name of pauses. */
    return index < EVENT_PAUSE_SUM ? event_kind_name((enum event_kind)index) : NULL;
}

static const struct field threshold_fields[] = {
    {"above", "the value from which up the colour holds", FIELD_EXPRESSION,
     FIELD_NUMBER | FIELD_ON_SCALE, POINTER_MEMBER(struct threshold, above)},
    {"below", "the value from which down the colour holds", FIELD_EXPRESSION,
     FIELD_NUMBER | FIELD_ON_SCALE, POINTER_MEMBER(struct threshold, below)},
    {"color", "a role of the theme", FIELD_CHOICE, MEMBER(struct threshold, color),
     .choices = role_name, .fallback = "warning"},
    {"label", "its name on a chart", FIELD_TEXT, MEMBER(struct threshold, label)},
    {0},
};

static const struct shape threshold_shape = {
    .name = "threshold",
    .size = sizeof(struct threshold),
    .fields = threshold_fields,
    .short_key = "above",
    .prepare = threshold_prepare,
};

/* Keys that a panel, a series and a column have in common. */
#define UNIT_KEY(type)                                                                             \
    "unit", "how to show the number, where its own unit is not wanted", FIELD_CHOICE,              \
        MEMBER(type, unit), .choices = units, .unset = UNIT_LIMIT
#define WHEN_KEY(type)                                                                             \
    "when", "shown only while this condition holds", FIELD_EXPRESSION,                             \
        FIELD_INSTANT | FIELD_NUMBER, POINTER_MEMBER(type, when)
#define PRIORITY_KEY(type)                                                                         \
    "priority", "when room is short, the lowest gives way first", FIELD_INTEGER,                   \
        MEMBER(type, priority), .least = -MAX_RANK, .most = MAX_RANK
#define THRESHOLDS_KEY(type)                                                                       \
    "thresholds", "values at which the colour changes", FIELD_RECORD, FIELD_LIST,                  \
        LIST_MEMBER(type, thresholds, threshold_count), .shape = &threshold_shape,                 \
                                                        .most = MAX_THRESHOLDS

static const struct field series_fields[] = {
    {"value", "an expression, such as heap.used", FIELD_EXPRESSION,
     FIELD_REQUIRED | FIELD_IN_ROW | FIELD_MEASURE, POINTER_MEMBER(struct view_series, value)},
    {"label", "its name", FIELD_TEXT, MEMBER(struct view_series, label)},
    {"color", "a role of the theme", FIELD_CHOICE, MEMBER(struct view_series, color),
     .choices = role_name, .unset = ROLE_LIMIT},
    {"max", "its own full scale", FIELD_EXPRESSION, FIELD_NUMBER | FIELD_ON_SCALE,
     POINTER_MEMBER(struct view_series, max)},
    {"detail", "text to show after the value, with {expressions}", FIELD_TEMPLATE,
     POINTER_MEMBER(struct view_series, detail)},
    {UNIT_KEY(struct view_series)},
    {WHEN_KEY(struct view_series)},
    {THRESHOLDS_KEY(struct view_series)},
    {0},
};

static const struct shape series_shape = {
    .name = "series",
    .size = sizeof(struct view_series),
    .fields = series_fields,
    .short_key = "value",
    .begin = measure_begin,
};

static const struct field column_fields[] = {
    {"value", "a column of the table, or an expression over its columns", FIELD_EXPRESSION,
     FIELD_REQUIRED | FIELD_IN_ROW | FIELD_MEASURE, POINTER_MEMBER(struct view_column, value)},
    {"label", "its heading", FIELD_TEXT, MEMBER(struct view_column, label)},
    {"style", "how to draw a cell", FIELD_CHOICE, MEMBER(struct view_column, style),
     WORDS("number", "bar", "sparkline")},
    {"aggregate", "what a group or the total shows", FIELD_CHOICE,
     MEMBER(struct view_column, aggregate), WORDS("auto", "sum", "avg", "min", "max", "none")},
    {"width", "in cells", FIELD_INTEGER, MEMBER(struct view_column, width), .least = 1,
     .most = MAX_CELLS},
    {"optional", "hide it while no row has a value", FIELD_SWITCH,
     MEMBER(struct view_column, optional)},
    {"max", "the full scale of a bar", FIELD_EXPRESSION,
     FIELD_IN_ROW | FIELD_NUMBER | FIELD_ON_SCALE, POINTER_MEMBER(struct view_column, max)},
    {UNIT_KEY(struct view_column)},
    {PRIORITY_KEY(struct view_column)},
    {WHEN_KEY(struct view_column)},
    {THRESHOLDS_KEY(struct view_column)},
    {0},
};

static const struct shape column_shape = {
    .name = "column",
    .size = sizeof(struct view_column),
    .fields = column_fields,
    .short_key = "value",
    .begin = measure_begin,
};

static const struct shape panel_shape;

static const struct field panel_fields[] = {
    {"type", "the widget", FIELD_CHOICE, MEMBER(struct panel, type), .choices = widget_type_name},
    {"title", "shown in its border", FIELD_TEXT, MEMBER(struct panel, title)},
    {"height", "among rows: cells (8), a part (30%), shares (2fr) or fit", FIELD_EXTENT,
     MEMBER(struct panel, height), .fallback = "1fr"},
    {"width", "among panels: cells (8), a part (30%), shares (2fr) or fit", FIELD_EXTENT,
     MEMBER(struct panel, width), .fallback = "1fr"},
    {"min_height", "the fewest lines worth showing", FIELD_INTEGER,
     MEMBER(struct panel, min_height), .most = MAX_CELLS},
    {"min_width", "the fewest columns worth showing", FIELD_INTEGER,
     MEMBER(struct panel, min_width), .most = MAX_CELLS},
    {"border", "draw a border around it", FIELD_SWITCH, MEMBER(struct panel, border),
     .fallback = "true"},
    {PRIORITY_KEY(struct panel)},
    {WHEN_KEY(struct panel)},

    {"rows", "panels, from top to bottom", FIELD_RECORD, FIELD_LIST | FIELD_REQUIRED,
     LIST_MEMBER(struct panel, children, child_count), .shape = &panel_shape, .least = 1,
     .only = ONLY(WIDGET_ROWS)},
    {"panels", "panels, from left to right", FIELD_RECORD, FIELD_LIST | FIELD_REQUIRED,
     LIST_MEMBER(struct panel, children, child_count), .shape = &panel_shape, .least = 1,
     .only = ONLY(WIDGET_COLUMNS)},

    {"value", "an expression: short for one series", FIELD_EXPRESSION, FIELD_SHORT,
     .only = WITH_SERIES},
    {"label", "the label of that series", FIELD_TEXT, FIELD_SHORT, .only = WITH_SERIES},
    {"color", "the colour of that series", FIELD_CHOICE, FIELD_SHORT, .choices = role_name,
     .only = WITH_SERIES},
    {"detail", "the detail of that series", FIELD_TEMPLATE, FIELD_SHORT, .only = WITH_SERIES},
    {"series", "the values to show", FIELD_RECORD, FIELD_LIST,
     LIST_MEMBER(struct panel, series, series_count), .shape = &series_shape, .least = 1,
     .most = MAX_SERIES, .only = WITH_SERIES},
    {"min", "the bottom of the scale", FIELD_EXPRESSION, FIELD_NUMBER | FIELD_ON_SCALE,
     POINTER_MEMBER(struct panel, min), .only = WITH_BOUNDS},
    {"max", "the top of the scale", FIELD_EXPRESSION, FIELD_NUMBER | FIELD_ON_SCALE,
     POINTER_MEMBER(struct panel, max), .only = WITH_BOUNDS},
    {"scale", "how values are spaced", FIELD_CHOICE, MEMBER(struct panel, scale),
     WORDS("linear", "log"), .only = WITH_SCALE},
    {"style", "how series are drawn", FIELD_CHOICE, MEMBER(struct panel, style),
     WORDS("line", "area", "stacked"), .only = ONLY(WIDGET_CHART)},
    {"buckets", "how many bars", FIELD_INTEGER, MEMBER(struct panel, buckets), .least = 1,
     .most = 256, .only = ONLY(WIDGET_HISTOGRAM)},
    {UNIT_KEY(struct panel), .only = WITH_VALUES},
    {THRESHOLDS_KEY(struct panel), .only = WITH_VALUES & ~DISTRIBUTIONS},
    {"legend", "say what the colours mean", FIELD_SWITCH, MEMBER(struct panel, legend),
     .fallback = "true",
     .only = ONLY(WIDGET_CHART) | ONLY(WIDGET_HEATMAP) | ONLY(WIDGET_REGIONS) |
             ONLY(WIDGET_REGION_TOTALS) | ONLY(WIDGET_TIMELINE)},
    {"window", "the time shown, where it should not follow the screen's zoom", FIELD_DURATION,
     MEMBER(struct panel, window), .least = 0.1, .most = WEEK,
     .only = ONLY(WIDGET_CHART) | ONLY(WIDGET_SPARKLINE) | DISTRIBUTIONS |
             ONLY(WIDGET_REGION_TOTALS) | ONLY(WIDGET_TIMELINE) | ONLY(WIDGET_PAUSES) |
             ONLY(WIDGET_FINDINGS)},

    {"text", "text, with {expressions}", FIELD_TEMPLATE, FIELD_REQUIRED,
     POINTER_MEMBER(struct panel, text), .only = ONLY(WIDGET_TEXT)},
    {"color", "a role of the theme", FIELD_CHOICE, MEMBER(struct panel, color),
     .choices = role_name, .unset = ROLE_LIMIT, .only = ONLY(WIDGET_TEXT)},

    {"table", "a table that 'heaptop metrics' lists, such as threads", FIELD_TEXT, FIELD_REQUIRED,
     MEMBER(struct panel, table), .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_FLAME)},
    {"table", "take the value from each row of this table", FIELD_TEXT, MEMBER(struct panel, table),
     .only = DISTRIBUTIONS},
    {"table", "the regions to draw", FIELD_TEXT, MEMBER(struct panel, table),
     .only = ONLY(WIDGET_ADDRESS_MAP)},
    {"row_label", "what names a row", FIELD_EXPRESSION, FIELD_IN_ROW | FIELD_INSTANT,
     POINTER_MEMBER(struct panel, label), .only = DISTRIBUTIONS},
    {"filter", "show only the rows for which this holds", FIELD_EXPRESSION,
     FIELD_IN_ROW | FIELD_INSTANT | FIELD_NUMBER, POINTER_MEMBER(struct panel, filter),
     .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_FLAME) | DISTRIBUTIONS},
    {"stack", "a row's frames, outermost first, joined by ;", FIELD_EXPRESSION,
     FIELD_REQUIRED | FIELD_IN_ROW | FIELD_INSTANT, POINTER_MEMBER(struct panel, label),
     .only = ONLY(WIDGET_FLAME)},
    {"leaf", "one more frame, after the innermost", FIELD_EXPRESSION, FIELD_IN_ROW | FIELD_INSTANT,
     POINTER_MEMBER(struct panel, group), .only = ONLY(WIDGET_FLAME)},
    {"columns", "what to show of each row", FIELD_RECORD, FIELD_LIST,
     LIST_MEMBER(struct panel, columns, column_count), .shape = &column_shape, .least = 1,
     .most = MAX_SERIES, .only = ONLY(WIDGET_TABLE)},
    {"group", "fold the rows that agree in this", FIELD_EXPRESSION, FIELD_IN_ROW | FIELD_INSTANT,
     POINTER_MEMBER(struct panel, group), .only = ONLY(WIDGET_TABLE)},
    {"sort", "a column, its label, or an expression", FIELD_EXPRESSION, FIELD_IN_ROW,
     POINTER_MEMBER(struct panel, sort), .only = ONLY(WIDGET_TABLE)},
    {"order", "the direction of the sort", FIELD_CHOICE, MEMBER(struct panel, order),
     WORDS("auto", "ascending", "descending"), .only = ONLY(WIDGET_TABLE)},
    {"total", "add a row of totals", FIELD_SWITCH, MEMBER(struct panel, total),
     .only = ONLY(WIDGET_TABLE)},
    {"limit", "the most rows to show", FIELD_INTEGER, MEMBER(struct panel, limit), .least = 1,
     .most = MAX_RANK, .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_EVENTS) | ONLY(WIDGET_CYCLES)},
    {"empty", "what to say when there are no rows", FIELD_TEXT, MEMBER(struct panel, empty),
     .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_EVENTS) | ONLY(WIDGET_HISTOGRAM)},

    {"color_by", "what a region's colour tells", FIELD_CHOICE, MEMBER(struct panel, color_by),
     WORDS("state", "fill", "live", "age", "generation"), .only = ONLY(WIDGET_REGIONS)},
    {"lanes", "which lanes to draw", FIELD_CHOICE, FIELD_LIST,
     LIST_MEMBER(struct panel, lanes, lane_count),
     WORDS("phases", "pauses", "safepoints", "pacing", "stalls", "throttling", "marks"), .least = 1,
     .most = MAX_SERIES, .only = ONLY(WIDGET_TIMELINE)},
    {"kinds", "which kinds of event", FIELD_CHOICE, FIELD_LIST,
     LIST_MEMBER(struct panel, kinds, kind_count), .choices = event_kinds, .least = 1,
     .most = MAX_SERIES, .only = ONLY(WIDGET_EVENTS) | DISTRIBUTIONS},
    {"min_duration", "leave out shorter events", FIELD_DURATION, MEMBER(struct panel, min_duration),
     .fallback = "0", .most = WEEK, .only = ONLY(WIDGET_EVENTS)},
    {0},
};

static const struct shape panel_shape = {
    .name = "panel",
    .size = sizeof(struct panel),
    .fields = panel_fields,
    .has_variants = true,
    .begin = panel_begin,
    .prepare = panel_prepare,
};

static const struct field view_fields[] = {
    {"name", "what --view calls it; by default the file's name", FIELD_TEXT,
     MEMBER(struct view, name), .check = check_plain_name},
    {"title", "its tab", FIELD_TEXT, MEMBER(struct view, title)},
    {"description", "one line for 'heaptop views'", FIELD_TEXT, MEMBER(struct view, description)},
    {"order", "its place among the tabs", FIELD_INTEGER, MEMBER(struct view, order), .least = 1,
     .most = MAX_RANK},
    {"hidden", "give it no tab", FIELD_SWITCH, MEMBER(struct view, hidden)},
    {WHEN_KEY(struct view)},
    {"rows", "a list of panels, from top to bottom", FIELD_RECORD, FIELD_LIST | FIELD_REQUIRED,
     LIST_MEMBER(struct view, root.children, root.child_count), .shape = &panel_shape, .least = 1},
    {0},
};

const struct shape view_shape = {
    .name = "view",
    .size = sizeof(struct view),
    .fields = view_fields,
    .begin = view_begin,
    .prepare = layout_prepare,
};
