/* Looks at locks and stacks while threads wait for one, or someone wants to see them. */
#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/gc/collectors.h"
#include "source/jvm/jvm.h"
#include "source/jvm/memory/heap.h"
#include "source/jvm/sources.h"
#include "source/jvm/stacks/lock_time.h"
#include "source/jvm/stacks/locks.h"
#include "source/jvm/stacks/stack_tables.h"

#include <stdlib.h>

#define LOOK_BUDGET 0.02 /* of a core */
#define LONGEST_LOOK 0.02
/* How often a stack is read again, and threads are described while all is calm. */
#define CALM_PERIOD 1.0
#define CONTENTION_LINGER 2.0
/* Of the heap's maximum: from here on the next allocation may have to wait. */
#define NEARLY_FULL 0.9

/* A look reads this many even where its first stack, whose code is all unknown, takes its time. */
enum { STACKS_AT_ONCE = 64 };

struct stacks {
    struct jvm *jvm;
    struct wait_watch *watch;
    struct locks locks;
    struct lock_time lock_time;
    struct stack_tables tables;
    double calm_at;   /* when the threads were last followed with nothing to do */
    double looked_at; /* or were taken to wait for no lock */
    double next_look;
    double contended_until;
    double trouble_from; /* bytes in the heap */
    uint64_t epoch;      /* of the activity, at the last look */
    uint64_t sweeps;     /* of the memory source, when its threads were last followed */
    bool has_news;       /* another thread has seemed to wait since */
    size_t next_stack;
    bool has_virtual_threads;
    bool is_settled;
    bool is_calm; /* and the part says so */
};

static void *open_source(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    struct wait_watch *watch = vm != NULL ? wait_watch_open(vm, context->process, err) : NULL;
    if (watch == NULL) {
        return NULL;
    }
    struct stacks *stacks = memory_alloc(1, sizeof *stacks);
    stacks->jvm = jvm_of(context);
    stacks->watch = stacks->jvm->waits = watch;
    stacks->calm_at = -INFINITY;
    stacks->looked_at = NAN;
    locks_open(&stacks->locks, &watch->roster, stacks->jvm->objects);
    return stacks;
}

static void close_source(void *state)
{
    struct stacks *stacks = state;
    stacks->jvm->waits = NULL;
    wait_watch_close(stacks->watch);
    locks_free(&stacks->locks);
    stack_tables_free(&stacks->tables);
    free(stacks);
}

static void read_stack(struct stacks *stacks, struct watched_thread *thread, double now,
                       struct table *frames)
{
    struct stack_walker *walker = &stacks->watch->walker;
    const uint64_t pc = thread->anchor.pc;
    const enum walk_result result = stack_walker_walk(walker, thread);
    thread->stack = !thread->is_read         ? NO_STACK
                    : result == WALK_RUNNING ? stack_parse(FRAME_RUNNING)
                                             : stack_walker_intern(walker, result);
    /* It has gone on since its lock was read, so the two do not belong together. */
    if (thread->lock.lock != 0 && (result == WALK_RUNNING || thread->anchor.sp != thread->lock.sp ||
                                   thread->anchor.pc != pc)) {
        thread->lock = (struct lock_wait){0};
    }
    thread->stack_read_at = now;
    thread->stack_anchor = thread->anchor;
    if (frames != NULL && thread->is_read) {
        stack_tables_add_frames(walker, thread->tid, result, frames);
    }
}

