#include "session/playback/playhead.h"

#include "base/clock.h"
#include "base/memory.h"
#include "session/playback/event_cache.h"

#include <math.h>
#include <stdlib.h>

enum {
    STREAMED_FRAMES = 3000, /* moving further than this is a jump */
    SLICE_FRAMES = 1200,
    LAGGING_FRAMES = 4000, /* more than this cannot be replayed within a draw */
    READABLE_FRAMES = 50000,
    FORGOTTEN_ROUNDS = 50,
    CROWDED_FOLLOWERS = 96,
};
#define FALLBACK_SPACING 0.1
#define LEAST_SLICE 1.0 /* whatever a file claims of its frames */
#define LEAST_GAP 1.0
#define GAP_INTERVALS 4
/* A column this wide takes in several of a recording's briefs. */
#define WIDE_COLUMN 80.0

double just_after(double time)
{
    return nextafter(time, INFINITY);
}

double just_before(double time)
{
    return nextafter(time, -INFINITY);
}

void vantage_init(struct vantage *vantage, struct history *history, double interval, double span)
{
    *vantage = (struct vantage){
        .history = history,
        .head = tape_new(history),
        .scan = tape_new(history),
        .watched_from = NAN,
        .position = NAN,
        .span = span,
        .interval = interval,
        .budget = INFINITY,
        .events = event_cache_new(),
    };
    vantage_refresh(vantage);
}

static void follower_free(struct follower *follower)
{
    tape_free(follower->lagging);
    free(follower->key);
    follower->ops->destroy(follower);
}

void vantage_free(struct vantage *vantage)
{
    for (size_t i = 0; i < vantage->follower_count; i++) {
        follower_free(vantage->followers[i]);
    }
    free(vantage->followers);
    event_cache_free(vantage->events);
    tape_free(vantage->head);
    tape_free(vantage->scan);
}

void vantage_refresh(struct vantage *vantage)
{
    vantage->frames = history_frames(vantage->history);
    vantage->watched_from = fmin(vantage->watched_from, vantage->frames.start);
}

double vantage_spacing(const struct vantage *vantage)
{
    const struct frame_range *frames = &vantage->frames;
    if (isfinite(vantage->interval)) {
        return vantage->interval;
    }
    return frames->end > frames->start && frames->count > 1
               ? (frames->end - frames->start) / (double)(frames->count - 1)
               : FALLBACK_SPACING;
}

double vantage_longest_step(const struct vantage *vantage)
{
    return isinf(vantage->interval) ? vantage->interval
                                    : fmax(LEAST_GAP, GAP_INTERVALS * vantage_spacing(vantage));
}

double vantage_slice(const struct vantage *vantage)
{
    return fmax(LEAST_SLICE, SLICE_FRAMES * vantage_spacing(vantage));
}

struct axis vantage_axis(const struct vantage *vantage, double span, size_t count)
{
    const size_t columns = count < 1 ? 1 : count < SERIES_MAX_COLUMNS ? count : SERIES_MAX_COLUMNS;
    const double width = (span > 0 ? span : vantage->span) / (double)columns;
    return axis_ending_at(isnan(vantage->position) ? 0 : vantage->position, width, columns);
}

double vantage_worth_reading_from(const struct vantage *vantage, struct axis axis)
{
    const double covered = vantage->position - fmax(axis.start, vantage->frames.start);
    if (axis.width < WIDE_COLUMN || covered / vantage_spacing(vantage) < READABLE_FRAMES) {
        return axis.start;
    }
    /* The brief that holds the position also holds its future, so those columns are read. */
    return axis_column_start(axis, axis.count > 2 ? axis.count - 2 : 0);
}

static void feed_followers(struct vantage *vantage)
{
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct follower *follower = vantage->followers[i];
        if (!follower->stale) {
            follower->ops->add(follower, vantage->head, false);
        }
    }
    event_cache_add(vantage->events, vantage->head);
}

void follower_start_again(struct follower *follower)
{
    follower->stale = true;
    tape_free(follower->lagging);
    follower->lagging = NULL;
}

static void jump(struct vantage *vantage, double time)
{
    tape_seek(vantage->head, time);
    vantage->stamp++;
    for (size_t i = 0; i < vantage->follower_count; i++) {
        follower_start_again(vantage->followers[i]);
    }
    event_cache_jump(vantage->events, vantage->position, time, vantage->head->number);
}

void vantage_move(struct vantage *vantage, double time)
{
    if (vantage->frames.count == 0 || isnan(time)) {
        return;
    }
    time = fmax(vantage->frames.start, fmin(time, vantage->frames.end));
    const double distance = time - vantage->position;
    if (vantage->head->frame != NULL && vantage->head->number + 1 >= vantage->frames.first &&
        distance >= 0 && distance <= STREAMED_FRAMES * vantage_spacing(vantage)) {
        while (tape_advance(vantage->head, time)) {
            vantage->stamp++;
            feed_followers(vantage);
        }
    } else {
        jump(vantage, time);
    }
    vantage->position = time;
    vantage->round_over = true;
    event_cache_trim(vantage);
}

