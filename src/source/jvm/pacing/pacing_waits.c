/*
 * Shenandoah adds to a thread's paced time as each wait ends, and keeps no count. So while a thread
 * is being paced, its time is read between frames, and each rise is one wait or more.
 */
#include "base/file.h"
#include "base/memory.h"
#include "source/jvm/gc/collectors.h"
#include "source/jvm/jvm.h"
#include "source/jvm/memory/threads.h"
#include "source/jvm/pacing/watchpoint.h"
#include "source/jvm/sources.h"
#include "source/poller.h"

#include <math.h>
#include <stdlib.h>

#define FAST_PERIOD 0.002
#define FAST_BUDGET 0.02
#define FAST_LINGER 1.0

enum { MOST_WATCHPOINTS = 512 };

struct waits {
    double start;
    double time;
    double count;
};

struct paced_thread {
    uint64_t address;
    pid_t tid;
    bool alive;
    double reported; /* its total, as the frames' own reading has it */
    double total;    /* the same, with what that reading lost to the JVM's resets */
    double seen;     /* the JVM's value at the latest fast reading; NaN while there are none */
    double rose_at;
    double count;
    struct waits recent; /* since the last frame */
    bool tried_watchpoint;
    int watchpoint;
    double writes; /* that the watchpoint has counted */
};

struct pacing {
    struct jvm *jvm;
    struct reader reader;
    struct poller poller;
    struct batch batch;
    struct paced_thread *threads; /* under the poller's lock */
    size_t count;
    size_t capacity;
    double uptime; /* of the last frame; NaN at first */
    double ended_count;
    double ended_excess; /* of `total` over `reported` */
    double time;
    size_t watchpoints;
    bool polled_waits;    /* some were counted with no watchpoint */
    struct error problem; /* with a watchpoint */
};

static void add_rise(struct paced_thread *thread, double rise, double uptime)
{
    if (thread->recent.count == 0) {
        thread->recent.start = fmax(0, uptime - rise);
    }
    thread->recent.time += rise;
    thread->recent.count++;
    thread->total += rise;
    thread->rose_at = uptime;
}

static bool is_hot(const struct paced_thread *thread, double uptime)
{
    return uptime - thread->rose_at < FAST_LINGER;
}

static void read_hot_threads(void *context, double uptime)
{
    struct pacing *pacing = context;
    batch_clear(&pacing->batch);
    for (size_t i = 0; i < pacing->count; i++) {
        if (!isnan(pacing->threads[i].seen)) {
            batch_add(&pacing->batch, pacing->threads[i].address, sizeof(double));
        }
    }
    batch_run(&pacing->batch, &pacing->reader);
    for (size_t i = 0, range = 0; i < pacing->count; i++) {
        struct paced_thread *thread = &pacing->threads[i];
        if (isnan(thread->seen)) {
            continue;
        }
        struct cursor bytes = batch_bytes(&pacing->batch, range++);
        const double value = cursor_double(&bytes);
        /* The memory of a thread that has just ended may hold anything. */
        const double rise = value < thread->seen ? value : value - thread->seen;
        if (!bytes.failed && value >= 0 && rise <= uptime - thread->rose_at + FAST_LINGER) {
            thread->seen = value;
            if (rise > 1e-9) {
                add_rise(thread, rise, uptime);
            }
        }
    }
}

static struct paced_thread *find_or_add(struct pacing *pacing, const struct java_thread *known,
                                        size_t *likely)
{
    for (size_t tried = 0; tried < pacing->count; tried++) {
        struct paced_thread *thread = &pacing->threads[(*likely)++ % pacing->count];
        if (thread->tid == known->tid && thread->address == known->paced_time_address) {
            return thread;
        }
    }
    ARRAY_GROW(pacing->threads, pacing->capacity, pacing->count + 1);
    /* What came before heaptop has no place on the timeline. */
    const double earlier = isnan(pacing->uptime) ? known->paced_time : 0;
    pacing->threads[pacing->count] = (struct paced_thread){
        .address = known->paced_time_address,
        .tid = known->tid,
        .reported = earlier,
        .total = earlier,
        .seen = NAN,
        .rose_at = -INFINITY,
        .watchpoint = -1,
    };
    return &pacing->threads[pacing->count++];
}

static void follow_thread(const struct pacing *pacing, struct paced_thread *thread,
                          const struct java_thread *known, double uptime)
{
    const double reported = known->paced_time;
    if (isnan(thread->seen) && reported > thread->reported) {
        add_rise(thread, reported - thread->reported, uptime);
        /* These waits lie anywhere since the last frame. */
        thread->recent.start = fmin(thread->recent.start, pacing->uptime);
        /* A fresh reading would skip the waits that have ended since the frame's. */
        thread->seen = known->paced_reading;
    } else if (!is_hot(thread, uptime)) {
        thread->seen = NAN;
    }
    thread->reported = reported;
    thread->total = fmax(thread->total, reported);
}

