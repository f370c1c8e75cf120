#include "live/support/parked.h"

#include "support/testing.h"

#include <signal.h>

struct runner_search {
    const char *prefix; /* of its name */
    bool found;
};

static bool note_runner(pid_t tid, const struct process_stat *stat, void *context)
{
    struct runner_search *search = context;
    search->found |=
        stat->state == 'R' && strncmp(stat->name, search->prefix, strlen(search->prefix)) == 0;
    return true;
}

bool watched_has_runner(const struct watched *watched, const char *prefix)
{
    struct runner_search search = {prefix, false};
    process_walk_threads(sampler_process(watched->sampler), note_runner, &search);
    return search.found;
}

double watched_wake(struct watched *watched, int number)
{
    const char *label = textf("WOKEN %d ", number);
    child_send(watched->jvm, textf("wake %d\n", number));
    wait_until(strstr(child_wait_for(watched->jvm, label), " END") != NULL);
    wait_until(!watched_has_runner(watched, "parked-"));
    return strtod(child_wait_for(watched->jvm, label) + strlen(label), NULL);
}

/* A JVM that stops by the clock to tidy up is not idle. */
#define NO_TIMED_SAFEPOINTS " -XX:+UnlockDiagnosticVMOptions -XX:GuaranteedSafepointInterval=0"

struct watched watched_start_parked(const struct jvm_setup *setup, int count)
{
    struct child *jvm = jvm_start_setup(setup, QUIET_FLAGS NO_TIMED_SAFEPOINTS " Sleeper");
    child_send(jvm, textf("park %d\n", count));
    child_wait_for(jvm, "PARKED");
    return watched_adopt(jvm, jvm->pid, setup->jdk);
}

/* A frame that is sampled has a new table of threads. */
static bool is_kept(struct watched *watched)
{
    clock_sleep(0.09);
    const uint64_t stamp = frame_table(watched->frame, "threads")->stamp;
    return frame_table(watched_sample(watched), "threads")->stamp == stamp;
}

void an_idle_jvm_keeps_its_frame_until_a_thread_runs(void **state)
{
    struct watched watched = watched_start_parked(*state, 3);
    wait_until(is_kept(&watched));
    double ticks = NAN;
    wait_until((ticks = scalars_number(&watched.frame->counters, "sun.os.hrt.ticks"),
                is_kept(&watched) &&
                    scalars_number(&watched.frame->counters, "sun.os.hrt.ticks") != ticks));

    /* By then a frame has been kept for seconds. */
    double sampled_at = watched.frame->uptime;
    wait_until((sampled_at = is_kept(&watched) ? sampled_at : watched.frame->uptime,
                watched.frame->uptime > sampled_at + 2.5));
    const double before = frame_number(watched.frame, "alloc.total");
    const double idle_until = watched.frame->uptime;
    const double allocated = watched_wake(&watched, 1);
    watched_sample(&watched);
    const double bytes = frame_number(watched.frame, "alloc.total") - before;
    require(frame_number(watched.frame, "alloc.rate") >=
            bytes / (watched.frame->uptime - idle_until + 1.2));
    assert_same(watched_thread_number(&watched, "parked-1", "alloc_total"), allocated);

    wait_until(is_kept(&watched));
    assert_same(frame_number(watched.frame, "alloc.rate"), 0);
    kill(watched.pid, SIGSTOP);
    wait_until(strstr(read_file(textf("/proc/%d/stat", watched.pid), NULL), ") T ") != NULL);
    assert_string_equal(frame_text(watched_sample(&watched), "process.state"), "stopped");
    kill(watched.pid, SIGCONT);
    watched_stop(&watched);
}
