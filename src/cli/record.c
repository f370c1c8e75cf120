/* heaptop record: frames into a file or a stream, without a screen. */
#include "base/clock.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "cli/settings.h"
#include "cli/span.h"
#include "history/hidden_pauses.h"
#include "recording/summary.h"
#include "recording/writer.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRESS_SECONDS 0.5
enum { PROGRESS_SIZE = 160 };

static const struct option_spec option_output = {"output", 'o', "FILE",
                                                 "where to record; - streams to standard output"};
static const struct option_spec option_keep = {"keep", 0, "D",
                                               "keep only about the last D, such as 1h"};
static const struct option_spec option_force = {"force", 0, NULL, "replace FILE if it exists"};
static const struct option_spec option_holders = {"holders", 0, NULL,
                                                  "trace the heap when it leaks or fills"};

struct recorder {
    struct writer_options options;
    struct writer *writer;
    struct span_cut cut;
    /* Of all frames, also those that --keep has dropped. */
    struct summary summary; /* their events */
    struct pause_sight sight;
    double least_heap, most_heap;
    bool shows_progress;
    double next_progress;
};

static bool read_options(const struct arguments *arguments, struct writer_options *options,
                         struct error *err)
{
    options->path = arguments_text(arguments, &option_output);
    options->force = arguments_has(arguments, &option_force);
    if (options->path == NULL || options->path[0] == '\0') {
        error_set(err, "'record' needs a file to write");
        return error_advise(err, "add -o FILE, or -o - to stream");
    }
    if (!arguments_duration(arguments, &option_keep, &options->keep, err)) {
        return false;
    }
    if (arguments_has(arguments, &option_keep) &&
        (options->keep <= 0 || text_equals(options->path, "-"))) {
        return error_set(err, "--keep needs a time above 0, and a file to shorten");
    }
    if (arguments->operand_count > 0 && file_is_same(arguments->operands[0], options->path)) {
        error_set(err, "%s is both the target and the output", options->path);
        return error_advise(err, "choose another name");
    }
    return true;
}

static bool is_foreground_terminal(int fd)
{
    return isatty(fd) && tcgetpgrp(fd) == getpgrp();
}

/* Whoever reads the stream may be drawing on this terminal. */
static bool streams_to_program(const struct writer_options *options)
{
    struct stat status;
    return text_equals(options->path, "-") &&
           (fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode));
}

static uint64_t pause_count(const struct summary *summary)
{
    return summary->events[EVENT_PAUSE].count + summary->events[EVENT_PAUSE_SUM].count;
}

static void show_progress(struct recorder *recorder, const struct frame *frame)
{
    const double now = clock_monotonic();
    if (now < recorder->next_progress || !is_foreground_terminal(STDERR_FILENO)) {
        return;
    }
    recorder->next_progress = now + PROGRESS_SECONDS;
    const struct writer_totals totals = writer_totals(recorder->writer);
    const uint64_t pauses = pause_count(&recorder->summary);
    char line[PROGRESS_SIZE];
    snprintf(line, sizeof line, "Recording: %s, %s, heap %s, %" PRIu64 " pause%s. Ctrl-C stops.",
             unit_format(floor(totals.duration), UNIT_SECONDS).text,
             unit_format((double)totals.file_bytes, UNIT_BYTES).text,
             unit_format(frame_number(frame, "heap.used"), UNIT_BYTES).text, pauses,
             pauses == 1 ? "" : "s");
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    stop_print("\r%.*s\033[K", size.ws_col > 0 ? size.ws_col - 1 : PROGRESS_SIZE, line);
}

static bool record_frames(struct recorder *recorder, struct session *session, struct error *err)
{
    recorder->least_heap = recorder->most_heap = NAN;
    for (const struct frame *frame = NULL;;) {
        const enum session_step step = span_cut_next(&recorder->cut, session, &frame, err);
        if (step != SESSION_FRAME) {
            return step == SESSION_END;
        }
        /* Only now, so that --force replaces nothing for a target that gives no frame. */
        if (recorder->writer == NULL) {
            recorder->writer = writer_open(&recorder->options, err);
        }
        if (recorder->writer == NULL || !writer_add(recorder->writer, frame, err)) {
            return false;
        }
        session_want_by(session, writer_next_flush(recorder->writer));
        summary_add_events(&recorder->summary, frame);
        pause_sight_add(&recorder->sight, frame, 0);
        const double heap = frame_number(frame, "heap.used");
        recorder->least_heap = fmin(recorder->least_heap, heap);
        recorder->most_heap = fmax(recorder->most_heap, heap);
        if (recorder->shows_progress) {
            show_progress(recorder, frame);
        }
    }
}

