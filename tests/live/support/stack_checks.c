#include "live/support/stack_checks.h"

#include "base/text.h"
#include "source/jvm/jvm.h"
#include "source/jvm/stacks/wait_watch.h"
#include "support/frames.h"

#include <jansson.h>

static void command(struct child *jvm, const char *line)
{
    child_send(jvm, textf("%s\n", line));
    child_wait_for(jvm, textf("DONE %s\n", line));
}

static json_t *stacks_of(const struct child *jvm)
{
    const struct outcome outcome = run_heaptop(textf("stacks %d --format json", jvm->pid));
    json_t *threads = json_loads(outcome.output, 0, NULL);
    if (outcome.status != 0 || threads == NULL) {
        fail_with("status %d: %s", outcome.status, outcome.errors);
    }
    return threads;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static const json_t *thread_named(const json_t *threads, const char *name)
{
    for (size_t i = 0; i < json_array_size(threads); i++) {
        if (text_equals(text_of(json_array_get(threads, i), "name"), name)) {
            return json_array_get(threads, i);
        }
    }
    fail_with("no thread is named %s", name);
}

/* JDK 8 and 11 add a number to the name of an anonymous class, which the class does not hold. */
static void add_frame(struct buffer *out, const char *class, size_t length, const char *rest)
{
    buffer_printf(out, "%.*s.%s\n", (int)fmin((double)length, (double)strcspn(class, "/")), class,
                  rest);
}

/* Its frames as "class.method(file:line)", without modules. NULL when the dump lacks the thread. */
static char *jstack_frames(const char *dump, const char *name)
{
    const char *at = strstr(dump, textf("\n\"%s\" ", name));
    if (at == NULL) {
        return NULL;
    }
    const char *end = strstr(at, "\n\n");
    struct buffer out = {0};
    while ((at = strstr(at + 1, "\n\tat ")) != NULL && at < end) {
        const char *class = at + strlen("\n\tat ");
        const char *open = strchr(class, '(');
        const char *method = (const char *)memrchr(class, '.', (size_t)(open - class)) + 1;
        const char *slash = memchr(open, '/', strcspn(open, "\n"));
        const char *file = (slash != NULL ? slash : open) + 1;
        add_frame(&out, class, (size_t)(method - 1 - class),
                  textf("%.*s(%.*s", (int)(open - method), method, (int)strcspn(file, "\n"), file));
    }
    char *text = textf("%s", buffer_text(&out));
    buffer_free(&out);
    return text;
}

static char *own_frames(const json_t *thread)
{
    const json_t *frames = json_object_get(thread, "frames");
    struct buffer out = {0};
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        const json_t *line = json_object_get(frame, "line");
        const char *file = json_object_get(frame, "native") != NULL ? "Native Method"
                           : text_of(frame, "file")[0] != '\0'      ? text_of(frame, "file")
                                                                    : "Unknown Source";
        add_frame(&out, text_of(frame, "class"), strlen(text_of(frame, "class")),
                  textf("%s(%s%s)", text_of(frame, "method"), file,
                        line != NULL ? textf(":%.0f", json_number_value(line)) : ""));
    }
    char *text = textf("%s", buffer_text(&out));
    buffer_free(&out);
    return text;
}

size_t stacks_equal_jstack(int jdk, const struct child *jvm)
{
    const char *jstack = textf("%s %d", jdk_tool(jdk, "jstack"), jvm->pid);
    const char *before = run_shell(jstack).output;
    json_t *threads = stacks_of(jvm);
    const char *after = run_shell(jstack).output;
    size_t compared = 0;
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        const char *name = text_of(thread, "name");
        const char *expected = jstack_frames(before, name);
        const char *later = jstack_frames(after, name);
        if (expected == NULL || later == NULL || expected[0] == '\0' ||
            !text_equals(expected, later)) {
            continue;
        }
        const char *got = own_frames(thread);
        /* Both stop at about a thousand frames. */
        const bool is_cut = json_object_get(thread, "cut_short") != NULL &&
                            json_array_size(json_object_get(thread, "frames")) == MOST_FRAMES;
        if (is_cut ? !text_starts_with(got, expected) && !text_starts_with(expected, got)
                   : !text_equals(got, expected) || json_object_get(thread, "cut_short") != NULL) {
            fail_with("%s: jstack has\n%.3000s\nand heaptop\n%.3000s", name, expected, got);
        }
        compared++;
    }
    json_decref(threads);
    return compared;
}

