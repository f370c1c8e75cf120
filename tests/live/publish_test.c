/* Programs that publish through libheaptop and through PCP's library. */
#include "source/mmv/mmv.h"
#include "support/frames.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <signal.h>
#include <unistd.h>

struct publisher {
    struct child *child;
    struct sampler *sampler;
    int orders;
};

static struct child *start(const char *command)
{
    struct child *child = child_start(textf("exec env %s", command));
    child_wait_for(child, "READY");
    return child;
}

static struct publisher publisher_start(void)
{
    struct child *child = start(need_program(BUILD_ROOT "/tests/programs/publisher"));
    return (struct publisher){.child = child, .sampler = watch(child->pid, REQUEST_READ_MEMORY)};
}

static const struct frame *order(struct publisher *publisher, const char *line)
{
    child_send(publisher->child, textf("%s\n", line));
    child_wait_for(publisher->child, textf("done %d\n", ++publisher->orders));
    return watch_next(publisher->sampler);
}

static const char *file_of(pid_t pid)
{
    return textf("/tmp/heaptop_%u/%d", geteuid(), pid);
}

static void test_totals_keep_the_share_of_ended_threads(void **state)
{
    struct publisher publisher = publisher_start();
    assert_same(frame_number(order(&publisher, "threads"), "alloc.total"), 800000);
    assert_same(frame_number(order(&publisher, "threads"), "alloc.total"), 1600000);
    /* This thread takes over the slot of one that has ended. */
    const struct frame *frame = order(&publisher, "add");
    assert_same(frame_number(frame, "alloc.total"), 1600007);
    assert_same(cell_number(frame, "threads", "publisher", "alloc_total"), 7);
    assert_same(scalars_number(&frame->counters, "queue.length"), 42);
    assert_absent(frame_number(frame, "heap.used"));
    assert_contains(metric_note(frame, "heap.used"), "another unit");
    assert_null(cell_text(frame, "sources", "jvm", "state"));
}

static void test_jstat_reads_the_file_and_an_exit_removes_it(void **state)
{
    struct publisher publisher = publisher_start();
    const char *file = file_of(publisher.child->pid);
    const struct outcome jstat =
        run_shell(textf("'%s' -snap file://%s", jdk_tool(17, "jstat"), file));
    assert_contains(jstat.output, "queue.length=42\n");
    assert_string_equal(run_heaptop(textf("stat -snap file://%s", file)).output,
                        textf("alloc.total=0\n%s", jstat.output));
    assert_contains(run_heaptop("list").output, " publisher\n");
    child_send(publisher.child, "quit\n");
    assert_int_equal(child_wait(publisher.child), 0);
    assert_int_equal(access(file, F_OK), -1);
}

static void test_switched_off_it_counts_nothing_and_says_so(void **state)
{
    struct publisher publisher = publisher_start();
    order(&publisher, "add");
    order(&publisher, "off");
    assert_int_equal(metric_quality(order(&publisher, "add"), "alloc.total"), QUALITY_STALE);
    order(&publisher, "on");
    const struct frame *frame = order(&publisher, "add");
    assert_same(frame_number(frame, "alloc.total"), 14);
    assert_int_equal(metric_quality(frame, "alloc.total"), QUALITY_EXACT);
    assert_int_equal(
        access(file_of(start("HEAPTOP=off " BUILD_ROOT "/tests/programs/publisher")->pid), F_OK),
        -1);
}

static void test_a_forked_child_keeps_to_itself(void **state)
{
    struct publisher publisher = publisher_start();
    order(&publisher, "add");
    order(&publisher, "fork");
    const pid_t child = (pid_t)strtol(child_wait_for(publisher.child, "child ") + 6, NULL, 10);
    const struct frame *frame = watch_next(watch(child, 0));
    assert_string_equal(frame_text(frame, "process.name"), "child");
    assert_same(frame_number(frame, "alloc.total"), 7);
    assert_same(frame_number(order(&publisher, "add"), "alloc.total"), 14);
    kill(child, SIGKILL);
}

static void test_a_full_buffer_marks_totals_and_a_full_ring_leaves_a_gap(void **state)
{
    struct publisher publisher = publisher_start();
    assert_int_equal(metric_quality(order(&publisher, "flood"), "alloc.total"),
                     QUALITY_LOWER_BOUND);
    order(&publisher, "wrap");
    const struct frame *frame = order(&publisher, "wrap");
    assert_same(frame_number(frame, "gc.pause.count"), 400);
    wait_until(event_of_kind(frame, EVENT_GAP) != NULL ||
               (frame = watch_next(publisher.sampler)) == NULL);
    assert_same(event_of_kind(frame, EVENT_GAP)->count, 400 - 64);
}

static void test_a_kill_in_mid_write_leaves_a_file_that_reads(void **state)
{
    for (int round = 0; round < 5; round++) {
        struct publisher publisher = publisher_start();
        child_send(publisher.child, "churn\n");
        child_wait_for(publisher.child, "churning");
        for (int i = 0; i < round; i++) {
            const struct frame *frame = watch_next(publisher.sampler);
            assert_string_equal(cell_text(frame, "sources", "counters", "state"), "ok");
            const struct event *phase = event_of_kind(frame, EVENT_PHASE);
            assert_true(
                phase == NULL ||
                strcmp(phase->name, fmod(phase->cycle, 2) != 0 ? "a" : "a much longer name") == 0);
        }
        kill(publisher.child->pid, SIGKILL);
        child_wait(publisher.child);
        assert_non_null(event_of_kind(watch_next(publisher.sampler), EVENT_EXIT));
        assert_contains(run_heaptop(textf("export %s", file_of(publisher.child->pid))).output,
                        "\"queue.length\":42");
    }
}

