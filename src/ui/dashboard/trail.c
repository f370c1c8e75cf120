/* Enter leads one step deeper, and Esc leads back along the same steps. */
#include "ui/dashboard/state.h"

#include "base/text.h"

#include <string.h>

struct trail_step trail_here(const struct dashboard *dashboard)
{
    const struct session_status status = session_status(dashboard->session);
    struct trail_step step = {.time = status.position,
                              .was_live = status.following && status.growing,
                              .was_paused = status.paused,
                              .opened = WIDGET_LIMIT};
    text_copy(step.from, sizeof step.from, dashboard->tabs.name);
    return step;
}

void trail_add(struct dashboard *dashboard, struct trail_step step)
{
    struct trail *trail = &dashboard->trail;
    if (trail->count == TRAIL_MAX_STEPS) {
        memmove(trail->steps, trail->steps + 1, --trail->count * sizeof step);
    }
    text_copy(step.to, sizeof step.to, dashboard->tabs.name);
    trail->steps[trail->count++] = step;
}

struct trail_step *trail_last(struct dashboard *dashboard)
{
    struct trail *trail = &dashboard->trail;
    /* Who has gone to another view has left the trail. */
    if (trail->count > 0 && !text_equals(trail->steps[trail->count - 1].to, dashboard->tabs.name)) {
        trail->count = 0;
    }
    return trail->count > 0 ? &trail->steps[trail->count - 1] : NULL;
}

void trail_go_back(struct dashboard *dashboard)
{
    const struct trail_step *step = &dashboard->trail.steps[--dashboard->trail.count];
    screen_close_panels(dashboard->screen, step->opened, step->focus);
    text_copy(dashboard->tabs.name, sizeof dashboard->tabs.name, step->from);
    if (step->has_moved && step->was_live) {
        session_go_to_now(dashboard->session);
    } else if (step->has_moved) {
        session_seek(dashboard->session, step->time);
        session_set_paused(dashboard->session, step->was_paused);
    }
}
