#include "view/expression/window.h"

#include "base/memory.h"
#include "history/hidden_pauses.h"
#include "view/expression/dimensions.h"

#include <math.h>
#include <stdlib.h>

enum { RATE_BUCKETS = 16, BUCKETS = 64, PERCENTILE_SLOTS = 1024, SPARE_SLOTS = 3 };

/* Times that differ only by rounding are the same time. */
#define SLACK 1e-6
/* Frames carry milliseconds, so a shorter span would put over 2% of error into a rate. */
#define SHORTEST_SPAN 0.045

static const char warming_up[] = "waiting for more samples";

static size_t bucket_count(const struct node *node)
{
    return node->operation == OP_RATE ? RATE_BUCKETS : BUCKETS;
}

static bool takes_difference(const struct node *node)
{
    return node->operation == OP_RATE || node->operation == OP_DELTA;
}

static bool follows_a_series(const struct node *node)
{
    return takes_difference(node) || node->operation == OP_SLOPE;
}

static void start_again(struct window *window)
{
    window->count = 0;
    window->began = NAN;
}

static struct window_slot *slot_at(const struct window *window, size_t index)
{
    const size_t place = window->first + index;
    return &window->slots[place < window->capacity ? place : place - window->capacity];
}

static void drop_oldest(struct window *window)
{
    window->first = (window->first + 1) % window->capacity;
    window->count--;
}

void window_init(struct window *window, const struct node *node)
{
    window->node = node;
    window->capacity = node->operation == OP_PERCENTILE ? PERCENTILE_SLOTS
                       : node->window == 0              ? SPARE_SLOTS
                                                        : bucket_count(node) + SPARE_SLOTS;
    window->slots = memory_alloc(window->capacity, sizeof *window->slots);
    window_reset(window);
}

void window_reset(struct window *window)
{
    start_again(window);
    window->sampled = false;
    window->now = NAN;
    window->hidden_at = NAN;
    window->repeated = false;
    window->stride = 1;
    window->skipped = 0;
}

void window_free(struct window *window)
{
    free(window->slots);
}

static bool oldest_has_expired(const struct window *window)
{
    const double edge = window->now - window->node->window + SLACK;
    if (takes_difference(window->node)) {
        /* The base of a difference is the last sample at or before the edge. */
        return window->count > 1 && slot_at(window, 1)->time <= edge &&
               slot_at(window, 1)->time < window->now;
    }
    const size_t kept = window->node->operation == OP_SLOPE ? 1 : 0;
    return window->count > kept && slot_at(window, 0)->time <= edge;
}

void window_advance(struct window *window, double time)
{
    if (time < window->now) {
        window_reset(window);
    }
    window->repeated = time == window->now;
    if (window->repeated) {
        return;
    }
    if (!window->sampled && follows_a_series(window->node)) {
        start_again(window);
    }
    window->sampled = false;
    window->now = time;
    while (oldest_has_expired(window)) {
        drop_oldest(window);
    }
}

static void append(struct window *window, struct reading sample, uint32_t weight)
{
    if (window->count == window->capacity) {
        drop_oldest(window);
    }
    *slot_at(window, window->count++) = (struct window_slot){
        .time = window->now,
        .value = sample.number,
        .weight = (float)weight,
        .quality = (uint8_t)sample.quality,
    };
}

/* Keeps every second sample of a full ring; each then stands for its neighbour too. */
static void thin_out(struct window *window)
{
    window->count /= 2;
    for (size_t i = 0; i < window->count; i++) {
        struct window_slot kept = *slot_at(window, 2 * i + 1);
        kept.weight += slot_at(window, 2 * i)->weight;
        *slot_at(window, i) = kept;
    }
    window->stride *= window->stride < UINT32_MAX / 2 ? 2 : 1;
}

static void add_for_percentile(struct window *window, struct reading sample)
{
    if (window->count < window->capacity / 4 && window->stride > 1) {
        window->stride /= 2;
    }
    if (++window->skipped < window->stride) {
        return;
    }
    if (window->count == window->capacity) {
        thin_out(window);
    }
    append(window, sample, window->skipped);
    window->skipped = 0;
}

