#include "source/linux/linux.h"

#include "base/memory.h"
#include "process/schedstat.h"

#include <math.h>
#include <stdlib.h>

/* A thread takes about 10 us to read: slowing down beyond 500 keeps this under 0.5% of a core. */
#define PERIOD 1.0
#define PERIOD_PER_THREAD 0.002
/* The second look comes early, so that a first screen has CPU shares. */
#define FIRST_PERIOD 0.25
/* Half of the tick in which a thread's stat counts. */
#define SLIGHT_NANOSECONDS 5000000

static const char *const role_names[THREAD_ROLE_LIMIT] = {"app", "gc", "jit", "vm"};

struct threads {
    enum thread_role (*role_of)(const char *name);
    struct key_map times; /* milliseconds of CPU, by tid */
    struct key_map before;
    double sampled_at;
    double process_time; /* as of then */
    double due;
    uint64_t epoch;                      /* of the activity, when all were last read */
    struct schedstat_set clocks;         /* of the table's rows, while those stand */
    double role_time[THREAD_ROLE_LIMIT]; /* keeps the share of threads that have ended */
    bool role_seen[THREAD_ROLE_LIMIT];
};

struct sweep {
    struct threads *threads;
    struct table *table;
    struct key_map *times;
    double elapsed;
    double total_cpu;
    struct column *name, *tid, *role, *state, *cpu_time, *cpu;
};

static const char *state_name(char state)
{
    return state == 'R'                   ? "running"
           : state == 'D'                 ? "disk wait"
           : state == 'T' || state == 't' ? "stopped"
                                          : "sleeping";
}

static void fill_row(struct sweep *sweep, size_t row, pid_t tid, const struct process_stat *stat)
{
    struct threads *threads = sweep->threads;
    const size_t time = (size_t)round((stat->user_time + stat->system_time) * 1000);
    const size_t before = key_map_get(&threads->before, (uint64_t)tid);
    key_map_set(sweep->times, (uint64_t)tid, time);

    const enum thread_role role =
        threads->role_of != NULL ? threads->role_of(stat->name) : THREAD_APP;
    /* All of its time, for a thread that is new or has taken over an id. */
    const double used = (double)(before <= time ? time - before : time) / 1000;
    threads->role_time[role] += used;
    threads->role_seen[role] = true;

    table_set_text(sweep->table, sweep->name, row, stat->name);
    table_set_text(sweep->table, sweep->role, row, role_names[role]);
    table_set_text(sweep->table, sweep->state, row, state_name(stat->state));
    sweep->tid->cells[row] = tid;
    sweep->cpu_time->cells[row] = (double)time / 1000;
    if (!isnan(sweep->elapsed)) {
        sweep->cpu->cells[row] = fmin(round(used / sweep->elapsed * 100) / 100, 1);
        sweep->total_cpu += sweep->cpu->cells[row];
    }
}

static bool add_thread(pid_t tid, const struct process_stat *stat, void *context)
{
    struct sweep *sweep = context;
    if (stat->state != 'Z') {
        fill_row(sweep, table_add_row(sweep->table), tid, stat);
    }
    return sweep->table->row_count < TABLE_MAX_ROWS / 2;
}

/* The runtime's timers run in every period, and for next to no time. One that stops may hang. */
static bool is_worth_reading(const struct sweep *sweep, size_t row)
{
    struct schedstat *clock = &sweep->threads->clocks.items[row];
    const int64_t unread = clock->time - clock->noted;
    if (unread == 0 ||
        (clock->has_run && unread < SLIGHT_NANOSECONDS && clock->noted != 0 &&
         !text_equals(table_text(sweep->table, sweep->role, row), role_names[THREAD_APP]) &&
         text_equals(table_text(sweep->table, sweep->state, row), state_name('S')))) {
        return false;
    }
    clock->noted = clock->time;
    return true;
}

/* Of the restless threads, or else of those whose clocks have moved. The others have not run. */
static void renew_rows(struct sweep *sweep, const struct source_context *context, bool by_clocks)
{
    table_touch(sweep->table);
    for (size_t row = 0; row < sweep->table->row_count; row++) {
        const pid_t tid = (pid_t)sweep->tid->cells[row];
        struct process_stat stat;
        sweep->cpu->cells[row] = 0;
        const bool has_run =
            by_clocks ? is_worth_reading(sweep, row) : activity_is_restless(context->activity, tid);
        if (has_run && process_thread_stat(context->process, tid, &stat)) {
            fill_row(sweep, row, tid, &stat);
        }
    }
}

