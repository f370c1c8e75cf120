/*
 * Every key of a view. A new one needs a member in view.h and a row here. The tests then ask for
 * its line in docs/views.md, and say how to write the JSON Schema anew.
 */
#include "view/loader/loader.h"
#include "view/schemas.h"
#include "view/view_rules.h"

#define WEEK (7 * 86400.0)

enum { MAX_SERIES = 32, MAX_THRESHOLDS = 8, MAX_CELLS = 10000, MAX_RANK = 1000000 };

static const char *units(size_t index)
{
    return index < UNIT_LIMIT ? unit_name((enum unit)index) : NULL;
}

/* The `choices` of their keys fill these. */
static cyaml_strval_t unit_words[UNIT_LIMIT];
static cyaml_strval_t role_words[ROLE_LIMIT];
static cyaml_strval_t widget_words[WIDGET_LIMIT];

static cyaml_strval_t column_style_words[] = {
    {"number", COLUMN_NUMBER}, {"bar", COLUMN_BAR}, {"sparkline", COLUMN_SPARKLINE}};
static cyaml_strval_t column_aggregate_words[] = {
    {"auto", AGGREGATE_AUTO}, {"sum", AGGREGATE_SUM}, {"avg", AGGREGATE_AVG},
    {"min", AGGREGATE_MIN},   {"max", AGGREGATE_MAX}, {"none", AGGREGATE_NONE}};
static cyaml_strval_t scale_words[] = {{"linear", SCALE_LINEAR}, {"log", SCALE_LOG}};
static cyaml_strval_t style_words[] = {
    {"line", CHART_LINE}, {"area", CHART_AREA}, {"stacked", CHART_STACKED}};
static cyaml_strval_t order_words[] = {
    {"auto", ORDER_AUTO}, {"ascending", ORDER_ASCENDING}, {"descending", ORDER_DESCENDING}};
static cyaml_strval_t color_by_words[] = {{"state", REGIONS_BY_STATE},
                                          {"fill", REGIONS_BY_FILL},
                                          {"live", REGIONS_BY_LIVE},
                                          {"age", REGIONS_BY_AGE},
                                          {"generation", REGIONS_BY_GENERATION}};
/* Sums go by the name of pauses. */
static cyaml_strval_t kind_words[] = {{"pause", EVENT_PAUSE},
                                      {"phase", EVENT_PHASE},
                                      {"pacing", EVENT_PACING},
                                      {"stall", EVENT_STALL},
                                      {"safepoint", EVENT_SAFEPOINT},
                                      {"alert", EVENT_ALERT},
                                      {"mark", EVENT_MARK},
                                      {"exit", EVENT_EXIT},
                                      {"cycle", EVENT_CYCLE},
                                      {"throttle", EVENT_THROTTLE},
                                      {"gap", EVENT_GAP},
                                      {"lock", EVENT_LOCK}};
static cyaml_strval_t lane_words[] = {{"phases", LANE_PHASES},         {"pauses", LANE_PAUSES},
                                      {"safepoints", LANE_SAFEPOINTS}, {"pacing", LANE_PACING},
                                      {"stalls", LANE_STALLS},         {"locks", LANE_LOCKS},
                                      {"throttling", LANE_THROTTLING}, {"marks", LANE_MARKS}};
static const cyaml_schema_value_t lane_schema = {
    CYAML_VALUE_ENUM(CYAML_FLAG_STRICT, enum lane, lane_words, CYAML_ARRAY_LEN(lane_words))};
static const cyaml_schema_value_t kind_schema = {
    CYAML_VALUE_ENUM(CYAML_FLAG_STRICT, enum event_kind, kind_words, CYAML_ARRAY_LEN(kind_words))};

static const cyaml_schema_field_t threshold_fields[] = {
    EXPRESSION_KEY(struct threshold, above, "above", "the value from which up the colour holds",
                   .flags = FIELD_NUMBER | FIELD_ON_SCALE),
    EXPRESSION_KEY(struct threshold, below, "below", "the value from which down the colour holds",
                   .flags = FIELD_NUMBER | FIELD_ON_SCALE),
    CHOICE_KEY(struct threshold, color, role_words, "color", "a role of the theme",
               .choices = role_name, .fallback = "warning"),
    TEXT_KEY(struct threshold, label, "label", "its name on a chart"),
    CYAML_FIELD_END,
};

static const struct shape threshold_shape = {
    .name = "threshold",
    .value = MAPPING_OF(struct threshold, threshold_fields),
    .short_key = "above",
    .prepare = rules_prepare_threshold,
};

