#include "cli/dashboard.h"

#include "cli/command.h"
#include "cli/target.h"
#include "host/discovery.h"
#include "process/launch.h"
#include "session/position.h"
#include "session/query/query.h"
#include "ui/dashboard/dashboard.h"
#include "ui/dashboard/picker.h"

#include <stdio.h>
#include <unistd.h>

#define SHORTEST_SPAN 2.0
#define SPAN_MARGIN 1.05 /* for the first event, which began before its frame */

/* One run of the full-screen program, in which the user may go from process to process. */
struct visit {
    const struct arguments *arguments;
    const struct showing *showing;
    struct settings settings;
    struct console console;
    struct target target;        /* it has no session while none has been chosen */
    struct dashboard *dashboard; /* of that target */
    struct picker *picker;       /* NULL until the list is first shown */
};

static bool names_target(const struct arguments *arguments)
{
    return arguments->operand_count > 0 || arguments->launch != NULL;
}

static struct target_request request_of(const struct visit *visit)
{
    struct session_options options = settings_session_options(visit->settings.config, true);
    options.span = visit->showing->span > 0 ? visit->showing->span : options.span;
    options.source.requests |= visit->showing->requests;
    return (struct target_request){
        .use = TARGET_SCREEN, .files_only = visit->showing->files_only, .options = options};
}

/* Before the screen is taken, so that a refusal is an ordinary line. */
static enum status open_first_target(struct visit *visit, struct error *err)
{
    struct target_request request = request_of(visit);
    const struct embedded_file *recording = visit->showing->recording;
    if (recording != NULL) {
        visit->target.session = session_open_bytes(recording->bytes, recording->length,
                                                   recording->name, &request.options, err);
        return visit->target.session != NULL ? STATUS_DONE : STATUS_UNREADABLE;
    }
    if (names_target(visit->arguments)) {
        return target_open(&visit->target, visit->arguments, &request, err);
    }
    return target_read_options(visit->arguments, &request.options, err) ? STATUS_DONE
                                                                        : STATUS_USAGE;
}

static void close_target(struct visit *visit)
{
    dashboard_free(visit->dashboard);
    visit->dashboard = NULL;
    if (visit->target.session != NULL) {
        target_close(&visit->target);
        visit->target = (struct target){0};
    }
}

/* A GC log opens whole, and a short recording fills the charts. */
static void fit_span_to_file(struct session *session)
{
    const struct session_status status = session_status(session);
    const double whole = (status.end - status.start) * SPAN_MARGIN;
    if (!status.growing && whole >= SHORTEST_SPAN &&
        (status.origin == ORIGIN_FILE || whole < status.span)) {
        session_set_span(session, whole);
    }
}

static bool start_dashboard(struct visit *visit, struct error *err)
{
    struct session *session = visit->target.session;
    if (!session_start(session, err)) {
        return false;
    }
    fit_span_to_file(session);
    visit->dashboard = dashboard_new(&visit->console, session, visit->settings.view);
    return true;
}

/* Unless --interval is given, a whole host is sampled at a slower pace of its own. */
static struct session_options list_options(struct visit *visit)
{
    struct session_options options = request_of(visit).options;
    options.interval = 0;
    options.source.requests = REQUEST_READ_MEMORY;
    target_read_options(visit->arguments, &options, IGNORED_ERROR);
    return options;
}

/* The process that was being watched is given up only once the new one has opened. */
static bool switch_to(struct visit *visit, pid_t pid, struct error *err)
{
    char operand[16];
    snprintf(operand, sizeof operand, "%d", (int)pid);
    struct target_request request = request_of(visit);
    request.operands = (struct operands){(const char *[]){operand}, 1};
    struct target target = {0};
    if (!discovery_answers(pid, list_options(visit).source.requests, err) ||
        target_open(&target, visit->arguments, &request, err) != STATUS_DONE) {
        return false;
    }
    close_target(visit);
    visit->target = target;
    if (!start_dashboard(visit, err)) {
        close_target(visit);
        return false;
    }
    return true;
}

static bool is_watching(const struct visit *visit, pid_t pid)
{
    struct session *session = visit->target.session;
    return session != NULL && session_frame(session)->pid == pid && session_status(session).growing;
}

