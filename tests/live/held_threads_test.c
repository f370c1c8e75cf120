/* Time stopped that no pause holds: a GC log that blocks, and the time to stop the threads. */
#include "live/support/waits_checks.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCKED_TIME 0.6

struct stops {
    double longest;
    double total;
    double longest_wait;
};

static const struct frame *add_stops(struct stops *stops, const struct frame *frame)
{
    for (const struct event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        if (event_is_pause_time(event) || event_is_around_pause(event)) {
            stops->longest = fmax(stops->longest, event->duration);
            stops->total += event->duration;
        }
        stops->longest_wait = fmax(stops->longest_wait, event->to_safepoint);
    }
    return frame;
}

static bool is_in_an_operation(const struct frame *frame)
{
    return !text_equals(frame_text(frame, "safepoint.operation"), "none");
}

/* The log goes to a pipe, which is full when the JVM comes to write the line of its one pause. */
static void check_blocked_log(const struct jvm_setup *setup, const char *flags)
{
    const char *path = scratch_path("pipe");
    unlink(path);
    assert_int_equal(mkfifo(path, 0600), 0);
    const int pipe = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    struct child *jvm = jvm_start_setup(
        setup, textf("%s -XX:-ExplicitGCInvokesConcurrent -Xmx64m Steps wait:1 gcs:1:0 2>'%s'",
                     flags, path));
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    while (write(pipe, "", 1) == 1) {
    }
    child_send(jvm, "\n");
    struct stops stops = {0};
    double since = frame->uptime;
    watch_until(sampler, frame,
                (since = is_in_an_operation(add_stops(&stops, frame)) ? since : frame->uptime,
                 frame->uptime > since + BLOCKED_TIME));
    for (char bytes[4096]; read(pipe, bytes, sizeof bytes) > 0;) {
    }
    watch_until(sampler, frame, (add_stops(&stops, frame), stops.longest > BLOCKED_TIME / 2));
    /* A source that lags has had its turn by then. */
    const double settled = frame->uptime + 1.5;
    watch_until(sampler, frame, add_stops(&stops, frame)->uptime > settled);
    require(stops.total < frame_number(frame, "safepoint.time") + BLOCKED_TIME / 2);
    assert_same(frame_number(frame, "gc.full.count"), 1);
    require(stops.longest_wait <= frame_number(frame, "safepoint.sync.time") + 0.05);
    watch_end(sampler);
    child_stop(jvm);
    close(pipe);
}

static void a_log_that_blocks_before_a_pause_is_a_stop(void **state)
{
    check_blocked_log(*state, "-Xlog:gc+start:stderr -Xlog:gc:stdout");
}

static void a_log_that_blocks_after_a_pause_is_a_stop(void **state)
{
    check_blocked_log(*state, "-Xlog:gc:stderr");
}

static void it_is_one_though_another_log_tells_of_all_safepoints(void **state)
{
    check_blocked_log(*state,
                      textf("-Xlog:gc:stderr -Xlog:gc,safepoint:file=%s", scratch_path("gc.log")));
}

static double sum_after(const char *log, const char *label)
{
    double sum = 0;
    for (const char *at = log; (at = strstr(at, label)) != NULL; at++) {
        sum += strtod(at + strlen(label), NULL);
    }
    return sum;
}

static double logged_safepoint_time(const struct child *jvm)
{
    const char *log = child_output(jvm);
    return sum_after(log, "Total: ") / 1e9;
}

static void safepoint_time_is_the_total_of_the_log_on_any_jdk(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = jvm_start_setup(setup, "-Xlog:safepoint -Xmx64m Steps gcs:50:0");
    child_wait_for(jvm, "DONE");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    watch_until(sampler, frame,
                fabs(frame_number(frame, "safepoint.time") - logged_safepoint_time(jvm)) < 2e-6);
    require(frame_number(frame, "safepoint.sync.time") > 1e-5);
    watch_end(sampler);
    child_stop(jvm);
}

int main(void)
{
    return run_test_on_setups("before", a_log_that_blocks_before_a_pause_is_a_stop,
                              "jdk11-g1 jdk17-g1 jdk25-serial") +
           run_test_on_setups("after", a_log_that_blocks_after_a_pause_is_a_stop,
                              "jdk11-serial jdk11-g1 jdk17-parallel jdk25-serial jdk25-g1") +
           run_test_on_setups("logged", it_is_one_though_another_log_tells_of_all_safepoints,
                              "jdk25-serial") +
           run_test_on_setups("total", safepoint_time_is_the_total_of_the_log_on_any_jdk,
                              "jdk17-serial jdk21-serial jdk25-serial");
}
