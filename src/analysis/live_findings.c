#include "analysis/live_findings.h"

#include <math.h>
#include <stdio.h>

/* An analysis cannot forget, so two take turns: each is begun anew while the other is shown. */
struct live_findings {
    struct analysis *older;
    struct analysis *newer;
    double turn_length;
    double turn; /* counted from uptime 0, so that a replay takes the same turns */
    double time;
    double drawn_at;
    struct findings findings;
};

static void reset(void *state)
{
    struct live_findings *live = state;
    analysis_reset(live->older, -INFINITY, INFINITY);
    live->turn = live->time = live->drawn_at = NAN;
    live->findings.count = live->findings.total = 0;
}

static void init(void *state, const void *argument)
{
    struct live_findings *live = state;
    live->older = analysis_new(false);
    live->newer = analysis_new(false);
    live->turn_length = *(const double *)argument / 2;
}

static void release(void *state)
{
    struct live_findings *live = state;
    analysis_free(live->older);
    analysis_free(live->newer);
}

static void take_turn(struct live_findings *live, double turn)
{
    const double from = turn * live->turn_length;
    if (turn == live->turn + 1) {
        struct analysis *const finished = live->older;
        live->older = live->newer;
        live->newer = finished;
    } else {
        analysis_reset(live->older, from - live->turn_length, INFINITY);
    }
    analysis_reset(live->newer, from, INFINITY);
    live->turn = turn;
}

static void add(void *state, const struct frame *frame, double time)
{
    struct live_findings *live = state;
    const double turn = floor(time / live->turn_length);
    if (turn != live->turn) {
        take_turn(live, turn);
    }
    if (analysis_begins_life(frame)) {
        analysis_reset(live->older, live->older->from, INFINITY);
        analysis_reset(live->newer, live->newer->from, INFINITY);
    }
    analysis_add(live->older, frame);
    analysis_add(live->newer, frame);
    live->time = time;
}

static const struct fold_ops live_ops = {.state_size = sizeof(struct live_findings),
                                         .init = init,
                                         .release = release,
                                         .add = add,
                                         .reset = reset};

struct recent_findings live_findings_over(struct session *session, double window)
{
    char key[32];
    snprintf(key, sizeof key, "%g", window);
    struct live_findings *live = session_fold(session, &live_ops, key, &window, window);
    const struct session_status status = session_status(session);
    /* While time runs, once a second is as often as anyone can read it. */
    const bool is_due = status.following && status.growing && !status.paused
                            ? floor(live->time) != floor(live->drawn_at)
                            : live->time != live->drawn_at;
    if (is_due && !isnan(live->time)) {
        findings_draw(&live->findings, live->older);
        live->drawn_at = live->time;
    }
    return (struct recent_findings){&live->findings, analysis_watched(live->older)};
}
