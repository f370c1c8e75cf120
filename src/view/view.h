/*
 * A loaded view: a tree of panels. All of it is checked, and defaults are filled in. What the file
 * leaves out is NULL, an empty list, or NaN, unless a comment names a default. The keys are in
 * view_keys.c, and docs/views.md explains them.
 */
#pragma once

#include "view/expression.h"
#include "view/template.h"
#include "view/theme.h"

enum widget_type {
    WIDGET_ROWS,    /* children from top to bottom */
    WIDGET_COLUMNS, /* children from left to right */
    WIDGET_CHART,
    WIDGET_GAUGE,
    WIDGET_VALUE,
    WIDGET_SPARKLINE,
    WIDGET_HISTOGRAM,
    WIDGET_HEATMAP,
    WIDGET_TEXT,
    WIDGET_TABLE,
    WIDGET_REGIONS,
    WIDGET_REGION_TOTALS,
    WIDGET_TIMELINE,
    WIDGET_EVENTS,
    WIDGET_CYCLES,
    WIDGET_PAUSES,
    WIDGET_ADDRESS_MAP,
    WIDGET_FLAME,
    WIDGET_FINDINGS,
    WIDGET_HOLDERS,
    WIDGET_STACKS,
    WIDGET_LIMIT,
};

enum extent_kind {
    EXTENT_SHARE,   /* "2fr": that many shares of what is left. The default is one share */
    EXTENT_CELLS,   /* "8" */
    EXTENT_PERCENT, /* "30%" of the parent; `amount` is 0 to 1 */
    EXTENT_FIT,     /* "fit": what its content needs */
};

struct extent {
    enum extent_kind kind;
    double amount;
};

/* `written` has the texts that libcyaml loaded, of the members that are made from one. */
/* `unit` is UNIT_LIMIT, and `color` ROLE_LIMIT, where the file does not choose. */

/* From `above` up, or from `below` down, a value takes the colour. The last that holds wins. */
struct threshold {
    struct expression *above;
    struct expression *below;
    enum role color; /* default: warning */
    char *label;
    struct {
        char *above, *below;
    } written;
};

/* One line of a chart, gauge, value, sparkline or heat map. */
struct view_series {
    struct expression *value;
    char *label; /* NULL: use the expression's source */
    enum role color;
    enum unit unit;
    struct expression *max;       /* its own full scale, before the panel's */
    struct text_template *detail; /* shown after the value */
    struct expression *when;
    struct threshold *thresholds; /* its own, before the panel's */
    size_t threshold_count;
    struct {
        char *value, *max, *detail, *when;
    } written;
};

enum column_style { COLUMN_NUMBER, COLUMN_BAR, COLUMN_SPARKLINE };
enum aggregate {
    AGGREGATE_AUTO,
    AGGREGATE_SUM,
    AGGREGATE_AVG,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_NONE
};

struct view_column {
    struct expression *value; /* over a row */
    char *label;              /* NULL: use the expression's source */
    enum unit unit;
    enum column_style style;
    enum aggregate aggregate; /* over a group, and for the total */
    int32_t width;            /* 0: as needed */
    int32_t priority;         /* the lowest is dropped first; default 0 */
    bool optional;            /* hidden while no row has a value */
    struct expression *max;   /* the full scale of a bar */
    struct expression *when;
    struct threshold *thresholds;
    size_t threshold_count;
    struct {
        char *value, *width, *priority, *max, *when;
    } written;
};

enum chart_style { CHART_LINE, CHART_AREA, CHART_STACKED };
enum scale { SCALE_LINEAR, SCALE_LOG };
enum order { ORDER_AUTO, ORDER_ASCENDING, ORDER_DESCENDING }; /* auto: numbers fall, text rises */
enum region_colouring {
    REGIONS_BY_STATE,
    REGIONS_BY_FILL,
    REGIONS_BY_LIVE,
    REGIONS_BY_AGE,
    REGIONS_BY_GENERATION
};

enum lane {
    LANE_PHASES,
    LANE_PAUSES,
    LANE_SAFEPOINTS,
    LANE_PACING,
    LANE_STALLS,
    LANE_LOCKS,
    LANE_THROTTLING,
    LANE_MARKS
};

struct panel {
    enum widget_type type;
    char *title;
    struct extent height; /* counts in a parent of rows */
    struct extent width;  /* counts in a parent of columns */
    int32_t min_height;   /* 0: the widget's own */
    int32_t min_width;
    int32_t priority;        /* when room is short, the lowest is hidden first; default 0 */
    struct expression *when; /* shown only while this is true; never needs a window */
    bool border;             /* default: true */

    /* rows, columns */
    struct panel *children;
    size_t child_count;

    /* chart, gauge, value, sparkline, histogram, heatmap. `value:` arrives as one series. */
    struct view_series *series;
    size_t series_count;
    enum unit unit;
    struct expression *min;
    struct expression *max;
    struct threshold *thresholds;
    size_t threshold_count;
    enum scale scale;
    enum chart_style style; /* chart */
    bool legend;            /* chart, heatmap, regions, timeline; default: true */
    double window;          /* seconds shown, by whatever has a time axis; NaN: the screen's */
    int32_t buckets;        /* histogram; 0: as many as fit */

    /* text */
    struct text_template *text;
    enum role color;

    /* table. A histogram or heatmap with a table has its series, `label` and `filter` over rows. */
    /* So has a flame graph, with its `stack` in `label` and its `leaf` in `group`. */
    char *table;
    struct view_column *columns; /* empty: all of the table's */
    size_t column_count;
    struct expression *label;
    struct expression *filter;
    struct expression *group;
    struct expression *sort; /* has the source of a column, when it names one */
    enum order order;
    int32_t limit; /* table, events, cycles; 0: no limit */
    bool total;
    char *empty; /* what to say when there are no rows */

    /* regions */
    enum region_colouring color_by;

    /* timeline, which also takes series; empty: all lanes */
    enum lane *lanes;
    size_t lane_count;

    /* events, histogram, heatmap: enum event_kind each; empty: its default */
    enum event_kind *kinds;
    size_t kind_count;
    double min_duration; /* events; default 0 */

    struct {
        char *height, *width, *min_height, *min_width, *priority, *when, *min, *max, *window;
        char *buckets, *text, *label, *filter, *group, *sort, *limit, *min_duration;
    } written;
};

enum { VIEW_MAX_PANELS = 256 };

struct view {
    char *name;
    char *title; /* default: the name */
    char *description;
    int32_t order;           /* its place among the tabs; 0: not given */
    bool hidden;             /* has no tab, and opens only by name */
    struct expression *when; /* has a tab only while this is true */
    struct panel root;       /* of rows */
    struct {
        char *order, *when;
    } written;
};

/* `path` is for messages, which start "path:line:column: ", and gives the default name. */
struct view *view_parse(const char *path, const char *text, size_t length, struct error *err);
void view_free(struct view *view);

/* Whether it, or a panel in it, shows the stacks of all threads, which are read only then. */
bool view_panel_shows_stacks(const struct panel *panel);

/* As in YAML. NULL from WIDGET_LIMIT on. */
const char *view_widget_name(size_t type);
