/* From an input to the part of the dashboard that it is meant for. */
#include "ui/dashboard/state.h"

#include "base/text.h"
#include "ui/dashboard/prompt.h"

#include <math.h>
#include <stdlib.h>

#define HEAP_VIEW "heap"
#define THREADS_VIEW "threads"

static void change_filter(struct dashboard *dashboard, const char *text)
{
    char *filter = screen_filter(dashboard->screen);
    if (filter != NULL) {
        text_copy(filter, WIDGET_FILTER_SIZE, text);
    }
}

static void filter(struct dashboard *dashboard, int direction)
{
    static const struct prompt prompt = {.label = "Filter", .change = change_filter};
    const char *text = screen_filter(dashboard->screen);
    (void)direction;
    if (text == NULL) {
        notices_say(dashboard->notices, "this view has no table to filter");
    } else {
        prompt_open(dashboard, &prompt, text);
    }
}

static void list_processes(struct dashboard *dashboard, int direction)
{
    (void)direction;
    if (dashboard->place == PLACE_TARGET) {
        notices_say(dashboard->notices, "for the list of processes, run heaptop with no target");
    } else if (dashboard->place != PLACE_LIST) {
        dashboard->exit = DASHBOARD_SWITCHES;
    }
}

static void set_baseline(struct dashboard *dashboard, int direction)
{
    if (direction < 0) {
        session_clear_baseline(dashboard->session);
        notices_say(dashboard->notices, "the baseline is cleared");
    } else if (session_set_baseline(dashboard->session)) {
        notices_say(dashboard->notices,
                    "baseline set: the Native and Heap views show what changes from here");
    } else {
        notices_say(dashboard->notices, "nothing is known of native memory at this moment");
    }
}

/* In the present view if that has such a panel, and else in `home`. */
static void open_panel(struct dashboard *dashboard, enum widget_type type, const char *filter,
                       const char *home)
{
    const char *const names[] = {dashboard->tabs.name, home};
    struct trail_step step = trail_here(dashboard);
    step.opened = type;
    for (size_t i = 0; i < 2 && !shows_list(dashboard); i++) {
        const struct library_entry *entry = library_find(dashboard->console->library, names[i]);
        if (entry != NULL && entry->view != NULL &&
            screen_open_panels(dashboard->screen, entry->view, type, filter, &step.focus)) {
            text_copy(dashboard->tabs.name, sizeof dashboard->tabs.name, entry->name);
            trail_add(dashboard, step);
            return;
        }
    }
}

/* It traces only if no trace is at hand. */
static void show_holders(struct dashboard *dashboard, const char *class)
{
    const bool is_at_hand = frame_table(session_frame(dashboard->session), "holders") != NULL ||
                            (session_requests(dashboard->session) & REQUEST_HOLDERS) != 0;
    open_panel(dashboard, WIDGET_HOLDERS, class, HEAP_VIEW);
    if (!is_at_hand) {
        consent_ask(dashboard, ACTION_HOLDERS);
    }
}

static void trace_holders(struct dashboard *dashboard, int direction)
{
    const struct trail_step *last = trail_last(dashboard);
    (void)direction;
    if (last == NULL || last->opened != WIDGET_HOLDERS) {
        open_panel(dashboard, WIDGET_HOLDERS, "", HEAP_VIEW);
    }
    consent_ask(dashboard, ACTION_HOLDERS);
}

static void open_help(struct dashboard *dashboard, int direction)
{
    (void)direction;
    dashboard->help.open = true;
}

static void cancel(struct dashboard *dashboard, int direction)
{
    if (trail_last(dashboard) != NULL) {
        trail_go_back(dashboard);
    } else if (shows_list(dashboard) || dashboard->place == PLACE_TARGET_FROM_LIST) {
        list_processes(dashboard, direction);
    }
}

static void redraw(struct dashboard *dashboard, int direction)
{
    (void)direction;
    terminal_repaint(dashboard->console->terminal);
}

static void quit(struct dashboard *dashboard, int direction)
{
    (void)direction;
    dashboard->exit = DASHBOARD_QUIT;
}

