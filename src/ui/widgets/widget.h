/* A kind of panel. Each is one file under widgets/, and one row in widgets/registry.c. */
#pragma once

#include "session/query/query.h"
#include "ui/canvas/canvas.h"
#include "view/keys.h"
#include "view/view.h"

enum {
    WIDGET_FILTER_SIZE = 128,
    WIDGET_NOTE_SIZE = 128,
    WIDGET_MAX_HINTS = 8,
    WIDGET_MAX_KEYS = 16
};

struct legend_keys {
    size_t count;
    struct legend_key {
        uint32_t glyph;
        const char *name; /* a constant */
        enum role color;
    } items[WIDGET_MAX_KEYS];
};

/* The stack of the row that is selected in a table, for the view's other panels to follow. */
struct pick {
    const char *table; /* NULL while nothing is picked */
    struct text stack;
};

/* Good for one call. */
struct widget_context {
    struct session *session;
    const struct frame *frame; /* at the position */
    const struct panel *panel;
    struct session_status status;
    double span;        /* seconds across its time axis: the panel's `window`, or the screen's */
    bool focused;       /* it has the keys */
    const char *filter; /* what the user has typed; empty for none */
    char *note;         /* WIDGET_NOTE_SIZE bytes that `draw` may fill, shown in the border */
    struct legend_keys *keys; /* `draw` may add some, for the lower border; NULL without one */
    struct pick *pick;        /* only for `draw` */
};

enum outcome_kind {
    OUTCOME_IGNORED, /* the dashboard may use the action itself */
    OUTCOME_HANDLED,
    OUTCOME_OPENED,        /* something inside the panel, which ACTION_CANCEL closes */
    OUTCOME_SEEK,          /* go to `time`, and to the view `name` unless that is empty */
    OUTCOME_CHART_COUNTER, /* chart the raw counter `name` */
    OUTCOME_OPEN_ROW,      /* open the row whose key is `name` */
    OUTCOME_SHOW_HOLDERS,  /* of the class `name` */
    OUTCOME_SHOW_STACKS,   /* that the filter `name` keeps */
};

/* What an action or a click came to. */
struct widget_outcome {
    enum outcome_kind kind;
    double time;
    char name[NAME_MAX_SIZE];
};

/* For the footer: the dashboard knows which key the action has. */
struct widget_hint {
    enum action action;
    const char *label;
};

struct size {
    int width;
    int height;
};

/* Only `draw` is needed. Sizes and areas are those inside the border. */
struct widget_ops {
    struct size least; /* below this it is hidden; but `draw` must bear any size from 1x1 */
    bool filters;      /* it uses `context->filter` */
    bool live;         /* it is drawn for every frame, not only when the time axes move */

    /* Each panel gets this many zeroed bytes, for its selection, sort order and scratch memory. */
    size_t state_size;
    void (*init)(void *state, const struct panel *panel); /* `panel` outlives the state */
    void (*release)(void *state);                         /* frees what the state points to */

    /* What its content needs, for `height: fit` and `width: fit`, given `width` columns. */
    struct size (*fit)(void *state, const struct widget_context *context, int width);
    /*
     * For a list: the rows that it has anything for, so that others get the rest of its share. It
     * need not count past `room`. NULL: it makes use of any height.
     */
    int (*rows)(void *state, const struct widget_context *context, struct size room);
    /* The canvas is blank in `area`, and clipped to it. */
    void (*draw)(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area);
    /* For one that is not `live`: renews the few numbers that are, over what `draw` has left. */
    void (*refresh)(void *state, const struct widget_context *context, struct canvas *canvas);

    /* The wheel arrives as ACTION_UP and ACTION_DOWN. */
    struct widget_outcome (*act)(void *state, const struct widget_context *context,
                                 enum action action);
    /* `x` and `y` are on the canvas, inside the `area` that was last drawn. */
    struct widget_outcome (*click)(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y);
    /* Fills up to WIDGET_MAX_HINTS, the most useful first, and returns how many. */
    size_t (*hints)(const void *state, const struct widget_context *context,
                    struct widget_hint *hints);
};

/* NULL for rows and columns. */
const struct widget_ops *widget_ops_for(enum widget_type type);
