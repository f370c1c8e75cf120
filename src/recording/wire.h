/* The smallest parts of the format: varints, numbers as differences, texts and change lists. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/string_pool.h"
#include "frame/value.h"

enum { VARINT_MAX_BYTES = 10 };

void varint_put(struct buffer *out, uint64_t value);
uint64_t varint_take(struct cursor *in);
/* Little-endian, in `width` bytes. */
void fixed_put(struct buffer *out, uint64_t value, size_t width);
void double_put(struct buffer *out, double value);

/* How a number's word is read. Recordings store these numbers. */
enum number_form {
    FORM_ABSENT,
    FORM_INTEGER, /* all 64 bits count; also the id of a text */
    FORM_BITS,    /* an IEEE 754 double */
    FORM_WHOLE,
    FORM_MILLI,
    FORM_MICRO,
    FORM_NANO,
    FORM_LIMIT,
};

/* Zero-initialised, it is absent. */
struct number {
    int64_t word;
    enum number_form form;
};

/* A record in the making. Its texts stand apart from its codes, as they compress better so. */
struct wire_out {
    struct buffer codes;
    struct buffer texts;
    struct string_pool known; /* the texts sent since the last reset */
};

/* A record being read. Any fault is noted in `codes.failed`. */
struct wire_in {
    struct cursor codes;
    struct cursor texts;
    struct string_pool known;
    size_t held; /* the memory that the records since the last reset have asked for */
};

/* Appends the record to `to`, and begins the next. */
void wire_finish(struct wire_out *out, struct buffer *to);
void wire_out_free(struct wire_out *out);
/* Takes the next record from `from`. */
void wire_begin(struct wire_in *in, struct cursor *from);
/* Whether the record was well formed and all of it was read. */
bool wire_is_spent(const struct wire_in *in);
/* Notes a fault unless `condition` holds. Returns whether all is well so far. */
bool wire_expect(struct wire_in *in, bool condition);
/* A few bytes can ask for much memory: this fails the record when a chunk has asked too much. */
bool wire_claim(struct wire_in *in, size_t bytes);

/* Each codes a number as its difference from `*state`, and leaves it there. */
void wire_put_number(struct wire_out *out, struct number *state, struct number number);
void wire_put_double(struct wire_out *out, struct number *state, double value);
double wire_take_number(struct wire_in *in, struct number *state);

/* A name is sent in full. */
void wire_put_name(struct wire_out *out, const char *name);
const char *wire_take_name(struct wire_in *in);

/* A text is sent once and then known by its id, which is returned. The empty text has id 0. */
uint32_t wire_put_text(struct wire_out *out, const char *text);
/* Good until the next text is taken. */
const char *wire_take_text(struct wire_in *in);
/* Whether `text` is the one with this id. */
bool wire_text_is(const struct wire_out *out, uint32_t id, const char *text);

/* What a scalar or a column says about itself, apart from its name and note. */
struct traits {
    enum unit unit;
    enum kind kind;
    enum quality quality;
};

static inline bool traits_equal(struct traits a, struct traits b)
{
    return a.unit == b.unit && a.kind == b.kind && a.quality == b.quality;
}

void wire_put_traits(struct wire_out *out, struct traits traits);
struct traits wire_take_traits(struct wire_in *in);

/* A walk through a list of changed items, by rising index. Zero-initialised, it is at the start. */
struct change {
    size_t next;
    size_t index;
    bool described; /* more than its value has changed */
};

void wire_put_change(struct wire_out *out, struct change *change, size_t index, bool described);
void wire_end_changes(struct wire_out *out);
/* False at the end of the list, or at an index that is not below `limit`. */
bool wire_take_change(struct wire_in *in, struct change *change, size_t limit);
