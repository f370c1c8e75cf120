/* What the rings source itself gives and vouches for, against a log on standard output. */
#include "base/clock.h"
#include "live/support/waits_checks.h"
#include "source/jvm/sources.h"

#include <signal.h>

#define LOG "-Xlog:gc,gc+phases:stdout:uptimenanos "

/* A second rings source, beside the sampler's own, whose part can be looked at. */
struct probe {
    struct child *jvm;
    struct sampler *sampler;
    struct source_options options;
    void *source;
    struct frame *part;
};

static void sample(struct probe *probe)
{
    const struct frame *frame = watch_next(probe->sampler);
    const struct source_context context = {
        .options = &probe->options,
        .runtime = sampler_runtime(probe->sampler),
        .uptime = frame->uptime,
        .clock_origin = clock_monotonic() - frame->uptime,
        .upstream = frame,
    };
    struct error err;
    if (probe->source == NULL) {
        probe->source = event_log_source.open(&context, &err);
        assert_ok(probe->source != NULL, &err);
    }
    assert_ok(event_log_source.sample(probe->source, &context, probe->part, &err), &err);
}

static struct probe probe_of(struct child *jvm, struct source_options options)
{
    struct error err;
    options.requests = REQUEST_READ_MEMORY;
    options.patient = true;
    struct sampler *sampler = sampler_open(jvm->pid, &options, &err);
    assert_ok(sampler != NULL, &err);
    return (struct probe){jvm, sampler, options, NULL, frame_new()};
}

static void finish(struct probe *probe)
{
    event_log_source.close(probe->source);
    frame_free(probe->part);
    sampler_close(probe->sampler);
    child_stop(probe->jvm);
}

static double count_logged_pauses(const struct child *jvm, double after, double *time)
{
    double count = *time = 0;
    char *copy = textf("%s", child_output(jvm));
    struct witnessed line;
    for (char *text; (text = strsep(&copy, "\n")) != NULL;) {
        if (text[0] == '[' && witness_read_line(text, &line) && line.end > after &&
            text_starts_with(line.text, "Pause ")) {
            count++;
            *time += line.duration;
        }
    }
    return count;
}

static double count_given_pauses(const struct frame *part)
{
    double count = 0;
    for (size_t i = 0; i < part->event_count; i++) {
        count += part->events[i].kind == EVENT_PAUSE;
    }
    return count;
}

static void a_late_join_has_the_count_and_ranges_no_more_than_it_saw(void **state)
{
    struct child *jvm = jvm_start_setup(*state, LOG "-Xmx128m Steps gcs:80:0");
    wait_until(strstr(child_output(jvm), "DONE") != NULL);
    struct probe probe = probe_of(jvm, (struct source_options){.light = true});
    double time = 0;
    wait_until((sample(&probe),
                probe.part->pause_counts.known &&
                    probe.part->pause_counts.all.count == count_logged_pauses(jvm, 0, &time)));
    const struct total counted = probe.part->pause_counts.all;
    print_message("%.0f pauses, %.6f s; counted: %.6f s\n", counted.count, time, counted.time);
    /* The JVM's timer also runs while the line is logged. */
    require(!(counted.time < time));
    require(count_given_pauses(probe.part) > 0 && count_given_pauses(probe.part) < counted.count);
    for (size_t i = 0; i < probe.part->coverages.count; i++) {
        const struct coverage *item = &probe.part->coverages.items[i];
        require(item->kinds != EVENT_BIT(EVENT_PAUSE) || item->from > 0);
    }
    finish(&probe);
}

static void a_light_source_gives_pauses_too(void **state)
{
    struct child *jvm = jvm_start_setup(*state, "-Xmx128m Steps gcs:100000:20000");
    struct probe probe = probe_of(jvm, (struct source_options){.light = true});
    wait_until((sample(&probe), count_given_pauses(probe.part) > 0));
    finish(&probe);
}

/* The heap's ring holds 10 pauses. */
static void the_rings_are_read_between_frames_that_are_far_apart(void **state)
{
    struct child *jvm = jvm_start_setup(*state, LOG "-Xmx32m Steps gcs:40:50000");
    kill(jvm->pid, SIGSTOP);
    struct probe probe = probe_of(jvm, (struct source_options){.interval = 60});
    sample(&probe);
    const double joined = probe.part->coverages.items[0].from;
    kill(jvm->pid, SIGCONT);
    wait_until(strstr(child_output(jvm), "DONE") != NULL);
    sample(&probe);
    double time = 0;
    require(count_given_pauses(probe.part) >=
            count_logged_pauses(jvm, joined, &time) - (joined > 0));
    finish(&probe);
}

