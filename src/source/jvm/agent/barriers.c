#include "base/file.h"
#include "base/memory.h"
#include "source/jvm/agent/agent_link.h"
#include "source/jvm/memory/thread_ids.h"
#include "source/jvm/sources.h"

#include <stdlib.h>

#define ENABLER "start the JVM as 'heaptop --barriers -- java ...'"

static const struct {
    const char *metric;
    const char *column;
} figures[BARRIER_FIGURES] = {
    [BARRIER_SLOW] = {"barrier.slow", "barrier_slow"},
    [BARRIER_COPIES] = {"barrier.copies", "copies"},
    [BARRIER_COPIED_BYTES] = {"barrier.copied_bytes", "copied_bytes"},
    [BARRIER_ABANDONED_COPIES] = {"barrier.abandoned_copies", "abandoned_copies"},
    [BARRIER_ABANDONED_BYTES] = {"barrier.abandoned_bytes", "abandoned_bytes"},
};

/* Why figures are missing. */
static const struct {
    const char *cause;
    const char *remedy;
} reasons[BARRIERS_LIMIT] = {
    [BARRIERS_OFF] = {"the barrier is not wrapped in this JVM", ENABLER},
    [BARRIERS_GENERATIONAL] = {"in generational mode a copy may go to the old generation, where "
                               "it is not seen",
                               "slow paths alone are counted"},
    [BARRIERS_COPIES_UNKNOWN] =
        {"the code that copies objects was not recognised in this libjvm.so",
         "slow paths alone are counted"},
    [BARRIERS_OTHER_COLLECTOR] = {"--barriers counts Shenandoah's barrier, and this JVM uses "
                                  "another collector",
                                  "add -XX:+UseShenandoahGC"},
    [BARRIERS_OTHER_MACHINE] = {"--barriers knows the machine code of x86-64 alone", ""},
    [BARRIERS_NO_SYMBOLS] = {"this libjvm.so has no symbol table, so its barrier cannot be found",
                             "use a JDK that is not stripped"},
    [BARRIERS_UNRECOGNISED] = {"the barrier's code was not recognised in this libjvm.so",
                               "the JVM runs unchanged"},
    [BARRIERS_PROTECTED] = {"the system does not let the agent change the JVM's code",
                            "the JVM runs unchanged"},
};

struct barriers {
    struct agent_link link;
    struct thread_ids ids;
    struct key_map is_counted; /* by tid, for the threads that are listed */
};

static void explain(uint32_t state, struct error *err)
{
    const size_t known = state < BARRIERS_LIMIT && state != BARRIERS_COUNTED ? state : BARRIERS_OFF;
    error_set(err, "%s", reasons[known].cause);
    error_advise(err, "%s", reasons[known].remedy);
}

/* How many of the figures, from the first. */
static size_t figures_counted(uint32_t state)
{
    if (state == BARRIERS_COUNTED) {
        return BARRIER_FIGURES;
    }
    return state == BARRIERS_GENERATIONAL || state == BARRIERS_COPIES_UNKNOWN ? 1 : 0;
}

static void close_barriers(void *state)
{
    struct barriers *barriers = state;
    agent_link_close(&barriers->link);
    thread_ids_free(&barriers->ids);
    key_map_free(&barriers->is_counted);
    free(barriers);
}

static void *open_barriers(const struct source_context *context, struct error *err)
{
    struct barriers *barriers = memory_alloc(1, sizeof *barriers);
    const enum link_result result =
        agent_link_open(&barriers->link, LINK_BARRIERS, context->process, err);
    const struct agent_barriers *shared = barriers->link.memory;
    const uint32_t state = result == LINK_OPEN ? shared->state : 0;
    if (figures_counted(state) > 0) {
        return barriers;
    }
    if (result != LINK_FAILED) {
        explain(state, err);
    }
    close_barriers(barriers);
    return NULL;
}

