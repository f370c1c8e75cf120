#include "recording/scalar_codec.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct scalar_slot {
    const struct scalar *now; /* in the set being coded; NULL when that lacks the name */
    uint64_t key;             /* of its name */
    size_t place;             /* in the set that was coded last; SIZE_MAX when that lacked it */
    struct traits traits;
    uint32_t note;
    uint32_t text;
    struct number value;
    double plain; /* the value as it came, to tell quickly that it is unchanged */
};

static uint32_t slot_for(struct scalar_encoder *encoder, const struct scalar *item, uint32_t likely)
{
    const size_t count = encoder->names.count;
    if (likely < count && encoder->slots[likely].key == item->key) {
        return likely;
    }
    const uint32_t slot = string_pool_intern(&encoder->names, item->name);
    if (slot == count) {
        ARRAY_GROW(encoder->slots, encoder->slot_capacity, count + 1);
        encoder->slots[slot] = (struct scalar_slot){.key = item->key};
    }
    return slot;
}

static void assign_slots(struct scalar_encoder *encoder, const struct scalars *set)
{
    ARRAY_GROW(encoder->likely_slots, encoder->likely_capacity, set->count);
    for (size_t i = 0; i < set->count; i++) {
        const struct scalar *item = &set->items[i];
        if (item->quality != QUALITY_ABSENT || !scalar_is_blank(item)) {
            const uint32_t slot = slot_for(encoder, item, encoder->likely_slots[i]);
            encoder->likely_slots[i] = slot;
            encoder->slots[slot].now = item;
        }
    }
}

static bool has_new_value(const struct scalar_slot *slot, const struct scalar *item,
                          const struct wire_out *out)
{
    if (item->kind == KIND_TEXT) {
        return !wire_text_is(out, slot->text, text_get(&item->text));
    }
    if (item->is_integer != (slot->value.form == FORM_INTEGER)) {
        return true;
    }
    return item->is_integer ? item->integer != slot->value.word : item->number != slot->plain;
}

static void put_value(struct scalar_slot *slot, const struct scalar *item, struct wire_out *out)
{
    if (item->kind == KIND_TEXT) {
        slot->text = wire_put_text(out, text_get(&item->text));
    } else if (item->is_integer) {
        wire_put_number(out, &slot->value, (struct number){item->integer, FORM_INTEGER});
    } else {
        wire_put_double(out, &slot->value, item->number);
        slot->plain = item->number;
    }
}

static void encode_slot(struct scalar_slot *slot, size_t index, bool is_new, struct change *change,
                        struct wire_out *out)
{
    static const struct scalar blank = {0};
    const struct scalar *item = slot->now != NULL ? slot->now : &blank;
    const bool has_value =
        item->quality != QUALITY_ABSENT && (item->kind == KIND_TEXT || isfinite(item->number));
    const struct traits traits = {item->unit, item->kind,
                                  has_value ? item->quality : QUALITY_ABSENT};
    const char *note = text_get(&item->note);
    const bool described =
        is_new || !traits_equal(traits, slot->traits) || !wire_text_is(out, slot->note, note);
    slot->now = NULL;
    if (!described && !(has_value && has_new_value(slot, item, out))) {
        return;
    }
    wire_put_change(out, change, index, described);
    if (is_new) {
        wire_put_name(out, item->name);
    }
    if (described) {
        wire_put_traits(out, traits);
        slot->traits = traits;
        slot->note = wire_put_text(out, note);
    }
    if (has_value) {
        put_value(slot, item, out);
    }
}

static void encode_all(struct scalar_encoder *encoder, const struct scalars *set,
                       struct change *change, struct wire_out *out)
{
    const size_t known = encoder->names.count;
    assign_slots(encoder, set);
    for (size_t i = 0; i < encoder->names.count; i++) {
        struct scalar_slot *slot = &encoder->slots[i];
        slot->place = slot->now != NULL ? (size_t)(slot->now - set->items) : SIZE_MAX;
        encode_slot(slot, i, i >= known, change, out);
    }
}

/* Most of the cost is in comparing texts and notes. */
static void encode_numbers(struct scalar_encoder *encoder, const struct scalars *set,
                           struct change *change, struct wire_out *out)
{
    for (size_t i = 0; i < encoder->names.count; i++) {
        struct scalar_slot *slot = &encoder->slots[i];
        const struct scalar *item = slot->place != SIZE_MAX ? &set->items[slot->place] : NULL;
        if (item != NULL && (item->quality != slot->traits.quality ||
                             (!isnan(item->number) && has_new_value(slot, item, out)))) {
            slot->now = item;
            encode_slot(slot, i, false, change, out);
        }
    }
}

bool scalar_codec_encode(struct scalar_encoder *encoder, const struct scalars *set,
                         struct wire_out *out)
{
    struct change change = {0};
    if (set->edition != 0 && set->edition == encoder->edition && set->count == encoder->count) {
        encode_numbers(encoder, set, &change, out);
    } else {
        encode_all(encoder, set, &change, out);
    }
    encoder->edition = set->edition;
    encoder->count = set->count;
    if (change.next > 0) {
        wire_end_changes(out);
    }
    return change.next > 0;
}

void scalar_codec_reset_encoder(struct scalar_encoder *encoder)
{
    string_pool_clear(&encoder->names);
    encoder->edition = 0;
}

void scalar_codec_free_encoder(struct scalar_encoder *encoder)
{
    string_pool_free(&encoder->names);
    free(encoder->slots);
    free(encoder->likely_slots);
}

static void take_text_into(struct wire_in *in, struct text *text)
{
    const size_t capacity = text->capacity;
    text_set(text, wire_take_text(in));
    wire_claim(in, text->capacity - capacity);
}

static bool add_slot(struct scalar_decoder *decoder, struct wire_in *in, struct scalars *set)
{
    const size_t slot = set->count;
    scalars_add(set, wire_take_name(in), UNIT_NONE, KIND_GAUGE);
    ARRAY_GROW(decoder->values, decoder->capacity, slot + 1);
    decoder->values[slot] = (struct number){0};
    return wire_expect(in, set->count == slot + 1);
}

static void take_value(struct wire_in *in, struct number *value, struct scalar *item)
{
    item->number = NAN;
    item->is_integer = false;
    if (item->quality == QUALITY_ABSENT) {
        return;
    }
    if (item->kind == KIND_TEXT) {
        take_text_into(in, &item->text);
        return;
    }
    item->number = wire_take_number(in, value);
    item->is_integer = value->form == FORM_INTEGER;
    item->integer = value->word;
    wire_expect(in, isfinite(item->number));
}

void scalar_codec_decode(struct scalar_decoder *decoder, struct wire_in *in, struct scalars *set)
{
    for (struct change change = {0}; wire_take_change(in, &change, set->count + 1);) {
        if (change.index == set->count && !add_slot(decoder, in, set)) {
            return;
        }
        struct scalar *item = &set->items[change.index];
        if (change.described) {
            const struct traits traits = wire_take_traits(in);
            item->unit = traits.unit;
            item->kind = traits.kind;
            item->quality = traits.quality;
            take_text_into(in, &item->note);
        }
        take_value(in, &decoder->values[change.index], item);
    }
}

void scalar_codec_free_decoder(struct scalar_decoder *decoder)
{
    free(decoder->values);
}
