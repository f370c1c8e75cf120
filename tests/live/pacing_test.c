/* Pacing from memory, from watchpoints, and from the log that the JVM's owner set up. */
#include "live/support/waits_checks.h"
#include "source/jvm/sources.h"

#include <signal.h>
#include <unistd.h>

#define SHENANDOAH "-XX:+UseShenandoahGC "
#define FAST "alloc-fast"

enum { JDK = 17 };

static double fast_thread(const struct frame *frame, const char *column)
{
    return cell_number(frame, "threads", FAST, column);
}

struct sums {
    double time;
    double count;
    size_t pauses;
};

static const struct frame *next_frame(struct sampler *sampler, struct sums *sums)
{
    const struct frame *frame = watch_next(sampler);
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &frame->events[i];
        sums->pauses += event->kind == EVENT_PAUSE;
        if (event->kind == EVENT_PACING && strcmp(event->thread, FAST) == 0) {
            require(event->duration <= event->span + 0.001);
            sums->time += event->duration;
            sums->count += event->count;
        }
    }
    return frame;
}

/* Stops the JVM, and takes frames until all that was held back has come. */
static const struct frame *freeze(const struct child *jvm, struct sampler *sampler,
                                  struct sums *sums)
{
    kill(jvm->pid, SIGSTOP);
    for (int i = 0; i < 6; i++) {
        next_frame(sampler, sums);
    }
    return next_frame(sampler, sums);
}

static void end(struct child *jvm, struct sampler *sampler)
{
    kill(jvm->pid, SIGCONT);
    watch_end(sampler);
    child_stop(jvm);
}

static void the_owners_log_is_followed_through_rotation(void **state)
{
    const char *folder = scratch_path("");
    struct child *jvm = jvm_start(
        JDK,
        textf(SHENANDOAH "-Xlog:gc,gc+stats:file=%s/gc-%%p-%%t.log:time:filecount=20,filesize=8k "
                         "-Xlog:gc,gc+stats:stdout " HEAVY_PRESSURE,
              folder));
    struct sampler *sampler = watch(jvm->pid, 0);
    struct sums sums = {0};
    const struct frame *frame = NULL;
    wait_until(fast_thread(frame = next_frame(sampler, &sums), "paced_time") > 0);
    assert_contains(frame_text(frame, "gclog.path"), textf("/gc-%d-2", jvm->pid));
    frame = freeze(jvm, sampler, &sums);
    const double given = fast_thread(frame, "paced_time");
    const double logged = witness_paced_time(child_output(jvm), FAST);
    sums = (struct sums){0};
    kill(jvm->pid, SIGCONT);
    wait_until((next_frame(sampler, &sums), sums.pauses >= 12 && sums.time > 0.3));
    frame = freeze(jvm, sampler, &sums);

    require(access(textf("%s.01", frame_text(frame, "gclog.path")), F_OK) == 0);
    const double since = witness_paced_time(child_output(jvm), FAST) - logged;
    assert_near(fast_thread(frame, "paced_time") - given, since, 0.002);
    assert_near(sums.time, since, 0.002);
    require(cell_number(frame, "threads", FAST, "tid") > 0);
    end(jvm, sampler);
}

/* Two watchers of one JVM: the watchpoints are the witness of the polling, and the time of both. */
static void polling_counts_most_waits_and_a_watchpoint_all(void **state)
{
    struct child *jvm = jvm_start(JDK, SHENANDOAH HEAVY_PRESSURE);
    kill(jvm->pid, SIGSTOP);
    struct sampler *polling = watch(jvm->pid, REQUEST_READ_MEMORY);
    struct sampler *counting = watch(jvm->pid, REQUEST_READ_MEMORY | REQUEST_COUNT_PACING);
    struct sums polled = {0};
    struct sums counted = {0};
    const double earlier = fast_thread(freeze(jvm, polling, &polled), "paced_time");
    const bool has_watchpoints = source_is(next_frame(counting, &counted), "watchpoints", "ok");
    kill(jvm->pid, SIGCONT);
    wait_until((next_frame(counting, &counted), next_frame(polling, &polled), polled.count >= 100));
    const struct frame *frame = freeze(jvm, polling, &polled);
    assert_near(polled.time, fast_thread(frame, "paced_time") - earlier, 0.001);
    assert_same(polled.count, fast_thread(frame, "paced_count"));
    assert_int_equal(metric_quality(frame, "pacing.count"), QUALITY_LOWER_BOUND);

    frame = freeze(jvm, counting, &counted);
    print_message("%.0f waits polled, %.0f counted\n", polled.count,
                  fast_thread(frame, "paced_count"));
    if (has_watchpoints) {
        assert_int_equal(metric_quality(frame, "pacing.count"), QUALITY_EXACT);
        require(fast_thread(frame, "paced_count") >= polled.count);
        require(fast_thread(frame, "paced_count") <= 3 * polled.count);
    } else {
        assert_contains(cell_text(frame, "sources", "watchpoints", "detail"), "watchpoint");
        assert_int_equal(metric_quality(frame, "pacing.count"), QUALITY_LOWER_BOUND);
    }
    watch_end(counting);
    end(jvm, polling);
}

