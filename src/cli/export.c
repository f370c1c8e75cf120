#include "cli/command.h"
#include "cli/settings.h"
#include "cli/span.h"
#include "export/format.h"

/* For a format that shows one state: long enough for rates, and for the threads' CPU. */
#define WARM_UP 0.3

static const struct option_spec option_format = {
    .name = "format", .value = EXPORT_FORMAT_NAMES, .help = "the output format (default jsonl)"};
static const struct option_spec option_metrics = {
    .name = "metrics", .value = "LIST", .help = "only these names, patterns or expressions"};

struct exporter {
    const struct export_format *format;
    struct metric_filter *selection; /* NULL for everything */
    bool takes_one_frame;
    void *state;
    struct span_cut cut;
    struct buffer out;
};

static enum status export_frames(struct exporter *exporter, struct session *session,
                                 struct error *err)
{
    enum status status = STATUS_DONE;
    const struct frame *frame = NULL;
    enum session_step step = SESSION_END;
    double first = 0;
    for (uint64_t count = 0;
         (step = span_cut_next(&exporter->cut, session, &frame, err)) == SESSION_FRAME; count++) {
        first = count == 0 ? frame->uptime : first;
        const bool is_warming = exporter->takes_one_frame && frame->uptime < first + WARM_UP &&
                                !text_equals(frame_text(frame, "process.state"), "exited");
        if (exporter->selection != NULL &&
            (frame = metric_filter_apply(exporter->selection, frame, err)) == NULL) {
            return STATUS_USAGE;
        }
        if (is_warming) {
            continue;
        }
        if (!exporter->format->add(exporter->state, frame, &exporter->out, err)) {
            return STATUS_USAGE;
        }
        if (!command_flush(&exporter->out, &status, err) || exporter->takes_one_frame) {
            break;
        }
    }
    return step == SESSION_FAILED ? STATUS_UNREADABLE : status;
}

static int export_target(struct exporter *exporter, const struct arguments *arguments,
                         const struct config *config, struct error *err)
{
    const struct target_request request = {
        .use = TARGET_PRINTS,
        .options = settings_session_options(config, false),
    };
    struct target target;
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return (int)status;
    }
    status = span_cut_open(&exporter->cut, arguments, target.session, err);
    if (status != STATUS_DONE) {
        target_close(&target);
        return (int)status;
    }
    const struct export_format *format = exporter->format;
    exporter->takes_one_frame = format->is_snapshot && target.launch == NULL &&
                                session_status(target.session).origin == ORIGIN_PROCESS &&
                                !arguments_has(arguments, &option_duration) &&
                                !arguments_has(arguments, &option_count);
    exporter->state = format->open != NULL ? format->open(exporter->selection) : NULL;
    status = export_frames(exporter, target.session, err);
    if (status == STATUS_DONE && format->has_result != NULL &&
        !format->has_result(exporter->state, err)) {
        status = STATUS_UNREADABLE;
    }
    if (format->finish != NULL) {
        struct error late = {0};
        const enum status before = status;
        format->finish(exporter->state, &exporter->out);
        command_flush(&exporter->out, &status, before == STATUS_DONE ? err : &late);
    }
    const int launched_status = target_close(&target);
    return status != STATUS_DONE ? (int)status : launched_status;
}

static bool read_selection(const struct arguments *arguments, struct exporter *exporter,
                           struct error *err)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (arguments->options[i].spec != &option_metrics) {
            continue;
        }
        exporter->selection =
            exporter->selection != NULL ? exporter->selection : metric_filter_new();
        if (!metric_filter_add(exporter->selection, arguments->options[i].value, err)) {
            return false;
        }
    }
    return true;
}

static int run(const struct arguments *arguments, struct error *err)
{
    size_t format = 0;
    struct settings settings;
    if (!arguments_choice(arguments, &option_format, &format, err) ||
        !span_read(arguments, &(struct time_span){0}, err) ||
        !settings_load_config(arguments, &settings, err)) {
        return STATUS_USAGE;
    }
    struct exporter exporter = {.format = export_format_at(format)};
    const int status = read_selection(arguments, &exporter, err)
                           ? export_target(&exporter, arguments, settings.config, err)
                           : STATUS_USAGE;
    settings_free(&settings);
    span_cut_close(&exporter.cut);
    metric_filter_free(exporter.selection);
    buffer_free(&exporter.out);
    return status;
}

const struct command export_command = {
    .name = "export",
    .operands = "TARGET",
    .summary = "print frames for other tools",
    .details = "LIST is separated by commas, as in 'heap.*,threads,free=heap.max - "
               "heap.used'.\n" TIME_HELP,
    .options =
        (const struct option_spec *const[]){&option_format, &option_metrics, &option_duration,
                                            &option_count, &option_from, &option_to, &config_option,
                                            TARGET_OPTIONS, NULL},
    .min_operands = 1,
    .max_operands = 1,
    .joins_logs = true,
    .launches = true,
    .run = run,
};