static void merge(const struct window *window, struct window_slot *slot, struct reading sample)
{
    /* The base of a difference is a bucket's first sample. */
    if (takes_difference(window->node)) {
        return;
    }
    slot->weight++;
    slot->quality = sample.quality < slot->quality ? (uint8_t)sample.quality : slot->quality;
    switch (window->node->operation) {
    case OP_MIN:
        slot->value = fmin(slot->value, sample.number);
        break;
    case OP_MAX:
        slot->value = fmax(slot->value, sample.number);
        break;
    case OP_SUM:
    case OP_COUNT:
        slot->value += sample.number;
        break;
    case OP_SLOPE:
        slot->time += (window->now - slot->time) / slot->weight;
        slot->value += (sample.number - slot->value) / slot->weight;
        break;
    case OP_AVG:
        slot->value += (sample.number - slot->value) / slot->weight;
        break;
    default:
        break;
    }
}

/*
 * A total of another quality counts from another base. A level is the same level when it is old or
 * rough, but a bound may be of a part.
 */
static bool has_jumped(struct result before, struct result now)
{
    const enum quality was = before.reading.quality;
    const enum quality is = now.reading.quality;
    return now.origin != before.origin ||
           (now.rising ? is != was || now.reading.number < before.reading.number
                       : (is == QUALITY_LOWER_BOUND) != (was == QUALITY_LOWER_BOUND));
}

void window_add(struct window *window, struct result sample)
{
    if (window->repeated) {
        window->latest.reading.note = sample.reading.note;
        return;
    }
    if (follows_a_series(window->node) && !isnan(window->began) &&
        has_jumped(window->latest, sample)) {
        start_again(window);
    }
    window->began = isnan(window->began) ? window->now : window->began;
    window->latest = sample;
    window->sampled = true;
    const struct node *node = window->node;
    if (node->operation == OP_PERCENTILE) {
        add_for_percentile(window, sample.reading);
        return;
    }
    /* Buckets lie on multiples of their width, so it does not matter where stepping began. */
    const double bucket = floor((window->now + SLACK) / node->window * (double)bucket_count(node));
    if (window->count > 0 && node->window > 0 && bucket == window->newest_bucket) {
        merge(window, slot_at(window, window->count - 1), sample.reading);
    } else {
        append(window, sample.reading, 1);
        window->newest_bucket = bucket;
    }
}

static double difference(const struct window *window)
{
    const struct window_slot *base = slot_at(window, 0);
    const double span = window->now - base->time;
    const double change = window->latest.reading.number - base->value;
    if (window->node->operation == OP_DELTA) {
        return span > 0 ? change : NAN;
    }
    return span + SLACK >= fmin(SHORTEST_SPAN, window->node->window) ? change / span : NAN;
}

/* Least squares. Over a small part of its window, a slope would be mostly noise. */
static double slope(const struct window *window)
{
    double weight = 0;
    double time = 0;
    double value = 0;
    double spread = 0;
    double together = 0;
    for (size_t i = 0; i < window->count; i++) {
        const struct window_slot *slot = slot_at(window, i);
        const double step = slot->time - window->now - time;
        weight += slot->weight;
        time += step * slot->weight / weight;
        value += (slot->value - value) * slot->weight / weight;
        spread += slot->weight * step * (slot->time - window->now - time);
        together += slot->weight * step * (slot->value - value);
    }
    const bool ready = window->now - window->began + SLACK >= window->node->window / 2;
    return ready && window->count > 1 ? together / spread : NAN;
}

static double weight_up_to(const struct window *window, double limit)
{
    double weight = 0;
    for (size_t i = 0; i < window->count; i++) {
        weight += slot_at(window, i)->value <= limit ? slot_at(window, i)->weight : 0;
    }
    return weight;
}

