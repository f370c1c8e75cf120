/* The sources of one runtime, each with its runner, and how they are doing. */
#pragma once

#include "source/runner.h"

struct source_set {
    const struct source_entry *entries;
    size_t count;
    struct runner **runners;
    const struct frame *merged; /* what a source sees of those that it uses */
    struct frame *nothing;      /* and what it sees if it uses none */
    struct frame *status;       /* holds table `sources` */
    uint64_t status_digest;
    uint64_t announced; /* a bit for each */
    uint64_t keepers;   /* likewise: those that have work in a lull */
    uint64_t awaited;   /* and those of them that are at it in the background */
};

void source_set_open(struct source_set *set, const struct runtime_ops *ops,
                     const struct frame *merged);
/* Also for one that is zero-initialised. */
void source_set_close(struct source_set *set);

/* Also sets what the source sees of the others. */
bool source_set_applies(const struct source_set *set, size_t index, struct source_context *context);
/* After each sample: the earliest of the sources' `rests_until`. */
double source_set_rests_until(struct source_set *set, const struct source_context *context);
/* In a lull: has each keep up. False as soon as one cannot. */
bool source_set_keep_up(const struct source_set *set, const struct source_context *context,
                        struct patch *patch);
/* As runner_tend, for each. */
void source_set_tend(struct source_set *set, struct source_context *context);
/* A part with the table `sources`. */
const struct frame *source_set_list(struct source_set *set, struct source_context *context);
/* As sampler_take_notice. */
bool source_set_take_notice(struct source_set *set, struct error *notice);
/* How the process ended, by what it left behind. */
enum departure source_set_departure(const struct source_set *set);
