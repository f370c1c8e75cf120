#include "cli/report_trace.h"

#include "base/clock.h"
#include "base/stop.h"
#include "base/text.h"

#include <math.h>
#include <unistd.h>

#define POLL_INTERVAL 0.05
#define LONGEST_TRACE 120.0
/* Between two traces. */
#define TELLING_GROWTH (4.0 * MIB)
#define LEAST_WAIT 2.0
#define LONGEST_WAIT 30.0

/* The finding that a trace would help; NULL for none. */
static const struct finding *find_asking(struct run *run)
{
    findings_draw(&run->findings, run->analysis);
    for (size_t i = 0; i < run->findings.total; i++) {
        if (run->findings.items[i].wants_trace) {
            return &run->findings.items[i];
        }
    }
    return NULL;
}

static void await_holders(struct session *session, struct run *run, struct error *why)
{
    const struct frame *frame = NULL;
    double began = NAN;
    error_set(why, "it was stopped, or took over %.0f s", LONGEST_TRACE);
    while (session_next(session, &frame, why) == SESSION_FRAME) {
        const struct table *holders = frame_find_table(frame, "holders");
        began = fmin(began, frame->uptime);
        if (frame_text(frame, "walk.step") != NULL || holders == NULL) {
            continue;
        }
        /* It may have seen any moment since it began, and a leak is dated by the earliest. */
        analysis_add_holders(run->analysis, frame_table(frame, "holders"), began);
        error_set(why, "%s", text_get(&holders->note));
        return;
    }
}

static void trace_once(const struct arguments *arguments, struct run *run, struct error *why)
{
    const struct session_options options = {
        .interval = POLL_INTERVAL,
        .duration = LONGEST_TRACE,
        .source = {.requests = REQUEST_READ_MEMORY | REQUEST_HOLDERS,
                   .patient = true,
                   .show_secrets = arguments_has(arguments, &option_show_secrets)},
    };
    struct session *session = session_open_process(run->analysis->pid, &options, why);
    if (session != NULL) {
        target_stop_on_signals(session);
        await_holders(session, run, why);
        session_close(session);
    }
}

/* False when heaptop was asked to stop. */
static bool wait_for(double seconds)
{
    for (const double end = clock_monotonic() + seconds;
         clock_monotonic() < end && !stop_is_noted();) {
        clock_sleep(POLL_INTERVAL);
    }
    return !stop_is_noted();
}

void report_trace_holders(const struct target *target, const struct arguments *arguments,
                          struct run *run)
{
    const struct analysis *analysis = run->analysis;
    if (target->session == NULL || session_status(target->session).origin != ORIGIN_PROCESS ||
        analysis->exited || stop_is_noted() ||
        (session_requests(target->session) & REQUEST_READ_MEMORY) == 0 ||
        find_asking(run) == NULL) {
        return;
    }
    struct error why;
    if (isatty(STDERR_FILENO)) {
        error_set(&why, "tracing who holds the heap, which does not stop the JVM");
        error_advise(&why, "Ctrl-C reports without it");
        command_warn(&why);
    }
    trace_once(arguments, run, &why);
    /* Where several fields are large, it takes a second to tell which one grows. */
    const struct finding *asking =
        analysis->suspects.last_trace.count > 0 ? find_asking(run) : NULL;
    const double rate = asking != NULL ? finding_number(asking, "rate") : (double)NAN;
    if (TELLING_GROWTH / rate <= LONGEST_WAIT &&
        wait_for(fmax(TELLING_GROWTH / rate, LEAST_WAIT))) {
        trace_once(arguments, run, &why);
    }
    if (analysis->suspects.last_trace.count == 0) {
        text_copy(run->untraced, sizeof run->untraced, why.cause);
    }
}
