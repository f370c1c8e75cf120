/* The queries about events: lists, lanes and the statistics of pauses. */
#include "base/memory.h"
#include "session/internal.h"
#include "session/query/event_backfill.h"

#include <math.h>
#include <string.h>

/* An event comes this soon after the JVM has counted it. */
#define EVENT_DELAY 2.0
#define SIGHT_LOOKBACK 60.0

/* The first event on the ring that might last until `time`. */
static size_t first_reaching(const struct event_ring *ring, double time)
{
    return event_store_find(ring, time - ring->reach);
}

/* Of the rings' next events, the kind of the one that starts first, or EVENT_KIND_LIMIT. */
static uint32_t earliest_kind(const struct event_store *log, const size_t *next, const size_t *end)
{
    uint32_t earliest = EVENT_KIND_LIMIT;
    double start = INFINITY;
    for (uint32_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if (next[kind] < end[kind] &&
            event_store_at(&log->rings[kind], next[kind])->start < start) {
            start = event_store_at(&log->rings[kind], next[kind])->start;
            earliest = kind;
        }
    }
    return earliest;
}

struct event_list session_events(struct session *session, uint32_t kinds, double from, double to)
{
    struct playhead *playhead = &session->playhead;
    struct event_cache *cache = playhead->events;
    event_backfill(playhead, kinds, isinf(from) ? playhead->position : from);
    if (isinf(from)) {
        event_backfill_few(playhead, kinds);
    }
    struct event_list list = {.complete = true};
    size_t next[EVENT_KIND_LIMIT] = {0};
    size_t end[EVENT_KIND_LIMIT] = {0};
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct event_ring *ring = &cache->log.rings[kind];
        if ((kinds & EVENT_BIT(kind)) != 0) {
            next[kind] = first_reaching(ring, from);
            end[kind] = event_store_find(ring, just_after(to));
            list.stamp += ring->stamp;
            list.complete = list.complete && event_cache_known_from(cache, kind) <= from;
        }
    }
    for (uint32_t kind; (kind = earliest_kind(&cache->log, next, end)) != EVENT_KIND_LIMIT;) {
        const size_t index = next[kind]++;
        if (filed_event_end(event_store_at(&cache->log.rings[kind], index)) >= from) {
            *ARRAY_ADD(session->answers.listed, list.count, session->answers.listed_capacity) =
                (struct event_place){kind, (uint32_t)index};
        }
    }
    return list;
}

struct event session_event(const struct session *session, size_t index)
{
    const struct event_cache *cache = session->playhead.events;
    const struct event_place place = session->answers.listed[index];
    return event_store_expand(&cache->log,
                              event_store_at(&cache->log.rings[place.kind], place.index));
}

/* The columns from `first` up to `limit` of a lane, which one source of events draws. */
struct lane_part {
    struct cached_lane *lane;
    double first;
    double limit;
    double position;
};

static struct lane_column *column_in(const struct lane_part *part, double time)
{
    const double column = axis_column(part->lane->axis, time);
    return column >= part->first && column < part->limit ? &part->lane->columns[(size_t)column]
                                                         : NULL;
}

/* Shares `seconds` and `count` among the columns that from..to covers. */
static void spread(const struct lane_part *part, double from, double to, double seconds,
                   double count)
{
    const struct axis axis = part->lane->axis;
    const double first = fmax(part->first, axis_column(axis, from));
    const double last = fmin(part->limit - 1, axis_column(axis, to));
    for (size_t i = (size_t)fmin(first, part->limit); (double)i <= last; i++) {
        const double length = to - from;
        const double begun = length > 0 ? fmax(0, axis_column_start(axis, i) - from) / length : 0;
        const double done =
            length > 0 ? fmin(1, (axis_column_start(axis, i + 1) - from) / length) : 1;
        part->lane->columns[i].busy += seconds * (done - begun);
        part->lane->columns[i].count += (uint32_t)(round(count * done) - round(count * begun));
    }
}

static void draw_event(const struct lane_part *part, double start, double end, double duration)
{
    struct lane_column *column = column_in(part, start);
    if (column != NULL) {
        column->count++;
        column->longest = duration > column->longest ? duration : column->longest;
    }
    if (duration > 0) {
        spread(part, start, end, duration, 0);
    }
}

