/* The whole screen, as a function of a session, the views and what the user has chosen. */
#pragma once

#include "ui/widgets/widget.h"
#include "view/config.h"
#include "view/library.h"

#define HOST_VIEW "host"

enum { SCREEN_MIN_WIDTH = 30, SCREEN_MIN_HEIGHT = 8, SCREEN_MAX_TABS = 64 };

struct screen_hint {
    const char *key;
    const char *label;
};

/* What to draw. It is needed only during the call. */
struct scene {
    struct session *session;
    const struct view *const *views; /* the tabs, in order; the first nine are numbered */
    size_t view_count;
    size_t current;

    const char *banner; /* an error that lasts, such as a broken view; it comes before alerts */
    bool still;         /* a snapshot: no panel has the focus */

    /* The footer is the first of these that is set. With none, there is no footer. */
    const char *prompt; /* its label; the cursor is drawn after `typed` */
    const char *typed;
    const char *message;
    enum severity message_severity;
    const struct screen_hint *hints; /* those that do not fit are dropped, but never the last */
    size_t hint_count;
};

/*
 * Sets the scene's views, and `current` to the one named `current`, which always has a tab. Others
 * have none while hidden, broken from the start, or ruled out by their `when`. Set `session` first.
 * The list of processes stands alone.
 */
void scene_set_tabs(struct scene *scene, const struct view *tabs[SCREEN_MAX_TABS],
                    const struct library *library, const char *current);

/* Remembers the state of each view's panels, its focus and zoom, and where things were drawn. */
struct screen;

struct screen *screen_new(void);
void screen_free(struct screen *screen);
/* Call it when views have been freed or reloaded. Focus and zoom are kept, by the view's name. */
void screen_forget_views(struct screen *screen);

/* Covers all of `canvas`, which the caller has reset to the size it wants. */
void screen_draw(struct screen *screen, const struct scene *scene, struct canvas *canvas);

/* The calls below are about the view that was last drawn, and do nothing before a draw. */

/* Far cheaper than a draw: renews the current numbers on the canvas that screen_draw has left. */
void screen_refresh(struct screen *screen, struct session *session, struct canvas *canvas);
/* Seconds in which the fastest time axis moves by a column, were it `width` columns wide. */
double screen_column_time(const struct screen *screen, struct session *session, int width);

/* Moves the focus, zooms, or else hands the action to the panel that has the focus. */
struct widget_outcome screen_act(struct screen *screen, struct session *session,
                                 enum action action);
bool screen_is_zoomed(const struct screen *screen);
/* Those of the panel that has the focus: up to WIDGET_MAX_HINTS. */
size_t screen_hints(struct screen *screen, struct session *session, struct widget_hint *hints);
/*
 * The filter of the focused panel, WIDGET_FILTER_SIZE bytes to edit in place. If that panel takes
 * none, the focus first moves to one that does. NULL when no panel does.
 */
char *screen_filter(struct screen *screen);

/* What opening panels changes in their view. */
struct screen_focus {
    size_t chosen;
    bool zoomed;
};

/*
 * Gives the panels of that type this filter, and one of them the focus. Stacks also get the whole
 * screen. False when there is no such panel.
 */
bool screen_open_panels(struct screen *screen, const struct view *view, enum widget_type type,
                        const char *filter, struct screen_focus *before);
/* Undoes that, in the view that was last drawn. */
void screen_close_panels(struct screen *screen, enum widget_type type, struct screen_focus before);

enum hit_kind {
    HIT_NOTHING,
    HIT_TAB,    /* `index` is into the scene's views */
    HIT_HINT,   /* `index` is into the scene's hints */
    HIT_TIME,   /* on the scrub bar, at `time` */
    HIT_BANNER, /* `time` is when its alert fired; NaN for an error */
    HIT_PANEL,  /* pass it to screen_click or screen_scroll */
};

struct hit {
    enum hit_kind kind;
    size_t index;
    double time;
};

struct hit screen_hit(const struct screen *screen, int x, int y);
/* Each gives the focus to the panel at that place, and then the click or the wheel's action. */
struct widget_outcome screen_click(struct screen *screen, struct session *session, int x, int y);
struct widget_outcome screen_scroll(struct screen *screen, struct session *session, int x, int y,
                                    enum action action);
