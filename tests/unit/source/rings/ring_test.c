#include "source/jvm/event_log/around_pauses.h"
#include "source/jvm/event_log/event_decoder.h"
#include "source/jvm/event_log/log_ring.h"
#include "source/jvm/event_log/numbering.h"
#include "source/jvm/event_log/pause_timers.h"
#include "support/testing.h"

#include <unistd.h>

enum { LENGTH = 4 };

/* A ring as HotSpot lays it out, in this process. */
static struct {
    uint64_t lock[17];
    int32_t length, next, count;
    struct slot {
        double time;
        void *thread;
        char *text_pointer;
        char text[256];
    } * slots;
} jvm;
static struct slot slots[LENGTH];
static const char *heard;

static struct log_ring open_ring(void)
{
    need_memory_reads();
    memset(slots, 0, sizeof slots);
    for (size_t i = 0; i < LENGTH; i++) {
        slots[i].text_pointer = slots[i].text;
    }
    jvm.slots = slots;
    jvm.length = LENGTH;
    jvm.next = jvm.count = 0;
    const struct reader reader = reader_of_process(getpid());
    struct log_ring ring;
    require(!log_ring_open(&ring, &reader, (uintptr_t)&jvm, LENGTH + 1));
    require(log_ring_open(&ring, &reader, (uintptr_t)&jvm, LENGTH));
    return ring;
}

static struct slot *claim(void)
{
    struct slot *slot = &slots[jvm.next];
    jvm.next = (jvm.next + 1) % LENGTH;
    jvm.count += jvm.count < LENGTH;
    return slot;
}

static void fill(struct slot *slot, int time)
{
    slot->time = time;
    snprintf(slot->text, sizeof slot->text, "r%d", time);
}

static void write_records(int first, int last)
{
    for (int time = first; time <= last; time++) {
        fill(claim(), time);
    }
}

static void hear_record(void *context, double time, struct string_view text)
{
    heard = textf("%s%.*s ", heard, (int)text.length, text.at);
}

static void hear_loss(void *context, double from, double to)
{
    heard = textf("%slost(%g-%g) ", heard, from, to);
}

static const char *read_until(struct log_ring *ring, double settled)
{
    const struct reader reader = reader_of_process(getpid());
    heard = "";
    log_ring_read(ring, &reader, settled, &(struct ring_visitor){hear_record, hear_loss, NULL});
    return heard;
}

static void each_record_is_given_once_and_a_wrap_is_told(void **state)
{
    struct log_ring ring = open_ring();
    assert_string_equal(read_until(&ring, 99), "");
    write_records(1, 3);
    assert_string_equal(read_until(&ring, 99), "r1 r2 r3 ");
    assert_string_equal(read_until(&ring, 99), "");
    write_records(4, 6);
    assert_string_equal(read_until(&ring, 99), "r4 r5 r6 ");
    write_records(7, 6 + 2 * LENGTH);
    assert_string_equal(read_until(&ring, 99), "lost(6-11) r11 r12 r13 r14 ");
    log_ring_close(&ring);
}

static void a_record_that_is_being_written_waits(void **state)
{
    struct log_ring ring = open_ring();
    write_records(1, 3);
    assert_string_equal(read_until(&ring, 2.5), "r1 r2 ");
    write_records(4, 4);
    struct slot *unfilled = claim();
    assert_string_equal(read_until(&ring, 99), "r3 r4 ");
    fill(unfilled, 5);
    assert_string_equal(read_until(&ring, 99), "r5 ");
    log_ring_close(&ring);
}

static void a_heap_that_is_half_printed_waits(void **state)
{
    struct log_ring ring = open_ring();
    struct slot *slot = claim();
    slot->time = 1;
    snprintf(slot->text, sizeof slot->text, "{Heap after GC:\n young used 1K\n");
    assert_string_equal(read_until(&ring, 1.5), "");
    snprintf(slot->text, sizeof slot->text, "{Heap after GC:\n young used 1K\n old used 9K\n}\n");
    assert_contains(read_until(&ring, 1.5), "old used 9K");
    log_ring_close(&ring);
}

static size_t copy_then_overrun(const struct reader *reader, const struct range *ranges,
                                size_t count, void *into)
{
    const struct reader plain = reader_of_process(getpid());
    const size_t copied = plain.copy(&plain, ranges, count, into);
    if (slots[0].time == 1) {
        write_records(4, 3 + 2 * LENGTH);
    }
    return copied;
}

