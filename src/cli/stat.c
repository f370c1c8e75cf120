/* jstat's command line, which is not getopt's: -gcutil -t -h10 PID 1s 5 */
#include "base/clock.h"
#include "cli/command.h"
#include "cli/target.h"
#include "source/jvm/counters/jstat.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct stat_request {
    const struct jstat_option *option; /* NULL for -snap */
    bool chosen;
    bool timestamp;
    bool unsupported;
    bool show_secrets;
    long header_every; /* rows; 0 for once, and below that for never */
    const char *target;
    double interval; /* 0 for one row */
    long count;      /* 0 for no end */
};

/* NULL unless the text starts with a whole number that fits an int. */
static const char *scan_whole(const char *text, long *number)
{
    char *rest = NULL;
    *number = strtol(text, &rest, 10);
    return rest != text && labs(*number) <= INT32_MAX ? rest : NULL;
}

static bool parse_whole(const char *text, long *number)
{
    const char *rest = text != NULL ? scan_whole(text, number) : NULL;
    return rest != NULL && *rest == '\0';
}

static bool parse_interval(const char *text, double *seconds, struct error *err)
{
    long number = 0;
    const char *unit = scan_whole(text, &number);
    const bool in_seconds = unit != NULL && text_equals(unit, "s");
    if (unit == NULL || number <= 0 || !(in_seconds || *unit == '\0' || text_equals(unit, "ms"))) {
        error_set(err, "'%s' is not an interval", text);
        return error_advise(err, "write whole milliseconds or seconds: 250, 250ms or 1s");
    }
    *seconds = in_seconds ? (double)number : (double)number / 1e3;
    return true;
}

static bool choose_output(const char *name, struct stat_request *request, struct error *err)
{
    const struct jstat_option *option = NULL;
    for (size_t i = 0; (option = jstat_option_at(i)) != NULL && !text_equals(option->name, name);) {
        i++;
    }
    if (request->chosen || (option == NULL && !text_equals(name, "snap"))) {
        error_set(err,
                  request->chosen ? "-%s: only one output option can be given"
                                  : "unknown option '-%s'",
                  name);
        return error_advise(err, "'heaptop stat -options' lists them");
    }
    request->chosen = true;
    request->option = option;
    return true;
}

/* Returns how many words it took; 0 when they are wrong. */
static size_t parse_option(char *const *words, size_t count, struct stat_request *request,
                           struct error *err)
{
    const char *name = words[0] + 1;
    if (text_equals(name, "-show-secrets")) {
        request->show_secrets = true;
        return 1;
    }
    if (name[0] == 'h') {
        const bool apart = name[1] == '\0' && count > 1;
        if (!parse_whole(apart ? words[1] : name + 1, &request->header_every)) {
            error_set(err, "-h needs the number of rows between headers");
            return 0;
        }
        return 1 + (size_t)apart;
    }
    request->timestamp = request->timestamp || text_equals(name, "t");
    /* -J passes a flag to jstat's own JVM, and only this one changes the output. */
    request->unsupported |= text_equals(name, "J-Djstat.showUnsupported=true");
    return text_equals(name, "t") || name[0] == 'J' || choose_output(name, request, err);
}

static bool parse(char *const *words, size_t count, struct stat_request *request, struct error *err)
{
    while (count > 0 && words[0][0] == '-' && words[0][1] != '\0') {
        const size_t taken = parse_option(words, count, request, err);
        if (taken == 0) {
            return false;
        }
        words += taken;
        count -= taken;
    }
    if (!request->chosen || count < 1 || count > 3) {
        error_set(err,
                  "'stat' needs an output option, a target, and at most an interval and count");
        return error_advise(err, "for example: heaptop stat -gcutil PID 1s 10");
    }
    request->target = words[0];
    if (count == 3 && (!parse_whole(words[2], &request->count) || request->count < 1)) {
        return error_set(err, "'%s' is not a count", words[2]);
    }
    return count == 1 || parse_interval(words[1], &request->interval, err);
}

/* jstat's forms: file:PATH, file://PATH, //PID, local://PID and PID@localhost. */
static bool resolve_identifier(const char *identifier, char *operand, size_t size, bool *is_file,
                               struct error *err)
{
    const char *path = text_after(identifier, "file:");
    *is_file = path != NULL;
    const char *local = text_after(identifier, "local:");
    const char *rest = *is_file ? path : local != NULL ? local : identifier;
    snprintf(operand, size, "%s", text_starts_with(rest, "//") ? rest + 2 : rest);
    char *host = *is_file ? NULL : strchr(operand, '@');
    if (host != NULL && !text_equals(host, "@localhost")) {
        error_set(err, "heaptop does not connect to jstatd on %s", host + 1);
        return error_advise(err, "run it there: ssh HOST heaptop stat ...");
    }
    if (host != NULL) {
        *host = '\0';
    }
    return true;
}

