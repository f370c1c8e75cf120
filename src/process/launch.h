/* Starts a program and finds the JVM that it is, or that it starts through wrapper scripts. */
#pragma once

#include "process/process.h"

#include <stdbool.h>
#include <sys/types.h>

struct launch_options {
    char *const *command; /* ends with NULL; looked up in PATH */
    /*
     * NULL: it shares heaptop's terminal, input and output. Otherwise it is detached from the
     * terminal, and its output goes to this file, which must not exist and gets mode 0600.
     */
    const char *output_path;
    bool output_to_stderr;  /* heaptop's own standard output carries data */
    bool dies_with_heaptop; /* even by kill -9; the thread that starts it must last */
};

/* The program starts with no signal blocked. */
struct launch *launch_start(const struct launch_options *options, struct error *err);
/* Ends the program, by SIGTERM at first, only if it dies with heaptop. `launch` may be NULL. */
void launch_close(struct launch *launch);

/*
 * From now on, the signals that ask heaptop to stop or to dump go to the program instead, or to
 * the JVM once its wrapper has ended. A Ctrl-C, which the terminal sends to both, is not doubled.
 * For one launch at a time.
 */
void launch_pass_signals(struct launch *launch);

enum launch_search {
    LAUNCH_SEARCHING, /* no JVM yet: ask again */
    LAUNCH_FOUND,     /* `pid` is a JVM whose counters can be read */
    LAUNCH_FAILED,    /* the program ended and no JVM was seen; `err` says so */
};
/* Looks every few milliseconds, for up to `timeout` seconds. Passes over `java -version`. */
enum launch_search launch_find_jvm(struct launch *launch, enum readiness (*detect)(pid_t pid),
                                   double timeout, pid_t *pid, struct error *err);

pid_t launch_pid(const struct launch *launch);
/*
 * Whether the program has ended, and its status as a shell gives it: 128 + N for signal N. It is
 * left a zombie until launch_close, so that a sampler can still read how it ended.
 */
bool launch_has_ended(struct launch *launch, int *status);
/* Sends a signal to the program or, once a wrapper has ended, to the JVM that it left behind. */
void launch_signal(struct launch *launch, int signal_number);
