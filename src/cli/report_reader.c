#include "cli/report_reader.h"

#include "base/stop.h"
#include "recording/recording.h"
#include "session/position.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_WATCH 10.0
/* An event is told only once it has ended, and up to a second later if its source lags. */
#define LIVE_GRACE 1.2
/* A long log takes several samples to read, and its source may be late to start. */
#define LOOK_BACK_GRACE 2.0
#define FILE_GRACE 300.0

const struct option_spec option_from = {"from", 0, "TIME", "leave out what came before"};
const struct option_spec option_to = {"to", 0, "TIME", "leave out what came after"};

enum anchor {
    ANCHOR_NONE,
    ANCHOR_START,  /* "5m" */
    ANCHOR_END,    /* "-30s": of a file; for a process, before now */
    ANCHOR_UPTIME, /* "@90s" */
    ANCHOR_SURVEY, /* "14:02:31" or "50%": only a look at the whole file can place it */
};

struct bound {
    const char *text;
    enum anchor anchor;
    double seconds;
};

static bool read_bound(const struct arguments *arguments, const struct option_spec *option,
                       struct bound *bound, struct error *err)
{
    const char *text = arguments_text(arguments, option);
    *bound = (struct bound){.text = text};
    if (text == NULL || text_equals(text, option == &option_from ? "start" : "end")) {
        return true;
    }
    if (strpbrk(text, ":%") != NULL) {
        bound->anchor = ANCHOR_SURVEY;
        return true;
    }
    bound->anchor = text[0] == '-' ? ANCHOR_END : text[0] == '@' ? ANCHOR_UPTIME : ANCHOR_START;
    if (!unit_parse_duration(text + (bound->anchor != ANCHOR_START), &bound->seconds, err)) {
        error_set(err, "--%s: '%s' is not a time", option->name, text);
        return error_advise(err, "try 5m from the start, -30s from the end, @90s of uptime, "
                                 "14:02:31 or 50%%");
    }
    /* A log's first frame is the end of its first event, which belongs in too. */
    if (option == &option_from && bound->anchor == ANCHOR_START && bound->seconds == 0) {
        bound->anchor = ANCHOR_NONE;
    }
    return true;
}

struct span {
    struct bound from;
    struct bound to;
};

static bool read_span(const struct arguments *arguments, struct span *span, struct error *err)
{
    return read_bound(arguments, &option_from, &span->from, err) &&
           read_bound(arguments, &option_to, &span->to, err);
}

bool report_reader_check_span(const struct arguments *arguments, struct error *err)
{
    struct span span;
    return read_span(arguments, &span, err);
}

static bool is_regular_file(const char *operand)
{
    struct stat file;
    return operand != NULL && stat(operand, &file) == 0 && S_ISREG(file.st_mode);
}

/* No session opens on one, but there is still something to report: that nothing can be said. */
static bool is_empty_recording(const char *operand)
{
    struct recording *recording =
        is_regular_file(operand) ? recording_open(operand, IGNORED_ERROR) : NULL;
    if (recording == NULL) {
        return false;
    }
    const bool is_empty = recording_frames(recording).count == 0;
    recording_close(recording);
    return is_empty;
}

static bool needs_survey(const struct bound *bound, bool is_process)
{
    return bound->anchor == ANCHOR_SURVEY || (bound->anchor == ANCHOR_END && !is_process);
}

static bool place(struct bound *bound, struct session *session, struct error *err)
{
    if (!needs_survey(bound, false)) {
        return true;
    }
    bound->anchor = ANCHOR_UPTIME;
    return session_parse_file_time(session, bound->text, &bound->seconds, err);
}

/* Opens the file a second time, to turn the bounds that depend on its end into uptimes. */
static enum status survey(const struct arguments *arguments, const char *operand, struct span *span,
                          struct error *err)
{
    if (!is_regular_file(operand)) {
        error_set(err, "a time of day, a share or a time from the end needs a file");
        error_advise(err, "give a time from the start, such as 5m, or record it first");
        return STATUS_USAGE;
    }
    struct target target;
    const struct target_request request = {
        .use = TARGET_SCREEN, /* keeps its warnings, which the reading proper will give */
        .operand = operand,
        .files_only = true,
        .options = {.history_bytes = SESSION_DEFAULT_HISTORY},
    };
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return status;
    }
    if (!session_gather(target.session, err)) {
        status = STATUS_UNREADABLE;
    } else if (!place(&span->from, target.session, err) || !place(&span->to, target.session, err)) {
        status = STATUS_USAGE;
    }
    target_close(&target);
    return status;
}

