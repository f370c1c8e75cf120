#include "recording/wire.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { VARINT_MORE = 0x80, VARINT_BITS = 7, MAX_HELD_BYTES = 256 << 20 };

/* The low bits of a number's code. Sizes often move by whole KiB, and rounded values by 1000. */
enum step { STEP_ONE, STEP_THOUSAND, STEP_KIB, STEP_NEW_FORM, STEP_BITS = 2 };
static const int64_t step_sizes[] = {[STEP_ONE] = 1, [STEP_THOUSAND] = 1000, [STEP_KIB] = 1024};

static const double form_divisors[FORM_LIMIT] = {
    [FORM_INTEGER] = 1, [FORM_WHOLE] = 1, [FORM_MILLI] = 1e3, [FORM_MICRO] = 1e6, [FORM_NANO] = 1e9,
};

enum { TEXT_EMPTY, TEXT_NEW, TEXT_FIRST_KNOWN };

void varint_put(struct buffer *out, uint64_t value)
{
    uint8_t *next = buffer_reserve(out, VARINT_MAX_BYTES);
    for (; value >= VARINT_MORE; value >>= VARINT_BITS) {
        *next++ = (uint8_t)(value | VARINT_MORE);
    }
    *next++ = (uint8_t)value;
    out->length = (size_t)(next - out->bytes);
}

uint64_t varint_take(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < VARINT_MAX_BYTES; i++) {
        const uint8_t byte = cursor_u8(in);
        value |= (uint64_t)(byte & (VARINT_MORE - 1)) << (VARINT_BITS * i);
        if (byte < VARINT_MORE) {
            return value;
        }
    }
    in->failed = true;
    return 0;
}

void fixed_put(struct buffer *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        buffer_add_byte(out, (uint8_t)(value >> (8 * i)));
    }
}

