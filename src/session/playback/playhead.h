/*
 * A position in a history, and its folds. Moving on feeds them the new frames. After a jump they
 * are stale, and one pass rebuilds them all.
 */
#pragma once

#include "history/history.h"
#include "history/series.h"
#include "session/playback/fold.h"

/* `ops` and `key` name it. */
struct fold {
    const struct fold_ops *ops;
    void *state;
    char *key;
    double lookback;
    bool stale;
    struct history_cursor *lagging; /* how far it has got, if it takes several rounds to catch up */
    uint64_t asked_in;              /* the latest round */
};

struct playhead {
    struct history *history;
    struct frame_range frames;   /* as of the latest move or refresh */
    double watched_from;         /* the time of the earliest frame that it has ever held */
    struct history_cursor *head; /* at the last frame up to the position */
    struct history_cursor *scan;
    double position; /* NaN before the first frame */
    uint64_t stamp;  /* counts the frames that the head has been at */
    double span;
    double interval; /* between frames: NaN to go by the average, INFINITY where there is none */

    struct fold **folds;
    size_t fold_count;
    size_t fold_capacity;
    uint64_t round; /* of queries: one for each draw */
    bool round_over;

    double budget; /* seconds left in this round for filling in the past */
    bool pending;  /* some was left undone */
    struct event_cache *events;
};

void playhead_init(struct playhead *playhead, struct history *history, double interval,
                   double span);
void playhead_free(struct playhead *playhead);

/* Looks at what the history holds now. */
void playhead_refresh(struct playhead *playhead);
/* To `time`, kept within the frames as last refreshed. */
void playhead_move(struct playhead *playhead, double time);

/* The usual time between frames, and the longest that is not a gap. */
double playhead_spacing(const struct playhead *playhead);
double playhead_longest_step(const struct playhead *playhead);
struct axis playhead_axis(const struct playhead *playhead, double span, size_t count);
/* Where on `axis` frames start to be worth reading; before that, summaries are as good. */
double playhead_worth_reading_from(const struct playhead *playhead, struct axis axis);

/* Puts `scan` on the last frame before `time`, or else on the first. */
bool playhead_scan_from(struct playhead *playhead, double time);
/* The seconds of frames to read in one go. */
double playhead_slice(const struct playhead *playhead);
/* False, and noted as pending, when the round's budget is spent. */
bool playhead_may_fill(struct playhead *playhead);
/* Takes the time since `began`, by the monotonic clock, off the budget. */
void playhead_spend(struct playhead *playhead, double began);

/* Each query calls it first. */
void playhead_note_query(struct playhead *playhead);
/* Whether something that was last asked for in that round is likely to be on screen. */
bool playhead_is_recent(const struct playhead *playhead, uint64_t round);

/* Finds or makes it, marks it as in use, and brings it up to the position. */
struct fold *playhead_fold(struct playhead *playhead, const struct fold_ops *ops, const char *key,
                           const void *argument, double lookback);
