/* Checks of the native sources on real JVMs. Each takes a struct jvm_setup as its state. */
#pragma once

#include "support/frames.h"
#include "support/jvm.h"

/* Flags for the workload Reservations. Its JVM prints a warning for each call that it leaves out.
 */
#define WHITE_BOX "-XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI -Xbootclasspath/a:" WORKLOADS_JAR

/* A workload that answers its Nth line with "WORD N NUMBER". */
struct talker {
    struct child *child;
    const char *word;
    int asked;
};

double talker_ask(struct talker *talker, const char *line);

/* From the table `resident`; NaN when there is no such area. */
double area_number(const struct frame *frame, const char *area, const char *column);
/* Frames until the areas add up to the RSS that the kernel tells by itself. */
const struct frame *watch_until_areas_add_up(struct sampler *sampler, double tolerance);

void check_leaks_show_in_their_areas(void **state);
void check_nmt_agrees_with_jcmd(void **state);
void check_map_shows_the_pattern(void **state);
