#include "unit/recording/support/frames.h"

#include "recording/frame_reader.h"
#include "support/equality.h"
#include "support/testing.h"

#include <float.h>

static bool one_in(uint64_t *seed, size_t chances)
{
    return random_below(seed, chances) == 0;
}

static double random_number(uint64_t *seed, double near)
{
    static const double extremes[] = {0,       -1,      0x1p53,   -0x1p53 - 2, 0x1p63,
                                      DBL_MAX, DBL_MIN, -DBL_MAX, 5e-324,      0.1 + 0.2};
    const uint64_t bits = random_next(seed);
    double any = 0;
    memcpy(&any, &bits, sizeof any);
    const double small = (double)random_below(seed, 4000) - 2000;
    const double choices[] = {
        extremes[bits % COUNT_OF(extremes)],
        any,
        small,
        small / 1e3,
        small / 1e6,
        small / 1e9,
        small * 1e3,
        small * 1024,
        near + small,
    };
    const double chosen = choices[random_below(seed, COUNT_OF(choices))];
    return isfinite(chosen) ? chosen : small;
}

static const char *random_text(uint64_t *seed, char *text, size_t size)
{
    static const char *const usual[] = {"", "idle", "mark", "größe → 大", "a\"b\\c"};
    if (one_in(seed, 4)) {
        snprintf(text, size, "%0*zu", (int)random_below(seed, size), random_below(seed, 1000));
    } else {
        snprintf(text, size, "%s", usual[random_below(seed, COUNT_OF(usual))]);
    }
    return text;
}

static enum quality random_quality(uint64_t *seed)
{
    return (enum quality)random_below(seed, QUALITY_LIMIT);
}

static void scramble_scalar(struct scalars *set, uint64_t *seed)
{
    char text[300];
    const size_t id = random_below(seed, 40);
    const size_t type = one_in(seed, 20) ? random_below(seed, 100) : id;
    snprintf(text, sizeof text, "name.%zu", id);
    struct scalar *item =
        scalars_add(set, text, (enum unit)(type % UNIT_LIMIT), (enum kind)(type % KIND_LIMIT));
    if (item->kind == KIND_TEXT) {
        scalar_set_text(item, random_text(seed, text, sizeof text));
    } else if (one_in(seed, 3)) {
        scalar_set_integer(item, (int64_t)random_next(seed) >> (random_below(seed, 3) * 30));
    } else {
        scalar_set_number(item, random_number(seed, item->number));
    }
    if (one_in(seed, 3)) {
        const enum quality quality = random_quality(seed);
        scalar_qualify(item, quality, random_text(seed, text, sizeof text));
    }
}

static void scramble_column(struct table *table, uint64_t *seed)
{
    char text[40];
    const size_t id = random_below(seed, 6);
    const size_t type = one_in(seed, 20) ? random_below(seed, 100) : id;
    snprintf(text, sizeof text, "column%zu", id);
    struct column *column = table_add_column(table, text, (enum unit)(type % UNIT_LIMIT),
                                             (enum kind)(type % KIND_LIMIT));
    const enum quality quality = one_in(seed, 4) ? random_quality(seed) : QUALITY_EXACT;
    for (size_t row = 0; row < table->row_count; row++) {
        if (quality == QUALITY_ABSENT || one_in(seed, 10)) {
            column->cells[row] = NAN;
        } else if (row > 0 && one_in(seed, 3)) {
            column->cells[row] = column->cells[row - 1];
        } else if (one_in(seed, 2) && column->kind == KIND_TEXT) {
            table_set_text(table, column, row, random_text(seed, text, sizeof text));
        } else if (one_in(seed, 2) && column->kind != KIND_TEXT) {
            column->cells[row] = random_number(seed, column->cells[row]);
        }
    }
    column_qualify(column, quality, one_in(seed, 4) ? random_text(seed, text, sizeof text) : NULL);
}

static void scramble_table(struct frame *frame, uint64_t *seed)
{
    char text[40];
    snprintf(text, sizeof text, "table%zu", random_below(seed, 4));
    struct table *table = frame_add_table(frame, text);
    if (table->quality == QUALITY_ABSENT || one_in(seed, 4)) {
        table_reset(table);
    }
    if (table->row_count == 0 || one_in(seed, 3)) {
        table_resize(table, random_below(seed, 12));
    }
    for (size_t count = random_below(seed, 5); count > 0; count--) {
        scramble_column(table, seed);
    }
    table_touch(table);
    if (one_in(seed, 6)) {
        const enum quality quality = random_quality(seed);
        table_qualify(table, quality, random_text(seed, text, sizeof text));
    }
}

static void add_random_event(struct frame *frame, uint64_t *seed)
{
    struct event event =
        event_make((enum event_kind)random_below(seed, EVENT_KIND_LIMIT), "", NAN, NAN);
    double *const numbers[] = {&event.start, &event.duration,     &event.span,
                               &event.count, &event.to_safepoint, &event.heap_before,
                               &event.cycle, &event.heap_after};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        *numbers[i] = one_in(seed, 3) ? NAN : random_number(seed, frame->uptime);
    }
    event.kind = event.kind == EVENT_PAUSE && !isnan(event.span) ? EVENT_PAUSE_SUM : event.kind;
    event.generation = (enum generation)random_below(seed, GENERATION_LIMIT);
    event.exact = one_in(seed, 2);
    random_text(seed, event.name, sizeof event.name);
    random_text(seed, event.cause, sizeof event.cause);
    random_text(seed, event.thread, sizeof event.thread);
    random_text(seed, event.detail, sizeof event.detail);
    frame_add_event(frame, &event);
}