/* False when the user quits, or with `err` set. */
static bool pick(struct visit *visit, struct error *err)
{
    if (visit->picker == NULL) {
        const struct session_options options = list_options(visit);
        visit->picker = picker_new(&visit->console, &options);
    }
    for (;;) {
        pid_t pid = 0;
        const enum dashboard_exit exit =
            picker_run(visit->picker, visit->dashboard != NULL, &pid, err);
        if (exit != DASHBOARD_CHOSE) {
            return exit == DASHBOARD_SWITCHES;
        }
        struct error refusal;
        if (is_watching(visit, pid) || switch_to(visit, pid, &refusal)) {
            return true;
        }
        notices_complain(&visit->console.notices, &refusal);
    }
}

/* False when the user quits. */
static bool watch(struct visit *visit)
{
    const bool leads_to_list = !visit->showing->stays_on_target && visit->target.launch == NULL &&
                               session_status(visit->target.session).origin == ORIGIN_PROCESS;
    const enum dashboard_place place = visit->picker != NULL ? PLACE_TARGET_FROM_LIST
                                       : leads_to_list       ? PLACE_TARGET_UNDER_LIST
                                                             : PLACE_TARGET;
    return dashboard_run(visit->dashboard, place) == DASHBOARD_SWITCHES;
}

static void announce(struct visit *visit)
{
    struct notices *notices = &visit->console.notices;
    if (visit->showing->notice != NULL) {
        notices_queue(notices, SEVERITY_INFO, visit->showing->notice);
    }
    if (visit->target.output_path != NULL) {
        char text[NOTICE_SIZE];
        snprintf(text, sizeof text, "the program's output goes to %s", visit->target.output_path);
        notices_queue(notices, SEVERITY_INFO, text);
    }
}

static void report_launched(struct visit *visit)
{
    const struct target *target = &visit->target;
    int status = 0;
    if (target->launch == NULL) {
        return;
    }
    if (launch_has_ended(target->launch, &status)) {
        console_remember(&visit->console, "the program ended with status %d; its output is in %s",
                         status, target->output_path);
    } else {
        console_remember(&visit->console, "the program runs on as pid %d; its output is in %s",
                         (int)launch_pid(target->launch), target->output_path);
    }
}

static bool run_screen(struct visit *visit, struct error *err)
{
    const struct settings *settings = &visit->settings;
    visit->console = (struct console){.config = settings->config, .library = settings->library};
    if (!console_open(&visit->console, &settings->theme, settings->theme_is_auto, err)) {
        return false;
    }
    *err = (struct error){0};
    announce(visit);
    const bool started = visit->target.session == NULL || start_dashboard(visit, err);
    bool goes_on = started && (visit->dashboard != NULL || pick(visit, err));
    while (goes_on) {
        goes_on = watch(visit) && pick(visit, err);
    }
    dashboard_free(visit->dashboard);
    visit->dashboard = NULL;
    picker_free(visit->picker);
    report_launched(visit);
    console_close(&visit->console);
    return started && err->cause[0] == '\0';
}

static int print_once(const struct arguments *arguments, const struct error *reason,
                      struct error *err)
{
    if (isatty(STDOUT_FILENO)) {
        command_warn(reason);
    }
    return names_target(arguments) ? snapshot_run(arguments, err) : (int)list_print(err);
}

int command_show_dashboard(const struct arguments *arguments, const struct showing *showing,
                           struct error *err)
{
    struct error reason;
    if (!terminal_is_usable(&reason)) {
        return print_once(arguments, &reason, err);
    }
    struct visit visit = {.arguments = arguments, .showing = showing};
    if (!settings_load(arguments, &visit.settings, err)) {
        return STATUS_USAGE;
    }
    if (arguments_has(arguments, &ascii_option)) {
        visit.settings.config->glyphs = GLYPHS_ASCII;
    }
    enum status status = open_first_target(&visit, err);
    if (status == STATUS_DONE && !run_screen(&visit, err)) {
        status = STATUS_UNREADABLE;
    }
    close_target(&visit);
    settings_free(&visit.settings);
    return (int)status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    return command_show_dashboard(arguments, &(struct showing){0}, err);
}

const struct command dashboard_command = {
    .name = "",
    .operands = "[TARGET]",
    .summary = "watch a process or a file; with no TARGET, pick from a live list",
    .options = (const struct option_spec *const[]){SCREEN_OPTIONS, TARGET_OPTIONS, NULL},
    .max_operands = 1,
    .joins_logs = true,
    .launches = true,
    .run = run,
};
