#include "ui/dashboard/picker.h"

#include "base/clock.h"
#include "ui/dashboard/help.h"
#include "ui/dashboard/line.h"
#include "ui/dashboard/picker_screen.h"

#include <stdio.h>
#include <string.h>

#define SCAN_INTERVAL 1.0

struct picker {
    struct console *console;
    struct picker_list list;
    struct help help;
    pid_t pid; /* the selection keeps to its process as others come and go */
    double next_scan;
    enum picker_exit exit;
};

static bool matches(const struct candidate *process, const char *filter)
{
    char line[512];
    snprintf(line, sizeof line, "%d %s %s %s %s", (int)process->pid, process->name, process->user,
             process->version, process->collector);
    return strcasestr(line, filter) != NULL;
}

static void move_to(struct picker *picker, long row)
{
    struct picker_list *list = &picker->list;
    const long last = (long)list->found.count - 1;
    list->selected = (size_t)(row < 0 || last < 0 ? 0 : row > last ? last : row);
    picker->pid = last >= 0 ? list->found.items[list->selected].pid : 0;
}

static void scan(struct picker *picker)
{
    struct picker_list *list = &picker->list;
    discovery_scan(&list->found);
    list->total = list->found.count;
    list->found.count = 0;
    for (size_t i = 0; i < list->total; i++) {
        const struct candidate *process = &list->found.items[i];
        if (matches(process, list->filter)) {
            list->selected = process->pid == picker->pid ? list->found.count : list->selected;
            memmove(&list->found.items[list->found.count++], process, sizeof *process);
        }
    }
    move_to(picker, (long)list->selected);
    picker->next_scan = clock_monotonic() + SCAN_INTERVAL;
}

static void choose(struct picker *picker)
{
    if (picker->list.found.count == 0) {
        return;
    }
    const struct candidate *process = &picker->list.found.items[picker->list.selected];
    if (process->readable) {
        picker->exit = PICKER_CHOSE;
    } else {
        notices_complain(&picker->console->notices, &process->problem);
    }
}

static void cancel(struct picker *picker)
{
    if (picker->list.filter[0] == '\0' && picker->list.can_go_back && !picker->list.typing) {
        picker->exit = PICKER_BACK;
    }
    picker->list.filter[0] = '\0';
    picker->next_scan = 0;
}

static void act(struct picker *picker, enum action action)
{
    const long page = picker->list.rows.height;
    const long all = (long)picker->list.found.count;
    const long moves[ACTION_LIMIT + 1] = {
        [ACTION_UP] = -1,      [ACTION_DOWN] = 1,   [ACTION_PAGE_UP] = -page,
        [ACTION_FIRST] = -all, [ACTION_LAST] = all, [ACTION_PAGE_DOWN] = page,
        [ACTION_START] = -all, [ACTION_NOW] = all,
    };
    move_to(picker, (long)picker->list.selected + moves[action]);
    picker->list.typing |= action == ACTION_FILTER;
    picker->help.open = action == ACTION_HELP;
    if (action == ACTION_SELECT) {
        choose(picker);
    } else if (action == ACTION_CANCEL) {
        cancel(picker);
    } else if (action == ACTION_REDRAW) {
        terminal_repaint(picker->console->terminal);
    } else if (action == ACTION_QUIT) {
        picker->exit = PICKER_QUIT;
    }
}

static void press(struct picker *picker, uint32_t key)
{
    struct picker_list *list = &picker->list;
    const enum action action = keymap_action(&picker->console->config->keys, key);
    if (picker->help.open) {
        help_act(&picker->help, action);
    } else if (list->typing && key != UP_KEY && key != DOWN_KEY) {
        const enum line_result result = line_edit(list->filter, sizeof list->filter, key);
        if (result == LINE_CANCELLED) {
            cancel(picker);
        }
        list->typing = result == LINE_TYPING;
        picker->next_scan = 0;
    } else {
        act(picker, action);
    }
}

/* The first click selects a process, and the second opens it. */
static void click(struct picker *picker, int x, int y)
{
    const struct picker_list *list = &picker->list;
    const size_t row = list->top + (size_t)(y - list->rows.y);
    if (picker->help.open || !rect_contains(list->rows, x, y) || row >= list->found.count) {
        picker->help.open = false;
    } else if (row == list->selected) {
        choose(picker);
    } else {
        move_to(picker, (long)row);
    }
}

static void handle(struct picker *picker, struct input input)
{
    if (input.kind == INPUT_KEY) {
        press(picker, input.key);
    } else if (input.kind == INPUT_CLICK) {
        click(picker, input.x, input.y);
    } else if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN) {
        act(picker, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
    } else if (input.kind == INPUT_END) {
        picker->exit = PICKER_QUIT;
    }
}

enum picker_exit picker_run(struct console *console, struct session *watched, pid_t *pid)
{
    struct picker picker = {.console = console, .list.can_go_back = watched != NULL, .pid = *pid};
    while (picker.exit == PICKER_STAYS) {
        if (clock_monotonic() >= picker.next_scan) {
            scan(&picker);
        }
        struct canvas *canvas = terminal_canvas(console->terminal);
        picker_draw(&picker.list, console, canvas);
        if (picker.help.open) {
            help_draw(&picker.help, &console->config->keys, canvas);
        }
        terminal_show(console->terminal);
        handle(&picker, console_wait(console, watched, picker.next_scan - clock_monotonic()));
    }
    candidates_free(&picker.list.found);
    *pid = picker.pid;
    return picker.exit;
}
