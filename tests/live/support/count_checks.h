/* Holds the count and the total of pauses, wherever heaptop shows them, against the JVM's log. */
#pragma once

#include "frame/value.h"
#include "support/jvm.h"

#define ALL_THAT_PAUSE                                                                             \
    "jdk11-serial jdk11-parallel jdk11-cms jdk11-g1 jdk11-zgc jdk17-serial jdk17-parallel "        \
    "jdk17-g1 jdk17-shenandoah jdk17-zgc jdk21-serial jdk21-parallel jdk21-g1 jdk21-shenandoah "   \
    "jdk21-zgc jdk21-zgc-gen jdk25-serial jdk25-parallel jdk25-g1 jdk25-shenandoah "               \
    "jdk25-shenandoah-gen jdk25-zgc"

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
/* The first `most` in that log. */
struct pause_total counted_jvm_pauses(const struct child *jvm, double most);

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
/* The same, and asserts that the metrics, the events, the Pauses panel and the report agree. */
struct recorded_pauses one_figure_of(const struct record_run *run);

/* 1 where the times are 1% apart, or 0.01 ms a pause if that is more. */
double pauses_distance(struct pause_total shown, struct pause_total logged);
/* The counts are equal, and the distance is at most 1. */
void assert_pauses_agree(const char *where, struct pause_total shown, struct pause_total logged);

enum { COUNTED_WAYS = 4 };

struct counted_way {
    const char *name;
    enum quality quality;
    struct pause_total shown;
    struct pause_total logged;
};

/* At three intervals, and with heaptop stopped for a while. Asserts that the counts are right. */
void count_pauses_each_way(const struct jvm_setup *setup, bool with_log,
                           struct counted_way ways[COUNTED_WAYS]);
