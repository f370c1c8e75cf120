/* What can befall heaptop or its target in mid-watch. This program has clocks of its own. */
#include "base/file.h"
#include "session/session.h"
#include "support/frames.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <fcntl.h>
#include <heaptop.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORKLOAD "-Xmx32m -XX:+UseSerialGC -Xlog:gc:file=/tmp/gc.log Sleeper"
#define BYTES_A_SECOND 1e6
#define INTERVAL 0.1
#define DAY 86400.0

static _Atomic double wall_step;
static _Atomic double frozen_at; /* the monotonic clock; 0 while it runs by itself */
static double suspension;        /* befalls the next read of a file */
static heaptop_counter allocated;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc reserves its own */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock == CLOCK_MONOTONIC && frozen_at > 0) {
        *now = clock_timespec(frozen_at);
        return 0;
    }
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_REALTIME ? (time_t)wall_step : 0;
    return result;
}

/* This program is also the target: one that allocates at an exactly known rate. */
static void pass(double seconds)
{
    frozen_at = frozen_at + seconds;
    heaptop_add(allocated, llround(seconds * BYTES_A_SECOND));
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    if (suspension > 0) {
        pass(suspension);
        suspension = 0;
    }
    return syscall(SYS_pread64, fd, bytes, size, offset);
}

static struct sampler *watch_self(void)
{
    allocated = heaptop_counter_new("alloc.total", HEAPTOP_BYTES);
    heaptop_start("steady");
    struct sampler *sampler = watch(getpid(), 0);
    frozen_at = clock_monotonic();
    return sampler;
}

static int restore_clocks(void **state)
{
    frozen_at = 0;
    wall_step = 0;
    return 0;
}

/* A rate may be missing for a while, but is never wrong, and comes back. */
static const struct frame *check_rates(struct sampler *sampler)
{
    const struct frame *frame = NULL;
    for (int i = 0; i < 40; i++) {
        pass(INTERVAL);
        frame = sampler_sample(sampler);
        const struct column *of_thread = table_find(frame_table(frame, "threads"), "alloc_rate");
        require(!(fabs(frame_number(frame, "alloc.rate") / BYTES_A_SECOND - 1) > 0.02));
        require(!(fabs(table_number(of_thread, 0) / BYTES_A_SECOND - 1) > 0.02));
    }
    assert_near(frame_number(frame, "alloc.rate"), BYTES_A_SECOND, BYTES_A_SECOND / 50);
    return frame;
}

static void a_stepped_clock_moves_only_the_time_of_day(void **state)
{
    struct sampler *sampler = watch_self();
    const struct frame *frame = check_rates(sampler);
    for (int direction = -1; direction <= 1; direction += 2) {
        const double uptime = frame->uptime;
        wall_step = direction * DAY;
        frame = check_rates(sampler);
        assert_near(frame->uptime - uptime, 40 * INTERVAL, 0.002);
        assert_near(frame->time, clock_wall(), DEADLINE);
    }
    watch_end(sampler);
}

static void a_suspension_between_or_within_samples_spoils_no_rate(void **state)
{
    struct sampler *sampler = watch_self();
    check_rates(sampler);
    pass(60);
    check_rates(sampler);
    for (int phase = 0; phase < 2; phase++) {
        suspension = 30;
        check_rates(sampler);
        pass(INTERVAL);
        sampler_sample(sampler);
    }
    watch_end(sampler);
}

static struct child *sleeper(void)
{
    isolation_require();
    return jvm_start(17, WORKLOAD);
}

static void a_clock_stepped_since_the_jvm_began_leaves_its_uptime(void **state)
{
    const double began = clock_monotonic();
    struct child *jvm = sleeper();
    for (int direction = -1; direction <= 1; direction += 2) {
        wall_step = direction * DAY;
        struct sampler *sampler = watch(jvm->pid, 0);
        const double uptime = watch_next(sampler)->uptime;
        require(uptime > 0 && uptime < clock_monotonic() - began + 0.1);
        watch_end(sampler);
    }
    child_stop(jvm);
}

static void missed_samples_are_not_made_up_for(void **state)
{
    struct child *heaptop = child_start(textf("exec '" HEAPTOP_PROGRAM
                                              "' export %d --any --interval 100ms --format csv "
                                              "--metrics process.rss",
                                              getpid()));
    child_wait_for(heaptop, "\n1");
    kill(heaptop->pid, SIGSTOP);
    clock_sleep(1.5);
    const size_t before = strlen(child_output(heaptop));
    const double resumed = clock_monotonic();
    kill(heaptop->pid, SIGCONT);
    wait_until(strlen(child_output(heaptop)) > before + 100);
    child_stop(heaptop);
    size_t frames = 0;
    for (const char *at = child_output(heaptop) + before; *at != '\0'; at++) {
        frames += *at == '\n';
    }
    assert_in_range(frames, 1, (clock_monotonic() - resumed) / INTERVAL + 4);
    assert_int_equal(heaptop->status, 0);
}