static void clear_watchpoint(struct pacing *pacing, struct paced_thread *thread)
{
    pacing->watchpoints -= thread->watchpoint >= 0;
    thread->tried_watchpoint = false;
    thread->writes = 0;
    file_close(&thread->watchpoint);
}

/* Replaces the rises that polling saw with the writes that made them, where those are counted. */
static void count_waits(struct pacing *pacing, struct paced_thread *thread, bool by_watchpoint)
{
    if (thread->watchpoint >= 0 && (thread->recent.count > 0 || !thread->alive)) {
        const double writes = fmax(thread->writes, watchpoint_count(thread->watchpoint));
        thread->recent.count = writes - thread->writes;
        thread->writes = writes;
    } else if (thread->recent.count > 0) {
        pacing->polled_waits = true;
    }
    thread->count += thread->recent.count;
    if (!by_watchpoint) {
        clear_watchpoint(pacing, thread);
    } else if (!thread->tried_watchpoint && pacing->watchpoints < MOST_WATCHPOINTS) {
        thread->tried_watchpoint = true;
        thread->watchpoint = watchpoint_open(thread->tid, thread->address, &pacing->problem);
        pacing->watchpoints += thread->watchpoint >= 0;
    }
}

static void add_event(struct paced_thread *thread, const char *name, struct frame *part)
{
    const struct waits *recent = &thread->recent;
    if (recent->time > 0) {
        struct event event =
            event_make(EVENT_PACING, "Pacing", round_to_microseconds(recent->start),
                       round_to_microseconds(recent->time));
        event.exact = false;
        event.span = fmax(event.duration, round_to_microseconds(thread->rose_at - recent->start));
        event.count = fmax(1, recent->count);
        text_copy(event.thread, sizeof event.thread, name);
        frame_add_event(part, &event);
    }
    thread->recent = (struct waits){0};
}

static void drop_ended(struct pacing *pacing)
{
    size_t kept = 0;
    for (size_t i = 0; i < pacing->count; i++) {
        struct paced_thread *thread = &pacing->threads[i];
        if (thread->alive) {
            pacing->threads[kept++] = *thread;
            continue;
        }
        count_waits(pacing, thread, false);
        pacing->ended_count += thread->count;
        pacing->ended_excess += thread->total - thread->reported;
    }
    pacing->count = kept;
}

/* Returns whether any thread has been paced lately. */
static bool follow_threads(struct pacing *pacing, const struct threads *java,
                           const struct source_context *context, struct frame *part)
{
    for (size_t i = 0; i < pacing->count; i++) {
        pacing->threads[i].alive = false;
    }
    bool any_hot = false;
    for (size_t i = 0, likely = 0; i < java->count; i++) {
        const struct java_thread *known = &java->items[i].known;
        if (known->paced_time_address == 0 || known->tid <= 0 || isnan(known->paced_time)) {
            continue;
        }
        struct paced_thread *thread = find_or_add(pacing, known, &likely);
        thread->alive = true;
        follow_thread(pacing, thread, known, context->uptime);
        count_waits(pacing, thread, (context->requests & REQUEST_COUNT_PACING) != 0);
        add_event(thread, known->name, part);
        any_hot |= !isnan(thread->seen);
    }
    drop_ended(pacing);
    return any_hot;
}

static void publish(struct pacing *pacing, const struct frame *upstream, struct frame *part)
{
    static const char why[] = "polling takes waits that are close together for one; "
                              "--count-pacing counts them exactly";
    struct table *table = frame_begin_table(part, "threads");
    table_resize(table, pacing->count);
    struct column *tids = table_column(table, "tid");
    struct column *counts = table_column(table, "paced_count");
    double count = pacing->ended_count;
    for (size_t row = 0; row < pacing->count; row++) {
        tids->cells[row] = pacing->threads[row].tid;
        counts->cells[row] = pacing->threads[row].count;
        count += pacing->threads[row].count;
    }
    struct scalar *total = frame_set(part, "pacing.count", count);
    if (pacing->polled_waits || pacing->watchpoints == 0) {
        column_qualify(counts, QUALITY_LOWER_BOUND, why);
        scalar_qualify(total, QUALITY_LOWER_BOUND, why);
    }
    /* Unless the JVM resets them, the times that the frames' own reading gives are complete. */
    const struct column *given = table_find(frame_table(upstream, "threads"), "paced_time");
    if (given == NULL || given->quality != QUALITY_LOWER_BOUND) {
        return;
    }
    struct column *times = table_column(table, "paced_time");
    double time = frame_number(upstream, "pacing.time") + pacing->ended_excess;
    for (size_t row = 0; row < pacing->count; row++) {
        times->cells[row] = round_to_microseconds(pacing->threads[row].total);
        time += pacing->threads[row].total - pacing->threads[row].reported;
    }
    pacing->time = fmax(pacing->time, round_to_microseconds(time));
    column_qualify(times, QUALITY_LOWER_BOUND, text_get(&given->note));
    scalar_qualify(frame_set(part, "pacing.time", pacing->time), QUALITY_LOWER_BOUND,
                   text_get(&given->note));
}

