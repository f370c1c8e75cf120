/* The keys that move in time. They are the same for a process and for a recording. */
#include "ui/dashboard/state.h"

#include "base/units.h"
#include "frame/harm.h"

#include <math.h>

#define JUMP_SHARE_OF_SPAN (1.0 / 6)

/* Every cycle and phase is bounded by pauses, so stopping at those too would add nothing. */
#define NOTABLE_EVENTS (ALL_EVENTS & ~(EVENT_BIT(EVENT_PHASE) | EVENT_BIT(EVENT_CYCLE)))
#define MARKING_EVENTS (EVENT_BIT(EVENT_MARK) | EVENT_BIT(EVENT_ALERT) | EVENT_BIT(EVENT_EXIT))

void travel_to(struct dashboard *dashboard, double time)
{
    session_seek(dashboard->session, time);
    session_set_paused(dashboard->session, true);
}

void travel_pause(struct dashboard *dashboard, int direction)
{
    const struct session_status status = session_status(dashboard->session);
    (void)direction;
    session_set_paused(dashboard->session, !status.paused);
}

void travel_step(struct dashboard *dashboard, int direction)
{
    session_step(dashboard->session, direction);
}

/* An arrow that strays must not stop the clock. */
void travel_by_arrow(struct dashboard *dashboard, int direction)
{
    const struct session_status status = session_status(dashboard->session);
    if (status.following && status.growing && !status.paused) {
        notices_say(dashboard->notices, "this is live; to step through time, first pause with %s",
                    console_key(dashboard->console, ACTION_PAUSE).text);
    } else {
        travel_step(dashboard, direction);
    }
}

void travel_jump(struct dashboard *dashboard, int direction)
{
    const struct session_status status = session_status(dashboard->session);
    const double time = status.position + direction * status.span * JUMP_SHARE_OF_SPAN;
    if (time >= status.end && status.growing) {
        session_go_to_now(dashboard->session);
    } else if (!isnan(time)) {
        session_seek(dashboard->session, time);
    }
}

static void describe(struct dashboard *dashboard, const struct event *event)
{
    const bool lasts = event->duration > 0;
    notices_say(dashboard->notices, "%s%s%s%s%s%s%s%s", event_kind_name(event->kind),
                event->name[0] != '\0' ? ": " : "", event->name, lasts ? ", " : "",
                lasts && !event->exact ? "~" : "",
                lasts ? unit_format(event->duration, UNIT_SECONDS).text : "",
                event->kind == EVENT_PAUSE_SUM ? " for several"
                : event->thread[0] != '\0'     ? ", thread "
                                               : "",
                event->thread);
}

static void travel_among(struct dashboard *dashboard, int direction, uint32_t kinds,
                         const char *what)
{
    struct event event;
    if (session_go_to_event(dashboard->session, direction, kinds, harm_is_routine, &event)) {
        describe(dashboard, &event);
    } else {
        notices_say(dashboard->notices, "no %s %s", direction > 0 ? "later" : "earlier", what);
    }
}

void travel_to_event(struct dashboard *dashboard, int direction)
{
    travel_among(dashboard, direction, NOTABLE_EVENTS, "event that matters");
}

void travel_to_mark(struct dashboard *dashboard, int direction)
{
    travel_among(dashboard, direction, MARKING_EVENTS, "mark or alert");
}

void travel_to_worst(struct dashboard *dashboard, int direction)
{
    struct event event;
    (void)direction;
    if (session_go_to_worst(dashboard->session, &event)) {
        describe(dashboard, &event);
    } else {
        notices_say(dashboard->notices, "no pause or other wait has been seen");
    }
}

static void accept_time(struct dashboard *dashboard, const char *text)
{
    double time = NAN;
    struct error err;
    if (text[0] == '\0') {
        return;
    }
    if (session_parse_time(dashboard->session, text, &time, &err)) {
        travel_to(dashboard, time);
    } else {
        notices_complain(dashboard->notices, &err);
    }
}

void travel_to_typed(struct dashboard *dashboard, int direction)
{
    static const struct prompt prompt = {
        .label = "Go to (5m, -30s, 14:02:31, 50%)",
        .accept = accept_time,
    };
    (void)direction;
    prompt_open(dashboard, &prompt, "");
}

void travel_to_end(struct dashboard *dashboard, int direction)
{
    const double start = session_status(dashboard->session).start;
    if (direction > 0) {
        session_go_to_now(dashboard->session);
    } else if (!isnan(start)) {
        session_seek(dashboard->session, start);
    }
}

void travel_speed(struct dashboard *dashboard, int direction)
{
    session_change_speed(dashboard->session, direction);
    notices_say(dashboard->notices, "history plays at %gx",
                session_status(dashboard->session).speed);
}

void travel_zoom(struct dashboard *dashboard, int direction)
{
    session_zoom(dashboard->session, direction);
    notices_say(dashboard->notices, "charts show %s",
                unit_format(session_status(dashboard->session).span, UNIT_SECONDS).text);
}
