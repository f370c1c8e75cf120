/* The logs of real JVMs, followed as they are written. */
#include "source/jvm/gclog/log_watch.h"
#include "support/jvm.h"
#include "support/testing.h"

struct followed {
    size_t count;
    double last_id;
    double last_end;
    double seconds; /* from before the JVM's start to after its last pause */
};

static void count_pauses(const struct frame *part, struct followed *followed)
{
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        if (event->kind == EVENT_PAUSE) {
            require(event->cycle > followed->last_id);
            followed->count++;
            followed->last_id = event->cycle;
            followed->last_end = event_end(event);
        }
    }
}

/* Until the pause with `last_id`. Fails on a pause that comes twice or out of order. */
static struct followed follow(const char *wrapper, int jdk, const char *flags, const char *steps,
                              double last_id)
{
    struct source_options options = {.look_back = INFINITY};
    struct frame *upstream = frame_new();
    struct frame *part = frame_new();
    struct source_context context = {
        .options = &options, .upstream = upstream, .clock_origin = clock_monotonic()};
    struct child *jvm = child_start(
        textf("exec %s %s", wrapper,
              jvm_command(jdk, textf("-XX:+UseSerialGC -Xmx32m %s Steps %s", flags, steps))));
    child_wait_for(jvm, "READY");
    static struct log_outputs outputs;
    log_outputs_parse(flags, &outputs);
    struct process process;
    struct error err;
    assert_ok(process_open(&process, jvm->pid, &err), &err);
    struct log_watch *watch = log_watch_new();
    wait_until(log_watch_add(watch, &process, &outputs.items[0]));
    struct followed followed = {.last_id = -1};
    while (followed.last_id < last_id) {
        context.uptime = clock_monotonic() - context.clock_origin;
        require(context.uptime < DEADLINE);
        part->event_count = 0;
        log_watch_sample(watch, &context, part);
        count_pauses(part, &followed);
        clock_sleep(0.01);
    }
    followed.seconds = clock_monotonic() - context.clock_origin;
    child_stop(jvm);
    log_watch_free(watch);
    process_close(&process);
    frame_free(part);
    frame_free(upstream);
    return followed;
}

static void an_async_log_in_small_files_gives_each_pause_once(void **state)
{
    const char *flags =
        textf("-Xlog:async -Xlog:gc*:%s::filesize=16k,filecount=50", scratch_path("async.log"));
    assert_same(follow("", 21, flags, "gcs:300", 299).count, 300);
}

static void a_log_in_a_time_namespace_is_placed_right(void **state)
{
    static const char wrapper[] = "unshare --time --monotonic 100000";
    if (run_shell(textf("%s true", wrapper)).status != 0) {
        skip();
    }
    const char *flags = textf("-Xlog:gc:%s:timenanos", scratch_path("nanos.log"));
    const struct followed followed = follow(wrapper, 17, flags, "gcs:3", 2);
    require(followed.last_end > 0 && followed.last_end < followed.seconds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_async_log_in_small_files_gives_each_pause_once),
        cmocka_unit_test(a_log_in_a_time_namespace_is_placed_right),
    };
    return run_tests_in(tests);
}
