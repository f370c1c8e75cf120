#include "screen/support/story.h"

#include "recording/writer.h"

#include <unistd.h>

enum { LAST_FRAME = 600 };

/* 12:00:00 UTC */
#define NOON 1700049600.0

static void add_threads(struct frame *frame)
{
    static const char *const names[] = {"alpha", "beta", "gamma"};
    static const double rates[] = {2 * MIB, 3 * MIB, 1 * MIB};
    struct table *threads = frame_begin_table(frame, "threads");
    struct column *name = table_column(threads, "name");
    struct column *rate = table_column(threads, "alloc_rate");
    table_resize(threads, COUNT_OF(names));
    for (size_t row = 0; row < COUNT_OF(names); row++) {
        table_set_text(threads, name, row, names[row]);
        rate->cells[row] = rates[row];
    }
}

static void add_events(struct frame *frame, int number)
{
    static const struct {
        int frame;
        enum event_kind kind;
        const char *name;
        double duration;
    } events[] = {
        {100, EVENT_PAUSE, "Pause Young", 0.005},
        {300, EVENT_PAUSE, "Pause Full", 0.25},
        {400, EVENT_MARK, "deploy", 0},
        {LAST_FRAME, EVENT_EXIT, "exited", 0},
    };
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (events[i].frame == number) {
            const struct event event =
                event_make(events[i].kind, events[i].name, number - 0.5, events[i].duration);
            frame_add_event(frame, &event);
        }
    }
}

static void fill(struct frame *frame, int number)
{
    frame_clear(frame);
    frame->time = NOON + number;
    frame->uptime = number;
    frame->pid = 4121;
    frame_set_text(frame, "process.name", "注文.jar");
    frame_set_text(frame, "process.state", number < LAST_FRAME ? "running" : "exited");
    frame_set(frame, "gc.cycle", number);
    frame_set(frame, "heap.used", (20 + number % 50) * MIB);
    frame_set(frame, "heap.max", 100 * MIB);
    scalar_set_integer(scalars_add(&frame->counters, "it's odd: yes", UNIT_COUNT, KIND_COUNTER),
                       7 * number);
    add_threads(frame);
    add_events(frame, number);
}

const char *story_recording(void)
{
    const char *path = scratch_path("story.heaptop");
    if (access(path, F_OK) != 0) {
        struct error err;
        struct writer *writer = writer_open(&(struct writer_options){.path = path}, &err);
        assert_ok(writer != NULL, &err);
        struct frame *frame = frame_new();
        for (int number = 0; number <= LAST_FRAME; number++) {
            fill(frame, number);
            assert_ok(writer_add(writer, frame, &err), &err);
        }
        frame_free(frame);
        assert_ok(writer_close(writer, NULL, &err), &err);
    }
    return path;
}

const char *story_view(void)
{
    return scratch_text("story.yaml", "name: story\n"
                                      "title: Story\n"
                                      "rows:\n"
                                      "  - height: 3\n"
                                      "    type: text\n"
                                      "    title: Place\n"
                                      "    text: '<frame {gc.cycle}>'\n"
                                      "  - type: chart\n"
                                      "    title: Sawtooth\n"
                                      "    value: heap.used\n"
                                      "  - type: table\n"
                                      "    title: Workers\n"
                                      "    table: threads\n"
                                      "    columns: [name, alloc_rate]\n"
                                      "    sort: alloc_rate\n");
}

struct pty *story_start(int width, int height, const char *before, const char *options)
{
    struct pty *pty = pty_start(width, height,
                                textf("%s exec $HEAPTOP replay %s --view %s %s", before,
                                      story_recording(), story_view(), options));
    pty_wait_for(pty, "<frame ");
    pty_press(pty, " " HOME, "Space play");
    pty_wait_for(pty, "<frame 0>");
    return pty;
}

void story_press(struct pty *pty, const char *keys, int frame)
{
    pty_press(pty, keys, textf("<frame %d>", frame));
}