static void a_ring_that_wraps_between_two_reads_tells_of_it(void **state)
{
    struct log_ring ring = open_ring();
    write_records(1, 1);
    assert_string_equal(read_until(&ring, 99), "r1 ");
    write_records(2, 3);
    struct reader interrupted = reader_of_process(getpid());
    interrupted.copy = copy_then_overrun;
    assert_int_equal(log_ring_read(&ring, &interrupted, 99,
                                   &(struct ring_visitor){hear_record, hear_loss, NULL}),
                     0);
    assert_string_equal(read_until(&ring, 99), "lost(1-8) r8 r9 r10 r11 ");
    log_ring_close(&ring);
}

static void a_damaged_ring_is_read_within_bounds(void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        struct log_ring ring = open_ring();
        write_records(1, 6);
        memset(slots[round % LENGTH].text, 'x', sizeof slots[0].text);
        random_damage(&seed, (uint8_t *)slots, sizeof slots);
        random_damage(&seed, (uint8_t *)&jvm.next, round % 2 == 0 ? 8 : 1);
        require(strlen(read_until(&ring, 99)) < LENGTH * 300);
        log_ring_close(&ring);
    }
}

struct line {
    double time;
    const char *text;
};

static struct frame *tell(enum decoder_style style, const struct line *lines)
{
    struct frame *part = frame_new();
    struct event_decoder decoder;
    decoder_init(&decoder, style, true);
    for (; lines->text != NULL; lines++) {
        struct record record = {.time = lines->time, .lost = text_starts_with(lines->text, "lost")};
        if (record.lost) {
            record.kind = strstr(lines->text, "heap") != NULL ? RECORD_HEAP : RECORD_OPERATION;
            record.end = strtod(strrchr(lines->text, ' '), NULL);
        }
        if (record.lost || record_parse(string_view_of(lines->text), &record)) {
            decoder_add(&decoder, &record, part);
        }
    }
    decoder_rest(&decoder, 9, part);
    return part;
}

#define HEAP(when, full, young, old)                                                               \
    "{Heap " when " GC invocations=3 (full " #full                                                 \
    "):\n def new generation   total 9K, used " #young                                             \
    "K [0x0)\n  eden space 8K,  92% used [0x0)\n tenured generation   total 99K, used " #old       \
    "K [0x0)\n Metaspace       used 500K, committed 600K\n}\n"

static void one_operation_may_hold_two_pauses(void **state)
{
    struct frame *part = tell(
        STYLE_SERIAL,
        (struct line[]){
            {0.5, "Executing VM operation: HandshakeAllThreads"},
            {0.6, "Executing VM operation: HandshakeAllThreads done"},
            {1.0, "Executing safepoint VM operation: GenCollectForAllocation (Allocation Failure)"},
            {1.25, HEAP("before", 0, 8, 50)},
            {1.5, HEAP("after", 0, 1, 55)},
            {1.5, HEAP("before", 0, 1, 55)},
            {2.5, HEAP("after", 1, 0, 20)},
            {2.6,
             "Executing safepoint VM operation: GenCollectForAllocation (Allocation Failure) done"},
            {3.0, "Executing safepoint VM operation: ThreadDump"},
            {3.5, "Executing safepoint VM operation: ThreadDump done"},
            {0, NULL},
        });
    assert_int_equal(part->event_count, 3);
    const struct event *young = &part->events[0];
    assert_string_equal(young->name, "Young");
    assert_string_equal(young->cause, "Allocation Failure");
    assert_same(young->to_safepoint, 0.25);
    assert_same(young->duration, 0.25);
    assert_same(young->heap_before, 58 * KIB);
    assert_string_equal(part->events[1].name, "Full");
    assert_same(part->events[1].heap_after, 20 * KIB);
    assert_int_equal(part->events[2].kind, EVENT_SAFEPOINT);
    assert_string_equal(part->events[2].name, "ThreadDump");
    frame_free(part);
}

static void add_line(struct event_decoder *decoder, double time, const char *text,
                     struct frame *part)
{
    struct record record = {.time = time};
    require(record_parse(string_view_of(text), &record));
    decoder_add(decoder, &record, part);
}

