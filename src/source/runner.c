#include "source/runner.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "frame/catalogue.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define FIRST_RETRY 0.05
#define LONGEST_RETRY 30.0
#define LONGEST_WAIT 10.0
/* A JVM that is frozen or in a long pause holds up a frame, and the end, for only so long. */
#define LONGEST_WAIT_FOR_JVM 1.0
#define LEAST_WAIT_FOR_JVM 0.25
#define CLOSING_TIME 0.25
#define ASKS_THE_JVM (REQUEST_ATTACH | REQUEST_AGENT | REQUEST_NMT_DETAIL)

/* The sampler fills `context` and takes `working` only while `busy` is false. */
struct background {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool busy;
    bool finished; /* `working` holds a sample that has not been taken */
    bool stopping;
    struct source_context context;
    struct process_stat stat;
    struct frame *upstream;
    struct source_report taken;
    bool is_awaited; /* the sampler's own: it has asked for a sample, and not yet taken it */
};

struct runner {
    const struct source_ops *ops;
    _Atomic(void *) state;
    struct source_report working;
    bool has_worked;
    double due; /* in uptime */
    double retry_delay;
    struct background *background;
    _Atomic double give_up_at;
};

struct runner *runner_new(const struct source_ops *ops)
{
    struct runner *runner = memory_alloc(1, sizeof *runner);
    runner->ops = ops;
    runner->working.part = frame_new();
    runner->due = -INFINITY;
    runner->retry_delay = FIRST_RETRY;
    runner->give_up_at = INFINITY;
    return runner;
}

static void close_source(struct runner *runner)
{
    void *state = atomic_exchange(&runner->state, NULL);
    if (state != NULL) {
        runner->ops->close(state);
    }
}

static void give_up_values(struct runner *runner, enum source_state state)
{
    struct source_report *report = &runner->working;
    report->state = state;
    frame_clear(report->part);
    const struct error_line note = error_line(&report->problem);
    for (const char *const *name = runner->ops->provides; name != NULL && *name != NULL; name++) {
        if (catalogue_table(*name) != NULL) {
            table_qualify(frame_begin_table(report->part, *name), QUALITY_ABSENT, note.text);
        } else {
            frame_set_absent(report->part, *name, note.text);
        }
    }
}

static void keep_values_as_stale(struct frame *part)
{
    for (size_t i = 0; i < part->metrics.count; i++) {
        struct scalar *metric = &part->metrics.items[i];
        if (metric->kind != KIND_TEXT) {
            scalar_qualify(metric, QUALITY_STALE, "as last seen before the process ended");
        }
    }
}

static bool is_wanted(const struct runner *runner, const struct source_context *context)
{
    return (runner->ops->needs & ~context->requests) == 0;
}

static bool is_due(const struct runner *runner, const struct source_context *context)
{
    const bool is_off = runner->working.state == SOURCE_OFF;
    if (!is_wanted(runner, context)) {
        return !is_off;
    }
    if (context->last) {
        return runner->state != NULL;
    }
    return is_off || (runner->state != NULL ? source_is_due(context, runner->due)
                                            : context->uptime >= runner->due);
}

static void schedule_next(struct runner *runner, const struct source_context *context)
{
    runner->due =
        runner->ops->period > 0 ? context->uptime + runner->ops->period : (double)-INFINITY;
}

static bool skips_turn(struct runner *runner, const struct source_context *context)
{
    const bool skips = runner->ops->has_work != NULL && runner->working.state == SOURCE_OK &&
                       is_wanted(runner, context) && !context->last &&
                       !runner->ops->has_work(runner->state, context);
    if (skips) {
        schedule_next(runner, context);
    }
    return skips;
}

static bool open_source(struct runner *runner, const struct source_context *context)
{
    runner->state = runner->ops->open(context, &runner->working.problem);
    if (runner->state == NULL) {
        runner->due = context->uptime + runner->retry_delay;
        runner->retry_delay = fmin(runner->retry_delay * 2, LONGEST_RETRY);
        give_up_values(runner, SOURCE_UNAVAILABLE);
    }
    return runner->state != NULL;
}

