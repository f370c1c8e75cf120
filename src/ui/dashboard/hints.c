/* The keys that the footer names: those that matter most now come first. */
#include "ui/dashboard/state.h"

#include <stdio.h>
#include <string.h>

/* `partner` shares the hint, as in "n/N event"; it is ACTION_LIMIT when there is none. */
static void add_pair(struct dashboard *dashboard, enum action action, enum action partner,
                     const char *label)
{
    struct hints *hints = &dashboard->hints;
    const struct key_label key = console_key(dashboard->console, action);
    for (size_t i = 0; i < hints->count; i++) {
        if (hints->actions[i] == action) {
            return;
        }
    }
    if (key.text[0] == '\0' || hints->count == MAX_HINTS) {
        return;
    }
    char *keys = hints->keys[hints->count];
    if (partner != ACTION_LIMIT && console_key(dashboard->console, partner).text[0] != '\0') {
        snprintf(keys, sizeof hints->keys[0], "%s/%s", key.text,
                 console_key(dashboard->console, partner).text);
    } else {
        memcpy(keys, key.text, sizeof key.text);
    }
    hints->actions[hints->count] = action;
    hints->shown[hints->count++] = (struct screen_hint){keys, label};
}

static void add(struct dashboard *dashboard, enum action action, const char *label)
{
    add_pair(dashboard, action, ACTION_LIMIT, label);
}

static void add_travel(struct dashboard *dashboard)
{
    add_pair(dashboard, ACTION_STEP_FORWARD, ACTION_STEP_BACK, "step");
    add_pair(dashboard, ACTION_NEXT_EVENT, ACTION_PREVIOUS_EVENT, "event");
    add(dashboard, ACTION_GO_TO, "go to");
    add_pair(dashboard, ACTION_FASTER, ACTION_SLOWER, "speed");
}

static void add_panel(struct dashboard *dashboard, size_t most)
{
    struct widget_hint hints[WIDGET_MAX_HINTS];
    const size_t count = screen_hints(dashboard->screen, dashboard->session, hints);
    for (size_t i = 0; i < count && i < most; i++) {
        add(dashboard, hints[i].action, hints[i].label);
    }
}

static void add_for_target(struct dashboard *dashboard)
{
    const struct session_status status = session_status(dashboard->session);
    const bool live = status.following && status.growing;
    if (screen_is_zoomed(dashboard->screen) || trail_last(dashboard) != NULL ||
        dashboard->place == PLACE_TARGET_FROM_LIST) {
        add(dashboard, ACTION_CANCEL, "back");
    }
    if (!live && status.growing) {
        add(dashboard, ACTION_NOW, "live");
    }
    add_panel(dashboard, 1);
    add(dashboard, ACTION_PAUSE, status.paused ? "play" : "pause");
    if (!live) {
        add_travel(dashboard);
    } else if (frame_table(session_frame(dashboard->session), "classes") != NULL) {
        add(dashboard, ACTION_HOLDERS, "holders");
    }
    add(dashboard, ACTION_NEXT_PANEL, "panel");
    add_panel(dashboard, WIDGET_MAX_HINTS);
    add(dashboard, ACTION_ZOOM_PANEL, screen_is_zoomed(dashboard->screen) ? "all panels" : "zoom");
    add_pair(dashboard, ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "time");
    add(dashboard, ACTION_WORST, "worst");
    if (status.origin != ORIGIN_RECORDING) {
        add(dashboard, ACTION_RECORD, status.recording_path != NULL ? "stop recording" : "record");
    }
    if (status.growing) {
        add(dashboard, ACTION_MARK, "mark");
    }
    if (dashboard->place != PLACE_TARGET) {
        add(dashboard, ACTION_PROCESSES, "processes");
    }
}

static void add_for_list(struct dashboard *dashboard)
{
    add(dashboard, ACTION_SELECT, "watch");
    if (dashboard->place == PLACE_LIST_OVER_TARGET) {
        add(dashboard, ACTION_PROCESSES, "back");
    }
    if (!session_status(dashboard->session).following) {
        add(dashboard, ACTION_NOW, "live");
    }
    add_panel(dashboard, WIDGET_MAX_HINTS);
}

void hints_update(struct dashboard *dashboard)
{
    dashboard->hints.count = 0;
    add(dashboard, ACTION_HELP, "help");
    if (shows_list(dashboard)) {
        add_for_list(dashboard);
    } else {
        add_for_target(dashboard);
    }
    add(dashboard, ACTION_EDIT_VIEW, "edit view");
    add(dashboard, ACTION_QUIT, "quit");
}