/* Keys that a panel, a series and a column have in common. */
#define UNIT_KEY(type, ...)                                                                        \
    CHOICE_KEY(type, unit, unit_words, "unit",                                                     \
               "how to show the number, where its own unit is not wanted", .choices = units,       \
               .unset = UNIT_LIMIT, __VA_ARGS__)
#define WHEN_KEY(type)                                                                             \
    EXPRESSION_KEY(type, when, "when", "shown only while this condition holds",                    \
                   .flags = FIELD_INSTANT | FIELD_NUMBER)
#define PRIORITY_KEY(type)                                                                         \
    INTEGER_KEY(type, priority, "priority", "when room is short, the lowest is hidden first",      \
                .least = -MAX_RANK, .most = MAX_RANK)
#define THRESHOLDS_KEY(type, ...)                                                                  \
    RECORDS_KEY(type, thresholds, threshold_count, threshold_shape, "thresholds",                  \
                "values at which the colour changes", .flags = FIELD_LIST, .most = MAX_THRESHOLDS, \
                __VA_ARGS__)

static const cyaml_schema_field_t series_fields[] = {
    EXPRESSION_KEY(struct view_series, value, "value", "an expression, such as heap.used",
                   .flags = FIELD_REQUIRED | FIELD_IN_ROW | FIELD_MEASURE),
    TEXT_KEY(struct view_series, label, "label", "its name"),
    CHOICE_KEY(struct view_series, color, role_words, "color", "a role of the theme",
               .choices = role_name, .unset = ROLE_LIMIT),
    EXPRESSION_KEY(struct view_series, max, "max", "its own full scale",
                   .flags = FIELD_NUMBER | FIELD_ON_SCALE),
    PARSED_KEY(FIELD_TEMPLATE, struct view_series, detail, "detail",
               "text to show after the value, with {expressions}"),
    UNIT_KEY(struct view_series, .only = 0),
    WHEN_KEY(struct view_series),
    THRESHOLDS_KEY(struct view_series, .only = 0),
    CYAML_FIELD_END,
};

static const struct shape series_shape = {
    .name = "series",
    .value = MAPPING_OF(struct view_series, series_fields),
    .short_key = "value",
    .enter = rules_enter_measure,
};

static const cyaml_schema_field_t column_fields[] = {
    EXPRESSION_KEY(struct view_column, value, "value",
                   "a column of the table, or an expression over its columns",
                   .flags = FIELD_REQUIRED | FIELD_IN_ROW | FIELD_MEASURE),
    TEXT_KEY(struct view_column, label, "label", "its heading"),
    CHOICE_KEY(struct view_column, style, column_style_words, "style", "how to draw a cell"),
    CHOICE_KEY(struct view_column, aggregate, column_aggregate_words, "aggregate",
               "what a group or the total shows"),
    INTEGER_KEY(struct view_column, width, "width", "in cells", .least = 1, .most = MAX_CELLS),
    SWITCH_KEY(struct view_column, optional, "optional", "hide it while no row has a value"),
    EXPRESSION_KEY(struct view_column, max, "max", "the full scale of a bar",
                   .flags = FIELD_IN_ROW | FIELD_NUMBER | FIELD_ON_SCALE),
    UNIT_KEY(struct view_column, .only = 0),
    PRIORITY_KEY(struct view_column),
    WHEN_KEY(struct view_column),
    THRESHOLDS_KEY(struct view_column, .only = 0),
    CYAML_FIELD_END,
};

static const struct shape column_shape = {
    .name = "column",
    .value = MAPPING_OF(struct view_column, column_fields),
    .short_key = "value",
    .enter = rules_enter_measure,
};

static const struct shape panel_shape;

