#include "history/rollup.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BUCKET_SECONDS 1.0
enum { LEVELS = 15, NO_CHANNEL = DIGEST_MAX_CHANNELS + 1 };

/* Seven digits are more than a chart shows. `last` gives rates, so it keeps them all. */
struct course {
    double last;
    float min;
    float max;
    float mean;
    uint32_t count;
};

struct bucket {
    double start;
    double end;
    struct brief_events events[EVENT_KIND_LIMIT];
    struct course *courses; /* by channel */
    size_t course_count;
};

/* Oldest first. */
struct level {
    struct bucket **buckets;
    size_t count;
};

struct digest {
    size_t detail;
    struct level levels[LEVELS];
    struct bucket *spare;
    struct string_pool names; /* an id is a channel */
    uint32_t *channels;       /* plus one, by a metric's index in the frame; a guess */
    size_t channel_capacity;
    size_t bytes;
};

struct digest *digest_new(size_t detail)
{
    struct digest *digest = memory_alloc(1, sizeof *digest);
    digest->detail = detail;
    for (size_t i = 0; i < LEVELS; i++) {
        digest->levels[i].buckets = memory_alloc(detail + 2, sizeof(struct bucket *));
    }
    return digest;
}

static void bucket_free(struct digest *digest, struct bucket *bucket)
{
    if (bucket != NULL) {
        digest->bytes -= sizeof *bucket + bucket->course_count * sizeof *bucket->courses;
        free(bucket->courses);
        free(bucket);
    }
}

void digest_free(struct digest *digest)
{
    for (size_t i = 0; i < LEVELS; i++) {
        for (size_t j = 0; j < digest->levels[i].count; j++) {
            bucket_free(digest, digest->levels[i].buckets[j]);
        }
        free(digest->levels[i].buckets);
    }
    bucket_free(digest, digest->spare);
    string_pool_free(&digest->names);
    free(digest->channels);
    free(digest);
}

static struct course *course_of(struct digest *digest, struct bucket *bucket, size_t channel)
{
    if (channel >= bucket->course_count) {
        struct course *courses = memory_alloc(digest->names.count, sizeof *courses);
        for (size_t i = 0; i < bucket->course_count; i++) {
            courses[i] = bucket->courses[i];
        }
        free(bucket->courses);
        digest->bytes += (digest->names.count - bucket->course_count) * sizeof *courses;
        bucket->courses = courses;
        bucket->course_count = digest->names.count;
    }
    return &bucket->courses[channel];
}

static void course_merge(struct course *course, const struct course *later)
{
    if (course->count == 0) {
        *course = *later;
        return;
    }
    course->count += later->count;
    course->mean += (later->mean - course->mean) * (float)later->count / (float)course->count;
    course->min = later->min < course->min ? later->min : course->min;
    course->max = later->max > course->max ? later->max : course->max;
    course->last = later->last;
}

static void bucket_merge(struct digest *digest, struct bucket *bucket, const struct bucket *later)
{
    bucket->end = later->end;
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        brief_events_merge(&bucket->events[kind], &later->events[kind]);
    }
    for (size_t channel = 0; channel < later->course_count; channel++) {
        if (later->courses[channel].count > 0) {
            course_merge(course_of(digest, bucket, channel), &later->courses[channel]);
        }
    }
}

static void retire(struct digest *digest, struct bucket *bucket)
{
    bucket_free(digest, digest->spare);
    digest->spare = bucket;
}

/* A level that is too full hands its oldest two, as one, to the next. The last one drops them. */
static void make_room(struct digest *digest)
{
    for (size_t i = 0; i < LEVELS && digest->levels[i].count > digest->detail; i++) {
        struct level *level = &digest->levels[i];
        struct bucket *merged = level->buckets[0];
        bucket_merge(digest, merged, level->buckets[1]);
        retire(digest, level->buckets[1]);
        level->count -= 2;
        memmove(level->buckets, level->buckets + 2, level->count * sizeof(struct bucket *));
        if (i + 1 < LEVELS) {
            struct level *next = level + 1;
            next->buckets[next->count++] = merged;
        } else {
            retire(digest, merged);
        }
    }
}

