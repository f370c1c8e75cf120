/*
 * What a YAML mapping may hold, and where each key goes in a struct. One such table drives the
 * checks, the libcyaml schema and the JSON Schema, and the manual is tested against it.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum field_kind {
    FIELD_TEXT,       /* char * */
    FIELD_EXPRESSION, /* struct expression * */
    FIELD_TEMPLATE,   /* struct text_template * */
    FIELD_SWITCH,     /* bool, or an int32_t that is `unset` when not given */
    FIELD_INTEGER,    /* int32_t */
    FIELD_CHOICE,     /* an enum */
    FIELD_DURATION,   /* double */
    FIELD_SIZE,       /* double */
    FIELD_EXTENT,     /* struct extent */
    FIELD_RECORD,     /* a struct of `shape`; always in a list */
};

enum field_flag {
    FIELD_LIST = 1 << 0,  /* a pointer and a count; one value may stand for the list */
    FIELD_NAMED = 1 << 1, /* a list of records, written as first field: second field */
    FIELD_REQUIRED = 1 << 2,
    FIELD_SHORT = 1 << 3,     /* a short form that `prepare` rewrites; it has no member */
    FIELD_IN_ROW = 1 << 4,    /* an expression over the rows of the panel's table, if it has one */
    FIELD_INSTANT = 1 << 5,   /* an expression with no window */
    FIELD_NUMBER = 1 << 6,    /* an expression that is not text */
    FIELD_MEASURE = 1 << 7,   /* the value that is drawn */
    FIELD_ON_SCALE = 1 << 8,  /* a bound for that value, so their units must agree */
    FIELD_CONDITION = 1 << 9, /* an expression that is true or false, not just a number */
    FIELD_HOLDS_HASH =
        1 << 10, /* text in which # has a meaning, so a comment after it is suspect */
};

struct field {
    const char *key;
    const char *help;
    enum field_kind kind;
    unsigned flags;
    const char *member;
    size_t offset;
    size_t size;         /* of the member, or of one entry of a list */
    size_t count_offset; /* of a list's size_t */
    uint32_t only;       /* a bit for each variant that takes it; 0 for all */
    const char *fallback;
    int32_t unset; /* a choice, switch or integer that has no fallback and is not given */
    double least;
    double most;                          /* of a number or a list's length; 0: no bound */
    const char *const *words;             /* of a choice, in the order of its enum; or else: */
    const char *(*choices)(size_t index); /* NULL past the last */
    bool (*check)(const char *text, struct error *err); /* of a text */
    const struct shape *shape;
};

#define MEMBER(type, name)                                                                         \
    .member = #name, .offset = offsetof(type, name), .size = sizeof(((type *)0)->name)
#define POINTER_MEMBER(type, name)                                                                 \
    .member = #name, .offset = offsetof(type, name), .size = sizeof(void *)
#define LIST_MEMBER(type, name, count)                                                             \
    .member = #name, .offset = offsetof(type, name), .size = sizeof(*((type *)0)->name),           \
    .count_offset = offsetof(type, count)
#define WORDS(...)                                                                                 \
    .words = (const char *const[])                                                                 \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

struct checker;
struct item;

struct shape {
    const char *name; /* for messages: "series" */
    size_t size;
    const struct field *fields; /* ends with a NULL key; checked in this order */
    const char *short_key;      /* what a lone scalar stands for, or NULL */
    /* With variants, the first field chooses one. */
    bool has_variants;
    /* Each may be NULL. One runs before the keys are checked; one after, but before their values.
     */
    bool (*begin)(struct checker *checker, struct item *mapping);
    bool (*prepare)(struct checker *checker, struct item *mapping);
};

/* NULL past the last. */
static inline const char *field_choice(const struct field *field, size_t index)
{
    return field->words != NULL ? field->words[index] : field->choices(index);
}

static inline bool field_applies(const struct field *field, size_t variant)
{
    return field->only == 0 || (field->only & (1U << variant)) != 0;
}
