/*
 * What the witnesses said, and when, on the wall clock. A series is named as heaptop names the
 * value: "heap.used", a cell as "spaces.used[eden]", and a column's sum as "regions.used[*]".
 */
#pragma once

#include "base/string_pool.h"

#include <sys/types.h>

struct span {
    double from;
    double to;
};

/* At some time within `when`, the value lay within `value`. */
struct testimony {
    struct span when;
    struct span value;
    const char *text;
};

struct testimonies {
    struct testimony *items;
    size_t count;
    size_t capacity;
};

/* Zero-initialised, it has said nothing. */
struct witness {
    struct string_pool names;
    struct testimonies *series; /* by the id of the name, each in order of time */
    size_t capacity;
};

/* The series whose times are those in which a collection ran. */
#define COLLECTING "collecting"

void witness_add(struct witness *witness, const char *name, struct testimony testimony);
/* A value that held at one instant. */
void witness_note(struct witness *witness, const char *name, double time, double value);
/* A value that never changes. */
void witness_fix(struct witness *witness, const char *name, double value, const char *text);
/* Adds the series `rate`, from the rises of `total`. */
void witness_derive_rate(struct witness *witness, const char *total, const char *rate);
void witness_free(struct witness *witness);

/* NULL when nothing was said of it. */
const struct testimonies *witness_series(const struct witness *witness, const char *name);
/* From the last testimony before `window` to the first after it. Empty when either is missing. */
struct testimonies witness_around(const struct testimonies *series, struct span window);
/* The least and the greatest value. */
struct span testimonies_range(struct testimonies said);
bool witness_saw_collection(const struct witness *witness, struct span window);

/* What workloads/Witness.java wrote. The witness keeps pointers into it. */
void witness_read_beans(struct witness *witness, char *output);
/* Asks the kernel once, now. */
void witness_ask_kernel(struct witness *witness, pid_t pid);
/* The flags that have a JVM write the log below to its standard output. */
const char *witness_log_flags(int jdk);
/* Call it after witness_read_beans, which names the collector and the threads. */
void witness_read_log(struct witness *witness, char *log);