/* Owners first, as there are few of them. The others take turns, if there is no time for all. */
static void read_stacks(struct stacks *stacks, bool wants_all, double now)
{
    struct roster *roster = &stacks->watch->roster;
    const double deadline = clock_thread_cpu() + LONGEST_LOOK;
    for (size_t i = 0; i < roster->count; i++) {
        struct watched_thread *thread = &roster->items[i];
        struct watched_thread *owner = roster_find(roster, thread->lock.owner);
        if (owner != NULL && owner->stack_read_at < now) {
            read_stack(stacks, owner, now, NULL);
        }
        /* Two calls from one method can leave the same sp. */
        const bool has_moved = thread->stack_anchor.sp != thread->anchor.sp ||
                               thread->stack_anchor.pc != thread->anchor.pc;
        const bool is_outdated = thread->lock.lock != 0 ? thread->lock.looks == 1 : !wants_all;
        if (thread->stack_read_at < now && (has_moved || is_outdated)) {
            thread->stack = NO_STACK;
            thread->stack_read_at = -INFINITY;
        }
    }
    bool has_time = true;
    for (size_t turn = 0, read = 0; turn < roster->count && has_time; turn++) {
        struct watched_thread *thread = &roster->items[stacks->next_stack++ % roster->count];
        if ((wants_all || thread->lock.lock != 0) && now - thread->stack_read_at >= CALM_PERIOD) {
            read_stack(stacks, thread, now, NULL);
            has_time = ++read % STACKS_AT_ONCE != 0 || clock_thread_cpu() < deadline;
        }
    }
}

static void look(struct stacks *stacks, const struct source_context *context, bool wants_all,
                 double now, struct frame *part)
{
    struct roster *roster = &stacks->watch->roster;
    const double began = clock_thread_cpu();
    const bool stands = activity_others_rested(context->activity, &stacks->epoch) &&
                        roster->count > MANY_THREADS && stacks->is_settled && !stacks->has_news &&
                        !wants_all && !stacks->has_virtual_threads && roster_waits_stand(roster);
    stacks->has_news = false;
    if (!stands) {
        stacks->is_settled = locks_look(&stacks->locks) && !stacks->jvm->threads->lacks_names;
    }
    stack_walker_begin(&stacks->watch->walker);
    if (stands) {
        stacks->next_look = now + CALM_PERIOD;
    } else if ((context->requests & REQUEST_FRAMES) != 0) {
        struct table *frames = frame_begin_table(part, "frames");
        for (size_t i = 0; i < roster->count; i++) {
            read_stack(stacks, &roster->items[i], now, frames);
        }
    } else {
        read_stacks(stacks, wants_all, now);
        stacks->next_look = now + (clock_thread_cpu() - began) / LOOK_BUDGET;
    }
    lock_time_add(&stacks->lock_time, roster, fmin(stacks->looked_at, now), now);
    stacks->looked_at = now;
}

static void publish_virtual(const struct stacks *stacks, struct frame *part)
{
    static const char note[] = "a virtual thread is seen only while it is mounted on a carrier; "
                               "'heaptop heap PID' counts them all, as java.lang.VirtualThread";
    const struct roster *roster = &stacks->watch->roster;
    double mounted = 0;
    for (size_t i = 0; i < roster->count && stacks->has_virtual_threads; i++) {
        mounted += roster->items[i].virtual_name[0] != '\0';
    }
    struct scalar *count = frame_set(part, "threads.virtual", mounted);
    if (stacks->has_virtual_threads) {
        frame_set(part, "threads.mounted", mounted);
        scalar_qualify(count, QUALITY_LOWER_BOUND, note);
        scalar_qualify(frame_set(part, "threads.blocked", frame_number(part, "threads.blocked")),
                       QUALITY_LOWER_BOUND, note);
    }
}

static void publish(struct stacks *stacks, bool wants_all, bool with_threads, double now,
                    struct frame *part)
{
    const struct roster *roster = &stacks->watch->roster;
    if (with_threads) {
        stack_tables_write_threads(&stacks->tables, roster, wants_all, now, part);
    }
    stack_tables_write_locks(&stacks->tables, roster, now, part);
    if (!stacks->is_settled) {
        table_qualify(frame_add_table(part, "locks"), QUALITY_STALE,
                      "a collection is moving the objects");
    }
    if (frame_number(part, "threads.blocked") > 0) {
        stacks->contended_until = now + CONTENTION_LINGER;
    }
}

