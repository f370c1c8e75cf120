#include "source/jvm/memory/threads_sweep.h"

#include "base/text.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum { THREADS_AT_ONCE = 64 };
/* A thread whose name could not be read is tried in so many samples in a row. It may have none. */
enum { FIRST_DESCRIPTIONS = 20 };
enum { RANGE_THREAD, RANGE_TID, RANGE_EVACUATION, RANGES_PER_THREAD };

/* Frames and the JVM count time from slightly different instants. */
#define UPTIME_SLACK 1.0
/* A rise of more than this may be an address, in a thread that is freed or has yet to run. */
#define LEAP_BYTES 0x1p28

struct tracked_thread threads_untracked(uint64_t address)
{
    return (struct tracked_thread){
        .known = {.address = address, .paced_time = NAN},
        .allocated = NAN,
        .leap = NAN,
        .evacuated = NAN,
    };
}

void threads_retire(struct threads *threads, struct tracked_thread *thread)
{
    threads->ended.allocated += fmax(thread->allocated, 0);
    threads->ended.evacuated += fmax(thread->evacuated, 0);
    threads->ended.paced += thread->paced.total;
    threads->is_whole = false;
    *thread = threads_untracked(thread->known.address);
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
        threads_retire(threads, thread);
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

bool threads_lacks_name(const struct tracked_thread *thread)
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
        threads->lacks_names |= threads_lacks_name(due[i]);
        due[i]->blocker = descriptions[i].blocker;
        /* While its object moves it has none, and the kernel's word would mean another state. */
        const char *state = refine_state(&threads->layout, due[i]->vm_state, descriptions[i].state);
        due[i]->state = state != NULL ? state : due[i]->state;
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

bool threads_sweep(struct threads *threads, bool thorough, double uptime)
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
