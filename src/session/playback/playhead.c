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
    CROWDED_FOLDS = 96,
};
#define FALLBACK_SPACING 0.1
#define LEAST_SLICE 1.0 /* whatever a file claims of its frames */
#define LEAST_GAP 1.0
#define GAP_INTERVALS 4
/* A column this wide takes in several of a recording's summaries. */
#define WIDE_COLUMN 80.0

void playhead_init(struct playhead *playhead, struct history *history, double interval, double span)
{
    *playhead = (struct playhead){
        .history = history,
        .head = history_cursor_new(history),
        .scan = history_cursor_new(history),
        .watched_from = NAN,
        .position = NAN,
        .span = span,
        .interval = interval,
        .budget = INFINITY,
        .events = event_cache_new(),
    };
    playhead_refresh(playhead);
}

static void fold_free(struct fold *fold)
{
    history_cursor_free(fold->lagging);
    free(fold->key);
    if (fold->ops->release != NULL) {
        fold->ops->release(fold->state);
    }
    free(fold->state);
    free(fold);
}

void playhead_free(struct playhead *playhead)
{
    for (size_t i = 0; i < playhead->fold_count; i++) {
        fold_free(playhead->folds[i]);
    }
    free(playhead->folds);
    event_cache_free(playhead->events);
    history_cursor_free(playhead->head);
    history_cursor_free(playhead->scan);
}

void playhead_refresh(struct playhead *playhead)
{
    playhead->frames = history_frames(playhead->history);
    playhead->watched_from = fmin(playhead->watched_from, playhead->frames.start);
}

double playhead_spacing(const struct playhead *playhead)
{
    const struct frame_range *frames = &playhead->frames;
    if (isfinite(playhead->interval)) {
        return playhead->interval;
    }
    return frames->end > frames->start && frames->count > 1
               ? (frames->end - frames->start) / (double)(frames->count - 1)
               : FALLBACK_SPACING;
}

double playhead_longest_step(const struct playhead *playhead)
{
    return isinf(playhead->interval) ? playhead->interval
                                     : fmax(LEAST_GAP, GAP_INTERVALS * playhead_spacing(playhead));
}

double playhead_slice(const struct playhead *playhead)
{
    return fmax(LEAST_SLICE, SLICE_FRAMES * playhead_spacing(playhead));
}

struct axis playhead_axis(const struct playhead *playhead, double span, size_t count)
{
    const size_t columns = count < 1 ? 1 : count < SERIES_MAX_COLUMNS ? count : SERIES_MAX_COLUMNS;
    const double width = (span > 0 ? span : playhead->span) / (double)columns;
    return axis_ending_at(isnan(playhead->position) ? 0 : playhead->position, width, columns);
}

double playhead_worth_reading_from(const struct playhead *playhead, struct axis axis)
{
    const double covered = playhead->position - fmax(axis.start, playhead->frames.start);
    if (axis.width < WIDE_COLUMN || covered / playhead_spacing(playhead) < READABLE_FRAMES) {
        return axis.start;
    }
    /* The summary that holds the position also holds its future, so those columns are read. */
    return axis_column_start(axis, axis.count > 2 ? axis.count - 2 : 0);
}

static void feed_folds(struct playhead *playhead)
{
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct fold *fold = playhead->folds[i];
        if (!fold->stale) {
            fold->ops->add(fold->state, playhead->head->frame, playhead->head->time);
        }
    }
    event_cache_add(playhead->events, playhead->head);
}

static void fold_start_again(struct fold *fold)
{
    fold->stale = true;
    history_cursor_free(fold->lagging);
    fold->lagging = NULL;
}

/* What has not been asked for since is forgotten. */
static uint64_t oldest_round(const struct playhead *playhead)
{
    return playhead->round > FORGOTTEN_ROUNDS ? playhead->round - FORGOTTEN_ROUNDS : 0;
}

static void jump(struct playhead *playhead, double time)
{
    history_cursor_seek(playhead->head, time);
    playhead->stamp++;
    for (size_t i = 0; i < playhead->fold_count; i++) {
        fold_start_again(playhead->folds[i]);
    }
    event_cache_jump(playhead->events, playhead->position, time, playhead->head->number);
}

void playhead_move(struct playhead *playhead, double time)
{
    if (playhead->frames.count == 0 || isnan(time)) {
        return;
    }
    time = fmax(playhead->frames.start, fmin(time, playhead->frames.end));
    const double distance = time - playhead->position;
    if (playhead->head->frame != NULL && playhead->head->number + 1 >= playhead->frames.first &&
        distance >= 0 && distance <= STREAMED_FRAMES * playhead_spacing(playhead)) {
        while (history_cursor_advance(playhead->head, time)) {
            playhead->stamp++;
            feed_folds(playhead);
        }
    } else {
        jump(playhead, time);
    }
    playhead->position = time;
    playhead->round_over = true;
    event_cache_trim(playhead->events, time, oldest_round(playhead));
}

bool playhead_scan_from(struct playhead *playhead, double time)
{
    return history_cursor_seek(playhead->scan, just_before(time));
}

bool playhead_may_fill(struct playhead *playhead)
{
    playhead->pending = playhead->pending || playhead->budget <= 0;
    return playhead->budget > 0;
}

void playhead_spend(struct playhead *playhead, double began)
{
    playhead->budget -= clock_monotonic() - began;
}

