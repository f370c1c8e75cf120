/* Starts a walk or a trace when one is asked for, or when the heap leaks or fills. */
#include "base/file.h"
#include "base/memory.h"
#include "source/jvm/jvm.h"
#include "source/jvm/objects/heap_job.h"
#include "source/jvm/sources.h"
#include "source/linux/memory_limit.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Between traces of a heap that is full, and of one that grows. */
#define FULL_PERIOD 180.0
#define LEAST_PERIOD 5.0
/* The rest after a trace, in its lengths. It takes two to confirm a leak, so the first are short.
 */
#define REST_STEP 1.0
#define LONGEST_REST 20.0
/* What is left after a collection, of the heap's maximum. */
#define FULL_SHARE 0.6
/* Its rise since the last trace: of that maximum, or of the least that was left. As `heap-leak`. */
#define LEAK_SHARE 0.05
#define LEAK_GROWTH 0.5
#define LEAST_LEAK (16 * MIB)

enum { MEMINFO_LIMIT = 64 << 10 };

struct walks {
    struct heap_job *job;
    double started_at; /* of the last; -INFINITY before the first */
    uint32_t count;
    double rests_until;
    double rest_factor;
    double least_live; /* since then */
    bool has_failed;
    struct error failure;
};

static void *open_source(const struct source_context *context, struct error *err)
{
    if (jvm_vm(context, err) == NULL) {
        return NULL;
    }
    struct walks *walks = memory_alloc(1, sizeof *walks);
    walks->started_at = -INFINITY;
    walks->least_live = NAN;
    return walks;
}

/* What heaptop could take before the host, or a cgroup that it may share with the JVM, runs out. */
static double room_left(void)
{
    struct buffer text = {0};
    double room = file_read_at(AT_FDCWD, "/proc/meminfo", MEMINFO_LIMIT, &text)
                      ? process_status_bytes(buffer_text(&text), "MemAvailable")
                      : (double)NAN;
    buffer_free(&text);
    struct process self;
    if (process_open(&self, getpid(), IGNORED_ERROR)) {
        const struct memory_limit limit = memory_limit_read(&self);
        room = fmin(room, limit.limit - limit.used);
        process_close(&self);
    }
    return room;
}

static bool trace_fits(const struct frame *upstream, struct error *err)
{
    const double need = jvm_trace_need(frame_number(upstream, "heap.used"));
    const double room = room_left();
    if (need > room) {
        error_set(err, "a trace needs up to %s, and only %s is left here",
                  unit_format(need, UNIT_BYTES).text, unit_format(fmax(room, 0), UNIT_BYTES).text);
        return error_advise(err, "run heaptop outside the JVM's cgroup, or free some memory");
    }
    return true;
}

static bool is_due(struct walks *walks, const struct source_context *context)
{
    const double live = frame_number(context->upstream, "heap.live");
    const double max = frame_number(context->upstream, "heap.max");
    walks->least_live = fmin(walks->least_live, live);
    if ((context->requests & REQUEST_WHEN_FULL) == 0) {
        /* One trace shows what is large, and only a second what grows. */
        const bool follows_up = walks->count == 1 && (context->requests & REQUEST_WALK) == 0 &&
                                context->uptime >= walks->rests_until &&
                                live - walks->least_live >= LEAST_LEAK;
        return walks->count == 0 || follows_up;
    }
    const double leak = fmax(LEAST_LEAK, fmin(LEAK_SHARE * max, LEAK_GROWTH * walks->least_live));
    return context->uptime >= walks->rests_until &&
           (live - walks->least_live >= leak ||
            (live >= FULL_SHARE * max && context->uptime >= walks->started_at + FULL_PERIOD));
}

static bool start(struct walks *walks, const struct source_context *context, struct error *err)
{
    const struct heap_job_options options = {
        .gives_classes = (context->requests & REQUEST_WALK) != 0,
        .gives_holders = (context->requests & REQUEST_HOLDERS) != 0,
        .is_awaited = (context->requests & REQUEST_WHEN_FULL) == 0,
        .heap_live = frame_number(context->upstream, "heap.live"),
    };
    walks->count++;
    walks->started_at = context->uptime;
    walks->least_live = options.heap_live;
    if (!options.gives_holders || trace_fits(context->upstream, err)) {
        walks->job = heap_job_start(jvm_of(context)->vm, context->process, options, err);
    }
    return walks->job != NULL;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct walks *walks = state;
    if (walks->job == NULL && !context->last && is_due(walks, context)) {
        walks->rests_until = context->uptime + FULL_PERIOD;
        walks->has_failed = !start(walks, context, &walks->failure);
    }
    if (walks->job != NULL && !heap_job_is_running(walks->job, part)) {
        walks->has_failed = !heap_job_finish(walks->job, part, &walks->failure);
        walks->job = NULL;
        walks->rest_factor = fmin(2 * walks->rest_factor + REST_STEP, LONGEST_REST);
        walks->rests_until =
            context->uptime +
            fmax(LEAST_PERIOD, walks->rest_factor * (context->uptime - walks->started_at));
        frame_set(part, "walk.uptime", context->uptime);
    }
    if (frame_table(part, "holders") == NULL && (context->requests & REQUEST_HOLDERS) != 0 &&
        !walks->has_failed) {
        const char *note = walks->job != NULL ? "a trace is under way"
                                              : "the heap has not leaked or filled so far";
        const struct table *held = frame_find_table(part, "holders");
        if (held == NULL || !text_equals(text_get(&held->note), note)) {
            table_qualify(frame_begin_table(part, "holders"), QUALITY_ABSENT, note);
        }
    }
    if (walks->has_failed) {
        *err = walks->failure;
    }
    return !walks->has_failed;
}

static void close_source(void *state)
{
    struct walks *walks = state;
    if (walks->job != NULL) {
        heap_job_finish(walks->job, NULL, IGNORED_ERROR);
    }
    free(walks);
}

static bool walks_alone(const struct source_context *context)
{
    return (context->requests & (REQUEST_WALK | REQUEST_HOLDERS)) == REQUEST_WALK;
}

const struct source_ops walk_source = {
    .name = "walk",
    .reads = "every object of the heap",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .provides = (const char *const[]){"classes", NULL},
    .applies = walks_alone,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};

const struct source_ops holders_source = {
    .name = "holders",
    .reads = "the references from the JVM's roots to every object",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_HOLDERS,
    .enabler = "press H while the JVM runs, or use 'heaptop heap PID --holders'",
    .provides = (const char *const[]){"holders", NULL},
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
