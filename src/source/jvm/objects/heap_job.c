#include "source/jvm/objects/heap_job.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "source/jvm/objects/class_table.h"
#include "source/jvm/objects/heap_trace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* How far a trace may be from the walk, or from the trace before it, and still be trusted. */
#define WALK_TOLERANCE 0.1
#define REPEAT_TOLERANCE 0.05
#define MOST_UNREAD 0.001
/* For so long, an awaited trace is repeated to get one that no collection has blurred. */
#define REPEAT_TIME 1.0

enum { NICENESS = 10, TRACES = 4, MOST_CLASSES = 1 << 16 };

struct heap_job {
    pthread_t thread;
    struct heap_probe *probe;
    struct heap_job_options options;
    struct scan_progress progress;
    atomic_int traces; /* begun */
    atomic_bool is_done;
    bool has_result;
    struct error problem;
    struct frame *result;
};

static struct class_count total_of(const struct tally *tally, const struct class_book *book)
{
    struct class_count total = {0};
    for (uint32_t name = 0; name < tally->capacity && name < book->names.count; name++) {
        if (!class_book_is_filler(string_pool_get(&book->names, name))) {
            total.bytes += tally->items[name].bytes;
            total.live_bytes += tally->items[name].live_bytes;
        }
    }
    return total;
}

/* A trace that finds much less than the walk may have met garbage, or lost its way: a second one
 * tells. */
static bool trace_until_sound(struct heap_job *job, struct heap_trace *best, double most,
                              double expected)
{
    const double deadline = clock_monotonic() + (job->options.is_awaited ? REPEAT_TIME : 0);
    bool has_sound = false;
    while ((!has_sound || (best->is_disturbed && clock_monotonic() < deadline)) &&
           job->traces < TRACES && !job->progress.is_cancelled) {
        struct heap_trace trace = {.tree.shapes = best->tree.shapes};
        job->progress.share = 0;
        job->traces++;
        heap_trace_run(&trace, job->probe, expected, &job->progress);
        const bool is_too_large =
            trace.bytes > (1 + WALK_TOLERANCE) * fmax(most, (double)job->probe->used);
        const bool agrees =
            !best->is_aborted && fabs(trace.bytes - best->bytes) <= REPEAT_TOLERANCE * trace.bytes;
        const bool is_whole =
            !trace.is_aborted && !trace.has_overflowed && !trace.has_lost_root && !is_too_large;
        const bool is_sound =
            is_whole && (trace.bytes >= (1 - WALK_TOLERANCE) * expected || agrees);
        has_sound |= is_sound;
        if (is_sound || (!has_sound && trace.bytes > best->bytes && !is_too_large)) {
            heap_trace_free(best);
            *best = trace;
        } else {
            heap_trace_free(&trace);
        }
    }
    return has_sound;
}

static void publish_classes(struct heap_job *job, const struct census *census,
                            const struct tally *live, const char *live_note)
{
    struct table *table = frame_begin_table(job->result, "classes");
    class_table_fill(table, &job->probe->classes, &census->tally,
                     &(struct class_extras){.live = live}, MOST_CLASSES);
    column_qualify(table_column(table, "live_bytes"),
                   live != NULL ? QUALITY_ESTIMATE : QUALITY_ABSENT,
                   live != NULL ? live_note : NO_LIVE_BYTES);
    if (census->is_disturbed) {
        const bool is_short = total_of(&census->tally, &job->probe->classes).bytes <
                              (1 - WALK_TOLERANCE) * job->options.heap_live;
        table_qualify(table, is_short ? QUALITY_LOWER_BOUND : QUALITY_ESTIMATE,
                      "a collection moved objects during each of three walks");
    } else if (census->tally.unread > MOST_UNREAD * (double)job->probe->used) {
        char note[ERROR_PART_SIZE];
        snprintf(note, sizeof note, "no object could be told in %s, which is unused%s",
                 unit_format(census->tally.unread, UNIT_BYTES).text,
                 job->probe->careful.minds_swap ? ", dead or swapped out" : " or dead");
        table_qualify(table, QUALITY_ESTIMATE, note);
    }
}

/* The trace comes after the walk, so it also reaches objects that the walk could not count. */
static void cap_by_walk(struct tally *traced, const struct tally *walked)
{
    for (size_t name = 0; name < traced->capacity; name++) {
        traced->items[name].live_bytes =
            fmin(traced->items[name].live_bytes,
                 name < walked->capacity ? walked->items[name].bytes : 0);
    }
}

