/* The counter format and its meaning, on images that the tests damage or edit. */
#include "source/jvm/counters/interpreter.h"
#include "source/jvm/counters/perfdata.h"
#include "source/jvm/counters/uptime.h"
#include "support/frames.h"

#define CAPTURES SOURCE_ROOT "/tests/data/captures/"

enum { AT_MAJOR = 5, AT_ACCESSIBLE = 7, AT_USED = 8, AT_ENTRY_COUNT = 28 };

struct image {
    uint8_t *bytes;
    size_t length;
};

static struct image capture(const char *label)
{
    struct image image;
    image.bytes = (uint8_t *)read_file(textf(CAPTURES "%s.hsperf.gz", label), &image.length);
    return image;
}

static uint32_t get32(const uint8_t *at)
{
    uint32_t value = 0;
    memcpy(&value, at, sizeof value);
    return value;
}

static void add32(uint8_t *at, int32_t change)
{
    const uint32_t value = get32(at) + change;
    memcpy(at, &value, sizeof value);
}

/* A JVM that the test plays by editing its counters. */
struct player {
    struct frame *counters;
    struct frame *part;
    void *interpreter;
};

static void set(struct player *player, const char *name, double value)
{
    scalar_set_integer(scalars_add(&player->counters->counters, name, UNIT_NONE, KIND_GAUGE),
                       (int64_t)value);
}

static void change(struct player *player, const char *name, double by)
{
    set(player, name, scalars_number(&player->counters->counters, name) + by);
}

static const struct frame *play(struct player *player, double uptime)
{
    struct error err;
    const struct source_context context = {.uptime = uptime, .upstream = player->counters};
    if (player->interpreter == NULL) {
        player->interpreter = interpreter_source.open(&context, &err);
    }
    player->part->event_count = 0;
    assert_ok(interpreter_source.sample(player->interpreter, &context, player->part, &err), &err);
    return player->part;
}

static struct player player_of(const char *label)
{
    struct error err;
    struct frame *frame = frame_from_file(textf(CAPTURES "%s.hsperf.gz", label), &err);
    assert_ok(frame != NULL, &err);
    return (struct player){.counters = frame, .part = frame_new()};
}

static void player_free(struct player *player)
{
    interpreter_source.close(player->interpreter);
    frame_free(player->counters);
    frame_free(player->part);
}

static void assert_damaged(struct image image, const char *cause)
{
    struct error err;
    assert_null(frame_from_file(scratch_file("damaged", image.bytes, image.length), &err));
    assert_contains(err.cause, cause);
}

static void test_damage_is_named(void **state)
{
    struct image image = capture("jdk17-g1");
    assert_damaged((struct image){image.bytes, 1000}, "cut short: 1000 of");
    assert_damaged((struct image){image.bytes, 10}, "cut short");
    assert_damaged((struct image){image.bytes, 0}, "is empty");
    image.bytes[AT_MAJOR] = 3;
    assert_damaged(image, "its format is 3.0");
    image = capture("jdk17-g1");
    add32(image.bytes + PERFDATA_HEADER_SIZE, 1 << 20);
    assert_damaged(image, "counter 1, at byte 32");
}

static void test_a_cut_gzip_file_is_named(void **state)
{
    uint8_t bytes[1000];
    FILE *file = fopen(CAPTURES "jdk17-g1.hsperf.gz", "rbe");
    require(file != NULL && fread(bytes, sizeof bytes, 1, file) == 1);
    fclose(file);
    assert_damaged((struct image){bytes, sizeof bytes}, "cut short");
}

