/* The inside of a sampler, for the files that open it and make its frames. */
#pragma once

#include "source/derived_metrics.h"
#include "source/events/timeline.h"
#include "source/interruption.h"
#include "source/linux/exit_cause.h"
#include "source/masking/masker.h"
#include "source/masking/public_names.h"
#include "source/merge.h"
#include "source/sampler.h"
#include "source/source_set.h"
#include "source/vitals.h"

struct sampler {
    struct process process;
    struct vitals vitals;
    struct lull lull;
    struct runtime *runtime;
    struct source_set sources;
    struct source_options options;
    _Atomic uint32_t requests;
    uint32_t sampled_requests; /* those of the last frame that was sampled */
    uint32_t sampled_shown;
    struct on_screen on_screen;
    double origin; /* of the target's uptime, on the monotonic clock */
    double clock_lag;
    uint64_t frame_count;
    bool ended;
    bool is_finishing;
    uint64_t stack_start; /* of the program that was identified; 0 when any will do */
    struct interruption interruption;
    struct frame *frame;
    struct patch patch; /* the frames that were kept, and have yet to be made */
    bool owes_sample;   /* after those */
    double looked_at;   /* in uptime */
    double prompt_until;
    struct merge merge;
    struct timeline *timeline;
    struct derived_metrics derived;
    struct masker masker;
    struct public_names public_names;
    struct exit_watch exit_watch;
    double exit_watch_due;
};

/* As of this instant. */
struct source_context sampler_context(const struct sampler *sampler);