static void step(struct runner *runner, const struct source_context *context)
{
    struct source_report *report = &runner->working;
    if (!is_wanted(runner, context)) {
        close_source(runner);
        error_set(&report->problem, "the %s source is off", runner->ops->name);
        error_advise(&report->problem, "%s", runner->ops->enabler);
        give_up_values(runner, SOURCE_OFF);
        return;
    }
    if (runner->state == NULL && !open_source(runner, context)) {
        return;
    }
    schedule_next(runner, context);
    if (report->state != SOURCE_OK) {
        frame_clear(report->part);
    }
    struct error problem;
    struct source_context timed = *context;
    timed.lateness = fmax(0, clock_monotonic() - context->clock_origin - context->uptime);
    if (runner->ops->sample(runner->state, &timed, report->part, &problem)) {
        report->state = SOURCE_OK;
        report->problem.cause[0] = report->problem.remedy[0] = '\0';
        runner->has_worked = true;
    } else if (report->state == SOURCE_OK &&
               (context->last || process_is_ending(context->process))) {
        keep_values_as_stale(report->part);
    } else {
        report->problem = problem;
        give_up_values(runner, runner->has_worked ? SOURCE_LOST : SOURCE_UNAVAILABLE);
    }
}

static void *work_in_background(void *argument)
{
    struct runner *runner = argument;
    struct background *background = runner->background;
    pthread_mutex_lock(&background->mutex);
    while (!background->stopping) {
        if (!background->busy) {
            pthread_cond_wait(&background->changed, &background->mutex);
            continue;
        }
        pthread_mutex_unlock(&background->mutex);
        step(runner, &background->context);
        pthread_mutex_lock(&background->mutex);
        background->busy = false;
        background->finished = true;
        pthread_cond_broadcast(&background->changed);
    }
    pthread_mutex_unlock(&background->mutex);
    return NULL;
}

static void free_background(struct runner *runner)
{
    frame_free(runner->background->upstream);
    frame_free(runner->background->taken.part);
    free(runner->background);
    runner->background = NULL;
}

static void start_background(struct runner *runner)
{
    struct background *background = memory_alloc(1, sizeof *background);
    pthread_mutex_init(&background->mutex, NULL);
    pthread_cond_init(&background->changed, NULL);
    background->upstream = frame_new();
    background->taken.part = frame_new();
    runner->background = background;
    if (!thread_start(&background->thread, work_in_background, runner, &runner->working.problem)) {
        free_background(runner);
        give_up_values(runner, SOURCE_UNAVAILABLE);
    }
}

static void take_finished(struct runner *runner)
{
    struct background *background = runner->background;
    if (background->finished && !background->busy) {
        background->finished = false;
        background->taken.state = runner->working.state;
        background->taken.problem = runner->working.problem;
        struct frame *taken = background->taken.part;
        /* Events that this same call has already taken must not be lost. */
        for (size_t i = 0; i < taken->event_count; i++) {
            frame_add_event(runner->working.part, &taken->events[i]);
        }
        frame_copy(taken, runner->working.part);
        runner->working.part->event_count = 0;
    }
}

static void wait_until_idle(const struct runner *runner, const struct source_context *context)
{
    struct background *background = runner->background;
    /* From the frame's start, so that all sources that ask the JVM share the one wait. */
    const bool asks = (runner->ops->needs & ASKS_THE_JVM) != 0 && !context->last;
    const double shared = context->clock_origin + context->uptime + LONGEST_WAIT_FOR_JVM;
    const double now = clock_monotonic();
    const double deadline = asks ? fmax(shared, now + LEAST_WAIT_FOR_JVM) : now + LONGEST_WAIT;
    while (background->busy &&
           thread_wait_until(&background->changed, &background->mutex, deadline)) {
    }
}

