/* The queries about events: lists, lanes and the statistics of pauses. */
#include "base/memory.h"
#include "session/internal.h"
#include "session/playback/event_cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An event comes this soon after the JVM has counted it. */
#define EVENT_DELAY 2.0
#define SIGHT_LOOKBACK 60.0

/* The first event on the shelf that might last until `time`. */
static size_t first_reaching(const struct shelf *shelf, double time)
{
    return shelf_find(shelf, time - shelf->reach);
}

/* Of the shelves' next events, the kind of the one that starts first, or EVENT_KIND_LIMIT. */
static uint32_t earliest_kind(const struct event_log *log, const size_t *next, const size_t *end)
{
    uint32_t earliest = EVENT_KIND_LIMIT;
    double start = INFINITY;
    for (uint32_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if (next[kind] < end[kind] && shelf_at(&log->shelves[kind], next[kind])->start < start) {
            start = shelf_at(&log->shelves[kind], next[kind])->start;
            earliest = kind;
        }
    }
    return earliest;
}

struct event_list session_events(struct session *session, uint32_t kinds, double from, double to)
{
    struct vantage *vantage = &session->vantage;
    struct event_cache *cache = vantage->events;
    event_cache_reach(vantage, kinds, isinf(from) ? vantage->position : from);
    if (isinf(from)) {
        event_cache_reach_for_few(vantage, kinds);
    }
    struct event_list list = {.complete = true};
    size_t next[EVENT_KIND_LIMIT] = {0};
    size_t end[EVENT_KIND_LIMIT] = {0};
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct shelf *shelf = &cache->log.shelves[kind];
        if ((kinds & EVENT_BIT(kind)) != 0) {
            next[kind] = first_reaching(shelf, from);
            end[kind] = shelf_find(shelf, just_after(to));
            list.stamp += shelf->stamp;
            list.complete = list.complete && event_cache_known_from(cache, kind) <= from;
        }
    }
    for (uint32_t kind; (kind = earliest_kind(&cache->log, next, end)) != EVENT_KIND_LIMIT;) {
        const size_t index = next[kind]++;
        if (filed_event_end(shelf_at(&cache->log.shelves[kind], index)) >= from) {
            cache->listed = memory_grow(cache->listed, &cache->listed_capacity, list.count + 1,
                                        sizeof *cache->listed);
            cache->listed[list.count++] = (struct event_place){kind, (uint32_t)index};
        }
    }
    return list;
}

struct event session_event(const struct session *session, size_t index)
{
    const struct event_cache *cache = session->vantage.events;
    const struct event_place place = cache->listed[index];
    return event_log_expand(&cache->log, shelf_at(&cache->log.shelves[place.kind], place.index));
}

