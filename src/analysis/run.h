/* One target, analysed: what a report is about, and one side of a comparison is made of. */
#pragma once

#include "analysis/lives.h"
#include "base/buffer.h"

enum { CAVEATS_MAX = 24, CAVEAT_SIZE = 640 };

/* What cannot be concluded, and why. */
struct caveats {
    char items[CAVEATS_MAX][CAVEAT_SIZE];
    size_t count;
};

struct run {
    char name[NAME_MAX_SIZE]; /* of its file; empty for a process */
    struct analysis *analysis;
    struct lives lives;
    const struct analysis *judged; /* all of it, or its worst life: the one that is sized */
    struct findings findings;
    char untraced[ERROR_PART_SIZE]; /* why a trace that was called for failed */
    struct caveats caveats;
    struct caveats unseen; /* the parts of the span of which nothing, or not all, is known */
};

struct run *run_new(const char *name);
void run_free(struct run *run);
void run_add(struct run *run, const struct frame *frame);
/* Draws the findings and the caveats, once the analysis has had all frames. */
void run_conclude(struct run *run);

/* Adds a sentence, unless it is there already. */
void caveats_add(struct caveats *caveats, const char *format, ...) PRINTF_LIKE(2, 3);
/* The track of the waits that this collector has beside its pauses, or TRACK_LIMIT. */
enum track run_hidden_waits(const struct run *run);

/* "app.heaptop", or "Main (pid 42)". */
struct phrase run_label(const struct run *run);
/* "generational ZGC on JDK 21.0.2"; empty when neither is known. */
struct phrase run_platform(const struct run *run);
/* How far the data carries the sizing. */
struct phrase run_sizing_reach(const struct run *run);
/* By the clock and by uptime: "14:02:31.2 (uptime 12.3s)". */
struct phrase run_moment(const struct run *run, double time);