/* A summary knows where its longest event was. The rest are taken to be spread evenly. */
static bool draw_summary(const struct period_summary *summary, void *context)
{
    const struct lane_part *part = context;
    const struct period_events *events = &summary->events[part->lane->kind];
    if (events->count > 0 && summary->end <= part->position) {
        const double start = isnan(events->longest_start) ? summary->start : events->longest_start;
        draw_event(part, start, start + events->longest, events->longest);
        spread(part, summary->start, summary->end, fmax(0, events->total - events->longest),
               (double)(events->count - 1));
    }
    return true;
}

static void draw_lane(struct cached_lane *lane, struct playhead *playhead)
{
    const struct axis axis = lane->axis;
    const double count = (double)axis.count;
    const double first_known =
        lane->known_from <= axis.start ? 0 : fmin(count, axis_column(axis, lane->known_from) + 1);
    ARRAY_GROW(lane->columns, lane->capacity, axis.count);
    memset(lane->columns, 0, axis.count * sizeof *lane->columns);

    struct lane_part part = {lane, first_known, count, playhead->position};
    const struct event_ring *ring = &playhead->events->log.rings[lane->kind];
    for (size_t i = first_reaching(ring, axis.start); i < ring->count; i++) {
        const struct filed_event *filed = event_store_at(ring, i);
        draw_event(&part, filed->start, filed_event_end(filed), filed->duration);
    }
    if (first_known > 0) {
        part = (struct lane_part){lane, 0, first_known, playhead->position};
        const struct period_query query = {
            axis.start, lane->known_from + 2 * axis.width, axis.width / 4, NULL, draw_summary,
            &part,
        };
        history_summarise(playhead->history, &query);
    }
}

/* The lane with that shape, or else one that is no longer shown, or else a new one. */
static struct cached_lane *lane_for(struct session *session, enum event_kind kind, struct axis axis)
{
    const struct playhead *playhead = &session->playhead;
    struct cached_lane *unused = NULL;
    for (size_t i = 0; i < session->answers.lane_count; i++) {
        struct cached_lane *lane = &session->answers.lanes[i];
        if (lane->kind == kind && lane->axis.width == axis.width &&
            lane->axis.count == axis.count) {
            return lane;
        }
        unused = playhead_is_recent(playhead, lane->asked_in) ? unused : lane;
    }
    if (unused == NULL) {
        unused = ARRAY_ADD(session->answers.lanes, session->answers.lane_count,
                           session->answers.lane_capacity);
    }
    unused->kind = kind;
    unused->axis.start = NAN;
    return unused;
}

const struct lane_column *session_lane(struct session *session, enum event_kind kind, double span,
                                       size_t count)
{
    struct playhead *playhead = &session->playhead;
    const struct axis axis = playhead_axis(playhead, span, count);
    event_backfill(playhead, EVENT_BIT(kind), playhead_worth_reading_from(playhead, axis));
    const double known_from = event_cache_known_from(playhead->events, kind);
    const uint64_t stamp = playhead->events->log.rings[kind].stamp;

    struct cached_lane *lane = lane_for(session, kind, axis);
    lane->asked_in = playhead->round;
    /* Summaries are slow to read, so a lane that needs them may lag behind the frames. */
    const double moved = playhead->position - lane->position;
    const bool playing = session->started && !session->paused && session->growing;
    const bool may_lag =
        known_from > axis.start &&
        ((playing && moved > 0 && moved < axis.width / 8) || (playhead->pending && moved == 0));
    if (lane->axis.start != axis.start ||
        ((lane->stamp != stamp || lane->known_from != known_from) && !may_lag)) {
        lane->axis = axis;
        lane->stamp = stamp;
        lane->known_from = known_from;
        lane->position = playhead->position;
        draw_lane(lane, playhead);
    }
    return lane->columns;
}

static const enum event_kind stop_kinds[] = {EVENT_PAUSE, EVENT_SAFEPOINT, EVENT_PAUSE_SUM};