static int64_t bits_of(double value)
{
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

void double_put(struct buffer *out, double value)
{
    fixed_put(out, (uint64_t)bits_of(value), sizeof value);
}

static uint64_t zigzag(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static uint64_t unzigzag(uint64_t code)
{
    return (code & 1) != 0 ? ~(code >> 1) : code >> 1;
}

static double number_value(struct number number)
{
    if (number.form == FORM_BITS) {
        double value = 0;
        memcpy(&value, &number.word, sizeof value);
        return value;
    }
    return number.form == FORM_ABSENT ? (double)NAN
                                      : (double)number.word / form_divisors[number.form];
}

static bool fits_decimal(double value, enum number_form form, struct number *number)
{
    const double scaled = value * form_divisors[form];
    if (fabs(scaled) >= 0x1p53) {
        return false;
    }
    *number = (struct number){.word = llrint(scaled), .form = form};
    return bits_of(number_value(*number)) == bits_of(value);
}

/* Loses no bit. It stays in the `usual` form where that can hold it. NaN is absent. */
static struct number number_of(double value, enum number_form usual)
{
    struct number number = {0};
    if (isnan(value) || (usual >= FORM_WHOLE && fits_decimal(value, usual, &number))) {
        return number;
    }
    for (enum number_form form = FORM_WHOLE; form < FORM_LIMIT; form++) {
        if (fits_decimal(value, form, &number)) {
            return number;
        }
    }
    return (struct number){.word = bits_of(value), .form = FORM_BITS};
}

void wire_finish(struct wire_out *out, struct buffer *to)
{
    varint_put(to, out->codes.length << 1 | (out->texts.length > 0));
    if (out->texts.length > 0) {
        varint_put(to, out->texts.length);
        buffer_add(to, out->texts.bytes, out->texts.length);
    }
    buffer_add(to, out->codes.bytes, out->codes.length);
    buffer_clear(&out->codes);
    buffer_clear(&out->texts);
}

void wire_out_free(struct wire_out *out)
{
    buffer_free(&out->codes);
    buffer_free(&out->texts);
    string_pool_free(&out->known);
}

static struct cursor take_part(struct cursor *from, uint64_t length)
{
    from->failed = from->failed || length > from->left;
    const struct cursor part = cursor_slice(*from, 0, (size_t)length);
    cursor_take(from, (size_t)length);
    return part;
}

void wire_begin(struct wire_in *in, struct cursor *from)
{
    const uint64_t head = varint_take(from);
    in->texts = take_part(from, (head & 1) != 0 ? varint_take(from) : 0);
    in->codes = take_part(from, head >> 1);
}

bool wire_is_spent(const struct wire_in *in)
{
    return !in->codes.failed && in->codes.left == 0 && in->texts.left == 0;
}

bool wire_expect(struct wire_in *in, bool condition)
{
    in->codes.failed = in->codes.failed || !condition;
    return !in->codes.failed;
}

bool wire_claim(struct wire_in *in, size_t bytes)
{
    if (!wire_expect(in, bytes <= MAX_HELD_BYTES - in->held)) {
        return false;
    }
    in->held += bytes;
    return true;
}

void wire_put_number(struct wire_out *out, struct number *state, struct number number)
{
    const int64_t difference = (int64_t)((uint64_t)number.word - (uint64_t)state->word);
    const enum step step = difference == 0                               ? STEP_ONE
                           : difference % step_sizes[STEP_KIB] == 0      ? STEP_KIB
                           : difference % step_sizes[STEP_THOUSAND] == 0 ? STEP_THOUSAND
                                                                         : STEP_ONE;
    const uint64_t code = zigzag(difference / step_sizes[step]);
    if (number.form == state->form && code <= UINT64_MAX >> STEP_BITS) {
        varint_put(&out->codes, code << STEP_BITS | step);
    } else {
        varint_put(&out->codes, (uint64_t)number.form << STEP_BITS | STEP_NEW_FORM);
        if (number.form != FORM_ABSENT) {
            varint_put(&out->codes, zigzag(number.word));
        }
    }
    *state = number;
}

void wire_put_double(struct wire_out *out, struct number *state, double value)
{
    wire_put_number(out, state, number_of(value, state->form));
}

double wire_take_number(struct wire_in *in, struct number *state)
{
    const uint64_t code = varint_take(&in->codes);
    const uint64_t step = code & STEP_NEW_FORM;
    const uint64_t rest = code >> STEP_BITS;
    if (step != STEP_NEW_FORM) {
        state->word =
            (int64_t)((uint64_t)state->word + unzigzag(rest) * (uint64_t)step_sizes[step]);
    } else if (wire_expect(in, rest < FORM_LIMIT)) {
        state->form = (enum number_form)rest;
        state->word = rest == FORM_ABSENT ? 0 : (int64_t)unzigzag(varint_take(&in->codes));
    }
    return number_value(*state);
}

void wire_put_name(struct wire_out *out, const char *name)
{
    buffer_add(&out->texts, name, strlen(name) + 1);
}

const char *wire_take_name(struct wire_in *in)
{
    const size_t room = in->texts.left < TEXT_MAX_SIZE ? in->texts.left : TEXT_MAX_SIZE;
    const size_t length = room > 0 ? strnlen((const char *)in->texts.next, room) : 0;
    const bool ends = wire_expect(in, length < room);
    return ends ? (const char *)cursor_take(&in->texts, length + 1) : "";
}

uint32_t wire_put_text(struct wire_out *out, const char *text)
{
    if (text[0] == '\0') {
        varint_put(&out->codes, TEXT_EMPTY);
        return 0;
    }
    const size_t known_before = out->known.count;
    const uint32_t index = string_pool_intern(&out->known, text);
    varint_put(&out->codes, index == known_before ? TEXT_NEW : TEXT_FIRST_KNOWN + index);
    if (index == known_before) {
        wire_put_name(out, text);
    }
    return index + 1;
}

const char *wire_take_text(struct wire_in *in)
{
    const uint64_t code = varint_take(&in->codes);
    if (code == TEXT_NEW) {
        const char *text = wire_take_name(in);
        const size_t known_before = in->known.count;
        wire_expect(in, string_pool_intern(&in->known, text) == known_before);
        return text;
    }
    if (code == TEXT_EMPTY || !wire_expect(in, code - TEXT_FIRST_KNOWN < in->known.count)) {
        return "";
    }
    return string_pool_get(&in->known, (uint32_t)(code - TEXT_FIRST_KNOWN));
}

bool wire_text_is(const struct wire_out *out, uint32_t id, const char *text)
{
    return id == 0 ? text[0] == '\0' : text_equals(string_pool_get(&out->known, id - 1), text);
}

void wire_put_traits(struct wire_out *out, struct traits traits)
{
    buffer_add_byte(&out->codes, (uint8_t)traits.unit);
    buffer_add_byte(&out->codes, (uint8_t)(traits.kind << 4 | traits.quality));
}

struct traits wire_take_traits(struct wire_in *in)
{
    const uint8_t unit = cursor_u8(&in->codes);
    const uint8_t both = cursor_u8(&in->codes);
    if (!wire_expect(in, both >> 4 < KIND_LIMIT && (both & 0xF) < QUALITY_LIMIT)) {
        return (struct traits){0};
    }
    /* A later release may add units without a new format version. */
    return (struct traits){
        .unit = unit < UNIT_LIMIT ? (enum unit)unit : UNIT_NONE,
        .kind = (enum kind)(both >> 4),
        .quality = (enum quality)(both & 0xF),
    };
}

void wire_put_change(struct wire_out *out, struct change *change, size_t index, bool described)
{
    varint_put(&out->codes, ((index - change->next) << 1 | described) + 1);
    *change = (struct change){.next = index + 1, .index = index, .described = described};
}

void wire_end_changes(struct wire_out *out)
{
    varint_put(&out->codes, 0);
}

bool wire_take_change(struct wire_in *in, struct change *change, size_t limit)
{
    const uint64_t code = varint_take(&in->codes);
    const uint64_t skipped = (code - 1) >> 1;
    if (code == 0 || !wire_expect(in, skipped < limit && change->next + skipped < limit)) {
        return false;
    }
    change->index = change->next + (size_t)skipped;
    change->next = change->index + 1;
    change->described = ((code - 1) & 1) != 0;
    return true;
}