void frame_scramble(struct frame *frame, uint64_t *seed)
{
    static const double steps[] = {0.1, 0.1, 0.1, 0.125, 0, -0.5, 1, 7, 1e-7};
    const double uptime = isnan(frame->uptime) ? (double)random_below(seed, 500) : frame->uptime;
    if (one_in(seed, 60)) {
        frame_clear(frame);
        return;
    }
    frame->uptime = uptime + steps[random_below(seed, COUNT_OF(steps))];
    frame->uptime = one_in(seed, 4) ? frame->uptime : round_to_microseconds(frame->uptime);
    frame->time = one_in(seed, 20) ? NAN : round_to_microseconds(1.8e9 + frame->uptime);
    frame->pid = one_in(seed, 20) ? (int32_t)random_next(seed) : frame->pid;
    frame->event_count = 0;
    for (size_t count = random_below(seed, 6); count > 0; count--) {
        scramble_scalar(one_in(seed, 2) ? &frame->metrics : &frame->counters, seed);
    }
    while (one_in(seed, 2)) {
        scramble_table(frame, seed);
    }
    while (one_in(seed, 4)) {
        add_random_event(frame, seed);
    }
}

static void invent_table(struct frame *frame, uint64_t number)
{
    struct table *table = frame_add_table(frame, "threads");
    table_reset(table);
    struct column *name = table_add_column(table, "name", UNIT_NONE, KIND_TEXT);
    struct column *bytes = table_add_column(table, "alloc_total", UNIT_BYTES, KIND_COUNTER);
    table_resize(table, 2 + number / 50 % 2);
    for (size_t row = 0; row < table->row_count; row++) {
        table_set_text(table, name, row, row == 0 ? "main" : "worker");
        bytes->cells[row] = row == 1 ? NAN : (double)(number - number % 10) * 100 + (double)row;
    }
    column_qualify(bytes, QUALITY_LOWER_BOUND, "counted at each refill");
}

void frame_invent(struct frame *frame, uint64_t number, double interval)
{
    const bool spike = number == INVENTED_SPIKE_FRAME;
    struct scalars *metrics = &frame->metrics;
    frame_clear(frame);
    frame->uptime = round_to_microseconds(5 + (double)number * interval);
    frame->time = round_to_microseconds(1.8e9 + frame->uptime);
    frame->pid = 4242;
    scalar_set_number(scalars_add(metrics, "heap.used", UNIT_BYTES, KIND_GAUGE),
                      spike ? INVENTED_SPIKE_BYTES : (double)(number % 100 + 1) * MIB);
    scalar_set_text(scalars_add(metrics, "gc.phase", UNIT_NONE, KIND_TEXT),
                    number % 40 < 5 ? "mark" : "idle");
    scalar_qualify(scalars_add(metrics, "heap.live", UNIT_BYTES, KIND_GAUGE), QUALITY_ABSENT,
                   "no collection yet");
    scalar_set_number(scalars_add(metrics, "process.cpu", UNIT_RATIO, KIND_GAUGE),
                      (double)(number / 30 % 3) / 3);
    scalar_set_integer(scalars_add(&frame->counters, "ticks", UNIT_TICKS, KIND_COUNTER),
                       INT64_MAX / 2 + (int64_t)number);
    invent_table(frame, number);
    if (number % INVENTED_PAUSE_PERIOD == 0 || spike) {
        struct event pause =
            event_make(EVENT_PAUSE, "Young", frame->uptime, spike ? INVENTED_SPIKE_PAUSE : 0.002);
        pause.cycle = (double)number;
        frame_add_event(frame, &pause);
    }
}

void write_invented(struct writer *writer, uint64_t first, uint64_t limit, double interval)
{
    struct error err;
    struct frame *frame = frame_new();
    for (uint64_t number = first; number < limit; number++) {
        frame_invent(frame, number, interval);
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    frame_free(frame);
}

struct recording *open_recording(const char *path)
{
    struct error err;
    struct recording *recording = recording_open(path, &err);
    assert_ok(recording != NULL, &err);
    return recording;
}

struct writer *open_writer(const char *path, double keep)
{
    struct error err;
    struct writer *writer = writer_open(&(struct writer_options){.path = path, .keep = keep}, &err);
    assert_ok(writer != NULL, &err);
    return writer;
}

void close_writer(struct writer *writer)
{
    struct error err;
    assert_ok(writer_close(writer, NULL, &err), &err);
}

const char *record_invented(const char *name, uint64_t count, double interval)
{
    const char *path = scratch_path(name);
    struct writer *writer = open_writer(path, 0);
    write_invented(writer, 0, count, interval);
    close_writer(writer);
    return path;
}

uint64_t read_invented(struct recording *recording, double interval)
{
    struct frame_reader *reader = frame_reader_new(recording);
    struct frame *expected = frame_new();
    uint64_t count = 0;
    uint64_t least = 0;
    for (const struct frame *frame; (frame = frame_reader_next(reader)) != NULL; count++) {
        require(frame_reader_frame_number(reader) >= least);
        least = frame_reader_frame_number(reader) + 1;
        frame_invent(expected, frame_reader_frame_number(reader), interval);
        require(frame_equal(frame, expected));
    }
    frame_free(expected);
    frame_reader_free(reader);
    return count;
}