static void assert_ends(struct sampler *sampler, const char *cause)
{
    const struct frame *frame = watch_next(sampler);
    assert_string_equal(frame_text(frame, "process.state"), "exited");
    assert_contains(event_of_kind(frame, EVENT_EXIT)->cause, cause);
    assert_lacks(frame_text(frame, "gc.collector"), "Parallel");
    assert_null(sampler_sample(sampler));
    watch_end(sampler);
}

static void another_jvm_under_the_same_pid_is_not_taken_for_it(void **state)
{
    struct child *jvm = sleeper();
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    watch_next(sampler);
    kill(jvm->pid, SIGKILL);
    child_wait(jvm);
    isolation_reuse_pid(jvm->pid);
    struct child *successor = jvm_start(17, "-Xmx32m -XX:+UseParallelGC Sleeper");
    assert_int_equal(successor->pid, jvm->pid);
    assert_ends(sampler, "killed");
    child_stop(successor);
}

static void a_target_that_becomes_another_program_has_ended(void **state)
{
    isolation_require();
    const pid_t pid = fork();
    if (pid == 0) {
        heaptop_set_text(heaptop_text_new("gc.collector"), "Own");
        heaptop_start("before");
        raise(SIGSTOP);
        execlp("sleep", "sleep", "600", (char *)NULL);
        _exit(1);
    }
    wait_until(strstr(read_file(textf("/proc/%d/stat", pid), NULL), ") T") != NULL);
    struct sampler *sampler = watch(pid, 0);
    watch_next(sampler);
    kill(pid, SIGCONT);
    wait_until(strstr(read_file(textf("/proc/%d/stat", pid), NULL), "(sleep) S") != NULL);
    assert_ends(sampler, "another program");
    kill(pid, SIGKILL);
}

static int count_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 256; fd++) {
        count += fcntl(fd, F_GETFD) >= 0;
    }
    return count;
}

static void limit_descriptors(rlim_t most)
{
    struct rlimit limit;
    require(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = most < limit.rlim_max ? most : limit.rlim_max;
    require(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void running_out_of_descriptors_is_borne_and_leaks_none(void **state)
{
    struct child *jvm = sleeper();
    const int before = count_descriptors();
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    struct error problem;
    struct sampler *listed =
        sampler_open(jvm->pid, &(struct source_options){.light = true}, &problem);
    assert_ok(listed != NULL, &problem);
    watch_next(sampler);
    sampler_sample(listed);
    limit_descriptors(0);
    const struct frame *frame = watch_next(sampler);
    const struct frame *row = sampler_sample(listed);
    limit_descriptors(1024);
    assert_string_not_equal(frame_text(frame, "process.state"), "exited");
    require(frame_number(frame, "heap.used") > 0);
    assert_int_equal(metric_quality(frame, "process.cpu.time"), QUALITY_EXACT);
    /* A process in the list keeps no stat file open. */
    assert_string_not_equal(frame_text(row, "process.state"), "exited");
    assert_int_not_equal(metric_quality(row, "process.cpu.time"), QUALITY_EXACT);
    assert_int_equal(metric_quality(sampler_sample(listed), "process.cpu.time"), QUALITY_EXACT);
    sampler_close(listed);
    watch_end(sampler);

    const struct session_options options = {
        .source = {.requests = REQUEST_READ_MEMORY, .patient = true}};
    for (int spare = 0; spare < 16; spare++) {
        struct error err;
        limit_descriptors((rlim_t)before + (rlim_t)spare);
        struct session *session = session_open_process(jvm->pid, &options, &err);
        const bool sampled =
            session != NULL && session_next(session, &frame, &err) == SESSION_FRAME;
        limit_descriptors(1024);
        if (sampled) {
            assert_string_not_equal(frame_text(frame, "process.state"), "exited");
            session_close(session);
        } else {
            assert_contains(err.cause, "many open files");
        }
        assert_int_equal(count_descriptors(), before);
    }
    child_stop(jvm);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_target_that_becomes_another_program_has_ended),
        cmocka_unit_test_teardown(a_stepped_clock_moves_only_the_time_of_day, restore_clocks),
        cmocka_unit_test_teardown(a_suspension_between_or_within_samples_spoils_no_rate,
                                  restore_clocks),
        cmocka_unit_test_teardown(a_clock_stepped_since_the_jvm_began_leaves_its_uptime,
                                  restore_clocks),
        cmocka_unit_test(missed_samples_are_not_made_up_for),
        cmocka_unit_test(another_jvm_under_the_same_pid_is_not_taken_for_it),
        cmocka_unit_test(running_out_of_descriptors_is_borne_and_leaks_none),
    };
    return run_tests_in(tests);
}
