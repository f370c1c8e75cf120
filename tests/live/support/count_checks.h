/* Holds the count and the total of pauses, wherever heaptop shows them, against the JVM's log. */
#pragma once

#include "frame/value.h"
#include "support/jvm.h"

/* Each takes a struct jvm_setup as its state. */
void check_counts_without_a_log(void **state);
void check_counts_with_a_log(void **state);

struct pause_total {
    double count;
    double time;
};

/* A JVM that runs Steps, and writes a log to its standard output, where heaptop does not read it.
 */
struct child *counted_jvm_start(const struct jvm_setup *setup, const char *flags, bool with_log,
                                const char *steps);
/* Lets it go on from a `wait` step, and waits for it to print `reached`. */
void counted_jvm_resume(struct child *jvm, const char *reached);
struct pause_total counted_jvm_pauses(const struct child *jvm);

struct record_run {
    struct child *child;
    const char *path;
    const char *options;
};

struct record_run record_run_start(const struct child *jvm, const char *options);
/* For its first frame. */
void record_run_wait(const struct record_run *recorder);
/* Only after the JVM's last pause. */
void record_run_stop(const struct record_run *recorder);

struct recorded_pauses {
    struct pause_total metrics;
    struct pause_total events;
    enum quality quality; /* the worse of the two metrics' */
    size_t sums;
    size_t gaps;
};

struct recorded_pauses recorded_pauses(const struct record_run *recorder);
/* The count to the pause; the time within 1%, or 0.01 ms a pause. */
void assert_pauses_agree(const char *where, struct pause_total shown, struct pause_total logged);
/* In the metrics, the events, the Pauses panel and the report. */
void assert_all_agree(const struct record_run *recorder, struct pause_total logged);