static void run_in_background(struct runner *runner, const struct source_context *context,
                              bool wait)
{
    struct background *background = runner->background;
    background->taken.part->event_count = 0;
    pthread_mutex_lock(&background->mutex);
    take_finished(runner);
    if (!background->busy && is_due(runner, context) && !skips_turn(runner, context)) {
        frame_copy(background->upstream, context->upstream);
        background->stat = *context->stat;
        background->context = *context;
        background->context.upstream = background->upstream;
        background->context.stat = &background->stat;
        background->context.activity = NULL;
        background->context.give_up_at = &runner->give_up_at;
        background->busy = true;
        pthread_cond_broadcast(&background->changed);
    }
    if (wait) {
        wait_until_idle(runner, context);
        take_finished(runner);
    }
    background->is_awaited = background->busy;
    pthread_mutex_unlock(&background->mutex);
}

const struct source_report *runner_run(struct runner *runner, const struct source_context *context,
                                       bool wait)
{
    /* A source that stays off never gets a thread. */
    const bool needs_thread = runner->ops->pace == PACE_BACKGROUND && is_wanted(runner, context);
    if (needs_thread && runner->background == NULL) {
        start_background(runner);
    }
    if (runner->background != NULL) {
        run_in_background(runner, context, wait);
    } else if (!needs_thread) {
        runner->working.part->event_count = 0;
        if (is_due(runner, context)) {
            step(runner, context);
        }
    }
    return runner_report(runner);
}

const struct source_report *runner_report(const struct runner *runner)
{
    return runner->background != NULL ? &runner->background->taken : &runner->working;
}

double runner_rests_until(const struct runner *runner, const struct source_context *context)
{
    if (runner->background != NULL || runner->working.state != SOURCE_OK) {
        return INFINITY;
    }
    const double due = runner->ops->period > 0 ? runner->due + LULL_GRACE : (double)INFINITY;
    return runner->ops->rests_until != NULL
               ? fmin(due, runner->ops->rests_until(runner->state, context))
               : due;
}

bool runner_keeps_up(const struct runner *runner)
{
    return runner->background != NULL
               ? runner->background->is_awaited
               : runner->ops->keep_up != NULL && runner->working.state == SOURCE_OK;
}

static bool has_news(const struct runner *runner)
{
    struct background *background = runner->background;
    pthread_mutex_lock(&background->mutex);
    const bool differs = background->finished && !background->busy &&
                         (runner->working.state != background->taken.state ||
                          !frame_is_unchanged(runner->working.part, background->taken.part));
    const bool is_busy = background->busy;
    pthread_mutex_unlock(&background->mutex);
    return differs || is_busy;
}

bool runner_keep_up(struct runner *runner, const struct source_context *context,
                    struct patch *patch)
{
    return runner->background != NULL ? !has_news(runner)
                                      : runner->ops->keep_up(runner->state, context, patch);
}

void runner_tend(struct runner *runner, const struct source_context *context)
{
    const struct background *background = runner->background;
    if (background != NULL &&
        (background->is_awaited || (!context->is_idle && context->uptime >= runner->due))) {
        run_in_background(runner, context, false);
    }
}

void runner_hurry(struct runner *runner)
{
    runner->due = -INFINITY;
}

void runner_free(struct runner *runner)
{
    struct background *background = runner->background;
    if (background != NULL) {
        runner->give_up_at = clock_monotonic() + CLOSING_TIME;
        pthread_mutex_lock(&background->mutex);
        background->stopping = true;
        pthread_cond_broadcast(&background->changed);
        pthread_mutex_unlock(&background->mutex);
        pthread_join(background->thread, NULL);
        free_background(runner);
    }
    close_source(runner);
    frame_free(runner->working.part);
    free(runner);
}

void *runner_source_state(const struct runner *runner)
{
    return runner->state;
}

const char *source_state_name(enum source_state state)
{
    static const char *const names[] = {
        [SOURCE_STARTING] = "starting",       [SOURCE_OK] = "ok",     [SOURCE_OFF] = "off",
        [SOURCE_UNAVAILABLE] = "unavailable", [SOURCE_LOST] = "lost",
    };
    return names[state];
}
