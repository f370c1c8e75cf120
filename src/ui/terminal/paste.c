#include "ui/terminal/paste.h"

#include <math.h>

/* A paste that has been silent for this long has lost its end marker. */
#define BRACKET_TIMEOUT 3.0
/* From the press of a key to its first repeat, with room for a slow link. */
#define REPEAT_DELAY 2.0

void paste_init(struct paste_filter *filter)
{
    *filter = (struct paste_filter){
        .arrived_at = -INFINITY, .pasted_at = -INFINITY, .typed_at = -INFINITY};
}

static bool is_answer(struct input input)
{
    return input.kind == INPUT_BACKGROUND || input.kind == INPUT_STATUS;
}

static bool is_marker(struct input input)
{
    return input.kind == INPUT_PASTE_BEGIN || input.kind == INPUT_PASTE_END;
}

/* Text is made of these. Arrows and the mouse come in bursts by nature. */
static bool is_character(struct input input)
{
    return input.kind == INPUT_KEY && input.key < UP_KEY;
}

struct burst {
    size_t length;      /* without the answers */
    uint32_t character; /* its last one, or NO_KEY */
    bool has_marker;
    bool repeats; /* it is only the key that was typed last, which is being held down */
};

static struct burst open_burst(const struct paste_filter *filter)
{
    struct burst burst = {.repeats = filter->arrived_at - filter->typed_at < REPEAT_DELAY};
    for (size_t i = filter->judged; i < filter->count; i++) {
        const struct input input = filter->inputs[i];
        if (!is_answer(input)) {
            burst.length++;
            burst.character = is_character(input) ? input.key : burst.character;
            burst.has_marker |= is_marker(input);
            burst.repeats &= is_character(input) && input.key == filter->typed_key;
        }
    }
    return burst;
}

static enum input_origin origin_of(const struct paste_filter *filter, struct burst burst)
{
    const double since_paste = filter->arrived_at - filter->pasted_at;
    const bool is_text = burst.character != NO_KEY && burst.length > 1 && !burst.repeats;
    if (is_text || burst.has_marker || filter->bracketed || since_paste < PASTE_BURST_GAP) {
        return INPUT_PASTED;
    }
    return since_paste < PASTE_AFTERMATH ? INPUT_DOUBTFUL : INPUT_TYPED;
}

static void judge(struct paste_filter *filter)
{
    const struct burst burst = open_burst(filter);
    const enum input_origin origin = origin_of(filter, burst);
    for (; filter->judged < filter->count; filter->judged++) {
        struct input *input = &filter->inputs[filter->judged];
        input->origin = is_answer(*input) ? INPUT_TYPED : origin;
    }
    /* Text that trickles in stays in doubt, but someone who presses a key again gets through. */
    const bool trickles = origin == INPUT_DOUBTFUL && burst.character >= ' ' && !burst.repeats;
    if (burst.length > 0 && (origin == INPUT_PASTED || trickles)) {
        filter->pasted_at = filter->arrived_at;
    }
    if (burst.character != NO_KEY) {
        filter->typed_key = origin == INPUT_PASTED ? NO_KEY : burst.character;
        filter->typed_at = filter->arrived_at;
    }
}

static bool paste_is_open(const struct paste_filter *filter, double now)
{
    return filter->bracketed && now - filter->arrived_at < BRACKET_TIMEOUT;
}

void paste_add(struct paste_filter *filter, struct input input, double arrived_at)
{
    if (arrived_at - filter->arrived_at >= PASTE_BURST_GAP) {
        judge(filter);
    }
    filter->bracketed =
        is_marker(input) ? input.kind == INPUT_PASTE_BEGIN : paste_is_open(filter, arrived_at);
    filter->arrived_at = arrived_at;
    if (filter->count < PASTE_CAPACITY) {
        filter->inputs[filter->count++] = input;
    }
}

double paste_due(const struct paste_filter *filter)
{
    if (filter->taken == filter->count) {
        return INFINITY;
    }
    const bool is_alone =
        filter->taken + 1 == filter->count && is_character(filter->inputs[filter->taken]);
    return filter->arrived_at + (is_alone && filter->judged < filter->count ? PASTE_BURST_GAP : 0);
}

/* Keeps what has not been taken: all of it, or only the answers. */
static void compact(struct paste_filter *filter, bool only_answers)
{
    size_t kept = 0;
    for (size_t i = filter->taken; i < filter->count; i++) {
        if (!only_answers || is_answer(filter->inputs[i])) {
            filter->inputs[kept++] = filter->inputs[i];
        }
    }
    filter->judged = only_answers ? kept : filter->judged - filter->taken;
    filter->taken = 0;
    filter->count = kept;
}

bool paste_take(struct paste_filter *filter, double now, struct input *input)
{
    while (now >= paste_due(filter)) {
        if (filter->taken == filter->judged) {
            judge(filter);
        }
        *input = filter->inputs[filter->taken++];
        if (filter->taken == filter->judged) {
            compact(filter, false);
        }
        if (!is_marker(*input) && input->kind != INPUT_UNKNOWN) {
            return true;
        }
    }
    return false;
}

void paste_drop_keys(struct paste_filter *filter)
{
    judge(filter);
    compact(filter, true);
}