/* For what the screen and its panels have no use for. */
static const struct handler {
    void (*run)(struct dashboard *dashboard, int direction);
    int direction;
} handlers[ACTION_LIMIT] = {
    [ACTION_NEXT_VIEW] = {tabs_step, 1},
    [ACTION_PREVIOUS_VIEW] = {tabs_step, -1},
    [ACTION_EDIT_VIEW] = {tabs_edit, 0},
    [ACTION_PROCESSES] = {list_processes, 0},
    [ACTION_LEFT] = {travel_by_arrow, -1},
    [ACTION_RIGHT] = {travel_by_arrow, 1},
    [ACTION_FILTER] = {filter, 0},
    [ACTION_PAUSE] = {travel_pause, 0},
    [ACTION_STEP_BACK] = {travel_step, -1},
    [ACTION_STEP_FORWARD] = {travel_step, 1},
    [ACTION_JUMP_BACK] = {travel_jump, -1},
    [ACTION_JUMP_FORWARD] = {travel_jump, 1},
    [ACTION_PREVIOUS_EVENT] = {travel_to_event, -1},
    [ACTION_NEXT_EVENT] = {travel_to_event, 1},
    [ACTION_PREVIOUS_MARK] = {travel_to_mark, -1},
    [ACTION_NEXT_MARK] = {travel_to_mark, 1},
    [ACTION_WORST] = {travel_to_worst, 0},
    [ACTION_GO_TO] = {travel_to_typed, 0},
    [ACTION_START] = {travel_to_end, -1},
    [ACTION_NOW] = {travel_to_end, 1},
    [ACTION_SLOWER] = {travel_speed, -1},
    [ACTION_FASTER] = {travel_speed, 1},
    [ACTION_ZOOM_IN] = {travel_zoom, -1},
    [ACTION_ZOOM_OUT] = {travel_zoom, 1},
    [ACTION_RECORD] = {keep_recording, 0},
    [ACTION_MARK] = {keep_mark, 0},
    [ACTION_BASELINE] = {set_baseline, 1},
    [ACTION_CLEAR_BASELINE] = {set_baseline, -1},
    [ACTION_HOLDERS] = {trace_holders, 0},
    [ACTION_HELP] = {open_help, 0},
    [ACTION_CANCEL] = {cancel, 0},
    [ACTION_REDRAW] = {redraw, 0},
    [ACTION_QUIT] = {quit, 0},
};

/* `from` is where the user was before the panel acted. False when it had no use for that. */
static bool follow(struct dashboard *dashboard, struct trail_step from,
                   struct widget_outcome outcome)
{
    if (outcome.kind == OUTCOME_SEEK) {
        travel_to(dashboard, outcome.time);
        if (outcome.name[0] != '\0' && library_find(dashboard->console->library, outcome.name)) {
            text_copy(dashboard->tabs.name, sizeof dashboard->tabs.name, outcome.name);
        }
        from.has_moved = true;
        trail_add(dashboard, from);
    } else if (outcome.kind == OUTCOME_CHART_COUNTER) {
        tabs_chart_counter(dashboard, outcome.name);
        trail_add(dashboard, from);
    } else if (outcome.kind == OUTCOME_SHOW_HOLDERS) {
        show_holders(dashboard, outcome.name);
    } else if (outcome.kind == OUTCOME_SHOW_STACKS) {
        open_panel(dashboard, WIDGET_STACKS, outcome.name, THREADS_VIEW);
    } else if (outcome.kind == OUTCOME_OPEN_ROW && shows_list(dashboard)) {
        dashboard->choice = (pid_t)strtol(outcome.name, NULL, 10);
        dashboard->exit = DASHBOARD_CHOSE;
    }
    return outcome.kind != OUTCOME_IGNORED;
}

static void act(struct dashboard *dashboard, enum action action)
{
    struct trail_step *last = trail_last(dashboard);
    const bool is_zoomed_by_hand =
        screen_is_zoomed(dashboard->screen) && last != NULL && last->opened != WIDGET_STACKS;
    if (action == ACTION_CANCEL && last != NULL && last->depth == 0 && !is_zoomed_by_hand) {
        trail_go_back(dashboard);
        return;
    }
    const struct trail_step from = trail_here(dashboard);
    const struct widget_outcome outcome = screen_act(dashboard->screen, dashboard->session, action);
    if (last != NULL && outcome.kind == OUTCOME_OPENED) {
        last->depth++;
    } else if (last != NULL && action == ACTION_CANCEL && last->depth > 0) {
        last->depth--;
    }
    if (follow(dashboard, from, outcome)) {
        return;
    }
    if (handlers[action].run != NULL) {
        handlers[action].run(dashboard, handlers[action].direction);
    } else {
        consent_ask(dashboard, action);
    }
}

static void type(struct dashboard *dashboard, uint32_t key)
{
    const struct prompt *prompt = dashboard->prompt;
    const enum line_result result = prompt_edit(dashboard->typed, sizeof dashboard->typed, key);
    if (result != LINE_TYPING) {
        dashboard->prompt = NULL;
    }
    if (prompt->change != NULL) {
        prompt->change(dashboard, result == LINE_CANCELLED ? "" : dashboard->typed);
    }
    if (prompt->accept != NULL && result == LINE_ACCEPTED) {
        prompt->accept(dashboard, dashboard->typed);
    }
}

