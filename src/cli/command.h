/* A command of the program. Each is one file, and one row in commands.c. */
#pragma once

#include "base/error.h"
#include "cli/arguments.h"

enum status {
    STATUS_DONE = 0,
    STATUS_UNREADABLE = 1, /* the target or file cannot be read */
    STATUS_USAGE = 2,      /* bad arguments, view or config */
    STATUS_CONDITION = 3,  /* a --fail-if condition held */
};

struct command {
    const char *name;                         /* empty for the dashboard */
    const char *operands;                     /* for its usage line */
    const char *summary;                      /* one short line */
    const char *details;                      /* more for its own --help, or NULL */
    const struct option_spec *const *options; /* ends with NULL */
    size_t min_operands;                      /* a launched command stands for one */
    size_t max_operands;
    bool launches;      /* takes "-- COMMAND..." */
    bool parses_itself; /* every word after its name is an operand */
    /* Returns the exit status. If it sets `err`, main prints that. */
    int (*run)(const struct arguments *arguments, struct error *err);
};

/* In the order of --help. NULL past the last one. */
const struct command *command_at(size_t index);
/* NULL when no command has the name. */
const struct command *command_named(const char *name);

/* A line on standard error, for a problem that does not end the command. */
void command_warn(const struct error *warning);
