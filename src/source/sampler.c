#include "source/sampler.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/derived_metrics.h"
#include "source/events/timeline.h"
#include "source/events/timeline_totals.h"
#include "source/interruption.h"
#include "source/linux/exit_cause.h"
#include "source/lull.h"
#include "source/masking/masker.h"
#include "source/masking/public_names.h"
#include "source/merge.h"
#include "source/runtimes.h"
#include "source/source_set.h"
#include "source/vitals.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define START_UP_WAIT 5.0
#define START_UP_POLL 0.005
#define ENDING_REFRESH 2.0
/* A command that takes no more than these has no use for knowing which threads run. */
enum { FIRST_FRAMES = 4 };
/* A background source that has had work may have more in the next frames, so those do not wait. */
#define PROMPT_TIME 0.3
/* After so long, as when the frames before could not be written, other threads may have run. */
#define LOOK_LIFETIME 0.05
enum { LONGEST_PATCH = 4096 };
enum { KEPT_STEADY = 1, KEPT_LATE = 2 };

struct sampler {
    struct process process;
    struct vitals vitals;
    struct lull lull;
    struct runtime *runtime;
    struct source_set sources;
    struct source_options options;
    _Atomic uint32_t requests;
    uint32_t sampled_requests; /* those of the last frame that was sampled */
    uint32_t sampled_shown;
    struct on_screen on_screen;
    double origin; /* of the target's uptime, on the monotonic clock */
    double clock_lag;
    uint64_t frame_count;
    bool ended;
    bool is_finishing;
    uint64_t stack_start; /* of the program that was identified; 0 when any will do */
    struct interruption interruption;
    struct frame *frame;
    struct patch patch; /* the frames that were kept, and have yet to be made */
    bool owes_sample;   /* after those */
    double looked_at;   /* in uptime */
    double prompt_until;
    struct merge merge;
    struct timeline *timeline;
    struct derived_metrics derived;
    struct masker masker;
    struct public_names public_names;
    struct exit_watch exit_watch;
    double exit_watch_due;
};

static struct source_context make_context(const struct sampler *sampler)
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
    struct source_context context = make_context(sampler);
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

