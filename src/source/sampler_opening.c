/* Takes hold of a process, once it shows that it is a target, and lets go of it. */
#include "source/sampler_state.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/runtimes.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define START_UP_WAIT 5.0
#define START_UP_POLL 0.005

struct source_context sampler_context(const struct sampler *sampler)
{
    const double now = clock_monotonic();
    const uint32_t shown = on_screen_tables(&sampler->on_screen, now);
    return (struct source_context){
        .shown = shown,
        .shown_region =
            (shown & SHOWN_BIT(SHOWN_REGION)) != 0 ? sampler->on_screen.region : (double)NAN,
        .idle_until = lull_idle_until(&sampler->lull),
        .kept_until = sampler->lull.kept_at,
        .is_late = sampler->vitals.is_late,
        .activity = &sampler->vitals.activity,
        .wanted_sightings = timeline_wanted_sightings(sampler->timeline),
        .process = &sampler->process,
        .options = &sampler->options,
        .runtime = sampler->runtime,
        .clock_origin = sampler->origin,
        .clock_lag = sampler->clock_lag,
        .requests = sampler->requests,
        .uptime = round_to_milliseconds(now - sampler->origin),
        .stat = &sampler->vitals.stat,
        .upstream = sampler->frame,
    };
}

static bool shows_a_target(const struct frame *frame)
{
    return frame->counters.count > 0 || frame_text(frame, "gc.collector") != NULL;
}

/* On failure, the first source's reason stands: the others are its fallbacks. */
static bool identify(struct sampler *sampler, struct error *err)
{
    struct source_context context = sampler_context(sampler);
    bool explained = false;
    merge_begin(&sampler->merge, sampler->frame);
    for (size_t i = 0; i < sampler->sources.count && !shows_a_target(sampler->frame); i++) {
        if (sampler->sources.entries[i].identifies &&
            source_set_applies(&sampler->sources, i, &context)) {
            const struct source_report *report =
                runner_run(sampler->sources.runners[i], &context, true);
            merge_add(&sampler->merge, sampler->frame, report->part);
            runner_hurry(sampler->sources.runners[i]);
            *err = explained ? *err : report->problem;
            explained = true;
        }
    }
    return shows_a_target(sampler->frame);
}

static void wait_for_start_up(const struct sampler *sampler, struct mapped_files *files)
{
    const double deadline = clock_monotonic() + START_UP_WAIT;
    while (runtime_detect(&sampler->process, files, NULL) == READINESS_STARTING &&
           !sampler->options.light &&
           clock_boot() - sampler->process.start_time < 2 * START_UP_WAIT &&
           clock_monotonic() < deadline) {
        clock_sleep(START_UP_POLL);
    }
}

/* With no counter file to say so, a JVM shows that it is ready only by being readable. */
static bool identify_patiently(struct sampler *sampler, struct error *err)
{
    bool identified = identify(sampler, err);
    const bool may_be_starting = sampler->runtime->ops->is_managed && !sampler->options.light &&
                                 (sampler->requests & REQUEST_READ_MEMORY) != 0;
    while (!identified) {
        if (!may_be_starting || clock_boot() - sampler->process.start_time > START_UP_WAIT ||
            process_is_ending(&sampler->process)) {
            return false;
        }
        clock_sleep(10 * START_UP_POLL);
        identified = identify(sampler, err);
    }
    return true;
}

static void open_runtime(struct sampler *sampler, const struct mapped_files *files)
{
    sampler->runtime = runtime_open(files, &sampler->options);
    const struct runtime_ops *ops = sampler->runtime->ops;
    vitals_open(&sampler->vitals, &sampler->process, ops->is_clockwork, sampler->options.light);
    sampler->timeline = timeline_new(ops->totals_of);
    source_set_open(&sampler->sources, ops, sampler->frame);
}

static bool take_hold(struct sampler *sampler, struct error *err)
{
    const struct process *process = &sampler->process;
    struct mapped_files files;
    wait_for_start_up(sampler, &files);
    if (!process_stat_read(process, &sampler->vitals.stat) && errno != ENOENT && errno != ESRCH) {
        return error_set_errno(err, "cannot read process %d", process->pid);
    }
    if (process_has_exited(process)) {
        error_set(err, "process %d has exited", process->pid);
        return error_advise(err, "'heaptop list' shows what can be watched");
    }
    sampler->origin = clock_monotonic() - (clock_boot() - process->start_time);
    open_runtime(sampler, &files);
    struct error problem;
    if (!identify_patiently(sampler, &problem) && !sampler->options.any_process) {
        *err = problem;
        return false;
    }
    struct process_stat now;
    if (shows_a_target(sampler->frame) && process_stat_read(process, &now)) {
        sampler->stack_start = now.stack_start;
    }
    const struct source_context context = sampler_context(sampler);
    sampler->origin = sampler->runtime->ops->clock_origin(&context);
    return true;
}

static void learn_command_line(struct sampler *sampler)
{
    struct buffer words = {0};
    if (process_read(&sampler->process, "cmdline", &words)) {
        masker_learn_command_line(&sampler->masker, buffer_text(&words), words.length);
    }
    buffer_free(&words);
}

struct sampler *sampler_open(pid_t pid, const struct source_options *options, struct error *err)
{
    struct sampler *sampler = memory_alloc(1, sizeof *sampler);
    if (!process_open(&sampler->process, pid, err)) {
        free(sampler);
        return NULL;
    }
    sampler->options = *options;
    sampler->requests = options->requests;
    sampler->patch.frame = sampler->frame = frame_new();
    exit_watch_open(&sampler->exit_watch, &sampler->process);
    if (!take_hold(sampler, err)) {
        sampler_close(sampler);
        return NULL;
    }
    learn_command_line(sampler);
    return sampler;
}

void sampler_close(struct sampler *sampler)
{
    if (sampler == NULL) {
        return;
    }
    source_set_close(&sampler->sources);
    if (sampler->runtime != NULL) {
        sampler->runtime->ops->close(sampler->runtime);
    }
    exit_watch_close(&sampler->exit_watch);
    derived_metrics_free(&sampler->derived);
    masker_free(&sampler->masker);
    public_names_free(&sampler->public_names);
    timeline_free(sampler->timeline);
    merge_free(&sampler->merge);
    patch_free(&sampler->patch);
    frame_free(sampler->frame);
    vitals_close(&sampler->vitals);
    process_close(&sampler->process);
    free(sampler);
}
