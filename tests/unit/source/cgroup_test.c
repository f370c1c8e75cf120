/* Limits and throttling from made-up cgroup files, mounted where only this program sees them. */
#include "process/cgroup.h"
#include "source/linux/linux.h"
#include "source/linux/memory_limit.h"
#include "support/child.h"
#include "support/frames.h"
#include "support/isolation.h"

#include <fcntl.h>
#include <sys/mount.h>

#define V1 "5:memory:/pod/app\n4:cpu,cpuacct:/pod/app\n0::/\n"
#define V2 "0::/pod/app\n"

static struct process process = {.directory = -1};

static void begin(const char *listing)
{
    isolation_require();
    require(mount("tmpfs", "/sys/fs/cgroup", "tmpfs", 0, NULL) == 0);
    require(run_shell("cd /sys/fs/cgroup && mkdir -p pod/app cpu/pod/app memory/pod/app").status ==
            0);
    scratch_text("cgroup", listing);
    process_close(&process);
    process.directory = open(scratch_path(""), O_RDONLY);
}

static void put(const char *name, const char *text)
{
    FILE *file = fopen(textf("/sys/fs/cgroup/%s", name), "w");
    require(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void put_mib(const char *name, double mib)
{
    put(name, textf("%.0f\n", mib * MIB));
}

static void assert_limit(double limit, double high, double used, enum quality quality)
{
    struct frame *frame = frame_new();
    const struct memory_limit found = memory_limit_read(&process);
    memory_limit_publish(&found, frame);
    require(same_number(frame_number(frame, "cgroup.memory.limit"), limit * MIB));
    require(same_number(frame_number(frame, "cgroup.memory.high"), high * MIB));
    require(same_number(frame_number(frame, "cgroup.memory.used"), used * MIB));
    assert_int_equal(metric_quality(frame, "cgroup.memory.used"), quality);
    frame_free(frame);
}

static void version_2_gives_the_limit_with_the_least_room(void **state)
{
    begin(V2);
    assert_limit(NAN, NAN, NAN, QUALITY_ABSENT);
    put("pod/app/memory.max", "max\n");
    put("pod/app/memory.high", "max\n");
    put_mib("pod/app/memory.current", 100);
    put("pod/app/memory.stat", "anon 5\nfile_mapped 7\nfile 31457280\ninactive_file 10485760\n");
    assert_limit(NAN, NAN, 90, QUALITY_EXACT);
    assert_same(memory_limit_read(&process).cache, 30 * MIB);
    put_mib("pod/app/memory.max", 500);
    assert_limit(500, NAN, 90, QUALITY_EXACT);
    put_mib("pod/app/memory.high", 400);
    assert_limit(400, 400, 90, QUALITY_EXACT);

    put_mib("pod/memory.max", 1000);
    put_mib("pod/memory.current", 300);
    put("pod/memory.stat", "inactive_file 0\n");
    assert_limit(400, 400, 90, QUALITY_EXACT);
    put_mib("pod/memory.current", 950);
    assert_limit(1000, NAN, 950, QUALITY_EXACT);
    put_mib("pod/memory.high", 900);
    assert_limit(900, 900, 950, QUALITY_EXACT);
}

static void version_1_tells_of_a_limit_that_is_out_of_sight(void **state)
{
    begin(V1);
    put("memory/pod/app/memory.limit_in_bytes", "9223372036854771712\n");
    put_mib("memory/pod/app/memory.usage_in_bytes", 100);
    put("memory/pod/app/memory.stat", "cache 1\ninactive_file 2\ntotal_cache 31457280\n"
                                      "hierarchical_memory_limit 209715200\n"
                                      "total_inactive_file 10485760\n");
    assert_limit(200, NAN, 90, QUALITY_LOWER_BOUND);
    assert_same(memory_limit_read(&process).cache, 30 * MIB);
    put_mib("memory/pod/memory.limit_in_bytes", 200);
    put_mib("memory/pod/memory.usage_in_bytes", 150);
    put("memory/pod/memory.stat", "total_inactive_file 0\n");
    assert_limit(200, NAN, 150, QUALITY_EXACT);
}

struct watch {
    void *state;
    struct frame *part;
    double uptime;
    double told; /* by the events */
    double told_until;
};

/* No sample may hold more throttling than time. Returns the metric. */
static double sample_after(struct watch *watch, double seconds)
{
    struct error err;
    watch->uptime = round_to_milliseconds(watch->uptime + seconds);
    const struct source_context context = {.process = &process, .uptime = watch->uptime};
    if (watch->state == NULL) {
        watch->part = frame_new();
        watch->state = throttle_source.open(&context, &err);
        assert_ok(watch->state != NULL, &err);
    }
    const double before = frame_number(watch->part, "cgroup.throttled.time");
    watch->part->event_count = 0;
    assert_ok(throttle_source.sample(watch->state, &context, watch->part, &err), &err);
    const struct event *event = event_of_kind(watch->part, EVENT_THROTTLE);
    if (event != NULL) {
        require(event->duration <= event->span && event->start >= watch->told_until - 1e-9);
        watch->told += event->duration;
        watch->told_until = event_end(event);
    }
    const double time = frame_number(watch->part, "cgroup.throttled.time");
    require(!(time < before) && !(time - before > seconds + 1e-5));
    return time;
}

static void watch_close(struct watch *watch)
{
    throttle_source.close(watch->state);
    frame_free(watch->part);
}

static void put_throttling(const char *name, int periods, double microseconds)
{
    put(name, textf("nr_periods %d\nnr_throttled %d\nthrottled_usec %.0f\n", periods + 1, periods,
                    microseconds));
}

static void a_parents_quota_counts_once_for_all_cpus(void **state)
{
    begin(V2);
    put("pod/app/cpu.stat", "usage_usec 5\n");
    put("pod/cpu.max", "200000 100000\n");
    put_throttling("pod/cpu.stat", 0, 0);
    struct watch watch = {.uptime = 100};
    assert_same(sample_after(&watch, 0), 0);
    /* Eight CPUs use two CPUs' quota in a quarter of each period, and all wait for the rest. */
    put_throttling("pod/cpu.stat", 10, 10 * 8 * 75000);
    assert_near(sample_after(&watch, 1), 0.75, 1e-6);
    assert_near(watch.told, 0.75, 1e-6);
    watch_close(&watch);
}

static void a_long_wait_is_spread_over_short_frames(void **state)
{
    begin(V1);
    put("cpu/pod/app/cpu.stat", "nr_periods 0\nnr_throttled 0\nthrottled_time 0\n");
    struct watch watch = {.uptime = 100};
    sample_after(&watch, 0);
    put("cpu/pod/app/cpu.cfs_quota_us", "100000\n");
    put("cpu/pod/app/cpu.cfs_period_us", "1000000\n");
    put("cpu/pod/app/cpu.stat", "nr_periods 1\nnr_throttled 1\nthrottled_time 900000000\n");
    for (int i = 0; i < 40; i++) {
        sample_after(&watch, 0.1);
    }
    assert_near(sample_after(&watch, 0.1), 0.9, 1e-6);
    assert_near(watch.told, 0.9, 1e-6);
    watch_close(&watch);
}

static void a_quota_above_the_container_is_seen_by_its_work(void **state)
{
    begin("0::/\n");
    put("cpu.stat", "nr_periods 0\nnr_throttled 0\nthrottled_usec 0\n");
    put("cpu.max", "max 100000\n");
    put("cpu.stat.local", "throttled_usec 1000000\n");
    struct watch watch = {.uptime = 100};
    assert_same(sample_after(&watch, 0), 1);
    put("cpu.stat.local", "throttled_usec 1400000\n");
    assert_near(sample_after(&watch, 1), 1.4, 1e-6);
    watch_close(&watch);
}

static void damaged_files_never_give_more_throttling_than_time(void **state)
{
    begin(V2);
    put_throttling("pod/cpu.stat", 0, 0);
    put_throttling("pod/app/cpu.stat", 0, 0);
    struct watch watch = {.uptime = 100};
    uint64_t seed = 5;
    for (int i = 0; i < 300; i++) {
        sample_after(&watch, (double)random_below(&seed, 900) / 1000);
        char *stat = textf("nr_periods 9\nnr_throttled %d\nthrottled_usec %d\n", i, i * 900000);
        char *max = textf("50000 100000\n");
        random_damage(&seed, (uint8_t *)stat, strlen(stat));
        random_damage(&seed, (uint8_t *)max, strlen(max));
        put("pod/cpu.stat", stat);
        put("pod/cpu.max", max);
    }
    require(watch.told > 0 && watch.told <= watch.uptime - 100 + 1e-6);
    watch_close(&watch);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_gives_the_limit_with_the_least_room),
        cmocka_unit_test(version_1_tells_of_a_limit_that_is_out_of_sight),
        cmocka_unit_test(a_parents_quota_counts_once_for_all_cpus),
        cmocka_unit_test(a_long_wait_is_spread_over_short_frames),
        cmocka_unit_test(a_quota_above_the_container_is_seen_by_its_work),
        cmocka_unit_test(damaged_files_never_give_more_throttling_than_time),
    };
    return run_tests_in(tests);
}