/* A pause from 1.5 to 1.6 s, in an operation from 1 to 3 s, and a look at 2 s and at 2.5 s. */
static struct frame *tell_long_operation(double sync_time, bool is_held_first, bool is_held_later)
{
    struct frame *part = frame_new();
    struct around_pauses around = {0};
    struct event_decoder decoder;
    decoder_init(&decoder, STYLE_SHENANDOAH, true);
    add_line(&decoder, 1, "Executing VM operation: ShenandoahFullGC", part);
    add_line(&decoder, 1.5, "Pause Full", part);
    add_line(&decoder, 1.6, "Pause Full done", part);
    around_pauses_add(&around, &decoder, sync_time, part);
    around_pauses_note(&around, &decoder, is_held_first, 2);
    around_pauses_note(&around, &decoder, is_held_later, 2.5);
    add_line(&decoder, 3, "Executing VM operation: ShenandoahFullGC done", part);
    around_pauses_add(&around, &decoder, sync_time, part);
    return part;
}

static void time_around_a_pause_is_a_stop_only_where_the_threads_were_held(void **state)
{
    struct frame *part = tell_long_operation(0.5, false, false);
    assert_int_equal(part->event_count, 1);
    assert_same(part->events[0].to_safepoint, 0.5);
    frame_free(part);

    part = tell_long_operation(0.125, true, true);
    assert_int_equal(part->event_count, 3);
    require(event_is_around_pause(&part->events[1]) && event_is_around_pause(&part->events[2]));
    assert_same(part->events[0].to_safepoint, 0);
    assert_same(part->events[1].to_safepoint, 0.125);
    assert_same(part->events[1].duration, 0.375);
    assert_same(part->events[2].duration, 1.4);
    frame_free(part);

    part = tell_long_operation(NAN, true, false);
    assert_int_equal(part->event_count, 2);
    assert_same(part->events[1].duration, 0.9);
    frame_free(part);
}

static void a_degenerated_pause_that_gives_up_is_a_full_collection(void **state)
{
    struct frame *part =
        tell(STYLE_SHENANDOAH, (struct line[]){{0.9, "Cancelling GC: Allocation Failure"},
                                               {1.0, "Pause Degenerated GC (Mark)"},
                                               {1.1, "Pause Degenerated GC (Mark) done"},
                                               {2.0, "Pause Degenerated GC (Mark)"},
                                               {2.1, "Cancelling GC: Upgrade To Full GC"},
                                               {2.2, "Pause Degenerated GC (Mark) done"},
                                               {0, NULL}});
    assert_int_equal(part->event_count, 2);
    require(!event_is_full(&part->events[0]) && event_is_full(&part->events[1]));
    frame_free(part);
}

static void a_stop_is_no_longer_than_its_safepoint(void **state)
{
    struct frame *part =
        tell(STYLE_G1, (struct line[]){{1.0, "Executing VM operation: CGC_Operation"},
                                       {1.04, "Executing VM operation: CGC_Operation done"},
                                       {0, NULL}});
    struct frame *counters = frame_new();
    frame_set(counters, "safepoint.count", 2);
    frame_set(counters, "safepoint.time", 0.1005);
    frame_set(counters, "safepoint.sync.time", 0.0502);
    const struct stop_sums before = {.safepoints = 1, .stopped_time = 0.1, .sync_time = 0.05};
    pause_timers_fit_stops(part, counters, &before, 1, true);
    assert_int_equal(part->event_count, 1);
    assert_same(part->events[0].to_safepoint, 0.0002);
    assert_same(part->events[0].duration, 0.0003);
    frame_free(counters);
    frame_free(part);
}

static void pauses_share_the_time_that_the_counters_give_them(void **state)
{
    struct frame *part = tell(STYLE_PARALLEL, (struct line[]){{1.0, HEAP("before", 0, 8, 50)},
                                                              {1.26, HEAP("after", 0, 1, 50)},
                                                              {2.0, HEAP("before", 0, 8, 50)},
                                                              {2.26, HEAP("after", 0, 1, 50)},
                                                              {0, NULL}});
    /* A third has ended since the rings were read. */
    const struct gc_reading reading = {
        .slots = {{.started = 3, .time = 0.75, .last_entry = 3, .last_exit = 3.25}}};
    struct timing timing = {.is_wide = true};
    require(pause_timers_fit_pauses(part, &reading, TIMER_YOUNG, &timing, 2.5, 0));
    assert_same(part->events[0].duration, 0.25);
    assert_same(timing.told.count, 2);
    frame_free(part);
}

