/* Follows the table `locks`: how long threads queue at each, and who is deadlocked. */
#include "analysis/suspects.h"

/* Frames further apart than this, or a queue that was gone for so long, tell of two times. */
#define LONGEST_STEP 1.5
#define QUEUE_BREAK 0.25

static const char *text_at(const struct table *table, const char *column, size_t row)
{
    const char *text = table_text_at(table, column, row);
    return text != NULL ? text : "";
}

static struct contended_lock *find_lock(struct suspects *suspects, const struct table *locks,
                                        size_t row, double time)
{
    struct contended_lock key = {.seen_at = -INFINITY};
    text_copy(key.class, sizeof key.class, text_at(locks, "lock", row));
    text_copy(key.wait_site, sizeof key.wait_site, text_at(locks, "wait_site", row));
    struct contended_lock *least = suspects->locks;
    for (struct contended_lock *lock = suspects->locks;
         lock < suspects->locks + suspects->lock_count; lock++) {
        /* One lock can be wanted at several sites, of which a frame names one. */
        if (text_equals(lock->class, key.class) &&
            (text_equals(lock->wait_site, key.wait_site) ||
             (lock->seen_at < time && time - lock->seen_at < QUEUE_BREAK &&
              text_equals(lock->site, text_at(locks, "site", row))))) {
            return lock;
        }
        least = lock->waited < least->waited ? lock : least;
    }
    least = suspects->lock_count < KEPT_LOCKS ? &suspects->locks[suspects->lock_count++] : least;
    *least = key;
    return least;
}

/* The table of very many threads can be older than that of the locks. */
static uint32_t stack_of(const struct frame *frame, const char *name, const char *site)
{
    const struct table *threads = frame_table(frame, "threads");
    size_t row = 0;
    return table_find_row(threads, "name", name, &row) &&
                   text_equals(text_at(threads, "site", row), site)
               ? stack_parse(text_at(threads, "stack", row))
               : NO_STACK;
}

static void add_lock(struct suspects *suspects, const struct frame *frame, size_t row, double time,
                     double step)
{
    const struct table *locks = frame_table(frame, "locks");
    const double waiters = table_number(table_find(locks, "waiters"), row);
    struct contended_lock *lock = find_lock(suspects, locks, row, time);
    const char *site = text_at(locks, "site", row);
    const char *owner = text_at(locks, "owner", row);
    const bool is_placed = site[0] != '\0' && !text_equals(site, FRAME_RUNNING);
    lock->waited += fmax(waiters, 0) * step;
    if (is_placed && (lock->stack == NO_STACK || !text_equals(site, lock->site))) {
        lock->stack = stack_of(frame, owner, site);
        text_copy(lock->site, sizeof lock->site, site);
    }
    if (owner[0] != '\0' && (is_placed || lock->site[0] == '\0')) {
        text_copy(lock->owner, sizeof lock->owner, owner);
    }
    lock->most_waiters = fmax(lock->most_waiters, waiters);
    if (waiters >= 2 && lock->seen_at < time) {
        lock->queue_from =
            time - lock->seen_at > step + QUEUE_BREAK ? time - step : lock->queue_from;
        lock->queued += step;
        lock->seen_at = time;
        if (time - lock->queue_from > lock->longest_to - lock->longest_from) {
            lock->longest_from = lock->queue_from;
            lock->longest_to = time;
        }
    }
}

static void append(char *text, size_t size, const char *between, const char *more)
{
    size_t used = strlen(text);
    used += text_copy(text + used, size - used, used > 0 ? between : "");
    text_copy(text + used, size - used, more);
}

static void add_deadlock(struct deadlock *deadlock, const struct frame *frame, double time)
{
    const double count = frame_number(frame, "threads.deadlocked");
    const struct table *threads = frame_table(frame, "threads");
    const bool lacks_members = count == deadlock->threads && deadlock->members[0] == '\0';
    if (count > 0 && (count > deadlock->threads || lacks_members) && threads != NULL) {
        *deadlock = (struct deadlock){.threads = count,
                                      .from = deadlock->threads > 0 ? deadlock->from : time};
        for (size_t row = 0; row < threads->row_count; row++) {
            if (text_equals(text_at(threads, "waits_for", row), "deadlock")) {
                const char *class = suspects_short_class(text_at(threads, "lock", row));
                append(deadlock->members, sizeof deadlock->members, ", ",
                       text_at(threads, "name", row));
                append(deadlock->members, sizeof deadlock->members, " at ",
                       text_at(threads, "site", row));
                if (strstr(deadlock->locks, class) == NULL) {
                    append(deadlock->locks, sizeof deadlock->locks, " and ", class);
                }
                deadlock->stack = stack_parse(text_at(threads, "stack", row));
            }
        }
    }
    deadlock->to = count > 0 ? time : deadlock->to;
}

void suspects_add_locks(struct suspects *suspects, const struct frame *frame, double time)
{
    const struct table *locks = frame_table(frame, "locks");
    const double step =
        suspects->locks_seen_at > 0 ? fmin(time - suspects->locks_seen_at, LONGEST_STEP) : 0;
    suspects->locks_seen_at = time;
    /* While the world is stopped, nobody waits for a lock. */
    if (locks == NULL || locks->row_count == 0 || locks->quality != QUALITY_EXACT) {
        return;
    }
    for (size_t row = 0; row < locks->row_count && row < 4 * KEPT_LOCKS; row++) {
        add_lock(suspects, frame, row, time, step);
    }
    add_deadlock(&suspects->deadlock, frame, time);
}

const struct contended_lock *suspects_worst_lock(const struct suspects *suspects,
                                                 const struct contended_lock *except)
{
    static const struct contended_lock none;
    const struct contended_lock *worst = &none;
    for (const struct contended_lock *lock = suspects->locks;
         lock < suspects->locks + suspects->lock_count; lock++) {
        const bool is_long = contended_lock_queue(lock) >= WARNING_QUEUE;
        const bool was_long = contended_lock_queue(worst) >= WARNING_QUEUE;
        if (lock != except && (is_long != was_long ? is_long : lock->waited > worst->waited)) {
            worst = lock;
        }
    }
    return worst;
}