static void wait_for_start_up(const struct sampler *sampler)
{
    const double deadline = clock_monotonic() + START_UP_WAIT;
    while (clock_boot() - sampler->process.start_time < 2 * START_UP_WAIT &&
           runtime_detect(&sampler->process, NULL) == READINESS_STARTING &&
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

static void open_runtime(struct sampler *sampler)
{
    sampler->runtime = runtime_open(&sampler->process, &sampler->options);
    const struct runtime_ops *ops = sampler->runtime->ops;
    vitals_open(&sampler->vitals, &sampler->process, ops->is_clockwork, sampler->options.light);
    sampler->timeline = timeline_new(ops->totals_of);
    source_set_open(&sampler->sources, ops, sampler->frame);
}

static bool take_hold(struct sampler *sampler, struct error *err)
{
    const struct process *process = &sampler->process;
    if (!sampler->options.light) {
        wait_for_start_up(sampler);
    }
    if (!process_stat_read(process, &sampler->vitals.stat) && errno != ENOENT && errno != ESRCH) {
        return error_set_errno(err, "cannot read process %d", process->pid);
    }
    if (process_has_exited(process)) {
        error_set(err, "process %d has exited", process->pid);
        return error_advise(err, "'heaptop list' shows what can be watched");
    }
    sampler->origin = clock_monotonic() - (clock_boot() - process->start_time);
    open_runtime(sampler);
    struct error problem;
    if (!identify_patiently(sampler, &problem) && !sampler->options.any_process) {
        *err = problem;
        return false;
    }
    struct process_stat now;
    if (shows_a_target(sampler->frame) && process_stat_read(process, &now)) {
        sampler->stack_start = now.stack_start;
    }
    const struct source_context context = make_context(sampler);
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

static bool takes_part(const struct sampler *sampler, size_t index)
{
    const struct source_ops *ops = sampler->sources.entries[index].ops;
    if (runner_source_state(sampler->sources.runners[index]) != NULL) {
        return true;
    }
    if (sampler->options.counters_only || (sampler->options.light && !ops->light)) {
        return false;
    }
    return ops->pace == PACE_AT_ONCE || sampler->frame_count > 0 || sampler->options.patient;
}

static void run_sources(struct sampler *sampler, struct source_context *context)
{
    struct runtime *runtime = sampler->runtime;
    const bool wait = context->last || (sampler->options.patient && sampler->frame_count == 0);
    merge_begin(&sampler->merge, sampler->frame);
    for (size_t i = 0; i < sampler->sources.count; i++) {
        if (!takes_part(sampler, i) || !source_set_applies(&sampler->sources, i, context)) {
            continue;
        }
        const struct frame *part = runner_run(sampler->sources.runners[i], context, wait)->part;
        merge_add(&sampler->merge, sampler->frame, part);
        if (part->counters.count > 0 && runtime->ops->clock_lag != NULL) {
            sampler->clock_lag = context->clock_lag =
                runtime->ops->clock_lag(runtime, &sampler->frame->counters, context->uptime);
        }
        timeline_take(sampler->timeline, i, part);
    }
}

static bool was_replaced(const struct sampler *sampler)
{
    return sampler->stack_start != 0 && sampler->vitals.stat.stack_start != 0 &&
           sampler->vitals.stat.stack_start != sampler->stack_start;
}

static struct event describe_exit(struct sampler *sampler)
{
    if (was_replaced(sampler)) {
        struct event exit = event_make(EVENT_EXIT, "Exited", sampler->frame->uptime, NAN);
        exit.exact = false;
        text_copy(exit.cause, sizeof exit.cause, "replaced by another program");
        return exit;
    }
    return exit_watch_describe(&sampler->exit_watch, &sampler->process,
                               source_set_departure(&sampler->sources), sampler->frame->uptime);
}

static void add_exit(struct sampler *sampler)
{
    const struct event exit = describe_exit(sampler);
    frame_add_event(sampler->frame, &exit);
    frame_set_text(sampler->frame, "process.state", "exited");
}

/* Out of descriptors, say, the process is not taken for dead. */
static bool notice_end(struct sampler *sampler)
{
    vitals_read_stat(&sampler->vitals);
    return sampler->vitals.is_old ? process_is_ending(&sampler->process) : was_replaced(sampler);
}

static void set_times(struct frame *frame, const struct source_context *context)
{
    frame->time = round_to_milliseconds(clock_wall());
    frame->uptime = context->uptime;
    frame->pid = context->process->pid;
}

static bool wants_threads(const struct sampler *sampler)
{
    const uint32_t shown = on_screen_tables(&sampler->on_screen, clock_monotonic());
    return sampler->ended || sampler->is_finishing || sampler->options.fresh_threads ||
           (shown & (SHOWN_BIT(SHOWN_THREADS) | SHOWN_BIT(SHOWN_STACKS))) != 0 ||
           (sampler->requests & (REQUEST_STACKS | REQUEST_FRAMES)) != 0;
}

static bool has_same_threads(struct sampler *sampler)
{
    const uint64_t threads = sampler->vitals.stat.threads;
    return !notice_end(sampler) && !sampler->vitals.is_old &&
           sampler->vitals.stat.threads == threads;
}

/* True when the last frame, brought up to date, will do for this one. */
static bool keep_frame(struct sampler *sampler)
{
    const uint32_t passive = REQUEST_READ_MEMORY | REQUEST_PUBLIC_NAMES;
    const uint32_t keen = SHOWN_BIT(SHOWN_STACKS) | SHOWN_BIT(SHOWN_REGION);
    struct source_context context = make_context(sampler);
    const bool is_disturbed = sampler->runtime->ops->is_clockwork == NULL ||
                              context.requests != sampler->sampled_requests ||
                              (context.requests & ~passive) != 0 ||
                              context.shown != sampler->sampled_shown ||
                              (context.shown & keen) != 0 || sampler->is_finishing;
    const enum lull_kind kind =
        lull_begin(&sampler->lull, context.activity, is_disturbed, context.uptime);
    context.is_idle = kind == LULL_IDLE;
    if (kind == LULL_NONE ||
        (kind == LULL_STEADY && (context.is_late || !has_same_threads(sampler)))) {
        return false;
    }
    const struct patch_moment moment = {.time = round_to_milliseconds(clock_wall()),
                                        .uptime = context.uptime,
                                        .flags = (kind == LULL_STEADY ? KEPT_STEADY : 0U) |
                                                 (context.is_late ? KEPT_LATE : 0U)};
    if (!source_set_keep_up(&sampler->sources, &context, &sampler->patch) ||
        interruption_notice_in_lull(&sampler->interruption, context.uptime,
                                    clock_monotonic() - sampler->origin)) {
        patch_drop_frame(&sampler->patch);
        return false;
    }
    patch_end_frame(&sampler->patch, moment);
    lull_note_kept(&sampler->lull, kind, context.uptime);
    return true;
}

static void make_kept_frame(struct sampler *sampler)
{
    const uint32_t flags = patch_apply(&sampler->patch);
    if ((flags & KEPT_STEADY) != 0) {
        derived_metrics_renew(&sampler->derived, sampler->frame);
    }
    vitals_mark_totals(&sampler->vitals, (flags & KEPT_LATE) != 0, sampler->frame);
    if (!sampler_has_frame(sampler)) {
        struct source_context context = make_context(sampler);
        context.is_idle = (flags & KEPT_STEADY) == 0;
        source_set_tend(&sampler->sources, &context);
    }
}

/* Of the frame that has just been sampled: how long it may be kept for a steady target. */
static double rests_until(struct sampler *sampler)
{
    const struct source_context context = make_context(sampler);
    const double until = source_set_rests_until(&sampler->sources, &context);
    const bool is_settled = timeline_is_settled(sampler->timeline) &&
                            context.uptime >= sampler->interruption.doubted_until &&
                            !sampler->merge.paces_threads;
    return is_settled && isfinite(until) ? until : 0;
}

/* False when it was interrupted. The first two, which open the sources, may take any time. */
static bool gather(struct sampler *sampler)
{
    sampler->ended = notice_end(sampler);
    struct source_context context = make_context(sampler);
    context.last = sampler->ended;
    struct frame *frame = sampler->frame;
    context.skips_threads =
        merge_pace_threads(&sampler->merge, frame, wants_threads(sampler), context.uptime);
    set_times(frame, &context);
    sampler->sampled_requests = context.requests;
    sampler->sampled_shown = context.shown;
    run_sources(sampler, &context);
    merge_add(&sampler->merge, frame, source_set_list(&sampler->sources, &context));
    merge_end(&sampler->merge, frame);
    return sampler->ended || sampler->frame_count < 2 ||
           !interruption_notice(&sampler->interruption, frame->uptime,
                                clock_monotonic() - sampler->origin);
}

/* Last of all, as sources need the real text, and rows and events are joined by it. */
static void mask(struct sampler *sampler, struct frame *frame)
{
    if (!sampler->options.show_secrets) {
        masker_apply(&sampler->masker, frame);
    }
}

/* The best sources of events join a frame late, and no time is given away before they have. */
static void add_timeline(struct sampler *sampler, struct frame *frame)
{
    if (sampler->frame_count > 0 || sampler->options.patient || sampler->ended ||
        !sampler->runtime->ops->is_managed) {
        merge_add(&sampler->merge, frame,
                  timeline_deliver(sampler->timeline, frame, sampler->ended));
    } else {
        timeline_totals_withhold(frame);
    }
}

static void sample_in_full(struct sampler *sampler)
{
    if (!gather(sampler)) {
        vitals_read_activity(&sampler->vitals, true);
        gather(sampler);
    }
    struct frame *frame = sampler->frame;
    if (sampler->vitals.is_old && !sampler->ended) {
        interruption_mark_old_stat(&sampler->interruption, frame);
    }
    interruption_withhold_rates(&sampler->interruption, frame);
    add_timeline(sampler, frame);
    derived_metrics_add(&sampler->derived, frame);
    if ((sampler->requests & REQUEST_PUBLIC_NAMES) != 0) {
        public_names_apply(&sampler->public_names, &sampler->process, &sampler->vitals.stat, frame);
    }
    mask(sampler, frame);
    if (sampler->ended) {
        add_exit(sampler);
    }
    lull_note_sampled(&sampler->lull, frame, sampler->ended ? 0 : rests_until(sampler));
    frame->metrics.edition = frame->counters.edition = ++sampler->frame_count;
    vitals_mark_totals(&sampler->vitals, sampler->vitals.is_late, frame);
}

static bool follows_activity(const struct sampler *sampler)
{
    return sampler->frame_count >= FIRST_FRAMES && !sampler->options.counters_only;
}

bool sampler_look(struct sampler *sampler, double until)
{
    if (sampler->ended) {
        return false;
    }
    sampler->looked_at = clock_monotonic() - sampler->origin;
    if (follows_activity(sampler)) {
        vitals_read_activity(&sampler->vitals, wants_threads(sampler));
    }
    sampler->owes_sample = !follows_activity(sampler) || !keep_frame(sampler);
    return !sampler->owes_sample && sampler->looked_at >= sampler->prompt_until &&
           sampler->looked_at <= until && sampler->patch.count < LONGEST_PATCH;
}

bool sampler_has_frame(const struct sampler *sampler)
{
    return sampler->owes_sample || patch_has_frame(&sampler->patch);
}

static void make_owed_frame(struct sampler *sampler)
{
    if (follows_activity(sampler) &&
        clock_monotonic() - sampler->origin > sampler->looked_at + LOOK_LIFETIME) {
        vitals_read_activity(&sampler->vitals, true);
    }
    sampler->owes_sample = false;
    sample_in_full(sampler);
}

struct frame *sampler_sample(struct sampler *sampler)
{
    if (sampler->ended) {
        return NULL;
    }
    if (!sampler_has_frame(sampler)) {
        sampler_look(sampler, 0);
    }
    const bool is_kept = patch_has_frame(&sampler->patch);
    if (is_kept) {
        make_kept_frame(sampler);
    } else {
        make_owed_frame(sampler);
    }
    const double uptime = sampler->frame->uptime;
    if (!sampler->ended && uptime >= sampler->exit_watch_due &&
        (is_kept || !process_is_ending(&sampler->process))) {
        exit_watch_refresh(&sampler->exit_watch, &sampler->vitals.stat);
        sampler->exit_watch_due = uptime + ENDING_REFRESH;
    }
    if (sampler->sources.awaited != 0) {
        sampler->prompt_until = uptime + PROMPT_TIME;
    }
    return sampler->frame;
}

void sampler_finish(struct sampler *sampler)
{
    sampler->is_finishing = true;
}

void sampler_flush_events(struct sampler *sampler, struct frame *frame)
{
    const struct frame *totals = timeline_deliver(sampler->timeline, frame, true);
    /* A total that was exact a moment ago may now lack something. */
    for (size_t i = 0; i < totals->metrics.count; i++) {
        if (totals->metrics.items[i].quality == QUALITY_LOWER_BOUND) {
            frame_set(frame, totals->metrics.items[i].name, NAN);
        }
    }
    merge_metrics(frame, totals);
    mask(sampler, frame);
}

bool sampler_take_notice(struct sampler *sampler, struct error *notice)
{
    const bool has_any = !sampler->ended && source_set_take_notice(&sampler->sources, notice);
    if (has_any && !sampler->options.show_secrets) {
        masker_apply_to_error(&sampler->masker, notice);
    }
    return has_any;
}

void sampler_note_shown(struct sampler *sampler, const char *table, double row)
{
    on_screen_note(&sampler->on_screen, table, row);
}

void sampler_request(struct sampler *sampler, enum request request, bool wanted)
{
    if (wanted) {
        sampler->requests |= (uint32_t)request;
    } else {
        sampler->requests &= ~(uint32_t)request;
    }
}

uint32_t sampler_requests(const struct sampler *sampler)
{
    return sampler->requests;
}

const struct process *sampler_process(const struct sampler *sampler)
{
    return &sampler->process;
}

struct runtime *sampler_runtime(const struct sampler *sampler)
{
    return sampler->runtime;
}
