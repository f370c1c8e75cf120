#include "audit/support/audit.h"

#include "audit/support/judge.h"
#include "audit/support/rules.h"
#include "audit/support/scrape.h"
#include "recording/frame_reader.h"
#include "support/frames.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <signal.h>

#define WORKLOAD_FLAGS                                                                             \
    "-Xms32m -XX:MaxDirectMemorySize=48m -XX:ReservedCodeCacheSize=64m -XX:TieredStopAtLevel=1 "   \
    "-XX:-UseGCOverheadLimit"
#define OPENS                                                                                      \
    "--add-opens=java.management/sun.management=ALL-UNNAMED "                                      \
    "--add-opens=java.management/sun.management.counter=ALL-UNNAMED"

/* Of each state: before it begins, while it lasts, and at rest after it. */
enum { FRAMES_BEFORE = 4, FRAMES_DURING = 22, FRAMES_AFTER = 12 };

enum way { WAY_DEFAULT, WAY_NO_MEMORY, WAY_ATTACH, WAY_SERVE, WAY_REPLAY, WAY_LIMIT };
enum { SAMPLED_WAYS = WAY_SERVE };

static const char *const way_names[WAY_LIMIT] = {"default", "--no-memory", "--attach", "serve",
                                                 "replay"};
static const uint32_t way_requests[SAMPLED_WAYS] = {REQUEST_READ_MEMORY, 0,
                                                    REQUEST_READ_MEMORY | REQUEST_ATTACH};
static const char *const states[] = {"idle", "churning", "growing", "full"};

/* What any way must give of any JVM; and, unless its memory is left out, what follows. */
static const char *const always_given[] = {"heap.max", "gc.pause.count", "class.loaded",
                                           "process.rss"};
static const char *const given_by_memory[] = {"heap.used", "heap.committed", "alloc.total",
                                              "alloc.rate"};

/* Everything that watches one JVM through one state. */
struct watchers {
    struct child *jvm;
    struct witness *witness;
    struct observations *seen; /* one for each way */
    struct sampler *samplers[SAMPLED_WAYS];
    double sampled_at[SAMPLED_WAYS];
    struct child *server;
    const char *scrape;
    double scraped_at; /* when the page last showed the sample before; or the server's start */
    struct child *recorder;
    const char *recording;
};

static struct verdict overall;

static void start_watchers(struct watchers *watchers)
{
    const pid_t pid = watchers->jvm->pid;
    watchers->recording = scratch_path("audit.heaptop");
    watchers->recorder = child_start(
        textf("exec '%s' record %d --force -o '%s'", HEAPTOP_PROGRAM, pid, watchers->recording));
    watchers->scraped_at = clock_wall();
    watchers->server =
        child_start(textf("exec '%s' serve --listen 0 --interval 300ms", HEAPTOP_PROGRAM));
    child_wait_for(watchers->server, "/metrics\n");
    const char *port = child_wait_for(watchers->server, "127.0.0.1:") + strlen("127.0.0.1:");
    watchers->scrape = textf("curl -s --noproxy '*' --max-time 20 http://127.0.0.1:%ld/metrics",
                             strtol(port, NULL, 10));
    for (enum way way = 0; way < (enum way)SAMPLED_WAYS; way++) {
        watchers->sampled_at[way] = clock_wall();
        watchers->samplers[way] = watch(pid, way_requests[way]);
    }
}

/* A source on a thread of its own gives what it read after the frame before. */
static void sample(struct watchers *watchers, enum way way)
{
    const double began = clock_wall();
    const struct frame *frame = sampler_sample(watchers->samplers[way]);
    require(frame != NULL);
    sightings_add(&watchers->seen[way], frame,
                  (struct span){watchers->sampled_at[way], clock_wall()});
    watchers->sampled_at[way] = began;
}

static void scrape(struct watchers *watchers)
{
    struct observations *seen = &watchers->seen[WAY_SERVE];
    struct frame *frame = frame_new();
    if (scrape_to_frame(run_shell(watchers->scrape).output, watchers->jvm->pid, frame) &&
        (seen->count == 0 || frame->uptime != seen->items[seen->count - 1].frame->uptime)) {
        /* The default way's frames say what time of day an uptime is. */
        const struct frame *known = watchers->seen[WAY_DEFAULT].items[0].frame;
        const double taken = known->time + frame->uptime - known->uptime;
        sightings_add(seen, frame, (struct span){taken - 0.05, clock_wall()});
    }
    frame_free(frame);
}

static void observe(struct watchers *watchers, int frames)
{
    for (int i = 0; i < frames; i++) {
        const double due = clock_monotonic() + 0.1;
        witness_ask_kernel(watchers->witness, watchers->jvm->pid);
        for (enum way way = 0; way < (enum way)SAMPLED_WAYS; way++) {
            sample(watchers, way);
        }
        if (i % 3 == 2) {
            scrape(watchers);
        }
        clock_sleep(fmax(due - clock_monotonic(), 0.02));
    }
}