static double time_of(const struct bound *bound, double first, double otherwise)
{
    switch (bound->anchor) {
    case ANCHOR_START:
        return first + bound->seconds;
    case ANCHOR_END:
        return first - bound->seconds;
    case ANCHOR_UPTIME:
        return bound->seconds;
    default:
        return otherwise;
    }
}

/* How far an uptime lies back is unknown until the process is open, so that asks for all. */
static double look_back_of(const struct arguments *arguments)
{
    struct bound from;
    read_bound(arguments, &option_from, &from, IGNORED_ERROR);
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

static enum status pull(struct session *session, const struct span *span, const struct gates *gates,
                        struct analysis *analysis, struct error *err)
{
    const double grace = session_status(session).origin == ORIGIN_PROCESS ||
                                 session_status(session).origin == ORIGIN_STREAM
                             ? LIVE_GRACE
                             : FILE_GRACE;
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
            analysis_reset(analysis, time_of(&span->from, time, -INFINITY),
                           time_of(&span->to, time, INFINITY));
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
        analysis_add(analysis, frame);
        for (size_t i = 0; i < gates->count && time >= analysis->from && time <= analysis->to;
             i++) {
            gate_add(gates->items[i], frame, time);
        }
    }
    return step == SESSION_FAILED ? STATUS_UNREADABLE : STATUS_DONE;
}

static void limit_watch(const struct arguments *arguments, struct span *span)
{
    if (span->to.anchor != ANCHOR_NONE || arguments_has(arguments, &option_duration)) {
        return;
    }
    const double waited = span->from.anchor == ANCHOR_START ? span->from.seconds : 0;
    span->to = (struct bound){.anchor = ANCHOR_START, .seconds = waited + DEFAULT_WATCH};
    if (isatty(STDERR_FILENO)) {
        struct error notice;
        error_set(&notice, "watching for %.0f s", span->to.seconds);
        error_advise(&notice, "--duration sets how long, and Ctrl-C reports now");
        command_warn(&notice);
    }
}

static enum status read_frames(const struct arguments *arguments, const char *operand,
                               const struct gates *gates, const struct target *target,
                               struct analysis *analysis, struct error *err)
{
    struct span span;
    if (!read_span(arguments, &span, err)) {
        return STATUS_USAGE;
    }
    const bool is_process = session_status(target->session).origin == ORIGIN_PROCESS;
    if (needs_survey(&span.from, is_process) || needs_survey(&span.to, is_process)) {
        const enum status status = survey(arguments, is_process ? NULL : operand, &span, err);
        if (status != STATUS_DONE) {
            return status;
        }
    }
    if (is_process && target->launch == NULL) {
        limit_watch(arguments, &span);
    }
    return pull(target->session, &span, gates, analysis, err);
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
    error_advise(why, "choose an intact span with --from and --to");
    return true;
}

enum status report_reader_read(const struct arguments *arguments, const char *operand,
                               const struct gates *all_gates, bool is_judged, struct target *target,
                               struct run **run, struct error *err)
{
    const struct gates *gates = is_judged ? all_gates : &(const struct gates){0};
    for (size_t i = 0; i < gates->count; i++) {
        gate_begin_run(gates->items[i]);
    }
    const struct target_request request = {
        .use = TARGET_PRINTS,
        .operand = operand,
        .options.source.look_back = look_back_of(arguments),
    };
    enum status status = target_open(target, arguments, &request, err);
    if (status == STATUS_DONE) {
        *run = run_new(session_status(target->session).name);
        status = read_frames(arguments, operand, gates, target, (*run)->analysis, err);
    } else if (status == STATUS_UNREADABLE && is_empty_recording(operand)) {
        *run = run_new(operand);
        *err = (struct error){0};
        status = STATUS_DONE;
    }
    if (status != STATUS_DONE) {
        target_close(target);
        return status;
    }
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
