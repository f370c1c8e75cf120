/* The scrub bar, and the search for events, which skips each period whose summary has none. */
#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <string.h>

#define WAITS                                                                                      \
    (EVENT_BIT(EVENT_PAUSE) | EVENT_BIT(EVENT_SAFEPOINT) | EVENT_BIT(EVENT_STALL) |                \
     EVENT_BIT(EVENT_PACING))
/* So short a recording has only a handful of summaries, and is quick to read. */
enum { READ_WHOLE_FRAMES = 3000 };
/* Summaries cannot tell what to skip, and a key must be answered. */
enum { MOST_FRAMES_SKIPPED = 100000 };

static size_t column_at(const struct overview *overview, double time)
{
    const double length = overview->frames.end - overview->frames.start;
    const double share = length > 0 ? (time - overview->frames.start) / length : 0;
    return (size_t)fmax(0, fmin(share * (double)overview->count, (double)overview->count - 1));
}

static bool draw_summary(const struct period_summary *summary, void *context)
{
    struct overview *overview = context;
    const size_t first = column_at(overview, summary->start);
    for (size_t i = first; i <= column_at(overview, summary->end); i++) {
        overview->columns[i].has_frames = true;
        overview->columns[i].heap_used = fmax(overview->columns[i].heap_used, summary->values.max);
    }
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct period_events *events = &summary->events[kind];
        if (events->count > 0) {
            const double start = events->longest_start;
            struct overview_column *column =
                &overview->columns[isnan(start) ? first : column_at(overview, start)];
            column->kinds |= EVENT_BIT(kind);
            if ((WAITS & EVENT_BIT(kind)) != 0) {
                column->longest_wait = fmax(column->longest_wait, events->longest);
            }
        }
    }
    return true;
}

static void draw_frames(struct overview *overview, struct playhead *playhead)
{
    struct history_cursor *scan = playhead->scan;
    for (bool more = playhead_scan_from(playhead, -INFINITY); more;
         more = history_cursor_advance(scan, INFINITY)) {
        struct period_summary summary = {.start = scan->time, .end = scan->time};
        summary.values.max = frame_number(scan->frame, "heap.used");
        for (size_t i = 0; i < scan->frame->event_count; i++) {
            period_events_add(&summary.events[scan->frame->events[i].kind],
                              &scan->frame->events[i]);
        }
        draw_summary(&summary, overview);
    }
}

/* Columns that merely fall between two frames are no gap. */
static void bridge_columns(struct overview *overview, double width, double longest_step)
{
    size_t last = 0;
    for (size_t i = 1; i < overview->count; i++) {
        if (!overview->columns[i].has_frames) {
            continue;
        }
        for (size_t j = last + 1; j < i && (double)(i - last - 1) * width <= longest_step; j++) {
            overview->columns[j].has_frames = overview->columns[last].has_frames;
            overview->columns[j].heap_used = overview->columns[last].heap_used;
        }
        last = i;
    }
}

static void draw_overview(struct session *session, size_t count)
{
    struct overview *overview = &session->overview;
    struct playhead *playhead = &session->playhead;
    const struct frame_range frames = playhead->frames;
    const double width = (frames.end - frames.start) / (double)count;
    overview->frames = frames;
    overview->count = count;
    ARRAY_GROW(overview->columns, overview->capacity, count);
    for (size_t i = 0; i < count; i++) {
        overview->columns[i] =
            (struct overview_column){.start = frames.start + (double)i * width, .heap_used = NAN};
    }
    if (frames.count == 0) {
        return;
    }
    if (!session->growing && frames.count <= READ_WHOLE_FRAMES) {
        draw_frames(overview, playhead);
    } else {
        const struct period_query query = {
            frames.start, frames.end, width, "heap.used", draw_summary, overview,
        };
        history_summarise(playhead->history, &query);
    }
    bridge_columns(overview, width, playhead_longest_step(playhead));
}

/* While frames come, it is drawn again once they have moved it by half a column. */
static bool is_current(const struct session *session, size_t count)
{
    const struct frame_range *then = &session->overview.frames;
    const struct frame_range *now = &session->playhead.frames;
    const double moved = (now->end - then->end) + (now->start - then->start);
    return session->overview.count == count &&
           ((then->first == now->first && then->count == now->count) ||
            (session->growing && moved < (then->end - then->start) / (double)count / 2));
}