static const cyaml_schema_field_t panel_fields[] = {
    CHOICE_KEY(struct panel, type, widget_words, "type", "the widget", .choices = view_widget_name),
    TEXT_KEY(struct panel, title, "title", "shown in its border"),
    PARSED_KEY(FIELD_EXTENT, struct panel, height, "height",
               "among rows: cells (8), a part (30%), shares (2fr) or fit", .fallback = "1fr"),
    PARSED_KEY(FIELD_EXTENT, struct panel, width, "width",
               "among panels: cells (8), a part (30%), shares (2fr) or fit", .fallback = "1fr"),
    INTEGER_KEY(struct panel, min_height, "min_height", "the fewest lines worth showing",
                .most = MAX_CELLS),
    INTEGER_KEY(struct panel, min_width, "min_width", "the fewest columns worth showing",
                .most = MAX_CELLS),
    SWITCH_KEY(struct panel, border, "border", "draw a border around it", .fallback = "true"),
    PRIORITY_KEY(struct panel),
    WHEN_KEY(struct panel),

    RECORDS_KEY(struct panel, children, child_count, panel_shape, "rows",
                "panels, from top to bottom", .flags = FIELD_LIST | FIELD_REQUIRED, .least = 1,
                .only = ONLY(WIDGET_ROWS)),
    OTHER_KEY("panels", "panels, from left to right", .kind = FIELD_RECORD,
              .offset = offsetof(struct panel, children), .shape = &panel_shape, .same_as = "rows",
              .flags = FIELD_LIST | FIELD_REQUIRED, .least = 1, .only = ONLY(WIDGET_COLUMNS)),

    OTHER_KEY("value", "an expression: short for one series", .kind = FIELD_EXPRESSION,
              .flags = FIELD_SHORT, .only = WITH_SERIES),
    OTHER_KEY("label", "the label of that series", .kind = FIELD_TEXT, .flags = FIELD_SHORT,
              .only = WITH_SERIES),
    CHOICE_KEY(struct panel, color, role_words, "color", "the colour of that series",
               .flags = FIELD_SHORT, .choices = role_name, .only = WITH_SERIES),
    OTHER_KEY("detail", "the detail of that series", .kind = FIELD_TEMPLATE, .flags = FIELD_SHORT,
              .only = WITH_SERIES),
    RECORDS_KEY(struct panel, series, series_count, series_shape, "series", "the values to show",
                .flags = FIELD_LIST, .least = 1, .most = MAX_SERIES, .only = WITH_SERIES),
    EXPRESSION_KEY(struct panel, min, "min", "the bottom of the scale",
                   .flags = FIELD_NUMBER | FIELD_ON_SCALE, .only = WITH_BOUNDS),
    EXPRESSION_KEY(struct panel, max, "max", "the top of the scale",
                   .flags = FIELD_NUMBER | FIELD_ON_SCALE, .only = WITH_BOUNDS),
    CHOICE_KEY(struct panel, scale, scale_words, "scale", "how values are spaced",
               .only = WITH_SCALE),
    CHOICE_KEY(struct panel, style, style_words, "style", "how series are drawn",
               .only = ONLY(WIDGET_CHART)),
    INTEGER_KEY(struct panel, buckets, "buckets", "how many bars", .least = 1, .most = 256,
                .only = ONLY(WIDGET_HISTOGRAM)),
    UNIT_KEY(struct panel, .only = WITH_VALUES),
    THRESHOLDS_KEY(struct panel, .only = WITH_VALUES & ~DISTRIBUTIONS),
    SWITCH_KEY(struct panel, legend, "legend", "say what the colours mean", .fallback = "true",
               .only = ONLY(WIDGET_CHART) | ONLY(WIDGET_HEATMAP) | ONLY(WIDGET_REGIONS) |
                       ONLY(WIDGET_REGION_TOTALS) | ONLY(WIDGET_TIMELINE)),
    DURATION_KEY(struct panel, window, "window",
                 "the time shown, where it should not follow the screen's zoom", .least = 0.1,
                 .most = WEEK,
                 .only = ONLY(WIDGET_CHART) | ONLY(WIDGET_SPARKLINE) | DISTRIBUTIONS |
                         ONLY(WIDGET_REGION_TOTALS) | ONLY(WIDGET_TIMELINE) | ONLY(WIDGET_PAUSES) |
                         ONLY(WIDGET_FINDINGS)),

    PARSED_KEY(FIELD_TEMPLATE, struct panel, text, "text", "text, with {expressions}",
               .flags = FIELD_REQUIRED, .only = ONLY(WIDGET_TEXT)),
    OTHER_KEY("color", "a role of the theme", .kind = FIELD_CHOICE,
              .offset = offsetof(struct panel, color), WORDS(role_words), .choices = role_name,
              .unset = ROLE_LIMIT, .only = ONLY(WIDGET_TEXT)),

    TEXT_KEY(struct panel, table, "table", "a table that 'heaptop metrics' lists, such as threads",
             .check = rules_check_table, .flags = FIELD_REQUIRED,
             .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_FLAME)),
    OTHER_KEY("table", "take the value from each row of this table", .check = rules_check_table,
              .kind = FIELD_TEXT, .only = DISTRIBUTIONS),
    OTHER_KEY("table", "the regions to draw", .check = rules_check_table, .kind = FIELD_TEXT,
              .only = ONLY(WIDGET_ADDRESS_MAP)),
    EXPRESSION_KEY(struct panel, label, "row_label", "what names a row",
                   .flags = FIELD_IN_ROW | FIELD_INSTANT, .only = DISTRIBUTIONS),
    EXPRESSION_KEY(struct panel, filter, "filter", "show only the rows for which this holds",
                   .flags = FIELD_IN_ROW | FIELD_INSTANT | FIELD_NUMBER,
                   .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_FLAME) | DISTRIBUTIONS),
    OTHER_KEY("stack", "a row's frames, outermost first, joined by ;", .kind = FIELD_EXPRESSION,
              .offset = offsetof(struct panel, label),
              .written = offsetof(struct panel, written.label), .same_as = "row_label",
              .flags = FIELD_REQUIRED | FIELD_IN_ROW | FIELD_INSTANT, .only = ONLY(WIDGET_FLAME)),
    EXPRESSION_KEY(struct panel, group, "leaf", "one more frame, after the innermost",
                   .flags = FIELD_IN_ROW | FIELD_INSTANT, .only = ONLY(WIDGET_FLAME)),
    RECORDS_KEY(struct panel, columns, column_count, column_shape, "columns",
                "what to show of each row", .flags = FIELD_LIST, .least = 1, .most = MAX_SERIES,
                .only = ONLY(WIDGET_TABLE)),
    OTHER_KEY("group", "fold the rows that agree in this", .kind = FIELD_EXPRESSION,
              .offset = offsetof(struct panel, group),
              .written = offsetof(struct panel, written.group), .same_as = "leaf",
              .flags = FIELD_IN_ROW | FIELD_INSTANT, .only = ONLY(WIDGET_TABLE)),
    EXPRESSION_KEY(struct panel, sort, "sort", "a column, its label, or an expression",
                   .flags = FIELD_IN_ROW, .only = ONLY(WIDGET_TABLE)),
    CHOICE_KEY(struct panel, order, order_words, "order", "the direction of the sort",
               .only = ONLY(WIDGET_TABLE)),
    SWITCH_KEY(struct panel, total, "total", "add a row of totals", .only = ONLY(WIDGET_TABLE)),
    INTEGER_KEY(struct panel, limit, "limit", "the most rows to show", .least = 1, .most = MAX_RANK,
                .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_EVENTS) | ONLY(WIDGET_CYCLES)),
    TEXT_KEY(struct panel, empty, "empty", "what to say when there are no rows",
             .only = ONLY(WIDGET_TABLE) | ONLY(WIDGET_EVENTS) | ONLY(WIDGET_HISTOGRAM)),

    CHOICE_KEY(struct panel, color_by, color_by_words, "color_by", "what a region's colour tells",
               .only = ONLY(WIDGET_REGIONS)),
    LIST_KEY(struct panel, lanes, lane_count, &lane_schema, "lanes", "which lanes to draw",
             .kind = FIELD_CHOICE, WORDS(lane_words), .flags = FIELD_LIST, .least = 1,
             .most = MAX_SERIES, .only = ONLY(WIDGET_TIMELINE)),
    LIST_KEY(struct panel, kinds, kind_count, &kind_schema, "kinds", "which kinds of event",
             .kind = FIELD_CHOICE, WORDS(kind_words), .flags = FIELD_LIST, .least = 1,
             .most = MAX_SERIES, .only = ONLY(WIDGET_EVENTS) | DISTRIBUTIONS),
    DURATION_KEY(struct panel, min_duration, "min_duration", "leave out shorter events",
                 .fallback = "0", .most = WEEK, .only = ONLY(WIDGET_EVENTS)),
    CYAML_FIELD_END,
};

static const struct shape panel_shape = {
    .name = "panel",
    .value = MAPPING_OF(struct panel, panel_fields),
    .has_variants = true,
    .begin = rules_begin_panel,
    .prepare = rules_prepare_panel,
    .enter = rules_enter_panel,
};

static const cyaml_schema_field_t view_fields[] = {
    TEXT_KEY(struct view, name, "name", "what --view calls it; by default the file's name",
             .check = loader_check_name),
    TEXT_KEY(struct view, title, "title", "its tab"),
    TEXT_KEY(struct view, description, "description", "one line for 'heaptop views'"),
    INTEGER_KEY(struct view, order, "order", "its place among the tabs", .least = 1,
                .most = MAX_RANK),
    SWITCH_KEY(struct view, hidden, "hidden", "give it no tab"),
    WHEN_KEY(struct view),
    RECORDS_KEY(struct view, root.children, root.child_count, panel_shape, "rows",
                "a list of panels, from top to bottom", .flags = FIELD_LIST | FIELD_REQUIRED,
                .least = 1),
    CYAML_FIELD_END,
};

const struct shape view_shape = {
    .name = "view",
    .value = MAPPING_OF(struct view, view_fields),
    .begin = rules_begin_view,
    .prepare = rules_prepare_layout,
};
