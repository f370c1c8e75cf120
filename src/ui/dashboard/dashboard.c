#include "ui/dashboard/state.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "ui/dashboard/overlay.h"

#include <math.h>
#include <stdlib.h>

/* Frames may come far faster than anyone can see. Typed keys are always answered at once. */
#define LEAST_DRAW_INTERVAL 0.05
/* Plots and lists are drawn when time has moved by a column, and at least this often. */
#define LONGEST_DRAW_INTERVAL 0.45
#define RELOAD_INTERVAL 0.5

struct dashboard *dashboard_new(struct console *console, struct session *session, const char *view)
{
    struct dashboard *dashboard = memory_alloc(1, sizeof *dashboard);
    dashboard->console = console;
    dashboard->notices = &console->notices;
    dashboard->session = session;
    dashboard->screen = screen_new();
    text_copy(dashboard->tabs.name, sizeof dashboard->tabs.name, view);
    return dashboard;
}

void dashboard_free(struct dashboard *dashboard)
{
    if (dashboard != NULL) {
        keep_finish(dashboard);
        screen_free(dashboard->screen);
        free(dashboard);
    }
}

static struct scene set_scene(struct dashboard *dashboard, const struct notice *notice)
{
    tabs_update(dashboard);
    hints_update(dashboard);
    return (struct scene){
        .session = dashboard->session,
        .views = dashboard->tabs.views,
        .view_count = dashboard->tabs.count,
        .current = dashboard->tabs.current,
        .banner = tabs_problem(dashboard),
        .prompt = dashboard->prompt != NULL ? dashboard->prompt->label : NULL,
        .typed = dashboard->typed,
        .message = notice != NULL ? notice->text : NULL,
        .message_severity = notice != NULL ? notice->severity : SEVERITY_INFO,
        .hints = dashboard->hints.shown,
        .hint_count = dashboard->hints.count,
    };
}

static void draw_screen(struct dashboard *dashboard, const struct notice *notice,
                        struct canvas *canvas)
{
    const struct scene scene = set_scene(dashboard, notice);
    screen_draw(dashboard->screen, &scene, canvas);
}

static bool awaits_selection(const struct dashboard *dashboard)
{
    const struct table *processes = frame_table(session_frame(dashboard->session), "processes");
    return shows_list(dashboard) && !dashboard->has_selected && processes != NULL &&
           processes->row_count > 0;
}

/* So that one Enter opens the process in most trouble. */
static void select_first_process(struct dashboard *dashboard)
{
    if (awaits_selection(dashboard)) {
        screen_act(dashboard->screen, dashboard->session, ACTION_FIRST);
        dashboard->has_selected = true;
    }
}

static void draw(struct dashboard *dashboard, bool focus_may_move)
{
    struct console *console = dashboard->console;
    struct canvas *canvas = terminal_canvas(console->terminal);
    const struct notice *notice = notices_current(dashboard->notices);
    const bool in_footer = notice != NULL && overlay_notice_fits(canvas, notice);
    /* The footer names the keys of the panel that has the focus, which only a draw settles. */
    if (focus_may_move || awaits_selection(dashboard)) {
        draw_screen(dashboard, NULL, canvas);
        select_first_process(dashboard);
        canvas = terminal_canvas(console->terminal);
    }
    draw_screen(dashboard, in_footer ? notice : NULL, canvas);
    if (notice != NULL && !in_footer && canvas->height >= SCREEN_MIN_HEIGHT) {
        overlay_notice(canvas, notice);
    }
    if (dashboard->help.open) {
        help_draw(&dashboard->help, &console->config->keys, canvas);
    }
    consent_show(dashboard, canvas);
    console->changed = false;
    dashboard->views_changed = false;
    dashboard->is_behind = false;

    /* What lies over the panels, or is still being read from the past, needs whole draws. */
    const double now = clock_monotonic();
    const bool is_plain = notice == NULL && !dashboard->help.open && dashboard->question == NULL &&
                          session_timeout(dashboard->session, now) > 0;
    const double column = screen_column_time(dashboard->screen, dashboard->session, canvas->width);
    dashboard->canvas = canvas;
    dashboard->next_whole_draw = is_plain ? now + fmin(column, LONGEST_DRAW_INTERVAL) : now;
}

static bool may_refresh(const struct dashboard *dashboard, double now)
{
    const struct session_status status = session_status(dashboard->session);
    return now < dashboard->next_whole_draw && status.following && status.growing &&
           !shows_list(dashboard) && notices_current(dashboard->notices) == NULL;
}

static void refresh(struct dashboard *dashboard)
{
    screen_refresh(dashboard->screen, dashboard->session, dashboard->canvas);
    terminal_show(dashboard->console->terminal);
    dashboard->console->changed = false;
    dashboard->is_behind = true;
}

enum dashboard_exit dashboard_run(struct dashboard *dashboard, enum dashboard_place place)
{
    struct console *console = dashboard->console;
    struct input input = {.kind = INPUT_REDRAW};
    double next_draw = 0;
    double next_reload = clock_monotonic() + RELOAD_INTERVAL;
    dashboard->place = place;
    /* Another dashboard may have reloaded the library meanwhile. */
    if (dashboard->reloads_seen != console->reloads) {
        screen_forget_views(dashboard->screen);
    }
    console_await_frame(console, dashboard->session);
    for (dashboard->exit = DASHBOARD_STAYS; dashboard->exit == DASHBOARD_STAYS;) {
        const double now = clock_monotonic();
        if (now >= next_reload) {
            tabs_reload(dashboard);
            next_reload = now + RELOAD_INTERVAL;
        }
        /* The frame that would have brought the next whole draw may never come. */
        console->changed |= dashboard->is_behind && now >= dashboard->next_whole_draw;
        const bool urgent = (input.kind != INPUT_NONE && input.origin == INPUT_TYPED) ||
                            dashboard->views_changed || consent_timeout(dashboard) <= 0;
        if (urgent || (console->changed && now >= next_draw)) {
            if (!urgent && may_refresh(dashboard, now)) {
                refresh(dashboard);
            } else {
                draw(dashboard, urgent);
            }
            next_draw = now + LEAST_DRAW_INTERVAL;
        }
        const double timeout = console->changed ? next_draw - clock_monotonic() : RELOAD_INTERVAL;
        input =
            console_wait(console, dashboard->session, fmin(timeout, consent_timeout(dashboard)));
        actions_handle(dashboard, input);
    }
    dashboard->reloads_seen = console->reloads;
    return dashboard->exit;
}

pid_t dashboard_choice(const struct dashboard *dashboard)
{
    return dashboard->choice;
}
