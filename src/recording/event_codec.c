#include "recording/event_codec.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { HAS_STACK = 0x80 };

static const size_t number_offsets[EVENT_NUMBER_COUNT] = {
    offsetof(struct event, start),       offsetof(struct event, duration),
    offsetof(struct event, span),        offsetof(struct event, count),
    offsetof(struct event, cycle),       offsetof(struct event, to_safepoint),
    offsetof(struct event, heap_before), offsetof(struct event, heap_after),
};

void event_codec_encode(struct event_state *state, const struct event *event, struct wire_out *out)
{
    double numbers[EVENT_NUMBER_COUNT];
    unsigned present = 0;
    for (size_t i = 0; i < EVENT_NUMBER_COUNT; i++) {
        memcpy(&numbers[i], (const char *)event + number_offsets[i], sizeof *numbers);
        present |= isfinite(numbers[i]) ? 1U << i : 0;
    }
    wire_put_text(out, event->name);
    wire_put_text(out, event->cause);
    wire_put_text(out, event->thread);
    wire_put_text(out, event->detail);
    buffer_add_byte(&out->codes, (uint8_t)event->kind);
    buffer_add_byte(&out->codes, (uint8_t)((event->stack != NO_STACK ? HAS_STACK : 0) |
                                           event->generation << 1 | event->exact));
    buffer_add_byte(&out->codes, (uint8_t)present);
    for (size_t i = 0; i < EVENT_NUMBER_COUNT; i++) {
        if (isfinite(numbers[i])) {
            wire_put_double(out, &state->numbers[i], numbers[i]);
        }
    }
    if (event->stack != NO_STACK) {
        char room[TEXT_MAX_SIZE];
        wire_put_text(out, stack_text(event->stack, room));
    }
}

bool event_codec_decode(struct event_state *state, struct wire_in *in, struct event *event)
{
    *event = event_make(EVENT_PAUSE, wire_take_text(in), NAN, NAN);
    text_copy(event->cause, sizeof event->cause, wire_take_text(in));
    text_copy(event->thread, sizeof event->thread, wire_take_text(in));
    text_copy(event->detail, sizeof event->detail, wire_take_text(in));
    const uint8_t kind = cursor_u8(&in->codes);
    const uint8_t flags = cursor_u8(&in->codes);
    const uint8_t present = cursor_u8(&in->codes);
    for (size_t i = 0; i < EVENT_NUMBER_COUNT; i++) {
        if ((present >> i & 1) != 0) {
            const double number = wire_take_number(in, &state->numbers[i]);
            wire_expect(in, isfinite(number));
            memcpy((char *)event + number_offsets[i], &number, sizeof number);
        }
    }
    if ((flags & HAS_STACK) != 0) {
        event->stack = stack_parse(wire_take_text(in));
    }
    if (kind >= EVENT_KIND_LIMIT) {
        return false;
    }
    /* The first release told a sum from a pause by its span alone. */
    const bool is_sum = kind == EVENT_PAUSE && !isnan(event->span);
    event->kind = is_sum ? EVENT_PAUSE_SUM : (enum event_kind)kind;
    event_classify(event);
    event->exact = (flags & 1) != 0;
    const int generation = (flags & ~HAS_STACK) >> 1;
    event->generation = generation < GENERATION_LIMIT ? generation : GENERATION_NONE;
    return true;
}
