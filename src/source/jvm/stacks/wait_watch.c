#include "source/jvm/stacks/wait_watch.h"

#include "base/clock.h"
#include "base/memory.h"

#include <stdlib.h>

#define POLL_PERIOD 0.004
#define POLL_BUDGET 0.02
#define SWEEP_BUDGET 0.01
/* It keeps looking for twice as long as the trouble took to come back, within these bounds. */
#define LEAST_LINGER 30.0
#define MOST_LINGER 600.0
/* How far the JVM's clock may be ahead of the uptime at which a poll began. */
#define CLOCK_LEAD 1.0

enum { MOST_KEPT = 4096 };

static const struct {
    const char *word;
    const char *stall; /* the name of its event; NULL when it is none */
    enum sighting_kind sighting;
} reasons[WAIT_REASON_LIMIT] = {
    [WAIT_PACING] = {"pacing", NULL, SIGHTING_PACED},
    [WAIT_ALLOCATION_STALL] = {"memory", "Allocation Stall", SIGHTING_STALLED},
    [WAIT_ALLOCATION_FAILURE] = {"memory", "Allocation Failure", SIGHTING_STALLED},
    [WAIT_GC_LOCKER] = {"GCLocker", "GCLocker Stall", SIGHTING_STALLED},
    [WAIT_SYSTEM_GC] = {"System.gc()", NULL, SIGHTING_CALLS_GC},
};

const char *wait_watch_word(enum wait_reason reason)
{
    return reasons[reason].word;
}

static void add_sighting(struct wait_watch *watch, enum sighting_kind kind,
                         const struct watched_thread *thread, uint32_t stack)
{
    struct sightings *list = &watch->sightings;
    if (list->count < MOST_KEPT) {
        struct sighting *sighting = ARRAY_ADD(list->items, list->count, list->capacity);
        *sighting = (struct sighting){.kind = kind, .stack = stack, .at = watch->now};
        text_copy(sighting->thread, sizeof sighting->thread, thread->name);
    }
}

static void end_wait(struct wait_watch *watch, struct watched_thread *thread, double latest)
{
    const struct polled_wait *wait = &thread->wait;
    if (reasons[wait->reason].stall != NULL && watch->stall_count < MOST_KEPT) {
        /* A wait that is met by chance is half over, on average. */
        const double rest = fmin((latest - wait->seen_at) / 2, wait->seen_at - wait->start);
        const double end = wait->seen_at + fmax(fmin(rest, STALL_MOST_GUESSED), 0);
        struct event stall =
            event_make(EVENT_STALL, reasons[wait->reason].stall, round_to_microseconds(wait->start),
                       round_to_microseconds(fmax(end - wait->start, 0)));
        stall.exact = false;
        stall.stack = wait->stack;
        text_copy(stall.thread, sizeof stall.thread, thread->name);
        *ARRAY_ADD(watch->stalls, watch->stall_count, watch->stall_capacity) = stall;
    }
    thread->wait = (struct polled_wait){0};
}

static void begin_wait(struct wait_watch *watch, struct watched_thread *thread,
                       enum wait_reason reason, double start)
{
    end_wait(watch, thread, start);
    thread->wait = (struct polled_wait){.reason = reason, .sp = thread->anchor.sp, .start = start};
}

/* Two short waits at one depth look like one, so only a stall keeps the stack that it first had. */
static void continue_wait(struct wait_watch *watch, struct watched_thread *thread)
{
    struct polled_wait *wait = &thread->wait;
    wait->seen_at = watch->now;
    if (wait->stack != NO_STACK && reasons[wait->reason].stall != NULL) {
        return;
    }
    const uint32_t stack = stack_walker_read(&watch->walker, thread);
    if (stack != NO_STACK && thread->anchor.sp == wait->sp) {
        wait->stack = stack;
        add_sighting(watch, reasons[wait->reason].sighting, thread, stack);
    }
}

static double uptime_of(const struct wait_watch *watch, uint64_t stamp)
{
    return (double)stamp / 1e9 + watch->clock_lag;
}

static void note_zgc_stall(void *context, struct watched_thread *thread, uint64_t node,
                           uint64_t stamp)
{
    struct wait_watch *watch = context;
    if (stamp != thread->last_stall) {
        thread->last_stall = stamp;
        thread->stall_node = node;
        begin_wait(watch, thread, WAIT_ALLOCATION_STALL, uptime_of(watch, stamp));
    }
    if (thread->wait.reason == WAIT_ALLOCATION_STALL) {
        continue_wait(watch, thread);
    }
}

