#include "source/vitals.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>

/* For the sums of page faults, which take the kernel a walk over all threads. */
#define WHOLE_PERIOD 5.0
#define TICK 0.01
/* The kernel's sum takes 0.25 us a thread, so this keeps it to 0.5% of a core. */
#define PERIOD_PER_THREAD 50e-6

void vitals_open(struct vitals *vitals, const struct process *process, clockwork_test *is_clockwork,
                 bool is_lean)
{
    vitals->process = process;
    vitals->is_lean = is_lean;
    vitals->stat_fd = is_lean ? -1 : process_stat_open(process);
    vitals->cpu_time = NAN;
    activity_open(&vitals->activity, process, is_clockwork);
    vitals->activity.has_clock &= !is_lean;
}

void vitals_close(struct vitals *vitals)
{
    if (vitals->process != NULL) {
        activity_close(&vitals->activity);
        file_close(&vitals->stat_fd);
    }
}

static bool has_many_threads(const struct vitals *vitals)
{
    return vitals->stat.threads > MANY_THREADS && !isnan(vitals->cpu_time);
}

void vitals_read_activity(struct vitals *vitals, bool is_wanted)
{
    const double now = clock_monotonic();
    vitals->is_late = !is_wanted && has_many_threads(vitals) && now < vitals->activity_due;
    if (!vitals->is_late) {
        vitals->cpu_time = activity_read(&vitals->activity, vitals->stat.threads, now);
        vitals->activity_due = now + PERIOD_PER_THREAD * (double)vitals->stat.threads;
    }
    /* The kernel cuts user and system time to ticks one by one, so their sum can lag by one. */
    const double least = (floor(vitals->cpu_time / TICK) - 1) * TICK;
    vitals->stat.user_time = fmax(vitals->stat.user_time, least - vitals->stat.system_time);
}

void vitals_read_stat(struct vitals *vitals)
{
    const double now = clock_monotonic();
    const bool has_many = has_many_threads(vitals);
    struct process_stat stat = vitals->stat;
    bool is_read = has_many && (vitals->is_late || now < vitals->whole_due) &&
                   process_stat_renew(vitals->process, &stat);
    if (!is_read) {
        is_read = process_stat_read_from(vitals->process, vitals->stat_fd, &stat);
        vitals->whole_due = now + WHOLE_PERIOD;
    }
    vitals->is_old = !is_read || stat.virtual_bytes == 0;
    if (!vitals->is_old) {
        vitals->stat = stat;
    }
}

void vitals_mark_totals(const struct vitals *vitals, bool is_late, struct frame *frame)
{
    static const char why[] = "of so many threads, one that has just woken counts a few frames "
                              "later; in every frame with the threads view, or --stacks";
    static const char *const names[] = {"alloc.total", "pacing.time", "evacuation.bytes",
                                        "process.cpu.time"};
    for (size_t i = 0; i < COUNT_OF(names) && vitals->stat.threads > MANY_THREADS; i++) {
        const struct scalar *total = scalars_find(&frame->metrics, names[i]);
        if (total != NULL &&
            (total->quality == QUALITY_EXACT || text_equals(text_get(&total->note), why))) {
            struct scalar *marked = frame_set(frame, names[i], total->number);
            if (is_late) {
                scalar_qualify(marked, QUALITY_LOWER_BOUND, why);
            }
        }
    }
}