static void test_a_starting_jvm_is_not_damaged_and_late_counters_appear(void **state)
{
    const struct image image = capture("jdk17-g1");
    struct perfdata_index index = {0};
    struct scalars counters = {0};
    struct error err;
    image.bytes[AT_ACCESSIBLE] = 0;
    assert_int_equal(perfdata_decode(&index, image.bytes, image.length, &counters, &err),
                     PERFDATA_STARTING);
    image.bytes[AT_ACCESSIBLE] = 1;
    const size_t all = get32(image.bytes + AT_ENTRY_COUNT);
    add32(image.bytes + AT_ENTRY_COUNT, -3);
    assert_int_equal(perfdata_decode(&index, image.bytes, image.length, &counters, &err),
                     PERFDATA_READY);
    assert_int_equal(counters.count, all - 3);

    /* The three, and one more that is counted but not yet written. */
    add32(image.bytes + AT_ENTRY_COUNT, 4);
    add32(image.bytes + AT_USED, 64);
    assert_int_equal(perfdata_decode(&index, image.bytes, image.length, &counters, &err),
                     PERFDATA_READY);
    assert_int_equal(counters.count, all);
    perfdata_index_free(&index);
    scalars_free(&counters);
}

static void test_a_big_endian_file_is_read(void **state)
{
    static const uint8_t bytes[] = {
        0xCA, 0xFE, 0xC0, 0xC0, 0, 2,  0, 1,  0,   0, 0, 64, 0,    0,  0, 0, 0, 0,  0, 0, 0, 0,
        0,    0,    0,    0,    0, 32, 0, 0,  0,   1, 0, 0,  0,    32, 0, 0, 0, 20, 0, 0, 0, 0,
        'J',  0,    2,    3,    0, 0,  0, 24, 'a', 0, 0, 0,  0x7F, 0,  0, 0, 0, 0,  1, 3};
    struct error err;
    struct frame *frame = frame_from_file(scratch_file("big", bytes, sizeof bytes), &err);
    assert_ok(frame != NULL, &err);
    assert_int_equal(scalars_find(&frame->counters, "a")->integer, 0x7F00000000000103);
    frame_free(frame);
}

static void test_random_damage_never_crashes_or_leaks_controls(void **state)
{
    static const char *const labels[] = {"jdk8-cms", "jdk17-g1", "jdk25-zgc", "jdk21-shenandoah"};
    uint64_t seed = 2;
    size_t accepted = 0;
    for (size_t round = 0; round < 400; round++) {
        const struct image image = capture(labels[round % COUNT_OF(labels)]);
        random_damage(&seed, image.bytes, round % 8 == 0 ? 64 : get32(image.bytes + AT_USED));
        struct error err = {0};
        struct frame *frame = frame_from_file(scratch_file("f", image.bytes, image.length), &err);
        assert_true(frame != NULL || err.cause[0] != '\0');
        for (size_t i = 0; frame != NULL && i < frame->counters.count; i++) {
            assert_null(strpbrk(frame->counters.items[i].name, "\x01\x1B\x7F\xFF"));
            assert_null(strpbrk(text_get(&frame->counters.items[i].text), "\x01\x1B\x7F\xFF"));
        }
        accepted += frame != NULL;
        frame_free(frame);
    }
    assert_in_range(accepted, 100, 399);
}

static void test_ticks_are_divided_by_the_files_own_frequency(void **state)
{
    struct player player = player_of("jdk8-parallel");
    set(&player, "sun.os.hrt.frequency", 3215253);
    set(&player, "sun.gc.collector.0.time", 2 * 3215253);
    set(&player, "sun.gc.collector.1.time", 3215253);
    assert_same(frame_number(play(&player, 5), "gc.pause.time"), 3);
    player_free(&player);
}

static void test_no_rate_from_one_sample_or_from_no_time(void **state)
{
    struct player player = player_of("jdk17-epsilon");
    assert_absent(frame_number(play(&player, 5), "alloc.rate"));
    change(&player, "sun.gc.generation.1.space.0.used", 1e6);
    assert_absent(frame_number(play(&player, 5), "alloc.rate"));
    change(&player, "sun.gc.generation.1.space.0.used", 1e6);
    assert_same(frame_number(play(&player, 5.5), "alloc.rate"), 4e6);
    assert_int_equal(metric_quality(player.part, "alloc.rate"), QUALITY_ESTIMATE);
    player_free(&player);
}