/* One that began before `from` may reach past it, and so stop the program within the span. */
static void count_pauses(struct session *session, double from)
{
    const struct event_cache *cache = session->playhead.events;
    struct pause_stats *stats = &session->answers.pauses;
    memset(&stats->durations, 0, sizeof stats->durations);
    stats->sums = (struct summed_pauses){0};
    stats->exact = true;
    session->answers.stops.count = 0;
    size_t next[EVENT_KIND_LIMIT] = {0};
    size_t end[EVENT_KIND_LIMIT] = {0};
    for (size_t i = 0; i < COUNT_OF(stop_kinds); i++) {
        next[stop_kinds[i]] = first_reaching(&cache->log.rings[stop_kinds[i]], from);
        end[stop_kinds[i]] = cache->log.rings[stop_kinds[i]].count;
    }
    for (uint32_t kind; (kind = earliest_kind(&cache->log, next, end)) != EVENT_KIND_LIMIT;) {
        const struct event event =
            event_store_expand(&cache->log, event_store_at(&cache->log.rings[kind], next[kind]++));
        const struct hold hold = stops_hold_of(&event);
        if (!hold.is_sum) {
            stops_add(&session->answers.stops, hold.start, hold.end);
        }
        if (kind == EVENT_PAUSE && event.start >= from) {
            histogram_add(&stats->durations, event.duration);
            stats->exact = stats->exact && event.exact;
        } else if (kind == EVENT_PAUSE_SUM && event.start >= from) {
            summed_pauses_add(&stats->sums, &event);
            stats->exact = stats->exact && event.exact;
        }
    }
}

/* No sum can be split, so the span begins with the one that `from` falls into. */
static double start_of_whole_sums(const struct event_ring *sums, double from)
{
    for (size_t i = first_reaching(sums, from); i < event_store_find(sums, from); i++) {
        if (filed_event_end(event_store_at(sums, i)) > from) {
            return event_store_at(sums, i)->start;
        }
    }
    return from;
}

const struct pause_stats *session_pauses(struct session *session, double span)
{
    struct playhead *playhead = &session->playhead;
    struct event_cache *cache = playhead->events;
    const struct event_ring *rings = cache->log.rings;
    const double asked_from = playhead->position - (span > 0 ? span : playhead->span);
    event_backfill(playhead, STOP_KINDS, asked_from);

    double known_from = -INFINITY;
    double earliest = playhead->watched_from;
    for (size_t i = 0; i < COUNT_OF(stop_kinds); i++) {
        const struct event_ring *ring = &rings[stop_kinds[i]];
        known_from = fmax(known_from, event_cache_known_from(cache, stop_kinds[i]));
        if (ring->count > 0 && stop_kinds[i] != EVENT_SAFEPOINT) {
            earliest = fmin(earliest, event_store_at(ring, 0)->start);
        }
    }
    struct pause_stats *stats = &session->answers.pauses;
    stats->to = playhead->position;
    stats->from = fmin(stats->to, fmax(asked_from, isinf(known_from) ? earliest : known_from));
    stats->from = start_of_whole_sums(&rings[EVENT_PAUSE_SUM], stats->from);
    uint64_t stamp = 0;
    size_t first = 0;
    for (size_t i = 0; i < COUNT_OF(stop_kinds); i++) {
        stamp += rings[stop_kinds[i]].stamp;
        first += event_store_find(&rings[stop_kinds[i]], stats->from);
    }
    if (session->answers.pauses_stamp != stamp || session->answers.first_pause != first) {
        session->answers.pauses_stamp = stamp;
        session->answers.first_pause = first;
        count_pauses(session, stats->from);
    }
    const double length = stats->to - stats->from;
    const double stopped =
        stops_between(&session->answers.stops, stats->from, stats->to) + stats->sums.total;
    stats->share = length > 0 && stopped >= 0 ? fmin(1, stopped / length) : (double)NAN;
    return stats;
}

double session_mutator_utilisation(struct session *session, double span, double window)
{
    const struct pause_stats *stats = session_pauses(session, span);
    const double least =
        stops_least_utilisation(&session->answers.stops, stats->from, stats->to, window);
    /* Sums can only lower it. */
    return stats->sums.count == 0 || least < 1e-9 ? least : (double)NAN;
}

static void sight_add(void *state, const struct frame *frame, double time)
{
    pause_sight_add(state, frame, time);
}

static void sight_reset(void *state)
{
    memset(state, 0, sizeof(struct pause_sight));
}

const char *session_why_no_pauses(struct session *session)
{
    static const struct fold_ops ops = {
        .state_size = sizeof(struct pause_sight), .add = sight_add, .reset = sight_reset};
    return pause_sight_why_not(session_fold(session, &ops, "", NULL, SIGHT_LOOKBACK),
                               session->playhead.position - EVENT_DELAY);
}
