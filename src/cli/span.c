#include "cli/span.h"

#include "analysis/analysis.h"
#include "session/position.h"

#include <math.h>
#include <string.h>

/* An event is told only once it has ended, and up to a second later if its source lags. */
#define LIVE_GRACE 1.2
#define FILE_GRACE 300.0

enum { MOST_LEAPS = 8 };

const struct option_spec option_from = {"from", 0, "TIME", "leave out what came before"};
const struct option_spec option_to = {"to", 0, "TIME", "leave out what came after"};

static bool read_bound(const struct arguments *arguments, const struct option_spec *option,
                       struct time_bound *bound, struct error *err)
{
    const char *text = arguments_text(arguments, option);
    *bound = (struct time_bound){.text = text};
    if (text == NULL || text_equals(text, option == &option_from ? "start" : "end")) {
        return true;
    }
    if (text_equals(text, "start") || text_equals(text, "end") || text_equals(text, "now")) {
        bound->anchor = text[0] == 's' ? ANCHOR_START : ANCHOR_END;
        return true;
    }
    if (strpbrk(text, ":%") != NULL) {
        bound->anchor = ANCHOR_SURVEY;
        return true;
    }
    bound->anchor = text[0] == '-' ? ANCHOR_END : text[0] == '@' ? ANCHOR_UPTIME : ANCHOR_START;
    if (!unit_parse_duration(text + (bound->anchor != ANCHOR_START || text[0] == '+'),
                             &bound->seconds, err)) {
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

bool span_read(const struct arguments *arguments, struct time_span *span, struct error *err)
{
    return read_bound(arguments, &option_from, &span->from, err) &&
           read_bound(arguments, &option_to, &span->to, err);
}

bool span_check_time(const struct arguments *arguments, const struct option_spec *option,
                     struct error *err)
{
    return read_bound(arguments, option, &(struct time_bound){0}, err);
}

static bool needs_survey(const struct time_bound *bound, bool is_process)
{
    return bound->anchor == ANCHOR_SURVEY || (bound->anchor == ANCHOR_END && !is_process);
}

/* It is reckoned from the position, and leaps where a JVM restarted; so the position follows it. */
static bool find_time_of_day(struct session *session, const char *text, double *time,
                             struct error *err)
{
    const double position = session_status(session).position;
    bool is_found = session_parse_time(session, text, time, err);
    for (int i = 0; i < MOST_LEAPS && (is_found || i < 2); i++) {
        session_seek(session, is_found ? *time : i == 0 ? -INFINITY : INFINITY);
        is_found = session_parse_time(session, text, time, err);
    }
    session_seek(session, position);
    return is_found;
}

static bool place(struct time_bound *bound, struct session *session, struct error *err)
{
    if (!needs_survey(bound, false)) {
        return true;
    }
    bound->anchor = ANCHOR_UPTIME;
    return strchr(bound->text, ':') != NULL
               ? find_time_of_day(session, bound->text, &bound->seconds, err)
               : session_parse_time(session, bound->text, &bound->seconds, err);
}

/* Opens the file a second time, to turn the bounds that depend on its end into uptimes. */
static enum status survey(const struct arguments *arguments, struct operands operands,
                          struct time_span *span, struct error *err)
{
    if (!target_is_on_disk(operands)) {
        error_set(err, "a time of day, a share or a time from the end needs a file");
        error_advise(err, "give a time from the start, such as 5m, or record it first");
        return STATUS_USAGE;
    }
    struct target target;
    const struct target_request request = {
        .use = TARGET_SCREEN, /* keeps its warnings, which the reading proper will give */
        .operands = operands,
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

double span_time_of(const struct time_bound *bound, double first, double otherwise)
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

enum status span_place(struct time_span *span, const struct arguments *arguments,
                       struct operands operands, const struct session *session, struct error *err)
{
    const bool is_process = session_status(session).origin == ORIGIN_PROCESS;
    return needs_survey(&span->from, is_process) || needs_survey(&span->to, is_process)
               ? survey(arguments, is_process ? (struct operands){0} : operands, span, err)
               : STATUS_DONE;
}

double span_grace(const struct session *session)
{
    const enum session_origin origin = session_status(session).origin;
    return origin == ORIGIN_PROCESS || origin == ORIGIN_STREAM ? LIVE_GRACE : FILE_GRACE;
}

enum status span_cut_open(struct span_cut *cut, const struct arguments *arguments,
                          const struct session *session, struct error *err)
{
    *cut = (struct span_cut){.from = NAN,
                             .limit = arguments_has(arguments, &option_duration) ? &option_duration
                                      : arguments_has(arguments, &option_count)  ? &option_count
                                                                                 : NULL,
                             .held = frame_new(),
                             .given = frame_new()};
    return span_read(arguments, &cut->span, err)
               ? span_place(&cut->span, arguments, target_operands(arguments), session, err)
               : STATUS_USAGE;
}

static void take_events(struct span_cut *cut, const struct frame *frame)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &frame->events[i];
        if (!(event->start < cut->from) && !(event->start > cut->to)) {
            frame_add_event(cut->held, event);
        }
    }
}

static void give_held(struct span_cut *cut, const struct frame **frame)
{
    struct frame *const held = cut->held;
    cut->held = cut->given;
    *frame = cut->given = held;
    cut->holds = false;
    cut->has_given = true;
}

/* Each frame is held back until the next has come, as it may prove to be the last. */
enum session_step span_cut_next(struct span_cut *cut, struct session *session,
                                const struct frame **frame, struct error *err)
{
    if (cut->span.from.anchor == ANCHOR_NONE && cut->span.to.anchor == ANCHOR_NONE) {
        return session_next(session, frame, err);
    }
    const struct frame *next = NULL;
    enum session_step step = SESSION_END;
    while (!cut->is_over && (step = session_next(session, &next, err)) == SESSION_FRAME) {
        const double time = analysis_time_of(next);
        if (isnan(cut->from)) {
            cut->from = span_time_of(&cut->span.from, time, -INFINITY);
            cut->to = span_time_of(&cut->span.to, time, INFINITY);
        }
        cut->is_over = time > cut->to + span_grace(session) || cut->from >= cut->to;
        if (time > cut->to && cut->holds) {
            take_events(cut, next);
        } else if (time >= cut->from && time <= cut->to) {
            const bool gives = cut->holds;
            if (gives) {
                give_held(cut, frame);
            }
            frame_copy(cut->held, next);
            cut->held->event_count = 0;
            take_events(cut, next);
            cut->holds = true;
            if (gives) {
                return SESSION_FRAME;
            }
        }
    }
    if (step == SESSION_FAILED) {
        return step;
    }
    cut->is_over = true;
    if (cut->holds) {
        give_held(cut, frame);
        return SESSION_FRAME;
    }
    if (!cut->has_given) {
        error_set(err, "%s",
                  cut->from >= cut->to ? "--from is not before --to"
                                       : "there are no frames between --from and --to");
        if (cut->limit != NULL) {
            error_advise(err, "--%s counts from the first frame, not from --from; use --to",
                         cut->limit->name);
        }
        return SESSION_FAILED;
    }
    return SESSION_END;
}

void span_cut_close(struct span_cut *cut)
{
    frame_free(cut->held);
    frame_free(cut->given);
}