/* A second at 100 MB/s, which ends at an uptime of 11. */
static struct player player_that_has_allocated(const char *label, const char *counter)
{
    struct player player = player_of(label);
    play(&player, 10);
    for (int i = 1; i <= 10; i++) {
        change(&player, counter, 1e7);
        play(&player, 10 + i / 10.0);
    }
    assert_same(frame_number(player.part, "alloc.total"), 1e8);
    return player;
}

static void test_nothing_is_allocated_in_a_pause(void **state)
{
    struct player player =
        player_that_has_allocated("jdk17-g1", "sun.gc.generation.0.space.0.used");
    change(&player, "sun.gc.collector.1.invocations", 1);
    change(&player, "sun.gc.collector.1.time", 3e9);
    set(&player, "sun.gc.collector.1.lastEntryTime", 11.05e9);
    set(&player, "sun.gc.collector.1.lastExitTime", 14.05e9);
    set(&player, "sun.gc.generation.0.space.0.used", 0);
    assert_near(frame_number(play(&player, 14.1), "alloc.total"), 1.1e8, 10);
    assert_near(frame_number(player.part, "alloc.rate"), 1e7 / 3.1, 1e6);
    player_free(&player);
}

static void test_a_long_cycle_adds_no_guesses_to_the_total(void **state)
{
    struct player player =
        player_that_has_allocated("jdk21-shenandoah", "sun.gc.generation.1.space.0.used");
    scalar_set_text(scalars_add(&player.counters->counters, "sun.gc.cause", UNIT_NONE, KIND_TEXT),
                    "Concurrent GC");
    for (int i = 1; i <= 30; i++) {
        play(&player, 11 + i / 10.0);
    }
    assert_int_equal(metric_quality(player.part, "alloc.rate"), QUALITY_STALE);
    assert_near(frame_number(player.part, "alloc.rate"), 1e8, 1e6);
    assert_near(frame_number(player.part, "alloc.total"), 1.25e8, 0.051e8);
    player_free(&player);
}

static void test_zgc_has_no_heap_figure_before_its_first_cycle(void **state)
{
    struct player player = player_of("jdk21-zgc");
    assert_int_equal(metric_quality(play(&player, 1), "heap.used"), QUALITY_STALE);
    set(&player, "sun.gc.generation.1.space.0.used", 0);
    assert_absent(frame_number(play(&player, 2), "heap.used"));
    assert_absent(cell_number(player.part, "spaces", "heap", "used"));
    assert_contains(metric_note(player.part, "heap.used"), "not updated its counters");
    player_free(&player);
}

static void test_several_pauses_in_one_interval_keep_their_count_and_sum(void **state)
{
    struct player player = player_of("jdk17-serial");
    const struct pause_counts before = play(&player, 10)->pause_counts;
    change(&player, "sun.gc.collector.0.invocations", 3);
    change(&player, "sun.gc.collector.0.time", 12e6);
    set(&player, "sun.gc.collector.0.lastEntryTime", 10.08e9);
    set(&player, "sun.gc.collector.0.lastExitTime", 10.085e9);
    const struct frame *frame = play(&player, 10.1);
    assert_same(frame->pause_counts.young.count - before.young.count, 3);
    assert_near(frame->pause_counts.all.time - before.all.time, 0.012, 1e-9);
    assert_int_equal(frame->event_count, 1);
    assert_same(frame->events[0].start, 10.08);
    assert_same(frame->events[0].duration, 0.005);
    assert_same(frame->coverages.items[frame->coverages.count - 1].from, 10.08);
    assert_int_equal(play(&player, 10.2)->event_count, 0);
    player_free(&player);
}