static void replay(struct watchers *watchers)
{
    struct error err;
    struct recording *recording = recording_open(watchers->recording, &err);
    assert_ok(recording != NULL, &err);
    struct frame_reader *reader = frame_reader_new(recording);
    struct observations *seen = &watchers->seen[WAY_REPLAY];
    for (const struct frame *frame; (frame = frame_reader_next(reader)) != NULL;) {
        struct observation *before = seen->count > 0 ? &seen->items[seen->count - 1] : NULL;
        if (before != NULL) {
            before->when.to = frame->time;
        }
        sightings_add(
            seen, frame,
            (struct span){before != NULL ? before->frame->time : frame->time, clock_wall()});
    }
    frame_reader_free(reader);
    recording_close(recording);
}

static void stop_watchers(struct watchers *watchers)
{
    for (enum way way = 0; way < (enum way)SAMPLED_WAYS; way++) {
        watch_end(watchers->samplers[way]);
    }
    child_stop(watchers->server);
    kill(watchers->recorder->pid, SIGINT);
    assert_int_equal(child_wait(watchers->recorder), 0);
    replay(watchers);
}

static void watch_state(struct watchers *watchers, const char *state)
{
    witness_ask_kernel(watchers->witness, watchers->jvm->pid);
    start_watchers(watchers);
    observe(watchers, FRAMES_BEFORE);
    child_send(watchers->jvm, textf("%s\n", state));
    observe(watchers, text_equals(state, "idle") ? 0 : FRAMES_DURING);
    child_send(watchers->jvm, text_equals(state, "full") ? "idle\ncollect\n" : "idle\n");
    observe(watchers, FRAMES_AFTER);
    wait_until((observe(watchers, 3), watchers->seen[WAY_SERVE].count > 1));
    stop_watchers(watchers);
}

/* Each witness speaks once more, and Shenandoah reports the last of its pacing. */
static void hear_last_words(struct child *jvm, struct witness *witness)
{
    witness_ask_kernel(witness, jvm->pid);
    const size_t said = strlen(child_errors(jvm));
    wait_until(strchr(child_errors(jvm) + said, '@') != NULL);
    child_stop(jvm);
    witness_read_beans(witness, child_errors(jvm));
    witness_read_log(witness, child_output(jvm));
    witness_derive_rate(witness, "process.cpu.time", "process.cpu");
    witness_derive_rate(witness, "process.cpu.time", "process.cpu.with_threads");
}

static void require_compared(struct verdict *verdict, const char *label, const char *const *names,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!verdict_has_compared(verdict, names[i])) {
            verdict_fault(verdict, label, names[i], "was never given");
        }
    }
}

/* Returns the number of faults. */
static size_t judge_way(const struct witness *witness, enum way way,
                        struct observations seen[][WAY_LIMIT])
{
    struct verdict verdict = {0};
    for (size_t state = 0; state < COUNT_OF(states); state++) {
        judge_values(&verdict, witness, &seen[state][way]);
        judge_invariants(&verdict, &seen[state][way]);
        sightings_free(&seen[state][way]);
    }
    require_compared(&verdict, way_names[way], always_given, COUNT_OF(always_given));
    require_compared(&verdict, way_names[way], given_by_memory,
                     way != WAY_NO_MEMORY ? COUNT_OF(given_by_memory) : 0);
    for (uint32_t id = 0; id < verdict.compared_names.count; id++) {
        string_pool_intern(&overall.compared_names, string_pool_get(&verdict.compared_names, id));
    }
    overall.compared += verdict.compared;
    verdict_free(&verdict);
    return verdict.faults;
}

static void audit_setup(void **state)
{
    isolation_require();
    const struct jvm_setup *setup = *state;
    const bool paces = text_equals(setup->collector, "Shenandoah");
    struct child *jvm = jvm_start_setup(
        setup, textf("-Xmx160m " WORKLOAD_FLAGS " %s %s %s %s Audited", jvm_early_workers(setup),
                     setup->jdk > 8 ? OPENS : "", witness_log_flags(setup->jdk),
                     paces ? "-Xlog:gc+stats:stdout:timemillis" : ""));
    struct witness witness = {0};
    struct observations seen[COUNT_OF(states)][WAY_LIMIT] = {0};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        for (enum way way = 0; way < WAY_LIMIT; way++) {
            seen[i][way].label = textf("%s, %s, %s", setup->label, way_names[way], states[i]);
        }
        watch_state(&(struct watchers){.jvm = jvm, .witness = &witness, .seen = seen[i]},
                    states[i]);
    }
    hear_last_words(jvm, &witness);
    size_t faults = 0;
    for (enum way way = 0; way < WAY_LIMIT; way++) {
        faults += judge_way(&witness, way, seen);
    }
    witness_free(&witness);
    assert_int_equal(faults, 0);
}

static void every_audited_name_was_compared(void **state)
{
    isolation_require();
    print_message("%zu values of %u names were compared\n", overall.compared,
                  (unsigned)overall.compared_names.count);
    const struct rules *rules = rules_load();
    for (size_t i = 0; i < rules->count; i++) {
        if (rules->items[i].kind == RULE_AUDITED) {
            require_compared(&overall, "the audit", &rules->items[i].name, 1);
        }
    }
    assert_int_equal(overall.faults, 0);
}

int audit_run(const char *labels)
{
    isolation_enter();
    const struct CMUnitTest last[] = {cmocka_unit_test(every_audited_name_was_compared)};
    const int failures = run_test_on_setups("audit", audit_setup, labels);
    return failures + run_tests_in(last);
}
