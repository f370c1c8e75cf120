#include "cli/output.h"
#include "cli/target.h"
#include "export/jsonl.h"

static const struct option_spec option_format = {
    .name = "format", .value = "jsonl", .help = "one frame a line, as JSON"};

static enum status export_frames(struct session *session, struct error *err)
{
    struct buffer text = {0};
    enum status status = STATUS_DONE;
    const struct frame *frame = NULL;
    enum session_step step = SESSION_END;
    while ((step = session_next(session, &frame, err)) == SESSION_FRAME) {
        jsonl_add_frame(&text, frame);
        if (!output_flush(&text, &status, err)) {
            break;
        }
    }
    buffer_free(&text);
    return step == SESSION_FAILED ? STATUS_UNREADABLE : status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    size_t format = 0;
    if (!arguments_choice(arguments, &option_format, &format, err)) {
        return STATUS_USAGE;
    }
    struct target target;
    const struct target_request request = {.use = TARGET_PRINTS, .options.source.patient = true};
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return (int)status;
    }
    status = export_frames(target.session, err);
    const int launched_status = target_close(&target);
    return status != STATUS_DONE ? (int)status : launched_status;
}

const struct command export_command = {
    .name = "export",
    .operands = "TARGET",
    .summary = "print frames for other tools",
    .options = (const struct option_spec *const[]){&option_format, &option_duration, &option_count,
                                                   TARGET_OPTIONS, NULL},
    .min_operands = 1,
    .max_operands = 1,
    .launches = true,
    .run = run,
};
