/*
 * A position in a history, and the states that are built from the frames that lead up to it.
 * Moving on feeds them the new frames. After a jump they are stale, and one pass rebuilds them all.
 */
#pragma once

#include "history/history.h"
#include "history/series.h"

struct follower;

struct follower_ops {
    /* `replayed` frames are from before the latest jump's end. */
    void (*add)(struct follower *follower, const struct tape *tape, bool replayed);
    void (*reset)(struct follower *follower);
    void (*destroy)(struct follower *follower);
};

/* The first member of such a state. `ops`, `variant` and `key` name it. */
struct follower {
    const struct follower_ops *ops;
    const void *variant;
    char *key;
    double lookback;
    bool stale;
    bool may_lag;         /* a long lookback may take it several rounds to catch up */
    struct tape *lagging; /* how far it has got, meanwhile */
    uint64_t asked_in;    /* the latest round */
};

struct vantage {
    struct history *history;
    struct frame_range frames; /* as of the latest move or refresh */
    double watched_from;       /* the time of the earliest frame that it has ever held */
    struct tape *head;         /* at the last frame up to the position */
    struct tape *scan;
    double position; /* NaN before the first frame */
    uint64_t stamp;  /* counts the frames that the head has been at */
    double span;
    double interval; /* between frames: NaN to go by the average, INFINITY where there is none */

    struct follower **followers;
    size_t follower_count;
    size_t follower_capacity;
    uint64_t round; /* of queries: one for each draw */
    bool round_over;

    double budget; /* seconds left in this round for filling in the past */
    bool pending;  /* some was left undone */
    struct event_cache *events;
};

void vantage_init(struct vantage *vantage, struct history *history, double interval, double span);
void vantage_free(struct vantage *vantage);

/* Looks at what the history holds now. */
void vantage_refresh(struct vantage *vantage);
/* To `time`, kept within the frames as last refreshed. */
void vantage_move(struct vantage *vantage, double time);

/* The usual time between frames, and the longest that is not a gap. */
double vantage_spacing(const struct vantage *vantage);
double vantage_longest_step(const struct vantage *vantage);
struct axis vantage_axis(const struct vantage *vantage, double span, size_t count);
/* Where on `axis` frames start to be worth reading; before that, briefs are as good. */
double vantage_worth_reading_from(const struct vantage *vantage, struct axis axis);

/* Puts `scan` on the last frame before `time`, or else on the first. */
bool vantage_scan_from(struct vantage *vantage, double time);
/* The seconds of frames to read in one go. */
double vantage_slice(const struct vantage *vantage);
/* False, and noted as pending, when the round's budget is spent. */
bool vantage_may_fill(struct vantage *vantage);
/* Takes the time since `began`, by the monotonic clock, off the budget. */
void vantage_spend(struct vantage *vantage, double began);

/* Each query calls it first. */
void vantage_note_query(struct vantage *vantage);
/* Whether something that was last asked for in that round is likely to be on screen. */
bool vantage_is_recent(const struct vantage *vantage, uint64_t round);
bool vantage_is_forgotten(const struct vantage *vantage, uint64_t round);

struct follower *vantage_find(struct vantage *vantage, const struct follower_ops *ops,
                              const void *variant, const char *key);
/* Takes a new follower, with its `ops`, `variant` and `lookback` set. */
void vantage_adopt(struct vantage *vantage, struct follower *follower, const char *key);
void follower_start_again(struct follower *follower);
/* Marks it as in use, and brings it up to the position. */
void vantage_use(struct vantage *vantage, struct follower *follower);

/* The least time after `time`, to turn "up to and including" into "before". */
double just_after(double time);
double just_before(double time);