bool playhead_is_recent(const struct playhead *playhead, uint64_t round)
{
    return round + 1 >= playhead->round;
}

void playhead_note_query(struct playhead *playhead)
{
    if (!playhead->round_over) {
        return;
    }
    playhead->round_over = false;
    playhead->round++;
    const bool crowded = playhead->fold_count > CROWDED_FOLDS;
    size_t kept = 0;
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct fold *fold = playhead->folds[i];
        if (fold->asked_in < oldest_round(playhead) ||
            (crowded && !playhead_is_recent(playhead, fold->asked_in))) {
            fold_free(fold);
        } else {
            playhead->folds[kept++] = fold;
        }
    }
    playhead->fold_count = kept;
}

static bool would_lag(const struct playhead *playhead, const struct fold *fold)
{
    const double seconds = fmin(fold->lookback, playhead->position - playhead->frames.start);
    return fold->lagging != NULL ||
           (!fold->ops->is_urgent && seconds > LAGGING_FRAMES * playhead_spacing(playhead));
}

/* On a cursor of its own, for as long as each round allows. */
static void catch_up_gradually(struct playhead *playhead, struct fold *fold)
{
    const struct history_cursor *head = playhead->head;
    if (fold->lagging == NULL) {
        fold->ops->reset(fold->state);
        fold->lagging = history_cursor_new(playhead->history);
        history_cursor_seek(fold->lagging, just_before(head->time - fold->lookback));
    }
    struct history_cursor *cursor = fold->lagging;
    bool more = cursor->frame != NULL && cursor->number < head->number;
    while (more && playhead_may_fill(playhead)) {
        const double began = clock_monotonic();
        for (size_t i = 0; more && i < SLICE_FRAMES / 4; i++) {
            fold->ops->add(fold->state, cursor->frame, cursor->time);
            more = history_cursor_advance(cursor, head->time) && cursor->number < head->number;
        }
        playhead_spend(playhead, began);
    }
    if (!more) {
        fold->ops->add(fold->state, head->frame, head->time);
        history_cursor_free(cursor);
        fold->lagging = NULL;
        fold->stale = false;
    }
}

static bool is_catching_up(const struct playhead *playhead, const struct fold *fold)
{
    return fold->stale && playhead_is_recent(playhead, fold->asked_in) &&
           !would_lag(playhead, fold);
}

/* A fold skips a frame when the next one is still early enough for it. */
static void replay_frame(struct playhead *playhead, const struct history_cursor *cursor,
                         double next_time)
{
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct fold *fold = playhead->folds[i];
        if (is_catching_up(playhead, fold) && next_time >= playhead->head->time - fold->lookback) {
            fold->ops->add(fold->state, cursor->frame, cursor->time);
        }
    }
}

static void replay(struct playhead *playhead, double lookback)
{
    struct history_cursor *scan = playhead->scan;
    const struct history_cursor *head = playhead->head;
    double next_time = 0;
    for (bool more = playhead_scan_from(playhead, head->time - lookback);
         more && scan->number < head->number && history_cursor_peek(scan, &next_time);
         more = history_cursor_advance(scan, head->time)) {
        replay_frame(playhead, scan, next_time);
    }
    /* Last, so that what a state has borrowed from its frame stays good. */
    replay_frame(playhead, head, INFINITY);
}

static void bring_up_to_date(struct playhead *playhead, struct fold *fold)
{
    fold->asked_in = playhead->round;
    if (!fold->stale || playhead->head->frame == NULL) {
        return;
    }
    if (would_lag(playhead, fold)) {
        catch_up_gradually(playhead, fold);
        return;
    }
    double lookback = 0;
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct fold *other = playhead->folds[i];
        if (is_catching_up(playhead, other)) {
            other->ops->reset(other->state);
            lookback = fmax(lookback, other->lookback);
        }
    }
    replay(playhead, lookback);
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct fold *other = playhead->folds[i];
        other->stale = other->stale && !is_catching_up(playhead, other);
    }
}

struct fold *playhead_fold(struct playhead *playhead, const struct fold_ops *ops, const char *key,
                           const void *argument, double lookback)
{
    playhead_note_query(playhead);
    size_t index = 0;
    while (index < playhead->fold_count &&
           (playhead->folds[index]->ops != ops || !text_equals(playhead->folds[index]->key, key))) {
        index++;
    }
    if (index == playhead->fold_count) {
        ARRAY_GROW(playhead->folds, playhead->fold_capacity, ++playhead->fold_count);
        playhead->folds[index] = memory_alloc(1, sizeof(struct fold));
        *playhead->folds[index] = (struct fold){.ops = ops,
                                                .state = memory_alloc(1, ops->state_size),
                                                .key = memory_copy_text(key),
                                                .stale = true};
        if (ops->init != NULL) {
            ops->init(playhead->folds[index]->state, argument);
        }
        ops->reset(playhead->folds[index]->state);
    }
    struct fold *fold = playhead->folds[index];
    /* What it has not seen yet is older than what it has, so it must start again. */
    if (lookback > fold->lookback) {
        fold_start_again(fold);
    }
    if (fold->stale && fold->lagging == NULL) {
        fold->lookback = lookback;
    }
    bring_up_to_date(playhead, fold);
    return fold;
}
