#include "session/input/frame_input.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/thread.h"
#include "history/memory_history.h"
#include "source/file/file_source.h"
#include "source/sampler.h"
#include "view/alerts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Slow sources join at the second frame, which a screen should not have to wait long for. */
#define SECOND_FRAME_DELAY 0.25
#define LONGEST_WAIT 3600.0
/* A sampler is seldom slow and has a last frame to give; a pipe may well be silent for ever. */
#define SAMPLER_PATIENCE 5.0
#define PIPE_PATIENCE 0.1
enum { MAX_WAITING_MARKS = 16, MAX_WATCHED = 48, MAX_PROBLEMS = 4, FRAMES_PER_STOP_CHECK = 64 };

struct watched {
    struct expression *expression;
    struct expression_state *state;
};

struct frame_input {
    struct session_options options;
    struct memory_history *ring;
    struct sampler *sampler;
    struct file_source *file;
    struct file_set *set; /* that `file` owns */
    bool has_told_of_damage;
    int quit_fd;
    int stop_fd; /* the caller's */
    int exit_fd; /* readable once the process has ended, where the kernel can tell */
    int wait_fd; /* these three in one set, which is cheaper to wait for than a list */

    struct frame *frame; /* the latest: the source's own, or `copy` */
    struct frame *copy;
    uint64_t count;
    double time;  /* of the latest frame */
    double began; /* a process: by the monotonic clock. A file: the time of its first frame */
    double due;
    double wanted_by; /* in uptime */
    bool is_last_turn;
    bool is_exhausted;
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t ending;
    struct alerts *alerts;
    struct event marks[MAX_WAITING_MARKS];
    size_t mark_count;
    struct watched watched[MAX_WATCHED];
    size_t watched_count;
    int ready_fd; /* -1 once nobody listens */
    bool ended;
    bool orphaned; /* the thread must free it */
    struct error problems[MAX_PROBLEMS];
    size_t problem_count;
};

void frame_input_keep_history(struct frame_input *input, size_t bytes)
{
    input->ring = bytes > 0 ? memory_history_new(bytes) : NULL;
}

