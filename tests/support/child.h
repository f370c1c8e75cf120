/* Programs that a test starts. All are killed when the test program ends. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int input; /* its standard input */
    const char *output_path;
    const char *errors_path;
    bool ended;
    int status; /* once ended: its exit status, or 128 + the signal */
};

/* Runs a shell command line, such as "exec sleep 60", in a process group of its own. */
struct child *child_start(const char *command);
/* What it has written so far. */
char *child_output(const struct child *child);
char *child_errors(const struct child *child);
/* Waits until its output holds `text`, and returns the output from there on. */
char *child_wait_for(struct child *child, const char *text);
void child_send(struct child *child, const char *text);

bool child_has_ended(struct child *child);
/* Waits for its end and returns its status. */
int child_wait(struct child *child);
/* Ends its whole group, politely at first so that a JVM removes its counter file. */
void child_stop(struct child *child);

struct outcome {
    int status;
    char *output;
    char *errors;
};

struct outcome run_shell(const char *command);
/* The program under test, with these shell words as its arguments. */
struct outcome run_heaptop(const char *arguments);
/* Asserts the status, and that standard error is one line that holds `part`. */
void assert_refusal(struct outcome outcome, int status, const char *part);

/* For between fork and exec: whatever runs the tests may ignore some signals, as nohup does. */
void child_reset_signals(void);
