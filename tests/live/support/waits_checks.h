/* Holds the events that heaptop gives against a GC log that the JVM writes to its standard output.
 */
#pragma once

#include "support/frames.h"
#include "support/jvm.h"

/* Each takes a struct jvm_setup as its state. */
void check_passive_timeline(void **state);
void check_attached_timeline(void **state);

#define HEAVY_PRESSURE                                                                             \
    "-Xms128m -Xmx128m -XX:ParallelGCThreads=1 -XX:ConcGCThreads=1 Pressure 600 55 0"

/* A timed line of the log, read here without heaptop's parser. */
struct witnessed {
    double end;
    double duration;
    double id;
    char text[160];
};

/* The log must have the decorator `uptimenanos` alone. */
bool witness_read_line(char *text, struct witnessed *line);
/* The seconds of pacing that the reports in `log` give a thread. */
double witness_paced_time(const char *log, const char *thread);
/* "ok", "unavailable" and so on. */
bool source_is(const struct frame *frame, const char *source, const char *state);