void check_stacks_at_rest(const struct jvm_setup *setup)
{
    struct child *jvm = jvm_start_setup(setup, "-Xmx256m Stacks");
    command(jvm, "kinds");
    command(jvm, "locks");
    command(jvm, "idle");
    require(stacks_equal_jstack(setup->jdk, jvm) >= 30);
    command(jvm, "spin");
    json_t *threads = stacks_of(jvm);
    require(json_is_true(json_object_get(thread_named(threads, "deepest"), "cut_short")));
    assert_contains(text_of(thread_named(threads, "twin-1"), "site"), "Stacks.rest:");
    json_decref(threads);
    wait_until(strstr(run_heaptop(textf("stacks %d", jvm->pid)).output,
                      "running\n\t(running Java code") != NULL);
    child_stop(jvm);
}

#define JUC "java.util.concurrent.locks."

static void check_owners(const json_t *threads)
{
    static const char *const waits[][4] = {
        {"monitor-waiter-0", "monitor", "Stacks$Ledger", "monitor-owner"},
        {"monitor-waiter-1", "monitor", "Stacks$Ledger", "monitor-owner"},
        {"class-waiter", "monitor", "java.lang.Class for Stacks$Ledger", "class-owner"},
        {"lock-waiter-0", "lock", JUC "ReentrantLock$NonfairSync", "lock-owner"},
        {"lock-waiter-1", "lock", JUC "ReentrantLock$NonfairSync", "lock-owner"},
        {"reader", "lock", JUC "ReentrantReadWriteLock$NonfairSync", "writer"},
        {"notified", "monitor", "java.lang.StringBuilder", "notifier"},
        {"dead-a", "deadlock", "java.lang.Object", "dead-b"},
        {"dead-b", "deadlock", "java.lang.Object", "dead-a"},
        {"dead-c", "deadlock", "java.lang.Object", "dead-d"},
        {"dead-d", "deadlock", JUC "ReentrantLock$NonfairSync", "dead-c"},
        {"behind", "monitor", "java.lang.Object", "dead-a"},
        {"latched", "", "", ""},
        {"permit", "", "", ""},
        {"watcher", "", "", ""},
        {"pool-1-thread-1", "", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        const json_t *thread = thread_named(threads, waits[i][0]);
        assert_string_equal(
            textf("%s: %s %s %s", waits[i][0], text_of(thread, "waits_for"),
                  text_of(thread, "lock"), text_of(thread, "lock_owner")),
            textf("%s: %s %s %s", waits[i][0], waits[i][1], waits[i][2], waits[i][3]));
    }
}

void check_locks(const struct jvm_setup *setup, const char *java, int rounds)
{
    struct child *jvm =
        child_start(textf("exec %s %s -Xmx128m -cp " WORKLOADS_JAR " Stacks", java, setup->flags));
    command(jvm, "idle");
    command(jvm, "locks");
    command(jvm, "deadlocks");
    if (!text_equals(setup->collector, "Epsilon")) {
        command(jvm, "churn");
    }
    for (int round = 0; round < rounds; round++) {
        json_t *threads = stacks_of(jvm);
        check_owners(threads);
        json_decref(threads);
    }
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_number(frame, "threads.deadlocked") > 0);
    for (int round = 0; round < 4 * rounds; round++, frame = watch_next(sampler)) {
        const struct table *locks = frame_table(frame, "locks");
        size_t row = 0;
        assert_same(frame_number(frame, "threads.deadlocked"), 4);
        require(table_find_row(locks, "owner", "monitor-owner", &row));
        assert_same(table_cells(locks, "waiters")[row], 2);
        assert_contains(table_text_at(locks, "site", row), "Stacks.rest:");
        assert_string_equal(table_text_at(locks, "lock", row), "Stacks$Ledger");
        assert_string_equal(cell_text(frame, "threads", "lock-waiter-1", "lock_owner"),
                            "lock-owner");
    }
    watch_end(sampler);
    child_stop(jvm);
}

