#include "session/input/sampler_thread.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "source/sampler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

/* A sampler is seldom slow and has a last frame to give; a pipe may well be silent for ever. */
#define SAMPLER_PATIENCE 5.0
#define PIPE_PATIENCE 0.1
enum { MAX_WATCHED = 48, MAX_PROBLEMS = 4 };

struct watched {
    struct expression *expression;
    struct expression_state *state;
};

struct pump {
    struct intake *intake;
    struct ring *ring;
    double time; /* of the latest frame */
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t ending;
    struct watched watched[MAX_WATCHED];
    size_t watched_count;
    int ready_fd; /* -1 once nobody listens */
    bool ended;
    bool orphaned; /* the thread must free the pump */
    struct error problems[MAX_PROBLEMS];
    size_t problem_count;
};

struct pump *pump_new(struct intake *intake, struct ring *ring)
{
    struct pump *pump = memory_alloc(1, sizeof *pump);
    pump->intake = intake;
    pump->ring = ring;
    pump->time = NAN;
    pump->ready_fd = -1;
    pthread_mutex_init(&pump->lock, NULL);
    pthread_cond_init(&pump->ending, NULL);
    return pump;
}

static void destroy(struct pump *pump)
{
    intake_close(pump->intake);
    if (pump->ring != NULL) {
        history_close(ring_history(pump->ring));
    }
    for (size_t i = 0; i < pump->watched_count; i++) {
        expression_state_free(pump->watched[i].state);
        expression_free(pump->watched[i].expression);
    }
    pthread_cond_destroy(&pump->ending);
    pthread_mutex_destroy(&pump->lock);
    free(pump);
}

void pump_free(struct pump *pump)
{
    const bool started = pump->started;
    const pthread_t thread = pump->thread;
    intake_disown(pump->intake);
    pthread_mutex_lock(&pump->lock);
    const bool orphaned = started && !pump->ended;
    pump->orphaned = orphaned;
    pump->ready_fd = -1;
    pthread_mutex_unlock(&pump->lock);
    if (orphaned) {
        pthread_detach(thread);
        return;
    }
    if (started) {
        pthread_join(thread, NULL);
    }
    destroy(pump);
}

/* With the lock held. */
static void announce(struct pump *pump)
{
    if (pump->ready_fd >= 0) {
        eventfd_write(pump->ready_fd, 1);
    }
}

static void report(struct pump *pump, const struct error *problem)
{
    pthread_mutex_lock(&pump->lock);
    if (pump->problem_count < MAX_PROBLEMS) {
        pump->problems[pump->problem_count++] = *problem;
    }
    pthread_mutex_unlock(&pump->lock);
}

static void keep(struct pump *pump, const struct frame *frame)
{
    if (pump->ring == NULL) {
        return;
    }
    ring_add(pump->ring, frame);
    pump->time = frame_axis_time(frame, pump->time);
    pthread_mutex_lock(&pump->lock);
    for (size_t i = 0; i < pump->watched_count; i++) {
        const struct watched *watched = &pump->watched[i];
        ring_add_number(pump->ring, expression_source(watched->expression),
                        expression_step(watched->state, frame, pump->time).number);
    }
    announce(pump);
    pthread_mutex_unlock(&pump->lock);
}

enum session_step pump_next(struct pump *pump, const struct frame **frame, struct error *err)
{
    const enum session_step step = intake_next(pump->intake, frame, err);
    struct sampler *sampler = intake_sampler(pump->intake);
    for (struct error notice; sampler != NULL && sampler_take_notice(sampler, &notice);) {
        report(pump, &notice);
    }
    if (step == SESSION_FRAME) {
        keep(pump, *frame);
    } else if (!pump->started) {
        pump->ended = true;
    }
    return step;
}

void pump_feed(struct pump *pump, const struct frame *frame)
{
    keep(pump, intake_complete(pump->intake, frame));
}

static void *run(void *argument)
{
    struct pump *pump = argument;
    const struct frame *frame = NULL;
    struct error err = {0};
    enum session_step step = SESSION_FRAME;
    while (step == SESSION_FRAME) {
        step = pump_next(pump, &frame, &err);
    }
    if (step == SESSION_FAILED) {
        report(pump, &err);
    }
    pthread_mutex_lock(&pump->lock);
    pump->ended = true;
    const bool orphaned = pump->orphaned;
    announce(pump);
    pthread_cond_signal(&pump->ending);
    pthread_mutex_unlock(&pump->lock);
    if (orphaned) {
        destroy(pump);
    }
    return NULL;
}

bool pump_start(struct pump *pump, int ready_fd, struct error *err)
{
    pump->ready_fd = ready_fd;
    pump->started = true;
    if (!thread_start(&pump->thread, run, pump, err)) {
        pump->started = false;
        return false;
    }
    return true;
}

void pump_stop(struct pump *pump)
{
    intake_stop(pump->intake);
    const double deadline =
        clock_monotonic() +
        (intake_sampler(pump->intake) != NULL ? SAMPLER_PATIENCE : PIPE_PATIENCE);
    pthread_mutex_lock(&pump->lock);
    while (pump->started && !pump->ended &&
           thread_wait_until(&pump->ending, &pump->lock, deadline)) {
    }
    pthread_mutex_unlock(&pump->lock);
}

bool pump_has_ended(struct pump *pump)
{
    pthread_mutex_lock(&pump->lock);
    const bool ended = pump->ended;
    pthread_mutex_unlock(&pump->lock);
    return ended;
}

bool pump_take_problem(struct pump *pump, struct error *problem)
{
    pthread_mutex_lock(&pump->lock);
    const bool any = pump->problem_count > 0;
    if (any) {
        *problem = pump->problems[0];
        memmove(pump->problems, pump->problems + 1, --pump->problem_count * sizeof *problem);
    }
    pthread_mutex_unlock(&pump->lock);
    return any;
}

void pump_watch(struct pump *pump, const struct expression *expression)
{
    pthread_mutex_lock(&pump->lock);
    size_t index = 0;
    while (index < pump->watched_count &&
           !text_equals(expression_source(pump->watched[index].expression),
                        expression_source(expression))) {
        index++;
    }
    if (index == pump->watched_count && index < MAX_WATCHED) {
        struct expression *copy = expression_copy(expression);
        pump->watched[pump->watched_count++] = (struct watched){copy, expression_state_new(copy)};
    }
    pthread_mutex_unlock(&pump->lock);
}