/* Off the list, a thread still waits until it has had a CPU. */
static void watch_zgc(struct wait_watch *watch)
{
    struct roster *roster = &watch->roster;
    const uint64_t latest = (uint64_t)(fmax(watch->now - watch->clock_lag + CLOCK_LEAD, 0) * 1e9);
    zgc_stalls_read(&watch->zgc, roster, latest, &(struct stall_visitor){note_zgc_stall, watch});
    for (struct watched_thread *thread = roster->items; thread < roster->items + roster->count;
         thread++) {
        if (thread->wait.reason == WAIT_ALLOCATION_STALL && thread->wait.seen_at < watch->now) {
            roster_read(roster, thread, 1);
            const uint64_t stamp =
                zgc_stalls_stamp(&watch->zgc, vm_reader(roster->vm), thread->stall_node, latest);
            if (stamp > thread->last_stall) {
                end_wait(watch, thread, uptime_of(watch, stamp));
            } else if (stamp == thread->last_stall && thread->mode == THREAD_BLOCKED &&
                       thread->anchor.sp == thread->wait.sp) {
                thread->wait.seen_at = watch->now;
            } else {
                end_wait(watch, thread, watch->now);
            }
        }
    }
}

static bool expects(const struct wait_watch *watch, enum sighting_kind kind)
{
    return watch->now < watch->trouble[kind].until;
}

static bool expects_allocation_waits(const struct wait_watch *watch)
{
    return watch->zgc.search_from == 0 &&
           (expects(watch, SIGHTING_PACED) || expects(watch, SIGHTING_STALLED));
}

static enum wait_reason reason_of(struct wait_watch *watch, const struct watched_thread *thread,
                                  uint64_t top_method)
{
    if (!thread->is_read || thread->anchor.sp == 0 || thread->pending_monitor != 0 ||
        thread->mode == THREAD_IN_NATIVE) {
        return WAIT_NONE;
    }
    const enum method_kind top =
        stack_walker_guess_top(&watch->walker, &thread->anchor, top_method);
    if (top == METHOD_CALLS_GC) {
        return WAIT_SYSTEM_GC;
    }
    if (top == METHOD_IDLE || thread->mode != THREAD_BLOCKED || !expects_allocation_waits(watch)) {
        return WAIT_NONE;
    }
    enum wait_reason reason =
        thread->anchor.sp == thread->wait.sp ? thread->wait.reason : WAIT_NONE;
    enum wait_reason told = WAIT_NONE;
    return native_frames_reason(&watch->native, &watch->walker.code, thread, &told) ? told : reason;
}

static void sweep(struct wait_watch *watch)
{
    struct roster *roster = &watch->roster;
    const double began = clock_thread_cpu();
    roster_read(roster, roster->items, roster->count);
    batch_clear(&watch->batch);
    for (size_t i = 0; i < roster->count; i++) {
        batch_add(&watch->batch, stack_walker_method_slot(&watch->walker, &roster->items[i].anchor),
                  WORD_SIZE);
    }
    batch_run(&watch->batch, vm_reader(roster->vm));
    for (size_t i = 0; i < roster->count; i++) {
        struct watched_thread *thread = &roster->items[i];
        if (thread->wait.reason == WAIT_ALLOCATION_STALL) {
            continue;
        }
        const enum wait_reason reason = reason_of(watch, thread, batch_word(&watch->batch, i));
        if (reason != thread->wait.reason || thread->anchor.sp != thread->wait.sp) {
            end_wait(watch, thread, watch->now);
        }
        if (reason != WAIT_NONE && thread->wait.reason == WAIT_NONE) {
            begin_wait(watch, thread, reason,
                       watch->now - fmin(watch->now - watch->before, 0.1) / 2);
        }
        if (reason != WAIT_NONE) {
            continue_wait(watch, thread);
        }
    }
    watch->before = watch->now;
    watch->next_sweep = watch->now + (clock_thread_cpu() - began) / SWEEP_BUDGET - POLL_PERIOD / 2;
}

/* Its stack can be read only once it has stopped, and so shows the place after its loop. */
static void watch_laggard(struct wait_watch *watch, uint64_t state)
{
    struct roster *roster = &watch->roster;
    struct watched_thread *laggard = roster_find(roster, watch->laggard);
    if (state == SAFEPOINT_SYNCHRONIZING) {
        roster_read(roster, roster->items, roster->count);
        for (size_t i = 0; i < roster->count && (laggard == NULL || laggard->mode != THREAD_RUNS);
             i++) {
            const bool runs = roster->items[i].is_read && roster->items[i].mode == THREAD_RUNS;
            laggard = runs ? &roster->items[i] : laggard;
        }
        /* One that runs again once the safepoint is over has held up nothing. */
        if (laggard != NULL && laggard->mode == THREAD_RUNS &&
            reader_number(vm_reader(roster->vm), watch->safepoint_state, sizeof(int32_t)) ==
                SAFEPOINT_SYNCHRONIZING) {
            watch->laggard = laggard->address;
            add_sighting(watch, SIGHTING_LAGS, laggard, NO_STACK);
            watch->lagged_at = watch->now;
        }
        return;
    }
    if (laggard != NULL && state == SAFEPOINT_SYNCHRONIZED) {
        const double now = watch->now;
        roster_read(roster, laggard, 1);
        watch->now = watch->lagged_at;
        add_sighting(watch, SIGHTING_LAGS, laggard, stack_walker_read(&watch->walker, laggard));
        watch->now = now;
    }
    watch->laggard = 0;
}