static void test_a_pause_does_not_take_the_cause_of_the_next(void **state)
{
    struct player player = player_of("jdk17-serial");
    struct scalar *cause =
        scalars_add(&player.counters->counters, "sun.gc.cause", UNIT_NONE, KIND_TEXT);
    play(&player, 10);
    scalar_set_text(cause, "Allocation Failure");
    change(&player, "sun.gc.collector.0.invocations", 1);
    set(&player, "sun.gc.collector.0.lastEntryTime", 10.05e9);
    play(&player, 10.1);
    scalar_set_text(cause, "System.gc()");
    set(&player, "sun.gc.collector.0.lastExitTime", 10.15e9);
    change(&player, "sun.gc.collector.1.invocations", 1);
    set(&player, "sun.gc.collector.1.lastEntryTime", 10.16e9);
    const struct frame *frame = play(&player, 10.2);
    assert_int_equal(frame->event_count, 1);
    assert_string_equal(frame->events[0].cause, "Allocation Failure");
    player_free(&player);
}

static void test_an_unknown_region_protocol_is_named_and_not_guessed_at(void **state)
{
    struct player player = player_of("jdk25-shenandoah");
    set(&player, "sun.gc.shenandoah.regions.max_regions", 1);
    set(&player, "sun.gc.shenandoah.regions.region_size", 256);
    set(&player, "sun.gc.shenandoah.regions.status", 0);
    set(&player, "sun.gc.shenandoah.regions.timestamp", 1);
    set(&player, "sun.gc.shenandoah.regions.region.0.data", 50);
    set(&player, "sun.gc.shenandoah.regions.protocol_version", 2);
    assert_same(table_number(table_find(frame_table(play(&player, 1), "regions"), "used"), 0),
                128 * KIB);
    set(&player, "sun.gc.shenandoah.regions.protocol_version", 7);
    assert_null(frame_table(play(&player, 2), "regions"));
    assert_contains(text_get(&frame_find_table(player.part, "regions")->note), "version 7");

    set(&player, "sun.gc.shenandoah.regions.protocol_version", 2);
    set(&player, "sun.gc.shenandoah.regions.max_regions", 2);
    assert_null(frame_table(play(&player, 3), "regions"));
    assert_contains(text_get(&frame_find_table(player.part, "regions")->note),
                    "PerfDataMemorySize");
    player_free(&player);
}

static void test_uptime_survives_a_stepped_clock(void **state)
{
    struct player player = player_of("jdk17-g1");
    play(&player, 1);
    set(&player, "sun.rt.createVmBeginTime", 1000e3);
    set(&player, "sun.os.hrt.ticks", 99.97e9);
    const struct scalars *counters = &player.counters->counters;
    assert_same(uptime_now(counters, 100.01, 1100, false), 100);
    assert_same(uptime_now(counters, 160, 1100, false), 100);
    assert_same(uptime_now(counters, 100.01, 1100 + 3600, false), 100.01);
    assert_same(uptime_now(counters, 100.01, 1100 - 60, false), 100.01);
    assert_same(uptime_now(counters, 160, 1100 - 60, false), 99.97);
    player_free(&player);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_damage_is_named),
        cmocka_unit_test(test_a_cut_gzip_file_is_named),
        cmocka_unit_test(test_a_starting_jvm_is_not_damaged_and_late_counters_appear),
        cmocka_unit_test(test_a_big_endian_file_is_read),
        cmocka_unit_test(test_random_damage_never_crashes_or_leaks_controls),
        cmocka_unit_test(test_ticks_are_divided_by_the_files_own_frequency),
        cmocka_unit_test(test_no_rate_from_one_sample_or_from_no_time),
        cmocka_unit_test(test_nothing_is_allocated_in_a_pause),
        cmocka_unit_test(test_a_long_cycle_adds_no_guesses_to_the_total),
        cmocka_unit_test(test_zgc_has_no_heap_figure_before_its_first_cycle),
        cmocka_unit_test(test_several_pauses_in_one_interval_keep_their_count_and_sum),
        cmocka_unit_test(test_a_pause_does_not_take_the_cause_of_the_next),
        cmocka_unit_test(test_an_unknown_region_protocol_is_named_and_not_guessed_at),
        cmocka_unit_test(test_uptime_survives_a_stepped_clock),
    };
    return run_tests_in(tests);
}
