#include "source/jvm/memory/threads.h"

#include "base/memory.h"
#include "source/jvm/memory/threads_sweep.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_THREAD_SIZE = 8192, REDESCRIBED_PER_SAMPLE = 512 };

#define DESCRIBE_PERIOD 1.0
/* Threads at rest are read this often, as one can be renamed or notified by another. */
#define RESTING_PERIOD 60.0

static struct thread_layout read_layout(const struct vm *vm, const struct pacing_layout *pacing)
{
    const int64_t buffer = vm_offset(vm, "Thread::_tlab");
    struct thread_layout layout = {
        .os_thread = vm_offset(vm, "Thread::_osthread JavaThread::_osthread"),
        .tid = vm_offset(vm, "OSThread::_thread_id"),
        .vm_state = vm_offset(vm, "JavaThread::_thread_state"),
        .terminated = vm_offset(vm, "JavaThread::_terminated"),
        .allocated = vm_offset(vm, "Thread::_allocated_bytes"),
        .buffer_start = vm_nested(buffer, vm_offset(vm, "ThreadLocalAllocBuffer::_start")),
        .buffer_top = vm_nested(buffer, vm_offset(vm, "ThreadLocalAllocBuffer::_top")),
        .not_terminated = (uint64_t)vm_constant(vm, "JavaThread::_not_terminated", 0),
        .has_buffers = vm_flag(vm, "UseTLAB") != 0,
        .starting = (uint64_t)vm_constant(vm, "_thread_new", -1),
        .in_native = (uint64_t)vm_constant(vm, "_thread_in_native", -1),
        .blocked = (uint64_t)vm_constant(vm, "_thread_blocked", -1),
    };
    layout.size = VM_EXTENT(layout.os_thread, layout.vm_state, layout.terminated, layout.allocated,
                            layout.buffer_start, layout.buffer_top, pacing->time_offset);
    layout.head_size =
        VM_EXTENT(layout.allocated, layout.buffer_start, layout.buffer_top, pacing->time_offset);
    return layout;
}

bool threads_open(struct threads *threads, const struct vm *vm, const struct objects *objects,
                  const struct process *process, struct error *err)
{
    *threads = (struct threads){
        .vm = vm,
        .process = process,
        .exited_address = vm_static(vm, "ThreadService::_exited_allocated_bytes"),
        .describe_period = DESCRIBE_PERIOD,
        .next_turn = -INFINITY,
        .exited = NAN,
        .allocated = NAN,
    };
    pacing_layout_open(&threads->pacing, vm);
    threads->layout = read_layout(vm, &threads->pacing);
    thread_names_open(&threads->names, vm, objects);
    return (thread_list_open(&threads->list, vm) && threads->layout.os_thread >= 0 &&
            threads->layout.tid >= 0 && threads->layout.size <= MAX_THREAD_SIZE) ||
           error_set(err, "this JVM does not export the layout of its threads");
}

void threads_free(struct threads *threads)
{
    thread_list_free(&threads->list);
    thread_ids_free(&threads->ids);
    thread_names_free(&threads->names);
    batch_free(&threads->glances);
    batch_free(&threads->details);
    free(threads->items);
    free(threads->chosen);
}

static void drop_unidentified(struct threads *threads)
{
    size_t kept = 0;
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->items[i].known.tid != 0 && kept++ != i) {
            threads->items[kept - 1] = threads->items[i];
        }
    }
    threads->count = kept;
}

/* Both are in order of address, so the new threads are merged in from the end. */
static void follow_list(struct threads *threads)
{
    const struct addresses *listed = &threads->list.sorted;
    size_t same = 0;
    while (same < threads->count && same < listed->count &&
           threads->items[same].known.address == listed->items[same]) {
        same++;
    }
    for (size_t i = same; i < threads->count; i++) {
        if (thread_list_find(&threads->list, threads->items[i].known.address) == NULL) {
            threads_retire(threads, &threads->items[i]);
        }
    }
    drop_unidentified(threads);
    ARRAY_GROW(threads->items, threads->capacity, listed->count);
    size_t old = threads->count;
    for (size_t to = listed->count; to > old; to--) {
        const uint64_t address = listed->items[to - 1];
        const bool known = old > 0 && threads->items[old - 1].known.address == address;
        threads->items[to - 1] = known ? threads->items[--old] : threads_untracked(address);
    }
    threads->count = listed->count;
}

