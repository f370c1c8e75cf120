#include "analysis/live_findings.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An analysis cannot forget, so two take turns: each is begun anew while the other is shown. */
struct lookout {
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
    struct lookout *lookout = state;
    analysis_reset(lookout->older, -INFINITY, INFINITY);
    lookout->turn = lookout->time = lookout->drawn_at = NAN;
    lookout->findings.count = 0;
}

static void *create(const void *argument)
{
    struct lookout *lookout = memory_alloc(1, sizeof *lookout);
    lookout->older = analysis_new(false);
    lookout->newer = analysis_new(false);
    lookout->turn_length = *(const double *)argument / 2;
    reset(lookout);
    return lookout;
}

static void destroy(void *state)
{
    struct lookout *lookout = state;
    analysis_free(lookout->older);
    analysis_free(lookout->newer);
    free(lookout);
}

static void take_turn(struct lookout *lookout, double turn)
{
    const double from = turn * lookout->turn_length;
    if (turn == lookout->turn + 1) {
        struct analysis *const finished = lookout->older;
        lookout->older = lookout->newer;
        lookout->newer = finished;
    } else {
        analysis_reset(lookout->older, from - lookout->turn_length, INFINITY);
    }
    analysis_reset(lookout->newer, from, INFINITY);
    lookout->turn = turn;
}

static void add(void *state, const struct frame *frame, double time)
{
    struct lookout *lookout = state;
    const double turn = floor(time / lookout->turn_length);
    if (turn != lookout->turn) {
        take_turn(lookout, turn);
    }
    analysis_add(lookout->older, frame);
    analysis_add(lookout->newer, frame);
    lookout->time = time;
}

static const struct fold_ops lookout_ops = {create, add, reset, destroy};

struct outlook lookout_over(struct session *session, double window)
{
    char key[32];
    snprintf(key, sizeof key, "%g", window);
    struct lookout *lookout = session_fold(session, &lookout_ops, key, &window, window);
    const struct session_status status = session_status(session);
    /* While time runs, once a second is as often as anyone can read it. */
    const bool is_due = status.following && status.growing && !status.paused
                            ? floor(lookout->time) != floor(lookout->drawn_at)
                            : lookout->time != lookout->drawn_at;
    if (is_due && !isnan(lookout->time)) {
        findings_draw(&lookout->findings, lookout->older);
        lookout->drawn_at = lookout->time;
    }
    return (struct outlook){&lookout->findings, analysis_watched(lookout->older)};
}