/* The JVM's threads, if it paces them. */
static const struct threads *paced_jvm(const struct source_context *context, struct error *err)
{
    const struct threads *java = jvm_of(context)->threads;
    for (size_t i = 0; java != NULL && i < java->count; i++) {
        if (java->items[i].known.paced_time_address != 0) {
            return java;
        }
    }
    const struct scalar *time = scalars_find(&context->upstream->metrics, "pacing.time");
    const char *note = time != NULL ? text_get(&time->note) : "";
    error_set(err, "%s", note[0] != '\0' ? note : "the JVM's memory is not being read");
    return NULL;
}

static void *open_pacing(const struct source_context *context, struct error *err)
{
    const struct threads *java = paced_jvm(context, err);
    if (java == NULL) {
        return NULL;
    }
    struct pacing *pacing = memory_alloc(1, sizeof *pacing);
    pacing->reader = *vm_reader(jvm_of(context)->vm);
    pacing->jvm = jvm_of(context);
    pacing->jvm->pacing = pacing;
    pacing->uptime = NAN;
    poller_init(&pacing->poller, read_hot_threads, pacing, FAST_PERIOD, FAST_BUDGET);
    return pacing;
}

static bool sample_pacing(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct pacing *pacing = state;
    const struct threads *java = paced_jvm(context, err);
    poller_lock(&pacing->poller);
    if (context->kept_until > pacing->uptime) {
        pacing->uptime = context->kept_until;
    }
    bool any_hot = false;
    if (java != NULL) {
        read_hot_threads(pacing, context->uptime);
        any_hot = follow_threads(pacing, java, context, part) && !context->last;
        publish(pacing, context->upstream, part);
    }
    /* Until well after the next frame, which is taken to be as far off as the last one. */
    const double interval = fmax(context->uptime - pacing->uptime, 0);
    poller_run_for(&pacing->poller, context->uptime, any_hot ? interval + FAST_LINGER : 0);
    pacing->uptime = context->uptime;
    poller_unlock(&pacing->poller);
    return java != NULL;
}

static double rests_until(void *state, const struct source_context *context)
{
    (void)context;
    struct pacing *pacing = state;
    return poller_is_running(&pacing->poller) ? 0 : INFINITY;
}

static void close_pacing(void *state)
{
    struct pacing *pacing = state;
    pacing->jvm->pacing = NULL;
    poller_stop(&pacing->poller);
    for (size_t i = 0; i < pacing->count; i++) {
        clear_watchpoint(pacing, &pacing->threads[i]);
    }
    batch_free(&pacing->batch);
    free(pacing->threads);
    free(pacing);
}

static bool has_pacer(const struct source_context *context)
{
    return collectors_find(frame_text(context->upstream, "gc.collector"))->paces;
}

/* Whoever asks for watchpoints is told why there are none, whatever the collector. */
static bool may_count(const struct source_context *context)
{
    return has_pacer(context) || (context->requests & REQUEST_COUNT_PACING) != 0;
}

const struct source_ops pacing_source = {
    .name = "pacing",
    .reads = "when each thread waits for Shenandoah's pacer",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .provides = (const char *const[]){"pacing.count", NULL},
    .applies = has_pacer,
    .open = open_pacing,
    .sample = sample_pacing,
    .rests_until = rests_until,
    .close = close_pacing,
};

static bool check_watchpoints(void *state, const struct source_context *context, struct frame *part,
                              struct error *err)
{
    (void)state;
    (void)part;
    const struct pacing *pacing = jvm_of(context)->pacing;
    if (paced_jvm(context, err) == NULL) {
        return false;
    }
    if (pacing == NULL) {
        return error_set(err, "paced time is not being read yet");
    }
    *err = pacing->problem;
    return pacing->watchpoints > 0;
}

static void *open_nothing(const struct source_context *context, struct error *err)
{
    (void)context;
    (void)err;
    return memory_alloc(1, 1);
}

const struct source_ops count_pacing_source = {
    .name = "watchpoints",
    .reads = "every wait for the pacer, by a hardware watchpoint on each thread",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_READ_MEMORY | REQUEST_COUNT_PACING,
    .enabler = "use --count-pacing",
    .applies = may_count,
    .open = open_nothing,
    .sample = check_watchpoints,
    .close = free,
};
