#include "story.h"

#include "recording/writer.h"

#include <fcntl.h>
#include <unistd.h>

double story_time(size_t index)
{
    return (double)(index + (size_t)(10 * STORY_START)) / 10;
}

double story_heap(size_t index)
{
    return index == STORY_SPIKE_AT ? STORY_SPIKE : 1e6 * (double)(20 + index * 3 % 101);
}

/* The rate climbs steadily, so that a window in the wrong place gives another result. */
double story_allocated(size_t index)
{
    return 1000.0 * (double)index * (double)index;
}

double story_pause_start(size_t index)
{
    return story_time(index) - 0.2125;
}

double story_pause(size_t index)
{
    if (index % STORY_PAUSE_EVERY != 0 || index == 0) {
        return NAN;
    }
    return index == STORY_LONG_PAUSE_AT ? STORY_LONG_PAUSE : (double)(1 + index % 53) / 4096;
}

void story_frame(size_t index, struct frame *frame)
{
    frame->uptime = story_time(index);
    frame->time = STORY_EPOCH + frame->uptime;
    frame->pid = 4242;
    frame->event_count = 0;
    frame_set(frame, "heap.used", story_heap(index));
    frame_set(frame, "heap.max", 1e9);
    frame_set(frame, "alloc.total", story_allocated(index));
    if (!isnan(story_pause(index))) {
        struct event pause =
            event_make(EVENT_PAUSE, "Young", story_pause_start(index), story_pause(index));
        pause.cycle = (double)index;
        snprintf(pause.detail, sizeof pause.detail, "brought by %zu", index);
        frame_add_event(frame, &pause);
    }
}

void story_feed(struct session *session, size_t from, size_t until)
{
    struct frame *frame = frame_new();
    for (size_t i = from; i < until; i++) {
        story_frame(i, frame);
        session_feed(session, frame);
    }
    frame_free(frame);
}

const char *story_record(const char *name, size_t count)
{
    struct error err = {0};
    const struct writer_options options = {.path = scratch_path(name), .force = true};
    struct writer *writer = writer_open(&options, &err);
    assert_ok(writer != NULL, &err);
    struct frame *frame = frame_new();
    for (size_t i = 0; i < count; i++) {
        story_frame(i, frame);
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    frame_free(frame);
    assert_ok(writer_close(writer, NULL, &err), &err);
    return options.path;
}

struct session *open_file_session(const char *path, struct session_options options)
{
    struct error err = {0};
    struct session *session =
        session_open_file(open(path, O_RDONLY | O_CLOEXEC), path, &options, &err);
    assert_ok(session != NULL, &err);
    return session;
}

const struct expression *expression_of(const char *source)
{
    static struct expression *known[64];
    size_t i = 0;
    while (known[i] != NULL && !text_equals(expression_source(known[i]), source)) {
        require(++i < COUNT_OF(known));
    }
    struct error err = {0};
    if (known[i] == NULL) {
        known[i] = expression_compile(source, NULL, NULL, &err);
    }
    assert_ok(known[i] != NULL, &err);
    return known[i];
}

static struct session *open_live(size_t count)
{
    struct session *session = session_open_fed(&(struct session_options){.interval = 0.1});
    story_feed(session, 0, count);
    return session;
}

static struct session *open_recorded(size_t count)
{
    const char *name = textf("story-%zu.rec", count);
    const char *path = scratch_path(name);
    return open_file_session(access(path, F_OK) == 0 ? path : story_record(name, count),
                             (struct session_options){.history_bytes = SESSION_DEFAULT_HISTORY});
}

struct story_kind story_live = {open_live};
struct story_kind story_recorded = {open_recorded};

struct session *story_open(void **state, size_t count)
{
    struct session *session = ((const struct story_kind *)*state)->open(count);
    session_set_paused(session, true);
    session_seek(session, INFINITY);
    return session;
}