/* The columns from `first` up to `limit` of a lane, which one source of events draws. */
struct lane_part {
    struct lane *lane;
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

/* A brief knows where its longest event was. The rest are taken to be spread evenly. */
static bool draw_brief(const struct brief *brief, void *context)
{
    const struct lane_part *part = context;
    const struct brief_events *events = &brief->events[part->lane->kind];
    if (events->count > 0 && brief->end <= part->position) {
        const double start = isnan(events->longest_start) ? brief->start : events->longest_start;
        draw_event(part, start, start + events->longest, events->longest);
        spread(part, brief->start, brief->end, fmax(0, events->total - events->longest),
               (double)(events->count - 1));
    }
    return true;
}

static void draw_lane(struct lane *lane, struct vantage *vantage)
{
    const struct axis axis = lane->axis;
    const double count = (double)axis.count;
    const double first_known =
        lane->known_from <= axis.start ? 0 : fmin(count, axis_column(axis, lane->known_from) + 1);
    lane->columns = memory_grow(lane->columns, &lane->capacity, axis.count, sizeof *lane->columns);
    memset(lane->columns, 0, axis.count * sizeof *lane->columns);

    struct lane_part part = {lane, first_known, count, vantage->position};
    const struct shelf *shelf = &vantage->events->log.shelves[lane->kind];
    for (size_t i = first_reaching(shelf, axis.start); i < shelf->count; i++) {
        const struct filed_event *filed = shelf_at(shelf, i);
        draw_event(&part, filed->start, filed_event_end(filed), filed->duration);
    }
    if (first_known > 0) {
        part = (struct lane_part){lane, 0, first_known, vantage->position};
        const struct brief_query query = {
            axis.start, lane->known_from + 2 * axis.width, axis.width / 4, NULL, draw_brief, &part,
        };
        history_summarise(vantage->history, &query);
    }
}

/* The lane with that shape, or else one that is no longer shown, or else a new one. */
static struct lane *lane_for(struct vantage *vantage, enum event_kind kind, struct axis axis)
{
    struct event_cache *cache = vantage->events;
    struct lane *unused = NULL;
    for (size_t i = 0; i < cache->lane_count; i++) {
        struct lane *lane = &cache->lanes[i];
        if (lane->kind == kind && lane->axis.width == axis.width &&
            lane->axis.count == axis.count) {
            return lane;
        }
        unused = vantage_is_recent(vantage, lane->asked_in) ? unused : lane;
    }
    if (unused == NULL) {
        cache->lanes = memory_grow(cache->lanes, &cache->lane_capacity, cache->lane_count + 1,
                                   sizeof *cache->lanes);
        unused = &cache->lanes[cache->lane_count++];
    }
    unused->kind = kind;
    unused->axis.start = NAN;
    return unused;
}

const struct lane_column *session_lane(struct session *session, enum event_kind kind, double span,
                                       size_t count)
{
    struct vantage *vantage = &session->vantage;
    const struct axis axis = vantage_axis(vantage, span, count);
    event_cache_reach(vantage, EVENT_BIT(kind), vantage_worth_reading_from(vantage, axis));
    const double known_from = event_cache_known_from(vantage->events, kind);
    const uint64_t stamp = vantage->events->log.shelves[kind].stamp;

    struct lane *lane = lane_for(vantage, kind, axis);
    lane->asked_in = vantage->round;
    /* Briefs are slow to read, so a lane that needs them may lag while frames come or are read. */
    const double moved = vantage->position - lane->position;
    const bool playing = session->started && !session->paused && session->growing;
    const bool may_lag =
        known_from > axis.start &&
        ((playing && moved > 0 && moved < axis.width / 8) || (vantage->pending && moved == 0));
    if (lane->axis.start != axis.start ||
        ((lane->stamp != stamp || lane->known_from != known_from) && !may_lag)) {
        lane->axis = axis;
        lane->stamp = stamp;
        lane->known_from = known_from;
        lane->position = vantage->position;
        draw_lane(lane, vantage);
    }
    return lane->columns;
}

static const enum event_kind stop_kinds[] = {EVENT_PAUSE, EVENT_SAFEPOINT, EVENT_PAUSE_SUM};

/* One that began before `from` may reach past it, and so stop the program within the span. */
static void count_pauses(struct event_cache *cache, double from)
{
    struct pause_stats *stats = &cache->pauses;
    memset(&stats->durations, 0, sizeof stats->durations);
    stats->sums = (struct summed_pauses){0};
    stats->exact = true;
    cache->stops.count = 0;
    size_t next[EVENT_KIND_LIMIT] = {0};
    size_t end[EVENT_KIND_LIMIT] = {0};
    for (size_t i = 0; i < COUNT_OF(stop_kinds); i++) {
        next[stop_kinds[i]] = first_reaching(&cache->log.shelves[stop_kinds[i]], from);
        end[stop_kinds[i]] = cache->log.shelves[stop_kinds[i]].count;
    }
    for (uint32_t kind; (kind = earliest_kind(&cache->log, next, end)) != EVENT_KIND_LIMIT;) {
        const struct event event =
            event_log_expand(&cache->log, shelf_at(&cache->log.shelves[kind], next[kind]++));
        const struct hold hold = hold_of(&event);
        if (!hold.is_sum) {
            stops_add(&cache->stops, hold.start, hold.end);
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
static double start_of_whole_sums(const struct shelf *sums, double from)
{
    for (size_t i = first_reaching(sums, from); i < shelf_find(sums, from); i++) {
        if (filed_event_end(shelf_at(sums, i)) > from) {
            return shelf_at(sums, i)->start;
        }
    }
    return from;
}

const struct pause_stats *session_pauses(struct session *session, double span)
{
    struct vantage *vantage = &session->vantage;
    struct event_cache *cache = vantage->events;
    const struct shelf *shelves = cache->log.shelves;
    const double asked_from = vantage->position - (span > 0 ? span : vantage->span);
    event_cache_reach(vantage, STOP_KINDS, asked_from);

    double known_from = -INFINITY;
    double earliest = vantage->watched_from;
    for (size_t i = 0; i < COUNT_OF(stop_kinds); i++) {
        const struct shelf *shelf = &shelves[stop_kinds[i]];
        known_from = fmax(known_from, event_cache_known_from(cache, stop_kinds[i]));
        if (shelf->count > 0 && stop_kinds[i] != EVENT_SAFEPOINT) {
            earliest = fmin(earliest, shelf_at(shelf, 0)->start);
        }
    }
    struct pause_stats *stats = &cache->pauses;
    stats->to = vantage->position;
    stats->from = fmin(stats->to, fmax(asked_from, isinf(known_from) ? earliest : known_from));
    stats->from = start_of_whole_sums(&shelves[EVENT_PAUSE_SUM], stats->from);
    uint64_t stamp = 0;
    size_t first = 0;
    for (size_t i = 0; i < COUNT_OF(stop_kinds); i++) {
        stamp += shelves[stop_kinds[i]].stamp;
        first += shelf_find(&shelves[stop_kinds[i]], stats->from);
    }
    if (cache->pauses_stamp != stamp || cache->first_pause != first) {
        cache->pauses_stamp = stamp;
        cache->first_pause = first;
        count_pauses(cache, stats->from);
    }
    const double length = stats->to - stats->from;
    const double stopped = stops_between(&cache->stops, stats->from, stats->to) + stats->sums.total;
    stats->share = length > 0 && stopped >= 0 ? fmin(1, stopped / length) : (double)NAN;
    return stats;
}

double session_mutator_utilisation(struct session *session, double span, double window)
{
    const struct pause_stats *stats = session_pauses(session, span);
    const double least =
        stops_least_utilisation(&session->vantage.events->stops, stats->from, stats->to, window);
    /* Sums can only lower it. */
    return stats->sums.count == 0 || least < 1e-9 ? least : (double)NAN;
}

static void *sight_create(const void *argument)
{
    (void)argument;
    return memory_alloc(1, sizeof(struct pause_sight));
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
    static const struct fold_ops ops = {sight_create, sight_add, sight_reset, free};
    return pause_sight_why_not(session_fold(session, &ops, "", NULL, SIGHT_LOOKBACK),
                               session->vantage.position - EVENT_DELAY);
}
