#include "unit/report/support/reports.h"

#include "recording/writer.h"

struct event *add_wait(struct frame *frame, enum event_kind kind, const char *name, double duration)
{
    const struct event event = event_make(kind, name, frame->uptime - duration, duration);
    require(frame_add_event(frame, &event));
    return &frame->events[frame->event_count - 1];
}

void set_threads(struct frame *frame, const char *name, double bytes, double other_bytes)
{
    struct table *threads = frame_begin_table(frame, "threads");
    struct column *names = table_column(threads, "name");
    struct column *tids = table_column(threads, "tid");
    struct column *totals = table_column(threads, "alloc_total");
    table_resize(threads, 2);
    for (size_t row = 0; row < 2; row++) {
        table_set_text(threads, names, row, row == 0 ? name : "main");
        tids->cells[row] = 43 + (double)row;
        totals->cells[row] = row == 0 ? bytes : other_bytes;
    }
    frame_set(frame, "alloc.total", bytes + other_bytes);
}

void healthy_frame(struct frame *frame, int tick)
{
    const int seconds = tick / 10;
    frame_clear(frame);
    frame->pid = 42;
    frame->uptime = RUN_START + tick / 10.0;
    frame->time = 43200 + tick / 10.0;
    frame_set_text(frame, "process.name", "Shop");
    frame_set_text(frame, "gc.collector", "G1");
    frame_set_text(frame, "jvm.arguments", "-Xmx1g -XX:+UseG1GC");
    frame_set(frame, "heap.max", GIB);
    frame_set(frame, "heap.committed", 512 * MIB);
    frame_set(frame, "heap.live", (100 + seconds % 3) * MIB);
    frame_set(frame, "heap.used", (100 + 2 * (tick % 10)) * MIB);
    frame_set(frame, "process.rss", 600 * MIB);
    frame_set(frame, "process.cpu.time", tick * 0.05);
    frame_set(frame, "gc.pause.count", seconds);
    frame_set(frame, "gc.pause.time", seconds * 0.002);
    frame_set(frame, "safepoint.count", seconds);
    frame_set(frame, "safepoint.sync.time", 0);
    frame_set(frame, "cgroup.throttled.time", 0);
    set_threads(frame, "worker", tick * MIB, tick * MIB);
    if (tick > 0 && tick % 10 == 0) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.002)->generation = GENERATION_YOUNG;
    }
}

static void make_frame(struct frame *frame, int tick, fault *plant)
{
    healthy_frame(frame, tick);
    if (plant != NULL) {
        plant(frame, tick);
    }
}

struct run *made_up_run(double seconds, fault *plant)
{
    struct run *run = run_new("made-up");
    struct frame *frame = frame_new();
    for (int tick = 0; tick <= seconds * 10; tick++) {
        make_frame(frame, tick, plant);
        analysis_add(run->analysis, frame);
    }
    frame_free(frame);
    run_conclude(run);
    return run;
}

const char *made_up_recording(const char *name, double seconds, fault *plant)
{
    struct error err;
    const char *path = scratch_path(name);
    struct writer *writer = writer_open(&(struct writer_options){path, .force = true}, &err);
    assert_ok(writer != NULL, &err);
    struct frame *frame = frame_new();
    for (int tick = 0; tick <= seconds * 10; tick++) {
        make_frame(frame, tick, plant);
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    frame_free(frame);
    assert_ok(writer_close(writer, NULL, &err), &err);
    return path;
}

char *page_of(const struct run *run, const struct page_ops *ops)
{
    struct buffer out = {0};
    report_write_page(run, &(struct page){ops, &out});
    char *text = textf("%s", buffer_text(&out));
    buffer_free(&out);
    return text;
}

json_t *report_json(const char *arguments)
{
    static json_t *kept;
    const struct outcome outcome = run_heaptop(textf("report --format json %s", arguments));
    json_t *root = json_loads(outcome.output, JSON_REJECT_DUPLICATES, NULL);
    if (outcome.status != 0 || root == NULL) {
        fail_with("status %d: %s%s", outcome.status, outcome.errors, outcome.output);
    }
    kept = kept != NULL ? kept : json_array();
    json_array_append_new(kept, root);
    return root;
}

json_t *json_at(json_t *root, const char *path)
{
    for (char *rest = textf("%s", path); rest != NULL;) {
        const char *step = strsep(&rest, ".");
        root = json_is_array(root) ? json_array_get(root, strtoul(step, NULL, 10))
                                   : json_object_get(root, step);
    }
    return root;
}

double number_at(json_t *root, const char *path)
{
    const json_t *value = json_at(root, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *text_at(json_t *root, const char *path)
{
    const char *text = json_string_value(json_at(root, path));
    return text != NULL ? text : "";
}

json_t *row_named(json_t *comparison, const char *name)
{
    json_t *rows = json_at(comparison, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (text_equals(text_at(json_array_get(rows, i), "name"), name)) {
            return json_array_get(rows, i);
        }
    }
    fail_with("no row %s", name);
}