static void assert_covered(const struct frame *part, const char *expected)
{
    const char *intervals = "";
    for (size_t i = 0; i < part->coverages.count; i++) {
        const struct coverage *item = &part->coverages.items[i];
        if (item->kinds == EVENT_BIT(EVENT_PAUSE)) {
            intervals = textf("%s%.2f-%.2f ", intervals, item->from, item->until);
        }
    }
    assert_string_equal(intervals, expected);
}

#define COLLECT "Executing VM operation: GenCollectForAllocation"

static void a_pause_whose_heap_record_is_lost_is_not_covered(void **state)
{
    struct frame *part = tell(STYLE_SERIAL, (struct line[]){{1.0, HEAP("before", 0, 8, 50)},
                                                            {1.5, HEAP("after", 0, 1, 55)},
                                                            {1.5, "lost heap records until 3.5"},
                                                            {2.0, COLLECT},
                                                            {2.5, COLLECT " done"},
                                                            {3.0, COLLECT},
                                                            {3.5, HEAP("after", 0, 1, 55)},
                                                            {3.6, COLLECT " done"},
                                                            {4.0, HEAP("before", 0, 8, 50)},
                                                            {4.5, HEAP("after", 1, 1, 20)},
                                                            {5.0, COLLECT},
                                                            {0, NULL}});
    assert_int_equal(part->event_count, 2);
    assert_int_equal(part->events[0].type.phase, PHASE_YOUNG);
    require(event_is_full(&part->events[1]));
    assert_covered(part, "0.00-1.50 3.50-5.00 ");
    frame_free(part);
}

static void lost_operations_may_hide_pauses_only_of_concurrent_cycles(void **state)
{
    const struct line lines[] = {{1, "lost operations until 2"}, {0, NULL}};
    struct frame *serial = tell(STYLE_SERIAL, lines);
    struct frame *g1 = tell(STYLE_G1, lines);
    assert_covered(serial, "0.00-9.00 ");
    assert_covered(g1, "0.00-1.00 2.00-9.00 ");
    frame_free(serial);
    frame_free(g1);
}

static void a_heap_dump_goes_on_after_its_collection(void **state)
{
    struct frame *part =
        tell(STYLE_G1, (struct line[]){{1.0, "Executing VM operation: HeapDumper"},
                                       {1.25, HEAP("before", 0, 8, 50)},
                                       {1.5, HEAP("after", 1, 1, 20)},
                                       {3.0, "Executing VM operation: HeapDumper done"},
                                       {0, NULL}});
    assert_int_equal(part->event_count, 2);
    assert_int_equal(part->events[1].kind, EVENT_SAFEPOINT);
    assert_same(part->events[1].duration, 1.5);
    frame_free(part);
}

static void both_young_starts_of_a_major_zgc_collection_have_its_id(void **state)
{
    static const char *const starts[] = {"Executing VM operation: ZMarkStartYoung (System.gc())",
                                         "Executing VM operation: ZMarkStartYoungAndOld"};
    struct event_decoder decoder;
    decoder_init(&decoder, STYLE_GENERATIONAL_ZGC, true);
    struct numbering numbering = {.next_id = 4};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct record record = {.time = (double)i};
        require(record_parse(string_view_of(starts[i]), &record));
        numbering_apply(&numbering, 5, false, &decoder, &record, 1);
        assert_same(record.cycle, 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_record_is_given_once_and_a_wrap_is_told),
        cmocka_unit_test(a_record_that_is_being_written_waits),
        cmocka_unit_test(a_heap_that_is_half_printed_waits),
        cmocka_unit_test(a_ring_that_wraps_between_two_reads_tells_of_it),
        cmocka_unit_test(a_damaged_ring_is_read_within_bounds),
        cmocka_unit_test(one_operation_may_hold_two_pauses),
        cmocka_unit_test(time_around_a_pause_is_a_stop_only_where_the_threads_were_held),
        cmocka_unit_test(a_degenerated_pause_that_gives_up_is_a_full_collection),
        cmocka_unit_test(a_stop_is_no_longer_than_its_safepoint),
        cmocka_unit_test(a_pause_whose_heap_record_is_lost_is_not_covered),
        cmocka_unit_test(lost_operations_may_hide_pauses_only_of_concurrent_cycles),
        cmocka_unit_test(a_heap_dump_goes_on_after_its_collection),
        cmocka_unit_test(pauses_share_the_time_that_the_counters_give_them),
        cmocka_unit_test(both_young_starts_of_a_major_zgc_collection_have_its_id),
    };
    return run_tests_in(tests);
}
