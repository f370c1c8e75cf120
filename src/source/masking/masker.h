/* Says which rule masks each text of a frame, and applies it. Masking twice changes nothing. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

/* A text that was masked before, known by its hash. */
struct masked_text {
    uint64_t hash;
    bool is_changed;
    struct text masked;
};

/* By the place of each scalar in its set. */
struct masked_texts {
    struct masked_text *items;
    size_t capacity;
};

/* Zero-initialised, it is ready. */
struct masker {
    struct buffer scratch;
    struct masked_texts metrics;
    struct masked_texts counters;
    uint64_t clean_stamps[FRAME_MAX_TABLES]; /* of tables that have nothing left to mask */
    struct buffer spread_options;            /* those that look like several, each ended by a NUL */
    struct frame *copy;
};

/* Shows it where options end, which the JVM's counters do not. The words are ended by NULs. */
void masker_learn_command_line(struct masker *masker, const char *words, size_t length);
void masker_apply(struct masker *masker, struct frame *frame);
/* The frame itself if it has nothing to mask; or else a masked copy, good until the next call. */
const struct frame *masker_view(struct masker *masker, const struct frame *frame);
void masker_apply_to_error(struct masker *masker, struct error *err);
void masker_free(struct masker *masker);