/* Lets the JVM run until it has been paced some more, and stops it again. */
static void pace_some_more(const struct child *jvm, struct sampler *witness)
{
    const struct frame *frame = watch_next(witness);
    const double before = fast_thread(frame, "paced_time");
    kill(jvm->pid, SIGCONT);
    watch_until(witness, frame, fast_thread(frame, "paced_time") > before + 0.01);
    freeze(jvm, witness, &(struct sums){0});
}

/* The pacing source by itself, so that the JVM can run between a frame's reading and its own. */
static double sample_apart(void **pacing, const struct sampler *sampler, const struct frame *frame)
{
    const struct source_context context = {
        .runtime = sampler_runtime(sampler), .uptime = frame->uptime, .upstream = frame};
    struct error err;
    struct frame *part = frame_new();
    *pacing = *pacing != NULL ? *pacing : pacing_source.open(&context, &err);
    assert_ok(*pacing != NULL && pacing_source.sample(*pacing, &context, part, &err), &err);
    double time = 0;
    for (size_t i = 0; i < part->event_count; i++) {
        time += strcmp(part->events[i].thread, FAST) == 0 ? part->events[i].duration : 0;
    }
    frame_free(part);
    return time;
}

static void no_wait_is_lost_as_the_polling_begins(void **state)
{
    struct child *jvm = jvm_start(JDK, SHENANDOAH HEAVY_PRESSURE);
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    struct sampler *witness = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = freeze(jvm, sampler, &(struct sums){0});
    const double earlier = fast_thread(frame, "paced_time");
    void *pacing = NULL;
    double time = sample_apart(&pacing, sampler, frame);
    pace_some_more(jvm, witness);
    frame = watch_next(sampler);
    pace_some_more(jvm, witness);
    time += sample_apart(&pacing, sampler, frame);
    frame = watch_next(sampler);
    time += sample_apart(&pacing, sampler, frame);
    pacing_source.close(pacing);
    assert_near(time, fast_thread(frame, "paced_time") - earlier, 0.001);
    watch_end(witness);
    end(jvm, sampler);
}

static void attaching_keeps_what_was_paced_before(void **state)
{
    struct child *jvm = jvm_start(JDK, SHENANDOAH HEAVY_PRESSURE);
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, fast_thread(frame, "paced_time") > 0.3);
    sampler_request(sampler, REQUEST_ATTACH, true);
    watch_until(sampler, frame, source_is(frame, "attach", "ok"));
    const double cycle = frame_number(frame, "gc.cycle");
    double time = 0;
    double total = 0;
    for (const double deadline = clock_monotonic() + DEADLINE;
         frame_number(frame, "gc.cycle") < cycle + 4; frame = watch_next(sampler)) {
        require(clock_monotonic() < deadline);
        require(fast_thread(frame, "paced_time") >= fmax(time, 0.3));
        require(frame_number(frame, "pacing.time") >= total);
        time = fast_thread(frame, "paced_time");
        total = frame_number(frame, "pacing.time");
    }
    require(time <= frame->uptime);
    end(jvm, sampler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_owners_log_is_followed_through_rotation),
        cmocka_unit_test(polling_counts_most_waits_and_a_watchpoint_all),
        cmocka_unit_test(no_wait_is_lost_as_the_polling_begins),
        cmocka_unit_test(attaching_keeps_what_was_paced_before),
    };
    return run_tests_in(tests);
}
