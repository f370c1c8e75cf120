#include "cli/command.h"

#include "base/text.h"

#include <stdio.h>

static const struct command *const commands[] = {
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

void command_warn(const struct error *warning)
{
    char line[ERROR_LINE_SIZE];
    fprintf(stderr, "heaptop: %s\n", error_line(warning, line, sizeof line));
}
