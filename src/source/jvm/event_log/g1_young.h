/* What G1 keeps of its latest young pause, for its event tracer and its log, even with both off. */
#pragma once

#include "source/jvm/event_log/record.h"
#include "source/jvm/vm/vm.h"

enum { G1_MOST_CAUSES = 64, G1_CAUSE_SIZE = 48 };

/* Zero-initialised, it tells nothing. */
struct g1_young {
    uint64_t tracer;
    bool has_pause_types; /* from JDK 17 on it numbers them anew, and times all that the log does */
    uint64_t failure_flag;  /* up to JDK 16 */
    uint64_t failure_times; /* later: the array of the workers' times in undoing a failure */
    char causes[G1_MOST_CAUSES][G1_CAUSE_SIZE];
    const char
        *last_resort; /* the cause of a full collection after a young one, if it has its own */
    double taken_start;
};

void g1_young_open(struct g1_young *young, const struct vm *vm);

enum g1_news { G1_NOTHING_NEW, G1_UNDER_WAY, G1_ENDED };

/* Fills a RECORD_YOUNG; only its time, for one that is under way. Its cause points into `young`. */
enum g1_news g1_young_read(struct g1_young *young, const struct reader *reader,
                           struct record *record);