static void test_odd_names_stay_text_in_every_format(void **state)
{
    need_program("promtool");
    need_program("/usr/bin/python3");
    struct publisher publisher = publisher_start();
    order(&publisher, "odd");
    const char *export = textf("'%s' export --count 2 --show-secrets %d --format", HEAPTOP_PROGRAM,
                               publisher.child->pid);
    const struct outcome csv =
        run_shell(textf("%s csv | /usr/bin/python3 -c 'import csv, sys; [print(k, v) for r in "
                        "csv.DictReader(sys.stdin) for k, v in r.items()]'",
                        export));
    assert_contains(csv.output, "gc.cause '=cmd(\"x\", 1)?[2J?\n");
    assert_contains(csv.output, "'=odd\"name\\ ?[2J? 3\n");
    const struct outcome metrics = run_shell(textf("%s prometheus", export));
    assert_contains(metrics.output, "counter=\"=odd\\\"name\\\\ ?[2J?\"} 3\n");
    assert_contains(metrics.output, "pool=\"=cmd()\\\" ?[2J?\"} 1\n");
    assert_int_equal(
        run_shell(textf("promtool check metrics <'%s'", scratch_text("m", metrics.output))).status,
        0);
    assert_contains(
        run_shell(textf("%s jsonl | /usr/bin/python3 -m json.tool --json-lines", export)).output,
        "\"name\": \"=cmd()\\\" ?[2J?\"");
}

static void test_the_example_collector_gets_the_built_in_views(void **state)
{
    struct child *collector = start(BUILD_ROOT "/examples/collector 120");
    struct sampler *sampler = watch(collector->pid, 0);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, event_of_kind(frame, EVENT_PACING) != NULL);
    watch_until(sampler, frame, event_of_kind(frame, EVENT_PAUSE) != NULL);
    const struct event *pause = event_of_kind(frame, EVENT_PAUSE);
    assert_string_equal(pause->name, "mark");
    assert_true(pause->start > 0 && pause->start < frame->uptime + 0.01);
    assert_true(cell_number(frame, "threads", "greedy", "paced_time") > 0);
    assert_same(frame_number(frame, "regions.count"), 256);
    const char *screen = run_heaptop(textf("snapshot --view pacing %d", collector->pid)).output;
    assert_contains(screen, "greedy");
    child_stop(collector);
}

static struct child *start_mmv_writer(int version)
{
    need_program(BUILD_ROOT "/tests/programs/mmv_writer");
    const char *folder = scratch_path(textf("pcp%d", version));
    run_shell(textf("mkdir -p '%s/mmv'", folder));
    return start(textf("ASAN_OPTIONS=detect_leaks=0 PCP_TMP_DIR='%s' " BUILD_ROOT
                       "/tests/programs/mmv_writer %d",
                       folder, version));
}

static void test_mmv_of_each_version_is_read_and_followed_through_a_restart(void **state)
{
    for (int version = 1; version <= 3; version++) {
        struct child *writer = start_mmv_writer(version);
        assert_int_equal(read_file(scratch_path(textf("pcp%d/mmv/writer", version)), NULL)[4],
                         version);
        struct sampler *sampler = watch(writer->pid, 0);
        const struct frame *frame = watch_next(sampler);
        assert_same(scalars_number(&frame->counters, "requests"), 1000);
        assert_same(scalars_number(&frame->counters, "level.left"), -3);
        assert_same(scalars_number(&frame->counters, "level.right"), 9);
        assert_same(scalars_number(&frame->counters, "load"), 0.75);
        assert_string_equal(scalars_text(&frame->counters, "mood"), "calm");
        assert_same(frame_number(frame, "heap.used"), 4096);
        child_send(writer, "\n");
        watch_until(sampler, frame, scalars_number(&frame->counters, "requests") == 1);
    }
}

static void test_a_damaged_mmv_file_is_read_or_refused(void **state)
{
    start_mmv_writer(3);
    size_t length = 0;
    const char *whole = read_file(scratch_path("pcp3/mmv/writer"), &length);
    uint64_t seed = 9;
    size_t refused = 0;
    for (int round = 0; round < 5000; round++) {
        const size_t kept = round % 4 == 0 ? random_below(&seed, length) : length;
        uint8_t *bytes = memcpy(memory_alloc(kept, 1), whole, kept);
        random_damage(&seed, bytes, kept < 800 ? kept : 800);
        struct scalars counters = {0};
        struct error err = {0};
        if (!mmv_decode(bytes, kept, NAN, &counters, &err)) {
            assert_string_not_equal(err.cause, "");
            refused++;
        }
        scalars_free(&counters);
        free(bytes);
    }
    assert_in_range(refused, 500, 4900);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_totals_keep_the_share_of_ended_threads),
        cmocka_unit_test(test_jstat_reads_the_file_and_an_exit_removes_it),
        cmocka_unit_test(test_switched_off_it_counts_nothing_and_says_so),
        cmocka_unit_test(test_a_forked_child_keeps_to_itself),
        cmocka_unit_test(test_a_full_buffer_marks_totals_and_a_full_ring_leaves_a_gap),
        cmocka_unit_test(test_a_kill_in_mid_write_leaves_a_file_that_reads),
        cmocka_unit_test(test_odd_names_stay_text_in_every_format),
        cmocka_unit_test(test_the_example_collector_gets_the_built_in_views),
        cmocka_unit_test(test_mmv_of_each_version_is_read_and_followed_through_a_restart),
        cmocka_unit_test(test_a_damaged_mmv_file_is_read_or_refused),
    };
    return run_tests_in(tests);
}