/* Gives each stack of one thread to `judge`, which says whether it counts. */
static void read_often(struct child *jvm, const char *name, size_t reads,
                       bool (*judge)(const char *stack))
{
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY | REQUEST_STACKS);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, cell_text(frame, "threads", name, "stack") != NULL);
    struct wait_watch *waits = ((struct jvm *)sampler_runtime(sampler))->waits;
    poller_lock(&waits->poller);
    /* A thread that has just started may be known only by the kernel's name for it. */
    const double tid = cell_number(frame, "threads", name, "tid");
    struct watched_thread *thread = waits->roster.items;
    while (thread->tid != tid) {
        require(++thread < waits->roster.items + waits->roster.count);
    }
    const double deadline = clock_monotonic() + 5 * DEADLINE;
    for (size_t judged = 0; judged < reads;) {
        char room[TEXT_MAX_SIZE];
        require(clock_monotonic() < deadline);
        roster_read(&waits->roster, thread, 1);
        stack_walker_begin(&waits->walker);
        judged += judge(stack_text(stack_walker_read(&waits->walker, thread), room));
    }
    poller_unlock(&waits->poller);
    watch_end(sampler);
    child_stop(jvm);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static bool is_untorn(const char *stack)
{
    if (strstr(stack, "parkNanos") == NULL) {
        return false;
    }
    const size_t left = occurrences(stack, "Stacks.left:");
    const size_t right = occurrences(stack, "Stacks.right:");
    if (!(left == 41 && right == 0 && strstr(stack, "Stacks.turnLeft:") != NULL) &&
        !(left == 0 && right == 41 && strstr(stack, "Stacks.turnRight:") != NULL)) {
        fail_with("torn: %s", stack);
    }
    return true;
}

void check_no_stack_is_torn(const struct jvm_setup *setup, size_t reads)
{
    struct child *jvm = jvm_start_setup(setup, "Stacks");
    command(jvm, "tear");
    read_often(jvm, "tearer", reads, is_untorn);
}

static bool is_rightly_named(const char *stack)
{
    if (strstr(stack, "parkNanos") == NULL) {
        return false;
    }
    unsigned number = 0;
    for (const char *at = stack; (at = strstr(at, ";Stacks.")) != NULL; at++) {
        if (text_starts_with(at, ";Stacks.one:") || text_starts_with(at, ";Stacks.zero:")) {
            number = 2 * number + text_starts_with(at, ";Stacks.one:");
        }
    }
    char expected[64];
    snprintf(expected, sizeof expected, ";Stacks$Gen%05u.run%05u:", number, number);
    assert_contains(stack, expected);
    clock_sleep(0.0005);
    return true;
}

void check_names_while_classes_unload(const struct jvm_setup *setup, const char *flags,
                                      size_t reads)
{
    const char *log = scratch_path(textf("%s-unloaded%zu.log", setup->label, strlen(flags)));
    struct child *jvm = jvm_start_setup(
        setup, textf("-Xmx32m %s %s Stacks", flags,
                     setup->jdk > 8 ? textf("-Xlog:class+unload:file=%s", log)
                                    : textf("-XX:+TraceClassUnloading -Xloggc:%s", log)));
    command(jvm, "unload");
    read_often(jvm, "unloader", reads, is_rightly_named);
    assert_contains(textf("%s%s", read_file(log, NULL), child_output(jvm)), "Stacks$Gen0001");
}

struct placed {
    double all;
    double right;
};

static bool is_allocation(const struct event *event)
{
    return text_starts_with(event->thread, "allocator-") &&
           (text_starts_with(stack_site(event->stack), "Waits.hot:") ||
            text_starts_with(stack_site(event->stack), "Waits.cold:"));
}

/* The log is hidden from heaptop, which would take the stalls from it. */
void check_zgc_stalls(const struct jvm_setup *setup, double stalls)
{
    struct child *jvm = jvm_start_setup(
        setup, "-Xms160m -Xmx160m -XX:ConcGCThreads=1 -Xlog:gc:stderr Waits allocate 48");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_number(frame, "stall.count") > 0);
    const double from = watch_next(sampler)->uptime + 0.1;
    struct placed seen = {0};
    double given = 0;
    const double deadline = clock_monotonic() + DEADLINE;
    for (int calm = 0; calm < 3; calm += strstr(child_output(jvm), "ENDED") != NULL) {
        frame = watch_next(sampler);
        for (const struct event *event = frame->events; event < frame->events + frame->event_count;
             event++) {
            if (event->kind == EVENT_STALL && event->start > from && isnan(event->count)) {
                seen.all += event->duration > 0.01;
                seen.right += event->duration > 0.01 && is_allocation(event);
                given += is_allocation(event) && event->duration > 0.005;
            }
        }
        if (seen.all >= stalls || clock_monotonic() > deadline) {
            child_send(jvm, "\n");
        }
    }
    struct total logged = {0};
    double long_ones = 0;
    double longish_ones = 0;
    char *rest = child_errors(jvm);
    for (char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        if (strstr(line, "] Allocation Stall (") != NULL) {
            const double duration = strtod(strrchr(line, ' '), NULL) / 1e3;
            logged.count++;
            logged.time += duration;
            longish_ones += duration > 0.005;
            long_ones += duration > 0.01 && strtod(line + 1, NULL) - duration > from;
        }
    }
    assert_int_equal(metric_quality(frame, "stall.time"), QUALITY_EXACT);
    assert_same(frame_number(frame, "stall.count"), logged.count);
    assert_near(frame_number(frame, "stall.time"), logged.time, 0.001 * logged.time);
    printf("%s: %.0f stalls, %.0f over 10 ms; %.0f of %.0f such have their site\n", setup->label,
           logged.count, long_ones, seen.right, seen.all);
    require(seen.all <= longish_ones);
    require(long_ones > 0 && given >= 0.95 * long_ones && seen.right >= 0.95 * seen.all);
    watch_end(sampler);
    child_stop(jvm);
}

