#include "cli/command.h"

#include "base/text.h"

extern const struct command dashboard_command;
extern const struct command demo_command;
extern const struct command list_command;
extern const struct command snapshot_command;
extern const struct command record_command;
extern const struct command replay_command;
extern const struct command export_command;
extern const struct command stat_command;
extern const struct command report_command;
extern const struct command heap_command;
extern const struct command stacks_command;
extern const struct command serve_command;
extern const struct command doctor_command;
extern const struct command check_command;
extern const struct command views_command;
extern const struct command metrics_command;

static const struct command *const commands[] = {
    &dashboard_command,
    &demo_command,
    &list_command,
    &snapshot_command,
    &record_command,
    &replay_command,
    &export_command,
    &stat_command,
    &report_command,
    &heap_command,
    &stacks_command,
    &serve_command,
    &doctor_command,
    &check_command,
    &views_command,
    &metrics_command,
    NULL,
};

const struct command *command_at(size_t index)
{
    return commands[index];
}

const struct command *command_named(const char *name)
{
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (text_equals(commands[i]->name, name)) {
            return commands[i];
        }
    }
    return NULL;
}