static bool read_inner_tid(struct threads *threads, struct tracked_thread *thread)
{
    const struct reader *reader = vm_reader(threads->vm);
    thread->os_thread =
        reader_pointer(reader, vm_at(thread->known.address, threads->layout.os_thread));
    const double tid =
        reader_number(reader, vm_at(thread->os_thread, threads->layout.tid), sizeof(pid_t));
    thread->inner_tid = tid <= INT32_MAX ? (pid_t)tid : 0;
    return thread->inner_tid != 0;
}

static void identify_new_threads(struct threads *threads)
{
    bool found = false;
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->items[i].known.tid == 0 && read_inner_tid(threads, &threads->items[i])) {
            found = true;
        }
    }
    if (!found) {
        return;
    }
    thread_ids_refresh(&threads->ids, threads->process);
    const struct reader *reader = vm_reader(threads->vm);
    struct pacing_layout *pacing = &threads->pacing;
    for (struct tracked_thread *thread = threads->items; thread < threads->items + threads->count;
         thread++) {
        struct java_thread *known = &thread->known;
        if (known->tid != 0) {
            continue;
        }
        known->tid = thread_ids_on_host(&threads->ids, threads->process, thread->inner_tid);
        known->paced_time_address = pacing->paces ? vm_at(known->address, pacing->time_offset) : 0;
        if (pacing->buffer_offset < 0) {
            pacing_find_buffer(pacing, reader, known->address);
        }
        thread->evacuation_buffer =
            reader_pointer(reader, vm_at(known->address, pacing->buffer_offset));
    }
}

static void choose(struct threads *threads, struct tracked_thread *thread)
{
    threads->chosen[threads->chosen_count++] = thread;
}

static void choose_all(struct threads *threads, const struct thread_activity *activity)
{
    ARRAY_GROW(threads->chosen, threads->chosen_capacity, threads->count);
    threads->chosen_count = 0;
    for (size_t i = 0; i < threads->count; i++) {
        struct tracked_thread *thread = &threads->items[i];
        thread->is_restless = activity_is_restless(activity, thread->known.tid);
        if (thread->is_restless) {
            choose(threads, thread);
        }
    }
    threads->restless_count = threads->chosen_count;
    for (size_t i = 0; i < threads->count; i++) {
        if (!threads->items[i].is_restless) {
            choose(threads, &threads->items[i]);
        }
    }
    threads->left_to_describe = threads->count;
}

/* New threads at once. The others each second, or in turn when there are very many. */
static void choose_due(struct threads *threads, double uptime)
{
    const bool is_turn = uptime >= threads->next_turn;
    const bool has_all = threads->chosen_count == threads->count;
    for (size_t i = 0; i < threads->chosen_count; i++) {
        struct tracked_thread *thread = threads->chosen[i];
        thread->due = threads_lacks_name(thread) || (is_turn && thread->is_restless);
    }
    if (!is_turn || threads->count == 0) {
        return;
    }
    /* Even steps could fall in with a program's own period, and never see it wait. */
    threads->next_turn = uptime + threads->describe_period * (0.75 + erand48(threads->seed) / 2);
    for (size_t turn = 0; turn < REDESCRIBED_PER_SAMPLE && threads->left_to_describe > 0; turn++) {
        struct tracked_thread *thread = &threads->items[threads->next_described++ % threads->count];
        if (!thread->is_restless && !has_all) {
            choose(threads, thread);
        }
        thread->due = true;
        threads->left_to_describe--;
    }
}

