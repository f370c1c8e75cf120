#include "host/host.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "host/member.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>

/* A process that is no JVM may still exec one, so it is looked at again, ever more rarely. */
#define FIRST_RECHECK 1.0
#define LONGEST_RECHECK 120.0
/* The second round comes early, so that the first screen or scrape has rates. */
#define FIRST_INTERVAL 0.25
/* The longest that a round waits for one process. */
#define PATIENCE 1.0

struct known_process {
    pid_t pid;
    double recheck_at;
    double recheck_delay;
    struct job *probe;          /* NULL until it is looked at again */
    struct host_member *member; /* NULL while it is nothing to watch */
};

struct known_list {
    struct known_process *items; /* by pid, as /proc lists them */
    size_t count;
    size_t capacity;
};

struct host {
    struct session_options options;
    host_listener *listener;
    void *context;
    double started_at;
    struct job_pool *probes;
    struct known_list known;
    struct known_list spare;
    struct host_member **members;
    size_t member_capacity;
    const struct frame **frames;
    size_t frame_capacity;
    struct frame *frame;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t woken;
    bool stopping;
};

static void send_probe(const struct host *host, struct known_process *known, double now)
{
    if (known->probe != NULL) {
        job_send(known->probe);
    } else if (now >= known->recheck_at) {
        known->probe = process_probe_start(host->probes, known->pid, true);
        known->recheck_at = now + known->recheck_delay;
        known->recheck_delay = fmin(known->recheck_delay * 4, LONGEST_RECHECK);
    }
}

static void take_probe(const struct host *host, struct known_process *known)
{
    const struct process_probe *probe = job_subject(known->probe);
    if (known->member == NULL && (probe == NULL || probe->candidate != NULL)) {
        known->member = host_member_new(&host->options);
    }
    if (known->member != NULL && !host_member_update(known->member, known->pid, probe)) {
        host_member_free(known->member);
        known->member = NULL;
        known->recheck_at = 0;
        known->recheck_delay = FIRST_RECHECK;
    }
    if (probe != NULL && probe->frame == NULL) {
        job_discard(known->probe);
        known->probe = NULL;
    }
}

static void forget_before(const struct known_list *list, size_t *next, pid_t pid)
{
    for (; *next < list->count && list->items[*next].pid < pid; ++*next) {
        job_discard(list->items[*next].probe);
        host_member_free(list->items[*next].member);
    }
}

static void scan(struct host *host)
{
    DIR *proc = opendir("/proc");
    if (proc == NULL) {
        return;
    }
    const struct known_list old = host->known;
    struct known_list fresh = {.items = host->spare.items, .capacity = host->spare.capacity};
    size_t next = 0;
    for (pid_t pid = 0; proc_next_id(&proc, &pid);) {
        struct known_process known = {.pid = pid, .recheck_delay = FIRST_RECHECK};
        forget_before(&old, &next, known.pid);
        known = next < old.count && old.items[next].pid == known.pid ? old.items[next++] : known;
        *ARRAY_ADD(fresh.items, fresh.count, fresh.capacity) = known;
    }
    forget_before(&old, &next, INT32_MAX);
    host->spare = old;
    host->known = fresh;
}

static void take_round(struct host *host)
{
    const double now = clock_monotonic();
    scan(host);
    for (size_t i = 0; i < host->known.count; i++) {
        send_probe(host, &host->known.items[i], now);
    }
    job_pool_wait(host->probes);
    const size_t most = host->known.count;
    ARRAY_GROW(host->members, host->member_capacity, most);
    ARRAY_GROW(host->frames, host->frame_capacity, most);
    struct host_round round = {.frame = host->frame, .processes = host->frames};
    size_t member_count = 0;
    for (struct known_process *known = host->known.items; known < host->known.items + most;
         known++) {
        if (known->probe != NULL) {
            take_probe(host, known);
        }
        if (known->member != NULL) {
            host->members[member_count++] = known->member;
        }
        if (known->member != NULL && known->member->frame != NULL) {
            host->frames[round.process_count++] = known->member->frame;
        }
    }
    host->frame->time = round_to_milliseconds(clock_wall());
    host->frame->uptime = round_to_milliseconds(now - host->started_at);
    host_table_fill(host->frame, host->members, member_count);
    host->listener(&round, host->context);
}

static void *run(void *argument)
{
    struct host *host = argument;
    double interval = fmin(FIRST_INTERVAL, host->options.interval);
    pthread_mutex_lock(&host->mutex);
    while (!host->stopping) {
        pthread_mutex_unlock(&host->mutex);
        take_round(host);
        const double due = clock_monotonic() + interval;
        interval = host->options.interval;
        pthread_mutex_lock(&host->mutex);
        while (!host->stopping && thread_wait_until(&host->woken, &host->mutex, due)) {
        }
    }
    pthread_mutex_unlock(&host->mutex);
    return NULL;
}

static void free_host(struct host *host)
{
    size_t next = 0;
    forget_before(&host->known, &next, INT32_MAX);
    job_pool_free(host->probes);
    free(host->known.items);
    free(host->spare.items);
    free(host->members);
    free(host->frames);
    frame_free(host->frame);
    free(host);
}

struct host *host_start(const struct session_options *options, host_listener *listener,
                        void *context, struct error *err)
{
    struct host *host = memory_alloc(1, sizeof *host);
    host->options = *options;
    host->options.interval = options->interval > 0 ? options->interval : HOST_DEFAULT_INTERVAL;
    host->probes = process_probe_pool(options->source.requests, false, PATIENCE);
    host->listener = listener;
    host->context = context;
    host->started_at = clock_monotonic();
    host->frame = frame_new();
    pthread_mutex_init(&host->mutex, NULL);
    pthread_cond_init(&host->woken, NULL);
    if (!thread_start(&host->thread, run, host, err)) {
        free_host(host);
        return NULL;
    }
    return host;
}

void host_stop(struct host *host)
{
    pthread_mutex_lock(&host->mutex);
    host->stopping = true;
    pthread_cond_signal(&host->woken);
    pthread_mutex_unlock(&host->mutex);
    pthread_join(host->thread, NULL);
    free_host(host);
}