/* A thread that asks the JVM for something keeps the request on its own stack, and waits. */
static void watch_requester(struct wait_watch *watch, uint64_t operation)
{
    struct watched_thread *thread = roster_find_by_stack(&watch->roster, operation);
    if (thread == NULL) {
        return;
    }
    roster_read(&watch->roster, thread, 1);
    const uint32_t stack = stack_walker_read(&watch->walker, thread);
    if (stack != NO_STACK &&
        reader_pointer(vm_reader(watch->roster.vm), watch->operation) == operation) {
        add_sighting(watch, SIGHTING_ASKS, thread, stack);
    }
}

void wait_watch_poll(struct wait_watch *watch, double uptime)
{
    watch->now = fmax(uptime, nextafter(watch->now, INFINITY));
    batch_clear(&watch->batch);
    batch_add(&watch->batch, watch->safepoint_state, sizeof(int32_t));
    batch_add(&watch->batch, watch->operation, WORD_SIZE);
    batch_run(&watch->batch, vm_reader(watch->roster.vm));
    const uint64_t state = batch_word(&watch->batch, 0);
    const uint64_t operation = batch_word(&watch->batch, 1);
    stack_walker_begin(&watch->walker);
    watch_laggard(watch, state);
    if (state != 0 && operation != 0) {
        watch_requester(watch, operation);
    }
    if (watch->zgc.search_from != 0) {
        watch_zgc(watch);
    }
    const bool sweeps = expects(watch, SIGHTING_CALLS_GC) || expects_allocation_waits(watch);
    /* One more ends the waits that the last one saw. */
    if ((sweeps || isfinite(watch->next_sweep)) && watch->now >= watch->next_sweep) {
        sweep(watch);
        watch->next_sweep = sweeps ? watch->next_sweep : (double)-INFINITY;
    }
}

void wait_watch_expect(struct wait_watch *watch, uint32_t wanted, double uptime)
{
    double until = uptime;
    for (enum sighting_kind kind = 0; kind < SIGHTING_KIND_LIMIT; kind++) {
        if ((wanted & SIGHTING_BIT(kind)) != 0) {
            const double gap =
                watch->trouble[kind].seen_at > 0 ? uptime - watch->trouble[kind].seen_at : 0;
            watch->trouble[kind].until =
                fmax(watch->trouble[kind].until,
                     uptime + fmin(fmax(2 * gap, LEAST_LINGER), MOST_LINGER));
            watch->trouble[kind].seen_at = uptime;
        }
        until = fmax(until, watch->trouble[kind].until);
    }
    poller_run_for(&watch->poller, uptime, until - uptime);
}

static void poll_between_frames(void *context, double uptime)
{
    wait_watch_poll(context, uptime);
}

struct wait_watch *wait_watch_open(const struct vm *vm, const struct process *process,
                                   struct error *err)
{
    struct wait_watch *watch = memory_alloc(1, sizeof *watch);
    poller_init(&watch->poller, poll_between_frames, watch, POLL_PERIOD, POLL_BUDGET);
    watch->safepoint_state = vm_static(vm, "SafepointSynchronize::_state");
    watch->operation = vm_static(vm, "VMThread::_cur_vm_operation");
    watch->next_sweep = -INFINITY;
    native_frames_open(&watch->native, vm, process);
    zgc_stalls_open(&watch->zgc, vm);
    if ((roster_open(&watch->roster, vm) ||
         error_set(err, "this JVM does not export the layout of its threads")) &&
        stack_walker_open(&watch->walker, &watch->roster, err)) {
        return watch;
    }
    wait_watch_close(watch);
    return NULL;
}

void wait_watch_close(struct wait_watch *watch)
{
    poller_stop(&watch->poller);
    stack_walker_free(&watch->walker);
    roster_free(&watch->roster);
    native_frames_free(&watch->native);
    zgc_stalls_free(&watch->zgc);
    batch_free(&watch->batch);
    free(watch->sightings.items);
    free(watch->stalls);
    free(watch);
}
