/* From a command line to an open session: the TARGET that commands share. */
#pragma once

#include "cli/command.h"
#include "cli/target_options.h"

/* It decides how signals, warnings and a launched program's output are treated. */
enum target_use {
    /* SIGINT, SIGTERM and SIGHUP end the session cleanly; warnings go to standard error. */
    TARGET_PRINTS, /* standard output is the command's: a launched program's goes to standard error
                    */
    TARGET_SILENT, /* as TARGET_PRINTS, but a launched program keeps standard output */
    TARGET_SCREEN, /* signals and warnings are the caller's; a program's output goes to a file */
};

/* More than one are the files of one log. */
struct operands {
    const char *const *items;
    size_t count;
};

struct target_request {
    enum target_use use;
    struct operands operands; /* in place of the command line's, unless there are none */
    bool files_only;          /* the operand is never a pid or a name */
    /* Defaults, such as the config's; flags beat them. target_open sets `warn`, REQUEST_READ_MEMORY
     * and `source.patient`. */
    struct session_options options;
};

struct agent_launch;
struct launch;

struct target {
    struct session *session;
    struct launch *launch;      /* NULL unless the command line had "-- COMMAND..." */
    struct agent_launch *agent; /* NULL unless that command was given the agent */
    char *output_path;          /* where that program's output goes, for TARGET_SCREEN; else NULL */
};

/*
 * A pid, a part of a name, a file, "-", or a launched command. Any status but DONE sets `err`; it
 * is the launched program's own where that failed before it could be watched.
 */
enum status target_open(struct target *target, const struct arguments *arguments,
                        const struct target_request *request, struct error *err);
struct operands target_operands(const struct arguments *arguments);
/* Whether each is a file or a folder, which can be read a second time. */
bool target_is_on_disk(struct operands operands);
/* Has the signals that end a target's session end this one too. */
void target_stop_on_signals(struct session *session);
/*
 * Waits for a launched program and returns its exit status; else STATUS_DONE. A program launched
 * for TARGET_SCREEN is left running.
 */
int target_close(struct target *target);
