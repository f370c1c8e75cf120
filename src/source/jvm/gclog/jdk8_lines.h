/*
 * The GC log of JDK 8 and before. A pause is an outermost bracket. It may span lines, and the
 * records of concurrent threads, which are written in one piece, may cut into it anywhere.
 */
#pragma once

#include "source/jvm/gclog/log_line.h"

enum { JDK8_MOST_DEPTH = 16 };

enum jdk8_pause {
    JDK8_YOUNG,
    JDK8_FULL,
    JDK8_INITIAL_MARK,
    JDK8_REMARK,
    JDK8_CLEANUP,
};

struct jdk8_record {
    size_t depth;                      /* of open brackets; 0 outside a pause */
    bool spans_lines[JDK8_MOST_DEPTH]; /* of each: it is HotSpot's, and may end on a later line */
    bool began_on_this_line;
    enum jdk8_pause pause;
    bool is_of_g1, is_mixed, starts_marking;
    bool has_failed; /* to copy the survivors */
    bool has_young_part, has_old_part, has_inner_pause, has_one_size;
    const char *remark; /* on how CMS came to a full collection */
    char cause[64];
    double id, start;
    double heap_before, heap_after, heap_committed;
};

struct jdk8_state {
    struct jdk8_record record;
    double marking_start; /* of G1's cycle under way, or NaN */
    bool is_marking;
    bool stamps_ends;  /* Shenandoah has told of a start, so its other stamps are of ends */
    bool has_reset;    /* its latest phase was the first of a cycle */
    bool is_continued; /* the next heading is that of a rotated file */
};

struct log_parser;

/* False when the line has nothing of this format. */
bool jdk8_read_line(struct log_parser *parser, struct string_view line);