static void work(struct heap_job *job, const struct census *census)
{
    struct class_book *book = &job->probe->classes;
    const struct class_count total = total_of(&census->tally, book);
    const bool knows_live = class_table_knows_live(
        job->probe, &census->tally, (double)job->probe->used, job->options.heap_live);
    struct class_shapes shapes;
    struct heap_trace trace = {.tree.shapes = &shapes};
    bool is_sound = false;
    class_shapes_open(&shapes, book);
    if (job->options.gives_holders) {
        is_sound = trace_until_sound(job, &trace, total.bytes,
                                     knows_live ? total.live_bytes
                                                : fmin(total.bytes, job->options.heap_live));
        struct table *table = frame_begin_table(job->result, "holders");
        holder_tree_publish(&trace.tree, table);
        if (is_sound) {
            table_qualify(table, QUALITY_ESTIMATE,
                          "an object counts under the first path that reached it");
        } else {
            table_qualify(table, QUALITY_LOWER_BOUND,
                          "collections spoiled each trace, so parts may be missing; try again");
        }
    }
    if (job->options.gives_classes) {
        cap_by_walk(&trace.tally, &census->tally);
        publish_classes(job, census,
                        is_sound     ? &trace.tally
                        : knows_live ? &census->tally
                                     : NULL,
                        is_sound ? "what the trace reached, up to what the walk had counted"
                                 : LIVE_BYTES_NOTE);
    }
    heap_trace_free(&trace);
    class_shapes_close(&shapes);
}

/* To check a trace against, a sample does as well as a walk. */
static bool take_census(struct heap_job *job, struct object_scan *scan, struct census *census)
{
    if (job->options.gives_classes) {
        return census_walk(census, scan, &job->progress, &job->problem);
    }
    return heap_probe_read_classes(job->probe, &job->problem) &&
           census_sample(census, scan, (struct range){0, UINT64_MAX}, CENSUS_WINDOWS,
                         &(uint64_t){1}, &job->problem);
}

static void *run(void *argument)
{
    struct heap_job *job = argument;
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
    struct object_scan *scan = object_scan_new(job->probe);
    struct census census = {0};
    if (take_census(job, scan, &census)) {
        work(job, &census);
        job->has_result = job->progress.is_cancelled
                              ? error_set(&job->problem, "the trace was given up")
                              : vm_is_readable(job->probe->vm, &job->problem);
    }
    tally_free(&census.tally);
    object_scan_free(scan);
    job->is_done = true;
    return NULL;
}

static void free_job(struct heap_job *job)
{
    heap_probe_close(job->probe);
    frame_free(job->result);
    free(job);
}

struct heap_job *heap_job_start(const struct vm *vm, const struct process *process,
                                struct heap_job_options options, struct error *err)
{
    struct heap_probe *probe = heap_probe_open(vm, process, err);
    if (probe == NULL) {
        return NULL;
    }
    struct heap_job *job = memory_alloc(1, sizeof *job);
    job->probe = probe;
    job->options = options;
    job->result = frame_new();
    if (!thread_start(&job->thread, run, job, err)) {
        free_job(job);
        return NULL;
    }
    return job;
}

bool heap_job_is_running(const struct heap_job *job, struct frame *part)
{
    const bool is_running = !job->is_done;
    const int traces = job->traces;
    frame_set(part, "walk.progress",
              is_running ? floor(job->progress.share * 100) / 100 : (double)NAN);
    frame_set_text(part, "walk.step",
                   !is_running                                 ? NULL
                   : traces == 0 && job->options.gives_classes ? "walking"
                   : traces <= 1                               ? "tracing"
                                                               : "tracing again");
    return is_running;
}

bool heap_job_finish(struct heap_job *job, struct frame *part, struct error *err)
{
    job->progress.is_cancelled = true;
    pthread_join(job->thread, NULL);
    const bool has_result = job->has_result;
    for (size_t i = 0; part != NULL && has_result && i < job->result->table_count; i++) {
        table_copy(frame_add_table(part, job->result->tables[i]->name), job->result->tables[i]);
    }
    *err = job->problem;
    free_job(job);
    return has_result;
}