static void follow_locks(struct stacks *stacks, const struct source_context *context, double now,
                         struct frame *part)
{
    const bool wants_all = source_shows(context, SHOWN_STACKS) ||
                           (context->requests & (REQUEST_STACKS | REQUEST_FRAMES)) != 0;
    const bool was_calm = stacks->is_calm;
    if (context->idle_until > stacks->looked_at) {
        stacks->looked_at = context->idle_until;
    }
    if (locks_seem_contended(&stacks->locks, stacks->jvm->threads)) {
        stacks->contended_until = now + CONTENTION_LINGER;
        stacks->has_news = true;
    }
    const bool is_keen = wants_all || now < stacks->contended_until || stacks->lock_time.count > 0;
    stacks->is_calm = !is_keen && !stacks->has_virtual_threads;
    if (stacks->is_calm) {
        stacks->looked_at = fmax(stacks->looked_at, now - CALM_PERIOD);
    } else {
        const bool looks = was_calm || (now >= stacks->next_look &&
                                        (is_keen || !(now - stacks->looked_at < CALM_PERIOD)));
        if (looks || !context->skips_threads) {
            roster_follow(&stacks->watch->roster, stacks->jvm->threads);
            if (looks) {
                look(stacks, context, wants_all, now, part);
            }
            publish(stacks, wants_all, !context->skips_threads, now, part);
        }
    }
    if (stacks->is_calm && (!was_calm || frame_table(part, "locks") == NULL)) {
        stack_tables_write_calm(part);
    }
    publish_virtual(stacks, part);
    lock_time_publish(&stacks->lock_time, stacks->looked_at, part);
}

static double trouble_from(const struct frame *upstream)
{
    return collectors_find(frame_text(upstream, "gc.collector"))->is_concurrent
               ? NEARLY_FULL * frame_number(upstream, "heap.max")
               : (double)INFINITY;
}

static uint32_t trouble_ahead(const struct stacks *stacks, double heap_used)
{
    return heap_used >= stacks->trouble_from ? SIGHTING_BIT(SIGHTING_STALLED) : 0;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct stacks *stacks = state;
    struct wait_watch *watch = stacks->watch;
    part->sightings.count = 0;
    if (jvm_vm(context, err) == NULL) {
        return false;
    }
    poller_lock(&watch->poller);
    const double now = clock_monotonic() - context->clock_origin;
    if (!context->last) {
        const bool is_due = now - stacks->calm_at >= CALM_PERIOD;
        const struct threads *threads = stacks->jvm->threads;
        const bool may_differ = threads->sweeps != stacks->sweeps || threads->count <= MANY_THREADS;
        if ((is_due && may_differ) || now < watch->poller.until ||
            watch->roster.count != threads->count) {
            roster_follow(&watch->roster, threads);
            stacks->sweeps = threads->sweeps;
        }
        if (is_due) {
            stacks->calm_at = now;
            stacks->has_virtual_threads = locks_has_virtual_threads(&stacks->locks);
        }
        watch->clock_lag = context->clock_lag;
        stacks->trouble_from = trouble_from(context->upstream);
        const uint32_t trouble =
            trouble_ahead(stacks, frame_number(context->upstream, "heap.used"));
        wait_watch_expect(watch, context->wanted_sightings | trouble, now);
        wait_watch_poll(watch, now);
        follow_locks(stacks, context, now, part);
    }
    const struct sightings taken = watch->sightings;
    watch->sightings = part->sightings;
    part->sightings = taken;
    poller_unlock(&watch->poller);
    return true;
}

static double rests_until(void *state, const struct source_context *context)
{
    (void)context;
    const struct stacks *stacks = state;
    return stacks->is_calm && !poller_is_running(&stacks->watch->poller) ? INFINITY : 0;
}

static bool keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    (void)patch;
    const struct stacks *stacks = state;
    return context->is_idle || trouble_ahead(stacks, stacks->jvm->heap->used) == 0;
}

const struct source_ops stacks_source = {
    .name = "stacks",
    .reads = "locks, and the stacks of threads that wait",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .provides = (const char *const[]){"locks", "lock.time", "threads.blocked", "threads.deadlocked",
                                      "threads.virtual", NULL},
    .open = open_source,
    .sample = sample_source,
    .rests_until = rests_until,
    .keep_up = keep_up,
    .close = close_source,
};
