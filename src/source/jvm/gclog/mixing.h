/* Sees when the lines of several JVMs share one file. Zero-initialised, it has seen none. */
#pragma once

#include "source/jvm/gclog/log_pieces.h"

enum { MIXING_LABELS = 8, MIXING_LABEL_SIZE = 80 };

struct mixing {
    struct {
        char text[MIXING_LABEL_SIZE];
        uint64_t lines;
    } labels[MIXING_LABELS];
    size_t label_count;
    size_t latest_label;
    bool has_bare_line;
    unsigned returns; /* to an earlier label */
    unsigned zigzags; /* falls of the time in a row, between two clocks that each go on */
    double fell_from, fell_to;
    unsigned repeated_ids;
    double next_id;
};

/* `broken` is the piece that this line does not continue, or NULL. */
void mixing_add(struct mixing *mixing, const struct log_sign *sign, const struct log_piece *broken);
/* If so, `err` says it. Prefixes are judged only at the file's end. */
bool mixing_is_found(const struct mixing *mixing, bool at_end, const char *file, struct error *err);