/* The events go to the part, which nothing here empties. */
static const struct event *pause_of(const struct frame *part, const struct witnessed *line)
{
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        const double middle = event->start + event->duration / 2;
        if (event->kind == EVENT_PAUSE && middle < line->end &&
            middle > line->end - line->duration) {
            return event;
        }
    }
    return NULL;
}

enum sort { SORT_YOUNG, SORT_START, SORT_MIXED, SORT_FAILED, SORT_FULL, SORT_LIMIT };

static void check_g1_pause(const struct event *pause, const char *text, bool failed, size_t *seen)
{
    const bool is[SORT_LIMIT] = {
        [SORT_YOUNG] = pause->type.phase == PHASE_YOUNG,
        [SORT_START] = (pause->type.flags & EVENT_CONCURRENT_START) != 0,
        [SORT_MIXED] = pause->type.phase == PHASE_MIXED,
        [SORT_FAILED] = (pause->type.flags & EVENT_EVACUATION_FAILED) != 0,
        [SORT_FULL] = event_is_full(pause),
    };
    const bool mixed = strstr(text, "(Mixed)") != NULL;
    const bool full = text_starts_with(text, "Pause Full");
    const bool logged[SORT_LIMIT] = {!mixed && !full, strstr(text, "(Concurrent Start)") != NULL,
                                     mixed, failed || strstr(text, "(Evacuation Failure") != NULL,
                                     full};
    const bool has_cause =
        pause->cause[0] != '\0' ? strstr(text, textf("(%s)", pause->cause)) != NULL : full;
    if (memcmp(is, logged, sizeof is) != 0 || !has_cause) {
        fail_with("%s (%s) (%s) for %s", pause->name, pause->detail, pause->cause, text);
    }
    for (size_t i = 0; i < SORT_LIMIT; i++) {
        seen[i] += is[i];
    }
}

static bool has_told_each_sort(const struct probe *probe)
{
    size_t seen[SORT_LIMIT] = {0};
    size_t unknown = 0;
    bool failed = false;
    char *copy = textf("%s", child_output(probe->jvm));
    for (char *text; (text = strsep(&copy, "\n")) != NULL && copy != NULL;) {
        struct witnessed line;
        failed |= strstr(text, "To-space exhausted") != NULL;
        if (text[0] != '[' || !witness_read_line(text, &line) ||
            (!text_starts_with(line.text, "Pause Young") &&
             !text_starts_with(line.text, "Pause Full"))) {
            continue;
        }
        const struct event *pause = pause_of(probe->part, &line);
        if (pause != NULL && pause->type.phase != PHASE_UNKNOWN) {
            check_g1_pause(pause, line.text, failed, seen);
        }
        unknown += pause != NULL && pause->type.phase == PHASE_UNKNOWN;
        failed = false;
    }
    for (size_t i = 0; i < SORT_LIMIT; i++) {
        if (seen[i] == 0) {
            return false;
        }
    }
    print_message("%zu young, %zu concurrent start, %zu mixed, %zu failed, %zu full; %zu unknown\n",
                  seen[0], seen[1], seen[2], seen[3], seen[4], unknown);
    return true;
}

static void g1_pauses_are_what_the_log_says_or_unknown(void **state)
{
    struct child *jvm =
        jvm_start_setup(*state, "-Xlog:gc:stdout:uptimenanos -Xms48m -Xmx48m Squeeze");
    struct probe probe = probe_of(jvm, (struct source_options){0});
    wait_until((sample(&probe), has_told_each_sort(&probe)));
    finish(&probe);
}

int main(void)
{
    return run_test_on_setups("late", a_late_join_has_the_count_and_ranges_no_more_than_it_saw,
                              "jdk11-zgc jdk17-shenandoah jdk25-shenandoah") +
           run_test_on_setups("light", a_light_source_gives_pauses_too, "jdk21-zgc") +
           run_test_on_setups("far apart", the_rings_are_read_between_frames_that_are_far_apart,
                              "jdk17-serial") +
           run_test_on_setups("told apart", g1_pauses_are_what_the_log_says_or_unknown,
                              "jdk11-g1 jdk17-g1 jdk21-g1 jdk25-g1");
}