static void add_thread(const struct barrier_counters *counters, pid_t tid, size_t count,
                       struct table *table)
{
    const size_t row = table_add_row(table);
    table_put(table, "tid", row, tid);
    for (size_t i = 0; i < count; i++) {
        /* In this order, so that a thread that takes over meanwhile gives nothing negative. */
        const uint64_t inherited = counters->inherited[i];
        table_put(table, figures[i].column, row, (double)(counters->totals[i] - inherited));
    }
}

static void note_tids(struct barriers *barriers, const struct table *table, bool is_counted)
{
    const double *cells = table_cells(table, "tid");
    for (size_t row = 0; cells != NULL && row < table->row_count; row++) {
        if (cells[row] > 0 && cells[row] <= INT32_MAX) {
            key_map_set(&barriers->is_counted, (uint64_t)cells[row], is_counted);
        }
    }
}

/*
 * A thread has counters from its first slow path to its end. So one that was listed before the
 * counters were read, had none, and still runs, has taken no slow path.
 */
static void add_other_threads(struct barriers *barriers, const struct source_context *context,
                              size_t count, struct table *table)
{
    static const struct barrier_counters zeros;
    key_map_clear(&barriers->is_counted);
    note_tids(barriers, frame_table(context->upstream, "threads"), false);
    note_tids(barriers, table, true);
    DIR *tasks = file_list_at(context->process->directory, "task");
    for (pid_t tid = 0; proc_next_id(&tasks, &tid);) {
        if (key_map_get(&barriers->is_counted, (uint64_t)tid) == 0) {
            add_thread(&zeros, tid, count, table);
        }
    }
}

static void publish_totals(const struct agent_barriers *shared, const double *totals,
                           uint32_t state, struct frame *part, struct table *table)
{
    for (size_t i = 0; i < BARRIER_FIGURES; i++) {
        if (i >= figures_counted(state)) {
            struct error why;
            explain(state, &why);
            frame_set_absent(part, figures[i].metric, error_line(&why).text);
            column_qualify(table_column(table, figures[i].column), QUALITY_ABSENT,
                           error_line(&why).text);
            continue;
        }
        struct scalar *total = frame_set(part, figures[i].metric, totals[i]);
        if (shared->overflowed) {
            scalar_qualify(total, QUALITY_LOWER_BOUND, "there were more threads than counters");
        }
    }
}

static bool sample_barriers(void *state, const struct source_context *context, struct frame *part,
                            struct error *err)
{
    (void)err;
    struct barriers *barriers = state;
    const struct agent_barriers *shared = barriers->link.memory;
    const uint32_t wrapping = shared->state;
    const uint32_t used = shared->used;
    thread_ids_refresh(&barriers->ids, context->process);
    struct table *table = frame_begin_table(part, "threads");
    table_column(table, "tid");
    double totals[BARRIER_FIGURES] = {0};
    for (size_t i = 0; i < used && i < AGENT_MAX_THREADS; i++) {
        const struct barrier_counters *counters = &shared->threads[i];
        for (size_t figure = 0; figure < BARRIER_FIGURES; figure++) {
            totals[figure] += (double)counters->totals[figure];
        }
        const pid_t tid =
            thread_ids_on_host(&barriers->ids, context->process, (pid_t)counters->tid);
        if (tid > 0) {
            add_thread(counters, tid, figures_counted(wrapping), table);
        }
    }
    if (!shared->overflowed) {
        add_other_threads(barriers, context, figures_counted(wrapping), table);
    }
    publish_totals(shared, totals, wrapping, part, table);
    return true;
}

static bool is_requested(const struct source_context *context)
{
    return (context->requests & REQUEST_BARRIERS) != 0;
}

const struct source_ops barriers_source = {
    .name = "barriers",
    .reads = "counters around Shenandoah's load-reference barrier",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_BARRIERS,
    .enabler = ENABLER,
    .provides = (const char *const[]){"barrier.slow", NULL},
    .applies = is_requested,
    .open = open_barriers,
    .sample = sample_barriers,
    .close = close_barriers,
};
