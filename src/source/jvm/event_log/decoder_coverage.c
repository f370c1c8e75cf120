/* What the rings vouch for. Each kind of event has its own intervals. */
#include "source/jvm/event_log/event_decoder.h"

#include <math.h>

/* An event's end is the sum of two rounded times. */
#define ROUNDING 2e-6

/* The earliest that an event yet to be given may have ended; NaN when none is under way. */
static double earliest_end(const struct event_decoder *decoder, enum event_kind kind)
{
    const bool has_rest = kind == EVENT_SAFEPOINT && decoder->operation.role == ROLE_OTHER;
    double start = decoder->operation_told && !has_rest ? (double)NAN : decoder->operation.time;
    if (!decoder_is_zgc(decoder)) {
        start = fmin(start, decoder->heap.time);
    }
    for (size_t i = 0; i < decoder->step_count; i++) {
        const bool is_pause = decoder->steps[i].role == ROLE_PAUSE;
        if (kind == EVENT_CYCLE || kind == (is_pause ? EVENT_PAUSE : EVENT_PHASE)) {
            start = fmin(start, decoder->steps[i].time);
        }
    }
    const struct cycle *cycle = &decoder->cycles.of[GENERATION_NONE];
    if (kind == EVENT_CYCLE && decoder->style == STYLE_SHENANDOAH && cycle->open) {
        start = fmin(start, event_end(&cycle->event));
    }
    return start - ROUNDING;
}

void decoder_cover(const struct event_decoder *decoder, uint32_t kinds, double uptime,
                   struct frame *part)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if ((kinds & decoder->kinds & EVENT_BIT(kind)) == 0) {
            continue;
        }
        const double until = fmin(uptime, earliest_end(decoder, kind));
        if (until >= decoder->covered_from[kind]) {
            coverages_extend(&part->coverages, EVENT_BIT(kind), decoder->covered_from[kind], until);
        }
    }
}

void decoder_lose(struct event_decoder *decoder, uint32_t kinds, double from, double to,
                  struct frame *part)
{
    decoder_cover(decoder, kinds, from > 0 ? from + ROUNDING : -1, part);
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if ((kinds & EVENT_BIT(kind)) != 0) {
            decoder->covered_from[kind] = fmax(decoder->covered_from[kind], to + ROUNDING);
        }
    }
}

void decoder_give(struct event_decoder *decoder, const struct event *event, struct frame *part)
{
    if (isnan(event->duration)) {
        decoder_lose(decoder, EVENT_BIT(event->kind), event->start - 2 * ROUNDING, event->start,
                     part);
    } else if ((decoder->kinds & EVENT_BIT(event->kind)) != 0 &&
               event_end(event) > decoder->covered_from[event->kind]) {
        frame_add_event(part, event);
    }
}

enum record_kind decoder_timing_kind(enum decoder_style style)
{
    if (style == STYLE_ZGC || style == STYLE_GENERATIONAL_ZGC) {
        return RECORD_PAUSE;
    }
    return style == STYLE_SHENANDOAH ? RECORD_STEP : RECORD_HEAP;
}

bool decoder_is_zgc(const struct event_decoder *decoder)
{
    return decoder_timing_kind(decoder->style) == RECORD_PAUSE;
}