/* NaN when none of them has a count. */
static double allocated_by_chosen(const struct threads *threads, bool with_ending)
{
    double total = NAN;
    for (size_t i = 0; i < threads->chosen_count; i++) {
        const struct tracked_thread *thread = threads->chosen[i];
        if (!isnan(thread->allocated) && (with_ending || !thread->ending)) {
            total = fmax(total, 0) + thread->allocated;
        }
    }
    return total;
}

/* `exited` was read first, so a thread that ends meanwhile is missed once, never counted twice. */
static void add_up(struct threads *threads, double exited)
{
    const bool kept_by_jvm = exited < ABSURD_BYTES && (exited > 0 || threads->ended.allocated == 0);
    threads->exited = kept_by_jvm ? exited : (double)NAN;
    threads->allocated =
        fmax(threads->allocated, (kept_by_jvm ? exited : threads->ended.allocated) +
                                     allocated_by_chosen(threads, !kept_by_jvm) + threads->resting);
}

/* `settled`: the list held still while it was read. */
static void read_listed(struct threads *threads, const struct thread_activity *activity,
                        double exited, bool settled, double uptime)
{
    choose_all(threads, activity);
    choose_due(threads, uptime);
    threads->is_whole = true;
    threads->resting = 0;
    /* A thread that the JVM has just added to its sum looks no different at a glance. */
    const bool thorough = !settled || exited > threads->exited;
    if (threads_sweep(threads, thorough, uptime) && settled) {
        add_up(threads, exited);
    } else {
        threads->is_whole = false;
    }
    threads->sweeps++;
    threads->swept_at = uptime;
}

static void read_all(struct threads *threads, const struct thread_activity *activity, double exited,
                     double uptime)
{
    const bool settled = thread_list_read(&threads->list);
    if (settled) {
        follow_list(threads);
        identify_new_threads(threads);
    }
    read_listed(threads, activity, exited, settled, uptime);
}

static void read_restless(struct threads *threads, double exited, double uptime)
{
    const bool with_ending = isnan(threads->exited);
    const double alive = threads->resting + fmax(allocated_by_chosen(threads, with_ending), 0);
    threads->chosen_count = threads->restless_count;
    choose_due(threads, uptime);
    threads->resting = alive - fmax(allocated_by_chosen(threads, with_ending), 0);
    if (threads_sweep(threads, false, uptime) && threads->is_whole) {
        add_up(threads, exited);
    }
}

static void drop_retired(struct threads *threads, const struct thread_activity *activity)
{
    const size_t count = threads->count;
    if (!threads->is_whole) {
        drop_unidentified(threads);
    }
    /* The others have moved up. */
    if (threads->count != count) {
        choose_all(threads, activity);
    }
}

void threads_read(struct threads *threads, const struct thread_activity *activity, double uptime)
{
    const double exited = reader_number(vm_reader(threads->vm), threads->exited_address, WORD_SIZE);
    const bool is_calm = activity_others_rested(activity, &threads->epoch) &&
                         thread_list_seems_unchanged(&threads->list) && threads->is_whole &&
                         !threads->lacks_names && !(exited > threads->exited) &&
                         uptime < threads->swept_at + RESTING_PERIOD;
    if (is_calm) {
        read_restless(threads, exited, uptime);
    } else {
        read_all(threads, activity, exited, uptime);
    }
    drop_retired(threads, activity);
}

double threads_rest_until(const struct threads *threads)
{
    return threads->is_whole && !threads->lacks_names ? threads->next_turn : 0;
}

bool threads_read_growth(struct threads *threads, const struct thread_activity *activity,
                         double uptime)
{
    const double paced = threads_paced_time(threads);
    if (activity_others_rested(activity, &threads->epoch)) {
        read_restless(threads, threads->exited, uptime);
    } else {
        read_listed(threads, activity, threads->exited, true, uptime);
    }
    drop_retired(threads, activity);
    return threads->is_whole && threads_paced_time(threads) == paced;
}

double threads_paced_time(const struct threads *threads)
{
    double sum = threads->ended.paced;
    for (size_t i = 0; i < threads->count && threads->pacing.paces; i++) {
        sum += threads->items[i].paced.total;
    }
    return sum;
}