bool vantage_scan_from(struct vantage *vantage, double time)
{
    return tape_seek(vantage->scan, just_before(time));
}

bool vantage_may_fill(struct vantage *vantage)
{
    vantage->pending = vantage->pending || vantage->budget <= 0;
    return vantage->budget > 0;
}

void vantage_spend(struct vantage *vantage, double began)
{
    vantage->budget -= clock_monotonic() - began;
}

bool vantage_is_recent(const struct vantage *vantage, uint64_t round)
{
    return round + 1 >= vantage->round;
}

bool vantage_is_forgotten(const struct vantage *vantage, uint64_t round)
{
    return round + FORGOTTEN_ROUNDS < vantage->round;
}

void vantage_note_query(struct vantage *vantage)
{
    if (!vantage->round_over) {
        return;
    }
    vantage->round_over = false;
    vantage->round++;
    const bool crowded = vantage->follower_count > CROWDED_FOLLOWERS;
    size_t kept = 0;
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct follower *follower = vantage->followers[i];
        if (vantage_is_forgotten(vantage, follower->asked_in) ||
            (crowded && !vantage_is_recent(vantage, follower->asked_in))) {
            follower_free(follower);
        } else {
            vantage->followers[kept++] = follower;
        }
    }
    vantage->follower_count = kept;
}

struct follower *vantage_find(struct vantage *vantage, const struct follower_ops *ops,
                              const void *variant, const char *key)
{
    vantage_note_query(vantage);
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct follower *follower = vantage->followers[i];
        if (follower->ops == ops && follower->variant == variant &&
            text_equals(follower->key, key)) {
            return follower;
        }
    }
    return NULL;
}

void vantage_adopt(struct vantage *vantage, struct follower *follower, const char *key)
{
    follower->key = memory_copy_text(key);
    follower->stale = true;
    vantage->followers = memory_grow(vantage->followers, &vantage->follower_capacity,
                                     vantage->follower_count + 1, sizeof(struct follower *));
    vantage->followers[vantage->follower_count++] = follower;
}

static bool would_lag(const struct vantage *vantage, const struct follower *follower)
{
    const double seconds = fmin(follower->lookback, vantage->position - vantage->frames.start);
    return follower->lagging != NULL ||
           (follower->may_lag && seconds > LAGGING_FRAMES * vantage_spacing(vantage));
}

/* On a tape of its own, for as long as each round allows. */
static void catch_up_gradually(struct vantage *vantage, struct follower *follower)
{
    const struct tape *head = vantage->head;
    if (follower->lagging == NULL) {
        follower->ops->reset(follower);
        follower->lagging = tape_new(vantage->history);
        tape_seek(follower->lagging, just_before(head->time - follower->lookback));
    }
    struct tape *tape = follower->lagging;
    bool more = tape->frame != NULL && tape->number < head->number;
    while (more && vantage_may_fill(vantage)) {
        const double began = clock_monotonic();
        for (size_t i = 0; more && i < SLICE_FRAMES / 4; i++) {
            follower->ops->add(follower, tape, true);
            more = tape_advance(tape, head->time) && tape->number < head->number;
        }
        vantage_spend(vantage, began);
    }
    if (!more) {
        follower->ops->add(follower, head, true);
        tape_free(tape);
        follower->lagging = NULL;
        follower->stale = false;
    }
}

static bool is_catching_up(const struct vantage *vantage, const struct follower *follower)
{
    return follower->stale && vantage_is_recent(vantage, follower->asked_in) &&
           !would_lag(vantage, follower);
}

/* A follower skips a frame when the next one is still early enough for it. */
static void replay_frame(struct vantage *vantage, const struct tape *tape, double next_time)
{
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct follower *follower = vantage->followers[i];
        if (is_catching_up(vantage, follower) &&
            next_time >= vantage->head->time - follower->lookback) {
            follower->ops->add(follower, tape, true);
        }
    }
}

static void replay(struct vantage *vantage, double lookback)
{
    struct tape *scan = vantage->scan;
    const struct tape *head = vantage->head;
    double next_time = 0;
    for (bool more = vantage_scan_from(vantage, head->time - lookback);
         more && scan->number < head->number && tape_peek(scan, &next_time);
         more = tape_advance(scan, head->time)) {
        replay_frame(vantage, scan, next_time);
    }
    /* Last, so that what a state has borrowed from its frame stays good. */
    replay_frame(vantage, head, INFINITY);
}

void vantage_use(struct vantage *vantage, struct follower *follower)
{
    follower->asked_in = vantage->round;
    if (!follower->stale || vantage->head->frame == NULL) {
        return;
    }
    if (would_lag(vantage, follower)) {
        catch_up_gradually(vantage, follower);
        return;
    }
    double lookback = 0;
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct follower *other = vantage->followers[i];
        if (is_catching_up(vantage, other)) {
            other->ops->reset(other);
            lookback = fmax(lookback, other->lookback);
        }
    }
    replay(vantage, lookback);
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct follower *other = vantage->followers[i];
        other->stale = other->stale && !is_catching_up(vantage, other);
    }
}