static void press(struct dashboard *dashboard, uint32_t key)
{
    const enum action action = keymap_action(&dashboard->console->config->keys, key);
    const bool moves_row = key == UP_KEY || key == DOWN_KEY;
    if (dashboard->question != NULL) {
        consent_answer(dashboard, key);
    } else if (dashboard->help.open) {
        help_act(&dashboard->help, action);
    } else if (dashboard->prompt != NULL && !moves_row) {
        type(dashboard, key);
    } else if (action != ACTION_LIMIT) {
        act(dashboard, action);
    } else if (key >= '1' && key <= '9') {
        tabs_open(dashboard, key - '1');
    }
}

static void click(struct dashboard *dashboard, int x, int y)
{
    const struct hit hit = screen_hit(dashboard->screen, x, y);
    dashboard->prompt = NULL;
    dashboard->grip =
        (struct input){.kind = hit.kind == HIT_TIME ? INPUT_CLICK : INPUT_NONE, .x = x, .y = y};
    if (hit.kind == HIT_TAB) {
        tabs_open(dashboard, hit.index);
    } else if (hit.kind == HIT_HINT) {
        act(dashboard, dashboard->hints.actions[hit.index]);
    } else if (hit.kind == HIT_PANEL) {
        const struct trail_step from = trail_here(dashboard);
        follow(dashboard, from, screen_click(dashboard->screen, dashboard->session, x, y));
    } else if (hit.kind != HIT_NOTHING && !isnan(hit.time)) {
        travel_to(dashboard, hit.time);
    }
}

/* The hand may stray from the bar's row, and past its ends. */
static void drag(struct dashboard *dashboard, int x)
{
    const struct input grip = dashboard->grip;
    struct hit hit = screen_hit(dashboard->screen, x, grip.y);
    while (hit.kind != HIT_TIME && x != grip.x) {
        x += x < grip.x ? 1 : -1;
        hit = screen_hit(dashboard->screen, x, grip.y);
    }
    if (grip.kind == INPUT_CLICK && hit.kind == HIT_TIME) {
        travel_to(dashboard, hit.time);
    }
}

static void turn_wheel(struct dashboard *dashboard, struct input input)
{
    const bool up = input.kind == INPUT_WHEEL_UP;
    const enum action action = up ? ACTION_UP : ACTION_DOWN;
    if (dashboard->help.open) {
        help_act(&dashboard->help, action);
    } else if (screen_hit(dashboard->screen, input.x, input.y).kind == HIT_TIME) {
        travel_jump(dashboard, up ? -1 : 1);
    } else {
        screen_scroll(dashboard->screen, dashboard->session, input.x, input.y, action);
    }
}

/* Lines are joined by a blank. No other control key, and no sequence, has any effect. */
static void insert(struct dashboard *dashboard, uint32_t key)
{
    if (key == ENTER_KEY || key == TAB_KEY) {
        dashboard->pasted_break = dashboard->typed[0] != '\0';
    } else if (key >= ' ' && key != BACKSPACE_KEY && key < UP_KEY) {
        if (dashboard->pasted_break) {
            type(dashboard, ' ');
        }
        dashboard->pasted_break = false;
        type(dashboard, key);
    }
}

/* What may have been pasted reaches a prompt and nothing else. */
static void paste(struct dashboard *dashboard, struct input input)
{
    const uint32_t key = input.kind == INPUT_KEY ? input.key : NO_KEY;
    if (dashboard->question != NULL) {
        consent_answer(dashboard, NO_KEY);
    } else if (dashboard->prompt == NULL) {
        notices_say(dashboard->notices, "pasted text is ignored outside a prompt");
    } else if (input.origin == INPUT_DOUBTFUL) {
        type(dashboard, key);
    } else {
        insert(dashboard, key);
    }
    dashboard->console->changed = true;
    dashboard->next_whole_draw = 0;
}

void actions_handle(struct dashboard *dashboard, struct input input)
{
    const bool covered = dashboard->help.open || dashboard->question != NULL;
    if (input.origin != INPUT_TYPED) {
        paste(dashboard, input);
        return;
    }
    switch (input.kind) {
    case INPUT_KEY:
        press(dashboard, input.key);
        break;
    case INPUT_CLICK:
        if (covered) {
            dashboard->help.open = false;
            dashboard->question = NULL;
            dashboard->grip.kind = INPUT_NONE;
        } else {
            click(dashboard, input.x, input.y);
        }
        break;
    case INPUT_DRAG:
        drag(dashboard, input.x);
        break;
    case INPUT_WHEEL_UP:
    case INPUT_WHEEL_DOWN:
        turn_wheel(dashboard, input);
        break;
    case INPUT_REDRAW:
        tabs_reload(dashboard);
        break;
    case INPUT_END:
        dashboard->exit = DASHBOARD_QUIT;
        break;
    default:
        break;
    }
}
