#include "cli/report_reader.h"

#include "base/file.h"
#include "base/stop.h"
#include "cli/report_trace.h"
#include "cli/span.h"
#include "recording/recording.h"
#include "session/position.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_WATCH 10.0
/* A long log takes several samples to read, and its source may be late to start. */
#define LOOK_BACK_GRACE 2.0

/* No session opens on one, but there is still something to report: that nothing can be said. */
static bool is_empty_recording(const char *operand)
{
    struct recording *recording =
        file_is_regular(operand) ? recording_open(operand, IGNORED_ERROR) : NULL;
    if (recording == NULL) {
        return false;
    }
    const bool is_empty = recording_frames(recording).count == 0;
    recording_close(recording);
    return is_empty;
}

/* How far an uptime lies back is unknown until the process is open, so that asks for all. */
static double look_back_of(const struct arguments *arguments)
{
    struct time_span span;
    span_read(arguments, &span, IGNORED_ERROR);
    const struct time_bound from = span.from;
    return from.anchor == ANCHOR_END      ? from.seconds
           : from.anchor == ANCHOR_UPTIME ? (double)INFINITY
                                          : 0;
}

static bool brings_event_before(const struct frame *frame, double time)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        if (event_end(&frame->events[i]) < time) {
            return true;
        }
    }
    return false;
}

static enum status pull(struct session *session, const struct time_span *span,
                        const struct gates *gates, struct run *run, struct error *err)
{
    struct analysis *analysis = run->analysis;
    const double grace = span_grace(session);
    const struct frame *frame = NULL;
    enum session_step step = SESSION_END;
    double time = NAN;
    double first = NAN;
    double catching_up_until = NAN;
    while (!(time > fmax(analysis->to + grace, catching_up_until)) &&
           (step = session_next(session, &frame, err)) == SESSION_FRAME) {
        const bool is_first = isnan(time);
        time = fmax(fmax(time, analysis_time_of(frame)), 0);
        if (is_first) {
            analysis_reset(analysis, span_time_of(&span->from, time, -INFINITY),
                           span_time_of(&span->to, time, INFINITY));
            analysis->looks_back =
                session_status(session).origin == ORIGIN_PROCESS && analysis->from < time;
            first = time;
        }
        if (analysis->looks_back && (is_first || brings_event_before(frame, first))) {
            catching_up_until = time + LOOK_BACK_GRACE;
        }
        if (analysis->from >= analysis->to) {
            error_set(err, "--from is not before --to");
            return STATUS_USAGE;
        }
        run_add(run, frame);
        for (size_t i = 0; i < gates->count && time >= analysis->from && time <= analysis->to;
             i++) {
            gate_add(gates->items[i], frame, time);
        }
    }
    return step == SESSION_FAILED ? STATUS_UNREADABLE : STATUS_DONE;
}

static void limit_watch(const struct arguments *arguments, struct time_span *span)
{
    if (span->to.anchor != ANCHOR_NONE || arguments_has(arguments, &option_duration)) {
        return;
    }
    const double waited = span->from.anchor == ANCHOR_START ? span->from.seconds : 0;
    span->to = (struct time_bound){.anchor = ANCHOR_START, .seconds = waited + DEFAULT_WATCH};
    if (isatty(STDERR_FILENO)) {
        struct error notice;
        error_set(&notice, "watching for %.0f s", span->to.seconds);
        error_advise(&notice, "--duration sets how long, and Ctrl-C reports now");
        command_warn(&notice);
    }
}

static enum status read_frames(const struct arguments *arguments, struct operands operands,
                               const struct gates *gates, const struct target *target,
                               struct run *run, struct error *err)
{
    struct time_span span;
    if (!span_read(arguments, &span, err)) {
        return STATUS_USAGE;
    }
    const bool is_process = session_status(target->session).origin == ORIGIN_PROCESS;
    const enum status status = span_place(&span, arguments, operands, target->session, err);
    if (status != STATUS_DONE) {
        return status;
    }
    if (is_process && target->launch == NULL) {
        limit_watch(arguments, &span);
    }
    return pull(target->session, &span, gates, run, err);
}

/* Stopping is the way to end the watch of a process, but leaves any other input half read. */
static bool lost_frames(const struct session *session, const struct run *run, struct error *why)
{
    if (session == NULL) {
        return false;
    }
    if (stop_is_noted() && session_status(session).origin != ORIGIN_PROCESS) {
        error_set(why, "a signal stopped heaptop before the end of %s", run->name);
        return true;
    }
    if (!session_lost_frames(session, run->analysis->from, run->analysis->to, why)) {
        return false;
    }
    error_advise(why, "%s",
                 session_status(session).origin == ORIGIN_FILE
                     ? "get a whole copy, or unpack what there is"
                     : "choose an intact span with --from and --to");
    return true;
}

enum status report_reader_read(const struct arguments *arguments, struct operands operands,
                               const struct gates *all_gates, bool is_judged, struct target *target,
                               struct run **run, struct error *err)
{
    const struct gates *gates = is_judged ? all_gates : &(const struct gates){0};
    for (size_t i = 0; i < gates->count; i++) {
        gate_begin_run(gates->items[i]);
    }
    const struct target_request request = {
        .use = TARGET_PRINTS,
        .operands = operands,
        .options.source.look_back = look_back_of(arguments),
    };
    enum status status = target_open(target, arguments, &request, err);
    if (status == STATUS_DONE) {
        *run = run_new(session_status(target->session).name);
        status = read_frames(arguments, operands, gates, target, *run, err);
    } else if (status == STATUS_UNREADABLE && operands.count == 1 &&
               is_empty_recording(operands.items[0])) {
        *run = run_new(operands.items[0]);
        *err = (struct error){0};
        status = STATUS_DONE;
    }
    if (status != STATUS_DONE) {
        target_close(target);
        return status;
    }
    report_trace_holders(target, arguments, *run);
    run_conclude(*run);
    for (size_t i = 0; i < gates->count; i++) {
        gate_end_run(gates->items[i], *run);
    }
    struct error why;
    const bool lost = lost_frames(target->session, *run, &why);
    for (size_t i = 0; i < all_gates->count; i++) {
        gate_add_losses(all_gates->items[i], *run, is_judged, lost ? &why : NULL);
    }
    return STATUS_DONE;
}