/* Nearest rank, by narrowing bounds around samples, which needs no sorted copy. */
static double percentile(const struct window *window)
{
    const size_t scatter = 7919; /* a prime above any count, so each slot is visited once */
    const double rank = weight_up_to(window, INFINITY) * window->node->number;
    double below = -INFINITY;
    double answer = INFINITY;
    for (size_t i = 0; i < window->count; i++) {
        const double value =
            slot_at(window, (i * scatter + window->count / 2) % window->count)->value;
        if (value > below && value < answer) {
            *(weight_up_to(window, value) + SLACK >= rank ? &answer : &below) = value;
        }
    }
    return answer;
}

static double fold(const struct window *window)
{
    const enum operation operation = window->node->operation;
    double folded = operation == OP_MIN || operation == OP_MAX ? NAN : 0;
    for (size_t i = 0; i < window->count; i++) {
        const struct window_slot *slot = slot_at(window, i);
        folded = operation == OP_MIN   ? fmin(folded, slot->value)
                 : operation == OP_MAX ? fmax(folded, slot->value)
                 : operation == OP_AVG ? folded + slot->value * slot->weight
                                       : folded + slot->value;
    }
    return operation == OP_AVG ? folded / weight_up_to(window, INFINITY) : folded;
}

static void lower(struct reading *reading, enum quality quality, const char *note)
{
    if (quality < reading->quality) {
        reading->quality = quality;
        reading->note = note;
    }
}

static void qualify(const struct window *window, struct reading *reading)
{
    const struct node *node = window->node;
    /* A difference owes nothing to the samples between its ends. */
    for (size_t i = 0; i < (takes_difference(node) ? 1 : window->count); i++) {
        const struct window_slot *slot = slot_at(window, i);
        lower(reading, slot->quality, "some samples in its window were not exact");
        if (node->operation == OP_PERCENTILE && slot->weight > 1) {
            lower(reading, QUALITY_ESTIMATE, "taken from a part of the samples");
        }
    }
    if (node->operation != OP_RATE && window->now - window->began + SLACK < node->window) {
        const bool can_only_grow = node->operation == OP_MAX || node->operation == OP_COUNT ||
                                   (node->operation == OP_SUM && node->set.kind == SET_EVENTS) ||
                                   (node->operation == OP_DELTA && window->latest.rising);
        lower(reading, can_only_grow ? QUALITY_LOWER_BOUND : QUALITY_ESTIMATE,
              "its window is not full yet");
    }
}

struct reading window_behind_sums(const struct node *node, struct reading reading)
{
    const bool can_only_grow =
        node->operation == OP_MAX || node->operation == OP_COUNT || node->operation == OP_SUM;
    const bool is_bound = can_only_grow && !isnan(reading.number);
    reading.number = is_bound ? reading.number : (double)NAN;
    reading.quality = is_bound ? QUALITY_LOWER_BOUND : QUALITY_ABSENT;
    reading.note = SUMS_NOTE;
    return reading;
}

static struct reading read_samples(const struct window *window)
{
    const struct node *node = window->node;
    struct reading reading = window->latest.reading;
    reading.text = NULL;
    reading.unit = dimensions_after(node, reading.unit, UNIT_NONE);
    if (node->set.kind != SET_NONE) {
        /* The latest sample may be from a frame that is gone, and its note with it. */
        reading.quality = QUALITY_EXACT;
        reading.note = "";
    }
    reading.number = isnan(window->began)               ? NAN
                     : takes_difference(node)           ? difference(window)
                     : node->operation == OP_SLOPE      ? slope(window)
                     : node->operation == OP_PERCENTILE ? percentile(window)
                                                        : fold(window);
    if (!isfinite(reading.number)) {
        reading.number = NAN;
        reading.quality = QUALITY_ABSENT;
        reading.note = node->set.kind != SET_NONE ? node->missing : warming_up;
        return reading;
    }
    qualify(window, &reading);
    return reading;
}

struct reading window_read(const struct window *window)
{
    const struct reading reading = read_samples(window);
    const bool is_hidden = window->now - window->hidden_at + SLACK < window->node->window;
    return is_hidden ? window_behind_sums(window->node, reading) : reading;
}