static struct bucket *newest(const struct digest *digest)
{
    const struct level *level = &digest->levels[0];
    return level->count > 0 ? level->buckets[level->count - 1] : NULL;
}

static struct bucket *open_bucket(struct digest *digest, double time)
{
    make_room(digest);
    struct bucket *bucket = digest->spare;
    digest->spare = NULL;
    if (bucket == NULL) {
        bucket = memory_alloc(1, sizeof *bucket);
        digest->bytes += sizeof *bucket;
    }
    bucket->start = time;
    memset(bucket->events, 0, sizeof bucket->events);
    for (size_t i = 0; i < bucket->course_count; i++) {
        bucket->courses[i].count = 0;
    }
    digest->levels[0].buckets[digest->levels[0].count++] = bucket;
    return bucket;
}

static uint32_t channel_named(struct digest *digest, const char *name)
{
    uint32_t channel = 0;
    if (string_pool_find(&digest->names, name, &channel)) {
        return channel;
    }
    return digest->names.count < DIGEST_MAX_CHANNELS ? string_pool_intern(&digest->names, name)
                                                     : NO_CHANNEL;
}

/* Metrics keep their places from frame to frame, which saves hashing their names. */
static uint32_t channel_of_metric(struct digest *digest, size_t index, const char *name)
{
    const uint32_t guess = digest->channels[index] - 1;
    if (guess >= digest->names.count || strcmp(string_pool_get(&digest->names, guess), name) != 0) {
        digest->channels[index] = channel_named(digest, name) + 1;
    }
    return digest->channels[index] - 1;
}

static void add_number(struct digest *digest, uint32_t channel, double number)
{
    if (channel != NO_CHANNEL) {
        const float rounded = (float)number;
        const struct course one = {number, rounded, rounded, rounded, 1};
        course_merge(course_of(digest, newest(digest), channel), &one);
    }
}

void digest_add_frame(struct digest *digest, const struct frame *frame, double time)
{
    struct bucket *bucket = newest(digest);
    if (bucket == NULL || floor(time / BUCKET_SECONDS) != floor(bucket->start / BUCKET_SECONDS)) {
        bucket = open_bucket(digest, time);
    }
    bucket->end = time;
    for (size_t i = 0; i < frame->event_count; i++) {
        brief_events_add(&bucket->events[frame->events[i].kind], &frame->events[i]);
    }
    digest->channels = memory_grow(digest->channels, &digest->channel_capacity,
                                   frame->metrics.count, sizeof *digest->channels);
    for (size_t i = 0; i < frame->metrics.count; i++) {
        const struct scalar *metric = &frame->metrics.items[i];
        if (!isnan(metric->number)) {
            add_number(digest, channel_of_metric(digest, i, metric->name), metric->number);
        }
    }
}

void digest_add_number(struct digest *digest, const char *name, double number)
{
    if (isfinite(number) && newest(digest) != NULL) {
        add_number(digest, channel_named(digest, name), number);
    }
}

static struct brief brief_of(const struct bucket *bucket, uint32_t channel)
{
    struct brief brief = {bucket->start, bucket->end, NAN, NAN, NAN, NAN, {{0}}};
    memcpy(brief.events, bucket->events, sizeof brief.events);
    if (channel < bucket->course_count && bucket->courses[channel].count > 0) {
        const struct course *course = &bucket->courses[channel];
        brief.min = course->min;
        brief.max = course->max;
        brief.mean = course->mean;
        brief.last = course->last;
    }
    return brief;
}

void digest_summarise(const struct digest *digest, const struct brief_query *query)
{
    uint32_t channel = 0;
    if (query->metric == NULL || !string_pool_find(&digest->names, query->metric, &channel)) {
        channel = NO_CHANNEL;
    }
    for (size_t i = LEVELS; i-- > 0;) {
        for (size_t j = 0; j < digest->levels[i].count; j++) {
            const struct bucket *bucket = digest->levels[i].buckets[j];
            if (bucket->end < query->from || bucket->start > query->to) {
                continue;
            }
            const struct brief brief = brief_of(bucket, channel);
            if (!query->visit(&brief, query->context)) {
                return;
            }
        }
    }
}

size_t digest_bytes(const struct digest *digest)
{
    return digest->bytes;
}
