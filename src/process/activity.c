#include "process/activity.h"

#include "base/clock.h"
#include "base/text.h"
#include "process/schedstat.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A process with few threads that uses more of a core than this is cheaper to read in full. */
#define BUSY_SHARE 0.03
#define BUSY_PAUSE 1.0
/* With no more threads than this, so is one that works in two readings in a row. */
enum { VERY_FEW_THREADS = 32 };
/* A search reads every thread. After the first few, searches take this share of a core at most. */
#define SEARCH_BUDGET 0.002
#define SEARCH_PERIOD 1.0
enum { FIRST_SEARCHES = 3, SHARE_OF_DESCRIPTORS = 16 };

void activity_open(struct thread_activity *activity, const struct process *process,
                   clockwork_test *is_clockwork)
{
    *activity = (struct thread_activity){.process = process, .is_clockwork = is_clockwork};
    /* A kernel with no schedstat may also count CPU time too coarsely. */
    activity->has_clock = clock_getcpuclockid(process->pid, &activity->clock) == 0 &&
                          faccessat(process->directory, "schedstat", R_OK, 0) == 0;
}

void activity_close(struct thread_activity *activity)
{
    for (size_t i = 0; i < activity->restless_count; i++) {
        file_close(&activity->restless[i].fd);
    }
    key_map_free(&activity->times);
    key_map_free(&activity->earlier_times);
}

struct candidate {
    pid_t tid;
    int64_t gain;
};

struct ranking {
    struct candidate items[MOST_RESTLESS + 1]; /* the greatest gain first */
    size_t count;
    size_t room;
};

static void rank(struct ranking *ranking, struct candidate candidate)
{
    size_t place = ranking->count;
    for (; place > 0 && ranking->items[place - 1].gain < candidate.gain; place--) {
        ranking->items[place] = ranking->items[place - 1];
    }
    ranking->items[place] = candidate;
    ranking->count += ranking->count < ranking->room;
}

static void rank_all(struct thread_activity *activity, struct ranking *ranking)
{
    key_map_turn(&activity->times, &activity->earlier_times);
    DIR *tasks = file_list_at(activity->process->directory, "task");
    for (pid_t tid = 0; proc_next_id(&tasks, &tid);) {
        int fd = schedstat_open(activity->process, tid);
        const int64_t time = schedstat_read(fd);
        file_close(&fd);
        const size_t earlier = key_map_get(&activity->earlier_times, (uint64_t)tid);
        const int64_t gain = earlier != KEY_MISSING ? time - (int64_t)earlier : time;
        if (time >= 0) {
            key_map_set(&activity->times, (uint64_t)tid, (size_t)time);
        }
        if (gain > 0 && !activity_is_restless(activity, tid)) {
            rank(ranking, (struct candidate){tid, gain});
        }
    }
}

static bool is_named_as_clockwork(const struct thread_activity *activity, pid_t tid)
{
    char name[32] = "";
    char path[48];
    snprintf(path, sizeof path, "task/%d/comm", tid);
    int fd = openat(activity->process->directory, path, O_RDONLY | O_CLOEXEC);
    const bool is_read = pread(fd, name, sizeof name - 1, 0) > 0;
    file_close(&fd);
    return is_read && activity->is_clockwork != NULL && activity->is_clockwork(name);
}

/* When there is no room, it takes the place of the one that has rested longest. */
static void admit(struct thread_activity *activity, pid_t tid, size_t room)
{
    const bool is_clockwork = is_named_as_clockwork(activity, tid);
    const int fd = schedstat_open(activity->process, tid);
    if (fd < 0) {
        return;
    }
    if (activity->restless_count >= room) {
        file_close(&activity->restless[--activity->restless_count].fd);
    }
    memmove(activity->restless + 1, activity->restless,
            activity->restless_count++ * sizeof *activity->restless);
    activity->restless[0] = (struct restless_thread){tid, fd, schedstat_read(fd), is_clockwork};
}

static void search(struct thread_activity *activity, double now)
{
    const double began = clock_thread_cpu();
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const size_t room = (size_t)fmin(MOST_RESTLESS, (double)limit.rlim_cur / SHARE_OF_DESCRIPTORS);
    struct ranking ranking = {.room = room / 2};
    rank_all(activity, &ranking);
    for (size_t i = ranking.count; i-- > 0;) {
        admit(activity, ranking.items[i].tid, room);
    }
    const double earned = (clock_thread_cpu() - began) / SEARCH_BUDGET;
    activity->search_due =
        now + fmax(SEARCH_PERIOD, ++activity->searches < FIRST_SEARCHES ? 0 : earned);
}

