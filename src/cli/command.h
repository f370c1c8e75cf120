/* A command of the program. Each is one file, and one row in commands.c. */
#pragma once

#include "base/buffer.h"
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
    bool joins_logs;    /* any number of files may stand for its one TARGET */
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

/* For the dashboard, which has no name, this is the help of the whole program. */
void usage_print(const struct command *command);

/* As `heaptop list` prints them, for a dashboard that has no terminal. */
enum status list_print(struct error *err);

/*
 * `words` follow the program's name; the last is the one being typed, perhaps empty. Prints a line
 * "WORD<tab>MEANING" for each way to finish it, then ":files" if a file's name would also do.
 */
void completion_print(char *const *words, size_t count);

/*
 * Writes the buffer out and clears it. False when no more can be written: `*status` is then
 * STATUS_DONE for a closed pipe, which is the reader's way to say enough, and else sets `err`.
 */
bool command_flush(struct buffer *text, enum status *status, struct error *err);
