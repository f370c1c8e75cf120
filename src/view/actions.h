/* What a key can do. The config binds keys to these by name. */
#pragma once

#include <stddef.h>

enum action {
    ACTION_NONE,
    ACTION_QUIT,
    ACTION_HELP,
    ACTION_BACK,
    ACTION_SELECT,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_NEXT_PANEL,
    ACTION_PREVIOUS_PANEL,
    ACTION_ZOOM_PANEL,
    ACTION_FILTER,
    ACTION_SORT,
    ACTION_REVERSE_SORT,
    ACTION_GROUP,
    ACTION_MODE,
    ACTION_CHART,
    ACTION_PAUSE,
    ACTION_STEP_FORWARD,
    ACTION_STEP_BACK,
    ACTION_NEXT_EVENT,
    ACTION_PREVIOUS_EVENT,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_GO_TO,
    ACTION_FASTER,
    ACTION_SLOWER,
    ACTION_MARK,
    ACTION_RECORD,
    ACTION_EDIT_VIEW,
    ACTION_NEXT_THEME,
    ACTION_ATTACH,
    ACTION_PROCESSES,
    ACTION_REDRAW,
    ACTION_LIMIT,
};

/* As in YAML: "quit", "next_view". NULL from ACTION_LIMIT on. */
const char *action_name(size_t action);
/* A few words, for help. */
const char *action_meaning(enum action action);
