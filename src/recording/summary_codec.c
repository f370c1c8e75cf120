#include "recording/summary_codec.h"

#include "base/memory.h"
#include "recording/event_codec.h"

#include <math.h>

/* The mean is kept as a share of the way from min to max, in two bytes at most. */
#define MEAN_STEPS 16383.0

/* Most metrics do not move, and take one number. */
static void encode_metric(const struct metric_summary *metric, struct wire_out *out)
{
    const bool moved = metric->values.min != metric->values.max;
    struct number state = {0};
    wire_put_traits(out, (struct traits){metric->unit, metric->kind, metric->quality});
    wire_put_double(out, &state, metric->first);
    varint_put(&out->codes, metric->values.count << 1 | moved);
    if (moved) {
        wire_put_double(out, &state, metric->values.min);
        wire_put_double(out, &state, metric->values.max);
        wire_put_double(out, &state, metric->values.last);
        const double share =
            (metric->values.mean - metric->values.min) / (metric->values.max - metric->values.min);
        varint_put(&out->codes, (uint64_t)lrint(fmin(fmax(share, 0), 1) * MEAN_STEPS));
    }
}

void summary_encode(const struct summary *summary, struct wire_out *out, struct buffer *record)
{
    string_pool_clear(&out->known);
    varint_put(&out->codes, summary->names.count);
    for (uint32_t i = 0; i < summary->names.count; i++) {
        wire_put_name(out, string_pool_get(&summary->names, i));
        encode_metric(&summary->metrics[i], out);
    }
    struct event_state state = {0};
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct event_summary *events = &summary->events[kind];
        if (events->count > 0) {
            varint_put(&out->codes, events->count);
            wire_put_double(out, &(struct number){0}, events->total);
            event_codec_encode(&state, &events->worst, out);
        }
    }
    varint_put(&out->codes, 0);
    wire_finish(out, record);
}

static void decode_metric(struct wire_in *in, struct summary *summary)
{
    char name[NAME_MAX_SIZE];
    text_copy(name, sizeof name, wire_take_name(in));
    const uint32_t id = string_pool_intern(&summary->names, name);
    ARRAY_GROW(summary->metrics, summary->metric_capacity, summary->names.count);
    const struct traits traits = wire_take_traits(in);
    struct metric_summary *metric = &summary->metrics[id];
    *metric = (struct metric_summary){
        .unit = traits.unit, .kind = traits.kind, .quality = traits.quality};
    struct number state = {0};
    metric->first = wire_take_number(in, &state);
    metric->values.min = metric->values.max = metric->values.last = metric->values.mean =
        metric->first;
    const uint64_t code = varint_take(&in->codes);
    metric->values.count = code >> 1;
    if ((code & 1) != 0) {
        metric->values.min = wire_take_number(in, &state);
        metric->values.max = wire_take_number(in, &state);
        metric->values.last = wire_take_number(in, &state);
        const double share = fmin((double)varint_take(&in->codes) / MEAN_STEPS, 1);
        metric->values.mean = metric->values.min * (1 - share) + metric->values.max * share;
    }
    wire_expect(in, metric->values.count > 0 && isfinite(metric->first) &&
                        isfinite(metric->values.min) && isfinite(metric->values.max) &&
                        isfinite(metric->values.last));
}

bool summary_decode(struct cursor record, struct wire_in *in, struct summary *summary)
{
    summary_clear(summary);
    string_pool_clear(&in->known);
    wire_begin(in, &record);
    const uint64_t metric_count = varint_take(&in->codes);
    for (uint64_t i = 0; i < metric_count && wire_expect(in, metric_count <= SCALARS_MAX); i++) {
        decode_metric(in, summary);
    }
    struct event_state state = {0};
    for (struct event_summary events; (events.count = varint_take(&in->codes)) > 0;) {
        events.total = wire_take_number(in, &(struct number){0});
        /* The first release kept sums among the pauses. Where one was longest, all pass as sums. */
        if (event_codec_decode(&state, in, &events.worst)) {
            summary->events[events.worst.kind] = events;
        }
    }
    return wire_is_spent(in);
}
