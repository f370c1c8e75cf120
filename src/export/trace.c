/* Chrome's trace event format, which Perfetto opens. Times are microseconds of uptime. */
#include "export/format.h"

#include "base/memory.h"
#include "export/json.h"
#include "export/jsonl.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Further threads share a track. */
enum { MAX_TRACKS = 1000, MAX_OVERLAP = 8 };

struct trace {
    bool selected;
    bool begun;
    int64_t pid;
    struct string_pool tracks;
    double track_ends[MAX_TRACKS + 1];
};

static void *open_trace(const struct metric_filter *selection)
{
    struct trace *trace = memory_alloc(1, sizeof *trace);
    trace->selected = selection != NULL;
    return trace;
}

static void open_entry(const struct trace *trace, const char *phase, const char *name,
                       struct buffer *out)
{
    buffer_add_text(out, ",\n");
    json_open_object(out, NULL);
    json_put_text(out, "ph", phase);
    json_put_text(out, "name", name);
    json_put_integer(out, "pid", trace->pid);
}

static void close_entry(struct buffer *out)
{
    json_close_object(out);
    json_close_object(out);
}

static void begin(struct trace *trace, const struct frame *frame, struct buffer *out)
{
    const char *name = frame != NULL ? frame_text(frame, "process.name") : NULL;
    trace->begun = true;
    trace->pid = frame != NULL && frame->pid != 0 ? frame->pid : 1;
    buffer_add_text(out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n");
    json_open_object(out, NULL);
    json_put_text(out, "ph", "M");
    json_put_text(out, "name", "process_name");
    json_put_integer(out, "pid", trace->pid);
    json_open_object(out, "args");
    json_put_text(out, "name", name != NULL ? name : "heaptop");
    close_entry(out);
}

static uint32_t track_named(struct trace *trace, const char *wanted, struct buffer *out)
{
    uint32_t id = 0;
    const bool has_room = trace->tracks.count < MAX_TRACKS;
    const char *name =
        has_room || string_pool_find(&trace->tracks, wanted, &id) ? wanted : "others";
    if (!string_pool_find(&trace->tracks, name, &id)) {
        id = string_pool_intern(&trace->tracks, name);
        trace->track_ends[id] = -INFINITY;
        open_entry(trace, "M", "thread_name", out);
        json_put_integer(out, "tid", id + 1);
        json_open_object(out, "args");
        json_put_text(out, "name", name);
        close_entry(out);
    }
    return id;
}

/* Slices on one track must not overlap, so one that would goes to a twin of it. */
static uint32_t place(struct trace *trace, const struct event *event, double start, double end,
                      struct buffer *out)
{
    const char *qualifier = event->thread[0] != '\0'         ? event->thread
                            : event->kind == EVENT_PAUSE_SUM ? "sums"
                            : event->kind == EVENT_PHASE || event->kind == EVENT_CYCLE
                                ? generation_name(event->generation)
                                : "";
    uint32_t id = 0;
    for (int twin = 0; twin < MAX_OVERLAP; twin++) {
        char name[NAME_MAX_SIZE];
        snprintf(name, sizeof name, "%s%s%s%.*s", event_kind_name(event->kind),
                 qualifier[0] != '\0' ? ": " : "", qualifier, twin, "++++++++");
        id = track_named(trace, name, out);
        if (start >= trace->track_ends[id]) {
            break;
        }
    }
    trace->track_ends[id] = fmax(trace->track_ends[id], end);
    return id;
}

static void add_event(struct trace *trace, const struct event *event, struct buffer *out)
{
    const double start = round(event->start * 1e6);
    const double end = round(event_end(event) * 1e6);
    if (!isfinite(start) || !isfinite(end)) {
        return;
    }
    const bool is_instant = isnan(event->duration) && isnan(event->span);
    const uint32_t track = place(trace, event, start, end, out);
    open_entry(trace, is_instant ? "i" : "X",
               event->name[0] != '\0' ? event->name : event_kind_name(event->kind), out);
    json_put_integer(out, "tid", track + 1);
    json_put_text(out, "cat", event_kind_name(event->kind));
    json_put_number(out, "ts", start);
    json_put_number(out, "dur", is_instant ? (double)NAN : end - start);
    json_put_text(out, "s", is_instant ? "p" : NULL);
    json_open_object(out, "args");
    json_put_number(out, "cycle", event->cycle);
    json_put_filled_text(out, "cause", event->cause);
    json_put_filled_text(out, "thread", event->thread);
    json_put_number(out, "waited_seconds", isnan(event->span) ? (double)NAN : event->duration);
    json_put_number(out, "count", event->count);
    json_put_number(out, "heap_before", event->heap_before);
    json_put_number(out, "heap_after", event->heap_after);
    json_put_filled_text(out, "detail", event->detail);
    json_put_bool(out, "exact", event->exact);
    jsonl_put_event_type(out, event);
    close_entry(out);
}

static void add_counter(const struct trace *trace, const struct scalar *scalar, double uptime,
                        struct buffer *out)
{
    if (scalar != NULL && isfinite(scalar->number) && isfinite(uptime)) {
        open_entry(trace, "C", scalar->name, out);
        json_put_number(out, "ts", round(uptime * 1e6));
        json_open_object(out, "args");
        json_put_number(out, scalar->unit != UNIT_NONE ? unit_name(scalar->unit) : "value",
                        scalar->number);
        close_entry(out);
    }
}

static bool add_frame(void *state, const struct frame *frame, struct buffer *out, struct error *err)
{
    (void)err;
    static const char *const usual[] = {"heap.used", "alloc.rate", "process.rss", "process.cpu"};
    struct trace *trace = state;
    if (!trace->begun) {
        begin(trace, frame, out);
    }
    for (size_t i = 0; i < frame->event_count; i++) {
        add_event(trace, &frame->events[i], out);
    }
    for (size_t i = 0; !trace->selected && i < COUNT_OF(usual); i++) {
        add_counter(trace, scalars_find(&frame->metrics, usual[i]), frame->uptime, out);
    }
    for (size_t i = 0; trace->selected && i < frame->metrics.count; i++) {
        add_counter(trace, &frame->metrics.items[i], frame->uptime, out);
    }
    for (size_t i = 0; trace->selected && i < frame->counters.count; i++) {
        add_counter(trace, &frame->counters.items[i], frame->uptime, out);
    }
    return true;
}

static void finish_trace(void *state, struct buffer *out)
{
    struct trace *trace = state;
    if (!trace->begun) {
        begin(trace, NULL, out);
    }
    buffer_add_text(out, "\n]}\n");
    string_pool_free(&trace->tracks);
    free(trace);
}

const struct export_format trace_format = {
    .name = "trace", .open = open_trace, .add = add_frame, .finish = finish_trace};