static void set_role_time(const struct threads *threads, enum thread_role role, const char *name,
                          struct frame *part)
{
    if (threads->role_seen[role]) {
        frame_set(part, name, round_to_milliseconds(threads->role_time[role]));
    } else {
        frame_set_absent(part, name, "no thread of this process is named as doing that work");
    }
}

/* The kernel rounds each thread's time apart from the whole, so their sum can be a tick ahead. */
static void set_process_cpu(const struct sweep *sweep, const struct process_stat *stat,
                            struct frame *part)
{
    const double time = stat->user_time + stat->system_time;
    if (sweep->elapsed > 0) {
        const double cpu =
            fmax((time - sweep->threads->process_time) / sweep->elapsed, sweep->total_cpu);
        frame_set(part, "process.cpu.with_threads", round(cpu * 100) / 100);
    }
    sweep->threads->process_time = time;
}

static void *open_source(const struct source_context *context, struct error *err)
{
    (void)err;
    struct threads *threads = memory_alloc(1, sizeof *threads);
    threads->role_of = context->runtime->ops->thread_role;
    threads->sampled_at = NAN;
    return threads;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct threads *threads = state;
    /* What they have used, they have used since. The ticks are too coarse for less than a period.
     */
    if (context->idle_until - PERIOD > threads->sampled_at) {
        threads->sampled_at = context->idle_until - PERIOD;
    }
    const bool is_due = source_is_due(context, threads->due) && !context->is_late;
    if (context->last || (!is_due && frame_table(part, "threads") != NULL)) {
        return true;
    }
    const bool is_calm = activity_others_rested(context->activity, &threads->epoch) &&
                         frame_table(part, "threads") != NULL;
    const size_t earlier_count = threads->before.count;
    const bool by_clocks = !is_calm && frame_table(part, "threads") != NULL &&
                           threads->clocks.count == context->stat->threads &&
                           schedstat_set_compare(&threads->clocks);
    const bool keeps_rows = is_calm || by_clocks;
    struct table *table =
        keeps_rows ? frame_add_table(part, "threads") : frame_begin_table(part, "threads");
    struct sweep sweep = {.threads = threads,
                          .table = table,
                          .times = keeps_rows ? &threads->before : &threads->times,
                          .elapsed = context->uptime - threads->sampled_at};
    sweep.name = table_column(table, "name");
    sweep.tid = table_column(table, "tid");
    sweep.role = table_column(table, "role");
    sweep.state = table_column(table, "state");
    sweep.cpu_time = table_column(table, "cpu_time");
    sweep.cpu = table_column(table, "cpu");
    key_map_clear(&threads->times);
    if (keeps_rows) {
        renew_rows(&sweep, context, by_clocks);
    } else if (process_walk_threads(context->process, add_thread, &sweep) &&
               threads->times.count > 0) {
        key_map_turn(&threads->times, &threads->before);
        /* Where threads come and go, the clocks would be opened in vain. */
        schedstat_set_follow(&threads->clocks, context->process, sweep.tid->cells,
                             table->row_count == earlier_count ? table->row_count : 0);
    } else {
        return error_set_errno(err, "cannot list the threads of process %d", context->process->pid);
    }
    const double period = fmax(PERIOD, PERIOD_PER_THREAD * (double)threads->before.count);
    threads->due = context->uptime + (isnan(sweep.elapsed) ? FIRST_PERIOD : period);
    threads->sampled_at = context->uptime;
    set_process_cpu(&sweep, context->stat, part);
    set_role_time(threads, THREAD_GC, "gc.cpu.time", part);
    set_role_time(threads, THREAD_JIT, "jit.cpu.time", part);
    return true;
}

static double rests_until(void *state, const struct source_context *context)
{
    (void)context;
    const struct threads *threads = state;
    return threads->due + LULL_GRACE;
}

static void close_source(void *state)
{
    struct threads *threads = state;
    schedstat_set_close(&threads->clocks);
    key_map_free(&threads->times);
    key_map_free(&threads->before);
    free(threads);
}

const struct source_ops proc_threads_source = {
    .name = "threads",
    .reads = "each thread's CPU, from /proc",
    .provides = (const char *const[]){"threads", "gc.cpu.time", "jit.cpu.time", NULL},
    .open = open_source,
    .sample = sample_source,
    .rests_until = rests_until,
    .close = close_source,
};