static double waited_at(const struct frame *frame, const char *site)
{
    const struct table *waits = frame_table(frame, "waits");
    double time = 0;
    for (size_t row = 0; waits != NULL && row < waits->row_count; row++) {
        time += text_equals(table_text_at(waits, "kind", row), "pacing") &&
                        text_starts_with(table_text_at(waits, "site", row), site)
                    ? table_cells(waits, "time")[row]
                    : 0;
    }
    return time;
}

void check_paced_sites(const struct jvm_setup *setup)
{
    struct child *jvm = jvm_start_setup(setup, "-Xms256m -Xmx256m Waits allocate 48");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, waited_at(frame, "") > 6);
    const double hot = waited_at(frame, "Waits.hot:");
    const double cold = waited_at(frame, "Waits.cold:");
    assert_near(hot / (hot + cold), 0.8, 0.15);
    assert_near(hot + cold + waited_at(frame, "[not seen]"), waited_at(frame, ""), 0.1);
    require(hot + cold > 0.8 * waited_at(frame, ""));
    watch_end(sampler);
    child_stop(jvm);
}

/* From the first such event on: it is that which makes heaptop look. */
static void count_placed(struct child *jvm, double wanted, double share,
                         bool (*is_counted)(const struct event *event), uint8_t flag,
                         const char *thread, const char *site)
{
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    struct placed seen = {0};
    double from = INFINITY;
    for (const double deadline = clock_monotonic() + DEADLINE; seen.all < wanted;) {
        require(clock_monotonic() < deadline);
        const struct frame *frame = watch_next(sampler);
        for (const struct event *event = frame->events; event < frame->events + frame->event_count;
             event++) {
            if (!is_counted(event)) {
                continue;
            }
            from = fmin(from, frame->uptime + 0.3);
            seen.all += event->start > from;
            if (event->start > from && event->thread[0] != '\0' &&
                (event->type.flags & EVENT_HELD_UP) == flag) {
                assert_contains(event->thread, thread);
                seen.right += text_starts_with(stack_site(event->stack), site);
            }
        }
    }
    printf("%.0f of %.0f name %s\n", seen.right, seen.all, thread);
    require(seen.right >= share * seen.all);
    watch_end(sampler);
    child_stop(jvm);
}

static bool is_long_request(const struct event *event)
{
    return event->type.cause == CAUSE_SYSTEM_GC && event->duration > 0.02 &&
           (event->kind == EVENT_PAUSE || event->kind == EVENT_CYCLE) &&
           (event->type.flags & EVENT_HELD_UP) == 0;
}

void check_callers_of_gc(const struct jvm_setup *setup, double pauses)
{
    count_placed(jvm_start_setup(setup, "-Xms256m -Xmx256m Waits collect 48"), pauses, 0.95,
                 is_long_request, 0, "collector", "Waits.collect:");
}

static bool is_slow_to_stop(const struct event *event)
{
    return event->to_safepoint > 0.02 && event->to_safepoint > event->duration;
}

void check_laggards(const struct jvm_setup *setup, double safepoints)
{
    count_placed(
        jvm_start_setup(setup, "-Xms32m -Xmx32m -XX:-UseCountedLoopSafepoints Waits lag 0"),
        safepoints, 0.9, is_slow_to_stop, EVENT_HELD_UP, "grinder", "");
}

void check_polled_stalls(const struct jvm_setup *setup, const char *arguments, const char *name)
{
    struct child *jvm = jvm_start_setup(setup, arguments);
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    const struct event *stall = NULL;
    for (int seen = 0; seen < 5; seen++) {
        watch_until(sampler, frame,
                    (stall = event_of_kind(frame, EVENT_STALL)) != NULL && is_allocation(stall));
        assert_string_equal(stall->name, name);
    }
    require(!stall->exact && stall->duration > 0);
    watch_end(sampler);
    child_stop(jvm);
}