struct printer {
    const struct stat_request *request;
    struct buffer out;
    long rows;
    enum status status;
    bool stopped;
};

static void print_frame(struct printer *printer, const struct frame *frame, struct error *err)
{
    const struct stat_request *request = printer->request;
    const long every = request->header_every;
    if (request->option == NULL) {
        jstat_add_snap(&printer->out, frame, request->unsupported);
    } else {
        if (every >= 0 && (printer->rows == 0 || (every > 0 && printer->rows % every == 0))) {
            jstat_add_header(&printer->out, request->option, frame, request->timestamp);
        }
        jstat_add_row(&printer->out, request->option, frame, request->timestamp);
    }
    printer->rows++;
    printer->stopped = !command_flush(&printer->out, &printer->status, err) ||
                       request->interval == 0 || printer->rows == request->count;
}

/* Returns whether the target is a counter file, which may have changed by the next row. */
static bool print_session(struct printer *printer, struct session *session, struct error *err)
{
    const enum session_origin origin = session_status(session).origin;
    const double interval = printer->request->interval;
    const struct frame *frame = NULL;
    enum session_step step = SESSION_END;
    double due = -INFINITY;
    while (!printer->stopped && (step = session_next(session, &frame, err)) == SESSION_FRAME) {
        if (frame->counters.count == 0) {
            error_set(err, "the target has no counters");
            error_advise(err, "'heaptop doctor' tells why");
            step = SESSION_FAILED;
            break;
        }
        /* A recording has its own pace, so rows are picked from its frames. */
        if (origin == ORIGIN_PROCESS || !(frame->uptime < due)) {
            print_frame(printer, frame, err);
            due = (frame->uptime < due + interval ? due : frame->uptime) + interval;
        }
    }
    printer->status = step == SESSION_FAILED ? STATUS_UNREADABLE : printer->status;
    return origin == ORIGIN_FILE;
}

static enum status print_rows(const struct stat_request *request, struct error *err)
{
    char operand[4096];
    struct target_request opening = {
        .use = TARGET_PRINTS,
        .operands = {(const char *[]){operand}, 1},
        .options = {.interval = request->interval,
                    .source = {.counters_only = true, .show_secrets = request->show_secrets}},
    };
    if (!resolve_identifier(request->target, operand, sizeof operand, &opening.files_only, err)) {
        return STATUS_USAGE;
    }
    struct printer printer = {.request = request};
    for (bool again = true; again;) {
        struct target target;
        printer.status = target_open(&target, &(struct arguments){0}, &opening, err);
        if (printer.status != STATUS_DONE) {
            break;
        }
        again = print_session(&printer, target.session, err) && !printer.stopped &&
                printer.status == STATUS_DONE && !text_equals(operand, "-");
        target_close(&target);
        /* A signal cuts the sleep short, and is the user's way to stop. */
        if (again) {
            const double wake = clock_monotonic() + request->interval;
            clock_sleep(request->interval);
            again = clock_monotonic() >= wake;
        }
    }
    buffer_free(&printer.out);
    return printer.status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    if (arguments->operand_count == 1 && text_equals(arguments->operands[0], "-options")) {
        for (size_t i = 0; jstat_option_at(i) != NULL; i++) {
            printf("-%s\n", jstat_option_at(i)->name);
        }
        return STATUS_DONE;
    }
    struct stat_request request = {0};
    if (!parse(arguments->operands, arguments->operand_count, &request, err)) {
        return STATUS_USAGE;
    }
    return (int)print_rows(&request, err);
}

const struct command stat_command = {
    .name = "stat",
    .operands = "-OPTION [-t] [-hN] TARGET [INTERVAL [COUNT]]",
    .summary = "jstat's arguments and output, with no JVM to start",
    .details = "-OPTION is one that 'heaptop stat -options' lists, or -snap for the counters.\n"
               "-t adds the uptime, and -hN repeats the header every N rows. INTERVAL is 250,\n"
               "250ms or 1s. TARGET may also be file:PATH. With --show-secrets before it,\n"
               "-snap masks nothing.",
    .options = (const struct option_spec *const[]){NULL},
    .max_operands = SIZE_MAX,
    .parses_itself = true,
    .run = run,
};
