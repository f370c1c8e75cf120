#include "cli/dashboard.h"
#include "cli/target_options.h"

static int run(const struct arguments *arguments, struct error *err)
{
    return command_show_dashboard(arguments, &(struct showing){.files_only = true}, err);
}

const struct command replay_command = {
    .name = "replay",
    .operands = "FILE",
    .summary = "play a recording in the dashboard",
    .details = "FILE may still be growing. '-' shows a stream from standard input as it arrives:\n"
               "  ssh host heaptop record PID -o - | heaptop replay -",
    .options = (const struct option_spec *const[]){SCREEN_OPTIONS, &option_show_secrets, NULL},
    .min_operands = 1,
    .max_operands = 1,
    .joins_logs = true,
    .run = run,
};