static bool wake_on(const struct frame_input *input, int fd, uint32_t flags)
{
    struct epoll_event event = {.events = EPOLLIN | flags, .data.fd = fd};
    return epoll_ctl(input->wait_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

struct frame_input *frame_input_new(const struct session_options *options)
{
    struct frame_input *input = memory_alloc(1, sizeof *input);
    input->options = *options;
    input->stop_fd = input->exit_fd = input->wait_fd = input->ready_fd = -1;
    input->quit_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    input->frame = input->copy = frame_new();
    input->time = NAN;
    frame_input_keep_history(input, options->history_bytes);
    input->alerts =
        options->alert_count > 0 ? alerts_new(options->alerts, options->alert_count) : NULL;
    pthread_mutex_init(&input->lock, NULL);
    pthread_cond_init(&input->ending, NULL);
    return input;
}

bool frame_input_open_process(struct frame_input *input, pid_t pid, struct error *err)
{
    input->wait_fd = epoll_create1(EPOLL_CLOEXEC);
    if (input->quit_fd < 0 || input->wait_fd < 0 || !wake_on(input, input->quit_fd, 0)) {
        return error_set_errno(err, "cannot open a descriptor");
    }
    input->options.source.interval = input->options.interval;
    /* No alert fires on a stale table. */
    for (size_t i = 0; i < input->options.alert_count; i++) {
        const struct alert_rule *rule = &input->options.alerts[i];
        input->options.source.fresh_threads |=
            rule->enabled && (expression_facts(rule->when)->reads & READS_TABLES) != 0;
    }
    input->sampler = sampler_open(pid, &input->options.source, err);
    input->exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
    wake_on(input, input->exit_fd, EPOLLONESHOT);
    return input->sampler != NULL;
}

struct file_status frame_input_file_status(const struct frame_input *input)
{
    return input->file != NULL ? file_source_status(input->file) : (struct file_status){0};
}

double frame_input_progress(const struct frame_input *input)
{
    return atomic_load(&input->set->progress);
}

bool frame_input_open_files(struct frame_input *input, struct file_set *set, struct error *err)
{
    input->file = file_source_open(set, err);
    input->set = input->file != NULL ? set : NULL;
    if (input->file != NULL && input->options.source.show_secrets) {
        file_source_show_secrets(input->file);
    }
    return input->file != NULL;
}

static void destroy(struct frame_input *input)
{
    sampler_close(input->sampler);
    if (input->file != NULL) {
        file_source_close(input->file);
    }
    history_close(frame_input_history(input));
    for (size_t i = 0; i < input->watched_count; i++) {
        expression_state_free(input->watched[i].state);
        expression_free(input->watched[i].expression);
    }
    file_close(&input->quit_fd);
    file_close(&input->exit_fd);
    file_close(&input->wait_fd);
    frame_free(input->copy);
    pthread_cond_destroy(&input->ending);
    pthread_mutex_destroy(&input->lock);
    free(input);
}

void frame_input_free(struct frame_input *input)
{
    const bool started = input->started;
    const pthread_t thread = input->thread;
    pthread_mutex_lock(&input->lock);
    /* The rules may be freed while a read still blocks. */
    if (input->alerts != NULL) {
        alerts_free(input->alerts);
        input->alerts = NULL;
    }
    const bool orphaned = started && !input->ended;
    input->orphaned = orphaned;
    input->ready_fd = -1;
    pthread_mutex_unlock(&input->lock);
    if (orphaned) {
        pthread_detach(thread);
        return;
    }
    if (started) {
        pthread_join(thread, NULL);
    }
    destroy(input);
}

/* With the lock held. */
static void announce(struct frame_input *input)
{
    if (input->ready_fd >= 0) {
        eventfd_write(input->ready_fd, 1);
    }
}

static void report(struct frame_input *input, const struct error *problem)
{
    pthread_mutex_lock(&input->lock);
    if (input->problem_count < MAX_PROBLEMS) {
        input->problems[input->problem_count++] = *problem;
    }
    pthread_mutex_unlock(&input->lock);
}

static void complete(struct frame_input *input, struct frame *frame)
{
    input->frame = frame;
    input->time = history_axis_time(frame, input->time);
    input->count++;
    pthread_mutex_lock(&input->lock);
    if (input->alerts != NULL) {
        alerts_step(input->alerts, frame, input->time);
    }
    for (size_t i = 0; i < input->mark_count; i++) {
        input->marks[i].start = input->time;
        frame_add_event(frame, &input->marks[i]);
    }
    input->mark_count = 0;
    pthread_mutex_unlock(&input->lock);
}

static void keep(struct frame_input *input)
{
    if (input->ring == NULL) {
        return;
    }
    memory_history_add(input->ring, input->frame);
    pthread_mutex_lock(&input->lock);
    for (size_t i = 0; i < input->watched_count; i++) {
        const struct watched *watched = &input->watched[i];
        memory_history_add_number(
            input->ring, expression_source(watched->expression),
            expression_step(watched->state, input->frame, input->time).number);
    }
    announce(input);
    pthread_mutex_unlock(&input->lock);
}

void frame_input_feed(struct frame_input *input, const struct frame *frame)
{
    frame_copy(input->copy, frame);
    complete(input, input->copy);
    keep(input);
}

/* False when the end is asked for first. */
static bool wait_until(const struct frame_input *input, double due)
{
    struct epoll_event events[3];
    int ready = 0;
    do {
        const double left = fmin(LONGEST_WAIT, fmax(0, due - clock_monotonic()));
        ready = epoll_wait(input->wait_fd, events, COUNT_OF(events), (int)ceil(left * 1000));
    } while (ready <= 0 && clock_monotonic() < due);
    return ready <= 0 || (ready == 1 && events[0].data.fd == input->exit_fd);
}

/* Keeps to the beat, but samples that were missed, as in a suspension, are not made up for. */
static void schedule_next(struct frame_input *input)
{
    const struct session_options *options = &input->options;
    const bool hurried = input->count == 1 && !options->source.patient;
    const double now = clock_monotonic();
    input->due += hurried ? fmin(options->interval, SECOND_FRAME_DELAY) : options->interval;
    if (input->due < now) {
        input->due = now + options->interval / 2;
    }
}

/* Waits for the next sample's turn. False when it is to be the last. */
static bool await_turn(struct frame_input *input)
{
    const struct session_options *options = &input->options;
    const double end = options->duration > 0 ? input->began + options->duration : (double)INFINITY;
    /* Rounding in the sum of intervals must not leave a sliver of time for one more frame. */
    const bool reaches_end = input->due > end - options->interval / 100;
    return wait_until(input, reaches_end ? end : input->due) && !reaches_end;
}

/* Until the frames must be made. Most of that work is in the first, when the caches are cold. */
static void take_turns(struct frame_input *input)
{
    for (uint64_t count = input->count + 1;; count++) {
        input->is_last_turn = (count > 1 && !await_turn(input)) || count == input->options.count;
        if (input->is_last_turn) {
            sampler_finish(input->sampler);
        }
        if (!sampler_look(input->sampler, input->wanted_by - input->options.interval)) {
            return;
        }
        schedule_next(input);
    }
}

static enum session_step next_sample(struct frame_input *input)
{
    const bool first = input->count == 0;
    if (!sampler_has_frame(input->sampler)) {
        take_turns(input);
    }
    struct frame *sample = sampler_sample(input->sampler);
    if (sample == NULL) {
        return SESSION_END;
    }
    if (first) {
        input->began = input->due = clock_monotonic();
    }
    complete(input, sample);
    if (sampler_has_frame(input->sampler)) {
        keep(input);
        return SESSION_FRAME;
    }
    const char *state = frame_text(sample, "process.state");
    input->is_exhausted = input->is_last_turn || (state != NULL && text_equals(state, "exited"));
    if (input->is_exhausted) {
        sampler_flush_events(input->sampler, input->frame);
    }
    for (struct error notice; sampler_take_notice(input->sampler, &notice);) {
        report(input, &notice);
    }
    schedule_next(input);
    keep(input);
    return SESSION_FRAME;
}

static void tell_of_file(struct frame_input *input)
{
    const struct file_status status = file_source_status(input->file);
    if (status.notice != NULL && input->count == 0) {
        report(input, status.notice);
    }
    if (status.damage != NULL && !input->has_told_of_damage) {
        struct error warning = *status.damage;
        error_advise(&warning, "what comes before that is read");
        report(input, &warning);
        input->has_told_of_damage = true;
    }
}

static enum session_step next_from_file(struct frame_input *input, struct error *err)
{
    if (input->count % FRAMES_PER_STOP_CHECK == FRAMES_PER_STOP_CHECK - 1 &&
        (stop_is_asked(input->quit_fd) || stop_is_asked(input->stop_fd))) {
        return SESSION_END;
    }
    struct frame *frame = NULL;
    const enum file_step step = file_source_next(input->file, &frame, err);
    if (step != FILE_FAILED && (input->count == 0 || step == FILE_END)) {
        tell_of_file(input);
    }
    if (step != FILE_FRAME) {
        return step == FILE_END ? SESSION_END : SESSION_FAILED;
    }
    const double time = history_axis_time(frame, input->time);
    if (input->count == 0) {
        input->began = time;
    }
    if (input->options.duration > 0 && time > input->began + input->options.duration) {
        return SESSION_END;
    }
    complete(input, frame);
    keep(input);
    input->is_exhausted = input->count == input->options.count;
    return SESSION_FRAME;
}

enum session_step frame_input_next(struct frame_input *input, const struct frame **frame,
                                   struct error *err)
{
    const enum session_step step = input->is_exhausted      ? SESSION_END
                                   : input->sampler != NULL ? next_sample(input)
                                   : input->file != NULL    ? next_from_file(input, err)
                                                            : SESSION_END;
    input->is_exhausted = input->is_exhausted || step != SESSION_FRAME;
    if (step != SESSION_FRAME && !input->started) {
        input->ended = true;
    }
    *frame = input->frame;
    return step;
}

void frame_input_stop_when_readable(struct frame_input *input, int fd)
{
    input->stop_fd = fd;
    wake_on(input, fd, 0);
}

void frame_input_want_by(struct frame_input *input, double uptime)
{
    input->wanted_by = uptime;
}

struct sampler *frame_input_sampler(const struct frame_input *input)
{
    return input->sampler;
}

struct history *frame_input_history(const struct frame_input *input)
{
    return input->ring != NULL ? memory_history_base(input->ring) : NULL;
}

static void *run(void *argument)
{
    struct frame_input *input = argument;
    const struct frame *frame = NULL;
    struct error err = {0};
    enum session_step step = SESSION_FRAME;
    while (step == SESSION_FRAME) {
        step = frame_input_next(input, &frame, &err);
    }
    if (step == SESSION_FAILED) {
        report(input, &err);
    }
    pthread_mutex_lock(&input->lock);
    input->ended = true;
    const bool orphaned = input->orphaned;
    announce(input);
    pthread_cond_signal(&input->ending);
    pthread_mutex_unlock(&input->lock);
    if (orphaned) {
        destroy(input);
    }
    return NULL;
}

bool frame_input_start(struct frame_input *input, int ready_fd, struct error *err)
{
    input->ready_fd = ready_fd;
    input->started = true;
    if (!thread_start(&input->thread, run, input, err)) {
        input->started = false;
        return false;
    }
    return true;
}

void frame_input_stop(struct frame_input *input)
{
    eventfd_write(input->quit_fd, 1);
    if (input->set != NULL) {
        atomic_store(&input->set->is_abandoned, true);
    }
    const double deadline =
        clock_monotonic() + (input->sampler != NULL ? SAMPLER_PATIENCE : PIPE_PATIENCE);
    pthread_mutex_lock(&input->lock);
    while (input->started && !input->ended &&
           thread_wait_until(&input->ending, &input->lock, deadline)) {
    }
    pthread_mutex_unlock(&input->lock);
}

bool frame_input_has_ended(struct frame_input *input)
{
    pthread_mutex_lock(&input->lock);
    const bool ended = input->ended;
    pthread_mutex_unlock(&input->lock);
    return ended;
}

bool frame_input_take_problem(struct frame_input *input, struct error *problem)
{
    pthread_mutex_lock(&input->lock);
    const bool any = input->problem_count > 0;
    if (any) {
        *problem = input->problems[0];
        memmove(input->problems, input->problems + 1, --input->problem_count * sizeof *problem);
    }
    pthread_mutex_unlock(&input->lock);
    return any;
}

void frame_input_watch(struct frame_input *input, const struct expression *expression)
{
    pthread_mutex_lock(&input->lock);
    size_t index = 0;
    while (index < input->watched_count &&
           !text_equals(expression_source(input->watched[index].expression),
                        expression_source(expression))) {
        index++;
    }
    if (index == input->watched_count && index < MAX_WATCHED) {
        struct expression *copy = expression_copy(expression);
        input->watched[input->watched_count++] = (struct watched){copy, expression_state_new(copy)};
    }
    pthread_mutex_unlock(&input->lock);
}

bool frame_input_mark(struct frame_input *input, const char *name)
{
    pthread_mutex_lock(&input->lock);
    const bool room = input->mark_count < MAX_WAITING_MARKS;
    if (room) {
        input->marks[input->mark_count++] = event_make(EVENT_MARK, name, NAN, NAN);
    }
    pthread_mutex_unlock(&input->lock);
    return room;
}