static void print_pauses(const struct recorder *recorder)
{
    const struct event_summary *pauses = &recorder->summary.events[EVENT_PAUSE];
    const struct event_summary *sums = &recorder->summary.events[EVENT_PAUSE_SUM];
    const char *why_not = pause_sight_why_not(&recorder->sight, INFINITY);
    if (pause_count(&recorder->summary) == 0) {
        if (why_not != NULL) {
            stop_print("  pauses  unknown: %s\n", why_not);
        }
        return;
    }
    const bool is_hidden = sums->count > 0 && !(sums->worst.duration < pauses->worst.duration);
    stop_print("  pauses  %" PRIu64 " seen, %s%s in all, longest %s%s\n",
               pause_count(&recorder->summary), isnan(sums->worst.duration) ? "at least " : "",
               unit_format(pauses->total + sums->total, UNIT_SECONDS).text,
               pauses->count == 0    ? "unknown"
               : is_hidden           ? "at least "
               : pauses->worst.exact ? ""
                                     : "about ",
               pauses->count > 0 ? unit_format(pauses->worst.duration, UNIT_SECONDS).text : "");
    if (is_hidden) {
        stop_print("          %s\n", SUMS_NOTE);
    }
}

static void print_highlights(const struct recorder *recorder)
{
    const struct summary *summary = &recorder->summary;
    const struct event_summary *end = &summary->events[EVENT_EXIT];
    if (!isnan(recorder->most_heap)) {
        stop_print("  heap    %s to %s used\n", unit_format(recorder->least_heap, UNIT_BYTES).text,
                   unit_format(recorder->most_heap, UNIT_BYTES).text);
    }
    print_pauses(recorder);
    if (end->count > 0) {
        stop_print("  exited  %s\n",
                   end->worst.cause[0] != '\0' ? end->worst.cause : "status unknown");
    }
}

static void print_summary(const struct recorder *recorder, struct writer_totals totals)
{
    const bool to_stdout = text_equals(recorder->options.path, "-");
    char name[ERROR_PART_SIZE];
    text_copy(name, sizeof name, to_stdout ? "standard output" : recorder->options.path);
    stop_print("Recorded %" PRIu64 " frame%s over %s to %s (%s)\n", totals.frames,
               totals.frames == 1 ? "" : "s", unit_format(totals.duration, UNIT_SECONDS).text, name,
               unit_format((double)totals.file_bytes, UNIT_BYTES).text);
    print_highlights(recorder);
    if (!to_stdout) {
        stop_print("Play it with: heaptop replay %s\n", name);
    }
}

static bool record(struct recorder *recorder, struct session *session, struct error *err)
{
    struct writer_totals totals = {0};
    bool recorded = record_frames(recorder, session, err);
    recorded = writer_close(recorder->writer, &totals, recorded ? err : IGNORED_ERROR) && recorded;
    if (recorder->next_progress > 0 && is_foreground_terminal(STDERR_FILENO)) {
        stop_print("\r\033[K");
    }
    if (recorded && totals.frames == 0) {
        recorded = error_set(err, "the target gave no frame, so nothing was recorded");
    }
    if (recorded && !streams_to_program(&recorder->options)) {
        print_summary(recorder, totals);
    }
    summary_free(&recorder->summary);
    return recorded;
}

static int record_target(struct recorder *recorder, const struct arguments *arguments,
                         const struct config *config, struct error *err)
{
    struct target_request request = {
        .use = text_equals(recorder->options.path, "-") ? TARGET_PRINTS : TARGET_SILENT,
        .options = settings_session_options(config, false),
    };
    if (arguments_has(arguments, &option_holders)) {
        request.options.source.requests |= REQUEST_HOLDERS | REQUEST_WHEN_FULL;
    }
    struct target target;
    enum status opened = target_open(&target, arguments, &request, err);
    if (opened != STATUS_DONE) {
        return (int)opened;
    }
    opened = span_cut_open(&recorder->cut, arguments, target.session, err);
    if (opened != STATUS_DONE) {
        target_close(&target);
        return (int)opened;
    }
    signal(SIGPIPE, SIG_IGN);
    recorder->shows_progress =
        target.launch == NULL && !streams_to_program(&recorder->options) && isatty(STDERR_FILENO);
    const bool recorded = record(recorder, target.session, err);

    /* A launched program may run on for days, so the failure is told now. */
    if (!recorded) {
        command_warn(err);
    }
    *err = (struct error){0};
    const int status = target_close(&target);
    return status == STATUS_DONE && !recorded ? STATUS_UNREADABLE : status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct recorder recorder = {0};
    struct settings settings;
    if (!read_options(arguments, &recorder.options, err) ||
        !span_read(arguments, &(struct time_span){0}, err) ||
        !settings_load_config(arguments, &settings, err)) {
        return STATUS_USAGE;
    }
    const int status = writer_can_open(&recorder.options, err)
                           ? record_target(&recorder, arguments, settings.config, err)
                           : STATUS_UNREADABLE;
    settings_free(&settings);
    span_cut_close(&recorder.cut);
    return status;
}

static const struct option_spec *const options[] = {
    &option_output, &option_duration, &option_count, &option_keep,
    &option_force,  &option_holders,  &option_from,  &option_to,
    &config_option, TARGET_OPTIONS,   NULL,
};

const struct command record_command = {
    .name = "record",
    .operands = "TARGET -o FILE",
    .summary = "record to a file or a stream, without a screen",
    .details = "The file stays readable whatever stops the recorder, and can be replayed while it\n"
               "grows. With -- COMMAND... in place of TARGET, heaptop starts the program, passes\n"
               "on its output and signals, and exits with its status.\n" TIME_HELP,
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .joins_logs = true,
    .launches = true,
    .run = run,
};
