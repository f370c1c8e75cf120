/* Stretches of log in which time runs forward, and their order. */
#pragma once

#include "base/string_pool.h"
#include "source/jvm/gclog/log_sign.h"
#include "source/stream/members.h"

/* Beyond these, the rest of each file is one piece. */
enum { MOST_LOG_PIECES = 2048, PIECE_GAPS = 4 };

/* Where time leaps. Rotated files that were joined out of order may belong in it. */
struct log_gap {
    uint64_t offset;
    double before, after;
};

struct log_piece {
    struct member_place place;
    uint32_t name; /* of the member */
    double modified;
    uint64_t from, to;
    uint64_t lines;
    double start, end; /* NaN with no clock */
    double wall_start;
    double wall_origin;       /* the wall clock less its own, at the end */
    double least_id, most_id; /* of its collections; NaN where they have none */
    bool has_uptime;
    bool has_banner; /* it begins with its JVM */
    bool has_collections;
    struct log_gap gaps[PIECE_GAPS]; /* the longest first */
    /* Once they are in order. */
    size_t run;
    bool begins_run;
    bool follows_closely;
    bool follows_a_loss; /* the ids tell of collections between it and the one before */
};

struct log_pieces {
    struct log_piece *items;
    size_t count;
    size_t capacity;
    struct string_pool names;
    bool had_copies; /* of one piece, which are dropped */
};

struct log_piece log_piece_at(struct member_place place, double modified, uint64_t offset);
/* On the piece's own clock. */
double log_piece_time_of(const struct log_piece *piece, const struct log_sign *sign);
bool log_piece_is_broken_by(const struct log_piece *piece, const struct log_sign *sign);
void log_piece_add_line(struct log_piece *piece, const struct log_sign *sign, uint64_t offset);

void log_pieces_add(struct log_pieces *pieces, const struct log_piece *piece, const char *name);
/* Run after run, and each by its time. False when two files are of JVMs that ran at once. */
bool log_pieces_order(struct log_pieces *pieces, struct error *err);
void log_pieces_free(struct log_pieces *pieces);
