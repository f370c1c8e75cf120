#include "source/sampler_state.h"

#include "base/clock.h"
#include "source/events/timeline_totals.h"

#include <math.h>

#define ENDING_REFRESH 2.0
/* A command that takes no more than these has no use for knowing which threads run. */
enum { FIRST_FRAMES = 4 };
/* A background source that has had work may have more in the next frames, so those do not wait. */
#define PROMPT_TIME 0.3
/* After so long, as when the frames before could not be written, other threads may have run. */
#define LOOK_LIFETIME 0.05
enum { LONGEST_PATCH = 4096 };
enum { KEPT_STEADY = 1, KEPT_LATE = 2 };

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
    struct source_context context = sampler_context(sampler);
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
        struct source_context context = sampler_context(sampler);
        context.is_idle = (flags & KEPT_STEADY) == 0;
        source_set_tend(&sampler->sources, &context);
    }
}

/* Of the frame that has just been sampled: how long it may be kept for a steady target. */
static double rests_until(struct sampler *sampler)
{
    const struct source_context context = sampler_context(sampler);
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
    struct source_context context = sampler_context(sampler);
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
    /* A frame that has waited may be made after the kill, which must not count as an earlier one.
     */
    if (!sampler->ended && uptime >= sampler->exit_watch_due && !sampler_has_frame(sampler) &&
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