void session_overview(struct session *session, struct overview_column *columns, size_t count)
{
    if (count == 0) {
        return;
    }
    if (!is_current(session, count)) {
        draw_overview(session, count);
    }
    memcpy(columns, session->overview.columns, count * sizeof *columns);
}

enum preference { THE_FIRST, THE_LAST, THE_LONGEST };

/* For events of `kinds` that the frames of from..to brought. */
struct search {
    uint32_t kinds;
    bool (*skips)(const struct event *event);
    size_t frames_read;
    enum preference preference;
    double from;
    double to;
    bool found;
    double longest;
    double start; /* of the summary that was found, or the time of the frame */
    double end;
    struct event event;
};

static bool is_preferred(const struct search *search, double longest)
{
    return !search->found || search->preference == THE_LAST ||
           (search->preference == THE_LONGEST && longest > search->longest);
}

static bool consider_summary(const struct period_summary *summary, void *context)
{
    struct search *search = context;
    if (summary->end < search->from || summary->start > search->to) {
        return true;
    }
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct period_events *events = &summary->events[kind];
        if ((search->kinds & EVENT_BIT(kind)) != 0 && events->count > 0 &&
            is_preferred(search, events->longest)) {
            search->found = true;
            search->longest = events->longest;
            search->start = fmax(summary->start, search->from);
            search->end = fmin(summary->end, search->to);
        }
    }
    return !search->found || search->preference != THE_FIRST;
}

static bool search_summaries(struct playhead *playhead, struct search *search, double resolution)
{
    search->found = false;
    const struct period_query query = {
        search->from, search->to, resolution, NULL, consider_summary, search,
    };
    history_summarise(playhead->history, &query);
    return search->found;
}

static void consider_frame(struct search *search, const struct history_cursor *cursor)
{
    const bool may_skip = search->skips != NULL && search->frames_read++ < MOST_FRAMES_SKIPPED;
    for (size_t i = 0; i < cursor->frame->event_count; i++) {
        const struct event *event = &cursor->frame->events[i];
        const double duration = event->duration > 0 ? event->duration : 0;
        const bool same_frame = search->found && search->start == cursor->time;
        if ((search->kinds & EVENT_BIT(event->kind)) != 0 && !(may_skip && search->skips(event)) &&
            (same_frame ? duration > search->longest : is_preferred(search, duration))) {
            search->found = true;
            search->longest = duration;
            search->start = cursor->time;
            search->event = *event;
        }
    }
}

static bool search_frames(struct playhead *playhead, struct search *search)
{
    struct history_cursor *scan = playhead->scan;
    search->found = false;
    for (bool more = playhead_scan_from(playhead, search->from); more && scan->time <= search->to;
         more = history_cursor_advance(scan, search->to)) {
        if (search->found && search->preference == THE_FIRST && scan->time > search->start) {
            break;
        }
        if (scan->time >= search->from) {
            consider_frame(search, scan);
        }
    }
    return search->found;
}

/* A summary may count events that lie outside the range, or in frames that are gone: so go on. */
static bool find_event(struct playhead *playhead, struct search *search)
{
    while (search->from <= search->to && search_summaries(playhead, search, 0)) {
        struct search within = *search;
        within.from = search->start;
        within.to = search->end;
        if (search_frames(playhead, &within)) {
            *search = within;
            return true;
        }
        search->frames_read = within.frames_read;
        if (search->preference == THE_LAST) {
            search->to = just_before(search->start);
        } else {
            search->from = just_after(search->end);
        }
    }
    return false;
}

static bool go_to(struct session *session, struct search search, struct event *found)
{
    if (!find_event(&session->playhead, &search)) {
        return false;
    }
    session_set_paused(session, true);
    playhead_move(&session->playhead, search.start);
    *found = search.event;
    return true;
}

bool session_go_to_event(struct session *session, int direction, uint32_t kinds,
                         bool (*skips)(const struct event *event), struct event *found)
{
    const struct playhead *playhead = &session->playhead;
    const bool later = direction > 0;
    const struct search search = {
        .kinds = kinds,
        .skips = skips,
        .preference = later ? THE_FIRST : THE_LAST,
        .from = later ? just_after(playhead->position) : playhead->frames.start,
        .to = later ? playhead->frames.end : just_before(playhead->head->time),
    };
    return go_to(session, search, found);
}

bool session_go_to_worst(struct session *session, struct event *found)
{
    const struct frame_range *frames = &session->playhead.frames;
    const struct search search = {
        .kinds = WAITS, .preference = THE_LONGEST, .from = frames->start, .to = frames->end};
    return go_to(session, search, found);
}
