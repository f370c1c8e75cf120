#include "source/jvm/memory/threads.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { THREADS_AT_ONCE = 64, MAX_THREAD_SIZE = 8192, REDESCRIBED_PER_SAMPLE = 512 };
/* A thread whose name could not be read is tried in so many samples in a row. It may have none. */
enum { FIRST_DESCRIPTIONS = 20 };
enum { RANGE_THREAD, RANGE_TID, RANGE_EVACUATION, RANGES_PER_THREAD };

#define DESCRIBE_PERIOD 1.0
/* Threads at rest are read this often, as one can be renamed or notified by another. */
#define RESTING_PERIOD 60.0
/* Frames and the JVM count time from slightly different instants. */
#define UPTIME_SLACK 1.0
/* A thread would need decades to allocate this much. */
#define ABSURD_BYTES 0x1p62
/* A rise of more than this may be an address, in a thread that is freed or has yet to run. */
#define LEAP_BYTES 0x1p28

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
        .described_at = -INFINITY,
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

static struct tracked_thread untracked(uint64_t address)
{
    return (struct tracked_thread){
        .known = {.address = address, .paced_time = NAN},
        .allocated = NAN,
        .leap = NAN,
        .evacuated = NAN,
    };
}

/* Keeps what the thread has done. Another may have its address by now. */
static void retire(struct threads *threads, struct tracked_thread *thread)
{
    threads->ended.allocated += fmax(thread->allocated, 0);
    threads->ended.evacuated += fmax(thread->evacuated, 0);
    threads->ended.paced += thread->paced.total;
    threads->is_whole = false;
    *thread = untracked(thread->known.address);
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
            retire(threads, &threads->items[i]);
        }
    }
    drop_unidentified(threads);
    ARRAY_GROW(threads->items, threads->capacity, listed->count);
    size_t old = threads->count;
    for (size_t to = listed->count; to > old; to--) {
        const uint64_t address = listed->items[to - 1];
        const bool known = old > 0 && threads->items[old - 1].known.address == address;
        threads->items[to - 1] = known ? threads->items[--old] : untracked(address);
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

static uint64_t optional_field(struct cursor fields, int64_t offset, size_t width)
{
    return cursor_field(&fields, offset, width);
}

/* The bytes in retired TLABs, and those in the current one. */
static double allocated_bytes(const struct thread_layout *layout, struct cursor fields)
{
    const uint64_t retired = cursor_field(&fields, layout->allocated, WORD_SIZE);
    uint64_t start = 0;
    uint64_t top = 0;
    if (layout->has_buffers) {
        start = cursor_field(&fields, layout->buffer_start, WORD_SIZE);
        top = cursor_field(&fields, layout->buffer_top, WORD_SIZE);
    }
    const bool whole = top >= start && (start != 0 || top == 0) && !fields.failed;
    const double bytes = (double)retired + (double)(top - start);
    return whole && bytes < ABSURD_BYTES ? bytes : (double)NAN;
}

static bool is_still_there(const struct threads *threads, const struct tracked_thread *thread,
                           struct cursor fields, uint64_t tid)
{
    return vm_in_library(threads->vm, optional_field(fields, 0, WORD_SIZE)) &&
           optional_field(fields, threads->layout.os_thread, WORD_SIZE) == thread->os_thread &&
           tid == (uint64_t)thread->inner_tid;
}

static double paced_seconds(const struct threads *threads, struct cursor fields)
{
    struct cursor field = cursor_slice(fields, (size_t)threads->pacing.time_offset, WORD_SIZE);
    return threads->pacing.paces && !field.failed ? cursor_double(&field) : 0;
}

static struct cursor range_of(const struct threads *threads, size_t thread, size_t range)
{
    return batch_bytes(&threads->details, thread * RANGES_PER_THREAD + range);
}

/*
 * A native thread that detaches and attaches again, as `main` does to end the JVM, may get the
 * same addresses and keeps its id. Only its count gives it away: that of one thread can seem to
 * fall by a buffer that was counted twice, but never by over half.
 */
static bool has_started_afresh(const struct tracked_thread *thread, double first, double second)
{
    return first < thread->allocated / 2 && second < thread->allocated / 2;
}

static void take_allocated(struct tracked_thread *thread, double bytes)
{
    if (isnan(thread->leap) && bytes > fmax(thread->allocated, 0) + LEAP_BYTES) {
        thread->leap = bytes;
    } else {
        thread->allocated = fmax(thread->allocated, fmin(bytes, thread->leap));
    }
}

/* `glanced` is an earlier reading: one taken as the thread changed buffers may be too high. */
static void update(struct threads *threads, struct tracked_thread *thread, size_t position,
                   double glanced, double uptime)
{
    const struct thread_layout *layout = &threads->layout;
    const struct cursor fields = range_of(threads, position, RANGE_THREAD);
    const uint64_t tid = optional_field(range_of(threads, position, RANGE_TID), 0, sizeof(pid_t));
    const double allocated = allocated_bytes(layout, fields);
    if (thread->known.tid == 0 || !is_still_there(threads, thread, fields, tid) ||
        has_started_afresh(thread, glanced, allocated)) {
        retire(threads, thread);
        return;
    }
    thread->vm_state = optional_field(fields, layout->vm_state, sizeof(int32_t));
    thread->ending =
        optional_field(fields, layout->terminated, sizeof(int32_t)) != layout->not_terminated;
    /* On JDK 8 the buffer of a thread that has yet to run holds whatever was there before. */
    if (!isnan(glanced) && !isnan(allocated) && thread->vm_state != layout->starting) {
        take_allocated(thread, fmin(glanced, allocated));
    }
    thread->evacuated = fmax(
        thread->evacuated,
        pacing_evacuated_bytes(&threads->pacing, range_of(threads, position, RANGE_EVACUATION)));
    const double paced = paced_seconds(threads, fields);
    if (threads->pacing.paces && paced >= 0 && paced <= uptime + UPTIME_SLACK) {
        threads->pacing_resets |= paced_time_update(&thread->paced, paced);
        thread->known.paced_time = thread->paced.total;
        thread->known.paced_reading = paced;
    }
}

/* Most threads are at rest, and one glance shows it. The others are read again, in full. */
static void sweep_slice(struct threads *threads, struct tracked_thread *const *slice, size_t count,
                        bool thorough, double uptime)
{
    const struct thread_layout *layout = &threads->layout;
    batch_clear(&threads->glances);
    for (size_t i = 0; i < count; i++) {
        batch_add(&threads->glances, slice[i]->known.address, layout->head_size);
    }
    batch_run(&threads->glances, vm_reader(threads->vm));
    struct tracked_thread *active[THREADS_AT_ONCE];
    double glanced[THREADS_AT_ONCE];
    size_t active_count = 0;
    batch_clear(&threads->details);
    for (size_t i = 0; i < count; i++) {
        struct tracked_thread *thread = slice[i];
        const struct cursor head = batch_bytes(&threads->glances, i);
        glanced[active_count] = allocated_bytes(layout, head);
        if (thorough || thread->due || glanced[active_count] != thread->allocated ||
            paced_seconds(threads, head) != thread->paced.seen) {
            active[active_count++] = thread;
            batch_add(&threads->details, thread->known.address, layout->size);
            /* After the thread itself: an unchanged id vouches for what came before. */
            batch_add(&threads->details, vm_at(thread->os_thread, layout->tid), sizeof(pid_t));
            batch_add(&threads->details, thread->evacuation_buffer, EVACUATION_BUFFER_SIZE);
        }
    }
    batch_run(&threads->details, vm_reader(threads->vm));
    for (size_t i = 0; i < active_count; i++) {
        update(threads, active[i], i, glanced[i], uptime);
    }
}

/* A leap counts if the thread is still listed, and then reads as high. False if the list moved. */
static bool confirm_leaps(struct threads *threads, double uptime)
{
    bool asked = false;
    bool settled = true;
    for (size_t i = 0; i < threads->chosen_count; i++) {
        struct tracked_thread *thread = threads->chosen[i];
        if (isnan(thread->leap)) {
            continue;
        }
        settled = asked ? settled : thread_list_read(&threads->list);
        asked = true;
        if (settled && thread_list_find(&threads->list, thread->known.address) != NULL) {
            sweep_slice(threads, &thread, 1, true, uptime);
        }
        thread->leap = NAN;
    }
    return settled;
}

/* A name that replaces another must be seen twice: one reading may be of a moving object. */
static void take_name(struct tracked_thread *thread, const char *name)
{
    const uint32_t hash = (uint32_t)crc32(0, (const uint8_t *)name, (unsigned)strlen(name));
    if (name[0] != '\0' && (thread->known.name[0] == '\0' || hash == thread->proposed_name)) {
        text_copy(thread->known.name, sizeof thread->known.name, name);
    }
    thread->proposed_name = hash;
}

/* Java calls a thread runnable whenever it is not waiting in Java's own ways. */
static const char *refine_state(const struct thread_layout *layout, uint64_t vm_state,
                                const char *state)
{
    if (state == NULL || !text_equals(state, "running")) {
        return state;
    }
    if (layout->vm_state < 0 || layout->in_native == UINT64_MAX || layout->blocked == UINT64_MAX) {
        return NULL;
    }
    if (vm_state == layout->in_native) {
        return "native";
    }
    return vm_state == layout->blocked ? "waiting" : state;
}

static bool is_unnamed(const struct tracked_thread *thread)
{
    return thread->known.name[0] == '\0' && thread->descriptions < FIRST_DESCRIPTIONS;
}

static void describe(struct threads *threads, struct tracked_thread *const *due, size_t count)
{
    struct thread_description descriptions[NAMES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        descriptions[i].address = due[i]->known.address;
    }
    thread_names_read(&threads->names, descriptions, count);
    for (size_t i = 0; i < count; i++) {
        take_name(due[i], descriptions[i].name);
        if (descriptions[i].name[0] != '\0' &&
            !text_equals(due[i]->known.name, descriptions[i].name)) {
            threads->left_to_describe = threads->count;
        }
        due[i]->descriptions += due[i]->descriptions < FIRST_DESCRIPTIONS;
        threads->lacks_names |= is_unnamed(due[i]);
        due[i]->blocker = descriptions[i].blocker;
        /* While its object moves it has none, and the kernel's word would mean another state. */
        const char *state = refine_state(&threads->layout, due[i]->vm_state, descriptions[i].state);
        due[i]->state = state != NULL ? state : due[i]->state;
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
    const bool is_turn = uptime - threads->described_at >= threads->describe_period;
    const bool has_all = threads->chosen_count == threads->count;
    for (size_t i = 0; i < threads->chosen_count; i++) {
        struct tracked_thread *thread = threads->chosen[i];
        thread->due = is_unnamed(thread) || (is_turn && thread->is_restless);
    }
    if (!is_turn) {
        return;
    }
    threads->described_at = uptime;
    for (size_t turn = 0; turn < REDESCRIBED_PER_SAMPLE && threads->left_to_describe > 0; turn++) {
        struct tracked_thread *thread = &threads->items[threads->next_described++ % threads->count];
        if (!thread->is_restless && !has_all) {
            choose(threads, thread);
        }
        thread->due = true;
        threads->left_to_describe--;
    }
}

static void describe_due(struct threads *threads)
{
    struct tracked_thread *due[NAMES_AT_ONCE];
    size_t count = 0;
    threads->lacks_names = false;
    for (size_t i = 0; i < threads->chosen_count; i++) {
        if (threads->chosen[i]->due && threads->chosen[i]->known.tid != 0) {
            due[count++] = threads->chosen[i];
        }
        if (count == NAMES_AT_ONCE || (count > 0 && i + 1 == threads->chosen_count)) {
            describe(threads, due, count);
            count = 0;
        }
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

/* False if the list moved. */
static bool sweep_chosen(struct threads *threads, bool thorough, double uptime)
{
    for (size_t first = 0; first < threads->chosen_count; first += THREADS_AT_ONCE) {
        const size_t left = threads->chosen_count - first;
        sweep_slice(threads, threads->chosen + first,
                    left < THREADS_AT_ONCE ? left : THREADS_AT_ONCE, thorough, uptime);
    }
    const bool confirmed = confirm_leaps(threads, uptime);
    describe_due(threads);
    return confirmed;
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

static void read_all(struct threads *threads, const struct thread_activity *activity, double exited,
                     double uptime)
{
    const bool settled = thread_list_read(&threads->list);
    if (settled) {
        follow_list(threads);
        identify_new_threads(threads);
    }
    choose_all(threads, activity);
    choose_due(threads, uptime);
    threads->is_whole = true;
    threads->resting = 0;
    /* A thread that the JVM has just added to its sum looks no different at a glance. */
    const bool thorough = !settled || exited > threads->exited;
    if (sweep_chosen(threads, thorough, uptime) && settled) {
        add_up(threads, exited);
    } else {
        threads->is_whole = false;
    }
    threads->sweeps++;
    threads->swept_at = uptime;
}

static void read_restless(struct threads *threads, double exited, double uptime)
{
    const bool with_ending = isnan(threads->exited);
    const double alive = threads->resting + fmax(allocated_by_chosen(threads, with_ending), 0);
    threads->chosen_count = threads->restless_count;
    choose_due(threads, uptime);
    threads->resting = alive - fmax(allocated_by_chosen(threads, with_ending), 0);
    if (sweep_chosen(threads, false, uptime) && threads->is_whole) {
        add_up(threads, exited);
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
    const size_t count = threads->count;
    if (!threads->is_whole) {
        drop_unidentified(threads);
    }
    /* The others have moved up. */
    if (threads->count != count) {
        choose_all(threads, activity);
    }
}
