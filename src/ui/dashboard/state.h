/* The inside of a dashboard, for the files that carry out its actions. */
#pragma once

#include "ui/dashboard/dashboard.h"
#include "ui/dashboard/help.h"
#include "ui/screen/screen.h"

#include <limits.h>

enum { MAX_HINTS = 24, VIEW_NAME_SIZE = 256 };

/* Something to type at the foot of the screen. */
struct prompt {
    const char *label;
    /* `accept` follows Enter. `change` follows every key, and gets "" after Esc. Both optional. */
    void (*accept)(struct dashboard *dashboard, const char *text);
    void (*change)(struct dashboard *dashboard, const char *text);
};

struct tabs {
    const struct view *views[SCREEN_MAX_TABS];
    size_t count;
    size_t current;
    char name[VIEW_NAME_SIZE]; /* of the current view, which outlasts a reload */
    char problem[ERROR_LINE_SIZE];
};

struct hints {
    struct screen_hint shown[MAX_HINTS];
    char keys[MAX_HINTS][2 * sizeof(struct key_label)];
    enum action actions[MAX_HINTS];
    size_t count;
};

/* One step deeper, and what it takes to come back. */
struct trail_step {
    char from[VIEW_NAME_SIZE];
    char to[VIEW_NAME_SIZE];
    bool has_moved; /* in time, from where the next three say */
    double time;
    bool was_live;
    bool was_paused;
    enum widget_type opened;   /* the panels that it filtered; WIDGET_LIMIT for none */
    struct screen_focus focus; /* in `to`, before it did so */
    int depth;                 /* what Enter has opened inside a panel since */
};

enum { TRAIL_MAX_STEPS = 8 };

struct trail {
    struct trail_step steps[TRAIL_MAX_STEPS];
    size_t count;
};

struct consent;

struct dashboard {
    struct console *console;
    struct notices *notices; /* the console's */
    struct session *session;
    struct screen *screen;
    enum dashboard_place place;
    enum dashboard_exit exit;
    pid_t choice;
    bool has_selected; /* the list starts with its first row selected */

    struct canvas *canvas;  /* the terminal's, as last drawn */
    double next_whole_draw; /* until then, a new frame only refreshes the live numbers */
    bool is_behind;         /* the plots and lists show an earlier frame than those */

    struct tabs tabs;
    struct trail trail;
    bool views_changed;    /* keys cannot be answered until the screen has been drawn again */
    unsigned reloads_seen; /* of the console's, when it last ran */
    struct hints hints;
    struct help help;
    const struct prompt *prompt; /* NULL when none is open */
    char typed[WIDGET_FILTER_SIZE];
    bool pasted_break;              /* a line break or a tab was the last thing pasted there */
    const struct consent *question; /* NULL when none is open */
    double question_due;            /* when it is to be drawn; INFINITY once it has been */
    struct input grip;              /* the click that took hold of the scrub bar; else INPUT_NONE */
    char recording[PATH_MAX];       /* the file that a key began; empty for none */
};

static inline bool shows_list(const struct dashboard *dashboard)
{
    return dashboard->place == PLACE_LIST || dashboard->place == PLACE_LIST_OVER_TARGET;
}

/* line.c */
void prompt_open(struct dashboard *dashboard, const struct prompt *prompt, const char *text);

/* actions.c */
void actions_handle(struct dashboard *dashboard, struct input input);

/* Each of these carries out an action. `direction` is -1 or 1 for one of a pair. */

/* tabs.c */
void tabs_step(struct dashboard *dashboard, int direction);
void tabs_edit(struct dashboard *dashboard, int direction);
/* travel.c */
void travel_pause(struct dashboard *dashboard, int direction);
void travel_step(struct dashboard *dashboard, int direction);
void travel_by_arrow(struct dashboard *dashboard, int direction);
void travel_jump(struct dashboard *dashboard, int direction);
void travel_to_event(struct dashboard *dashboard, int direction);
void travel_to_mark(struct dashboard *dashboard, int direction);
void travel_to_worst(struct dashboard *dashboard, int direction);
void travel_to_typed(struct dashboard *dashboard, int direction);
void travel_to_end(struct dashboard *dashboard, int direction);
void travel_speed(struct dashboard *dashboard, int direction);
void travel_zoom(struct dashboard *dashboard, int direction);
/* keep.c */
void keep_recording(struct dashboard *dashboard, int direction);
void keep_mark(struct dashboard *dashboard, int direction);

/* tabs.c: lists the views that have a tab now, before each draw. */
void tabs_update(struct dashboard *dashboard);
void tabs_open(struct dashboard *dashboard, size_t index);
/* Takes in the views that have been saved since. */
void tabs_reload(struct dashboard *dashboard);
/* Why a view's file does not load; NULL when all do. */
const char *tabs_problem(struct dashboard *dashboard);
void tabs_chart_counter(struct dashboard *dashboard, const char *counter);

/* trail.c: a step is begun where the user is, and added once it has been taken. */
struct trail_step trail_here(const struct dashboard *dashboard);
void trail_add(struct dashboard *dashboard, struct trail_step step);
/* NULL when there is no way back. */
struct trail_step *trail_last(struct dashboard *dashboard);
void trail_go_back(struct dashboard *dashboard);

/* travel.c: pauses at `time`. */
void travel_to(struct dashboard *dashboard, double time);

/* keep.c */
void keep_finish(struct dashboard *dashboard);

/* consent.c: asks if `action` is one that raises the level of access. */
void consent_ask(struct dashboard *dashboard, enum action action);
void consent_answer(struct dashboard *dashboard, uint32_t key);
/* Seconds until the question is to be drawn for the first time; INFINITY when none waits. */
double consent_timeout(const struct dashboard *dashboard);
/* Shows the canvas, with the question over it if one is due. */
void consent_show(struct dashboard *dashboard, struct canvas *canvas);

/* hints.c: chooses the keys that the footer names. */
void hints_update(struct dashboard *dashboard);