/* False when it has ended. One that has run moves up, behind the `*ran` that did before it. */
static bool account_for(struct thread_activity *activity, size_t index, size_t *ran)
{
    struct restless_thread *all = activity->restless;
    struct restless_thread thread = all[index];
    const int64_t time = schedstat_read(thread.fd);
    if (time < 0) {
        file_close(&thread.fd);
        memmove(all + index, all + index + 1, (--activity->restless_count - index) * sizeof *all);
        activity->is_balanced = false;
    } else if (time != thread.time) {
        activity->unexplained -= time - thread.time;
        activity->work_epoch += !thread.is_clockwork;
        thread.time = time;
        memmove(all + *ran + 1, all + *ran, (index - *ran) * sizeof *all);
        all[(*ran)++] = thread;
    }
    return time >= 0;
}

static void note_that_any_may_have_run(struct thread_activity *activity, bool is_balanced)
{
    activity->epoch++;
    activity->work_epoch++;
    activity->unexplained = 0;
    activity->is_balanced = is_balanced;
}

/* The whole was read first, so what its threads cannot explain afterwards is another's. */
static void balance(struct thread_activity *activity, double now)
{
    for (size_t i = 0, ran = 0;
         i < activity->restless_count && (activity->unexplained > 0 || !activity->is_balanced);) {
        i += account_for(activity, i, &ran);
    }
    if (activity->is_balanced && activity->unexplained <= 0) {
        return;
    }
    if (activity->is_balanced && now >= activity->search_due) {
        search(activity, now);
    }
    note_that_any_may_have_run(activity, true);
}

static bool read_whole(struct thread_activity *activity)
{
    struct timespec whole;
    if (clock_gettime(activity->clock, &whole) != 0) {
        return false;
    }
    const int64_t time = (int64_t)whole.tv_sec * 1000000000 + whole.tv_nsec;
    activity->unexplained += time - activity->time;
    activity->time = time;
    return true;
}

double activity_read(struct thread_activity *activity, uint64_t thread_count, double now)
{
    const bool has_many = thread_count > MANY_THREADS;
    const int64_t before = activity->time;
    const uint64_t work_epoch = activity->work_epoch;
    const bool may_go_on = activity->has_worked && activity->is_balanced;
    if (!activity->has_clock || (now < activity->next_try && !has_many) || !read_whole(activity)) {
        note_that_any_may_have_run(activity, false);
        return NAN;
    }
    const bool is_busy =
        (double)(activity->time - before) / 1e9 > BUSY_SHARE * (now - activity->read_at);
    activity->read_at = now;
    if (is_busy && !has_many) {
        activity->next_try = now + BUSY_PAUSE;
        note_that_any_may_have_run(activity, false);
    } else {
        balance(activity, now);
    }
    /* What one has run since the whole was read may hide what another had run before. */
    if (activity->unexplained < 0 && !is_busy && read_whole(activity)) {
        balance(activity, now);
    }
    activity->work_epoch += is_busy || activity->unexplained < 0;
    activity->has_worked = activity->work_epoch != work_epoch;
    if (thread_count <= VERY_FEW_THREADS && may_go_on && activity->has_worked) {
        activity->next_try = now + BUSY_PAUSE;
    }
    return (double)activity->time / 1e9;
}

static bool stayed(uint64_t now, uint64_t *then)
{
    const bool is_same = now != 0 && now == *then;
    *then = now;
    return is_same;
}

bool activity_others_rested(const struct thread_activity *activity, uint64_t *epoch)
{
    return stayed(activity != NULL ? activity->epoch : 0, epoch);
}

bool activity_was_idle(const struct thread_activity *activity, uint64_t *work_epoch)
{
    return stayed(activity != NULL ? activity->work_epoch : 0, work_epoch);
}

bool activity_is_restless(const struct thread_activity *activity, pid_t tid)
{
    for (size_t i = 0; activity != NULL && i < activity->restless_count; i++) {
        if (activity->restless[i].tid == tid) {
            return true;
        }
    }
    return false;
}
