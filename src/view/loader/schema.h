/*
 * What a YAML mapping may hold. Each is a static libcyaml schema, whose keys also carry what
 * libcyaml cannot say. The JSON Schema is made from these tables, and the manual is tested against
 * them.
 */
#pragma once

#include "base/error.h"

#include <cyaml/cyaml.h>
#include <stddef.h>

enum field_kind {
    /* libcyaml loads these. */
    FIELD_TEXT,   /* char * */
    FIELD_SWITCH, /* bool, or an int32_t that is `unset` when not given */
    FIELD_CHOICE, /* an enum */
    FIELD_RECORD, /* a struct of `shape`; always in a list */
    /* It loads these as text, into the struct's `written`, as it would read "10s" as 10. */
    FIELD_EXPRESSION, /* struct expression * */
    FIELD_TEMPLATE,   /* struct text_template * */
    FIELD_INTEGER,    /* int32_t */
    FIELD_DURATION,   /* double */
    FIELD_SIZE,       /* double */
    FIELD_EXTENT,     /* struct extent */
};

enum field_flag {
    FIELD_LIST = 1 << 0,  /* a pointer and a count; one value may stand for the list */
    FIELD_NAMED = 1 << 1, /* a list of records, written as first field: second field */
    FIELD_REQUIRED = 1 << 2,
    FIELD_SHORT = 1 << 3,     /* a short form that `prepare` rewrites */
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
    char key[16]; /* first, as a row of the schema points here */
    const char *help;
    enum field_kind kind;
    unsigned flags;
    size_t offset;       /* of its member */
    size_t written;      /* of the text that the member is made from */
    const char *same_as; /* the key under which libcyaml loads it, if that is another */
    uint32_t only;       /* a bit for each variant that takes it; 0 for all */
    const char *fallback;
    int32_t unset; /* a choice or switch that has no fallback and is not given */
    double least;
    double most;           /* of a number or a list's length; 0: no bound */
    cyaml_strval_t *words; /* of a choice, in the order of its enum */
    size_t word_count;
    const char *(*choices)(size_t index); /* fills `words`, where another module has the names */
    bool (*check)(const char *text, struct error *err); /* of a text */
    const struct shape *shape;
};

/* Rows of a schema. After the macro's own come the key, its help, and any of the members above. */
#define KEY(...) ((const struct field){__VA_ARGS__}.key)
#define WORDS(list) .words = (list), .word_count = CYAML_ARRAY_LEN(list)
#define LOADED (CYAML_FLAG_OPTIONAL | CYAML_FLAG_STRICT | CYAML_FLAG_CASE_INSENSITIVE)

#define TEXT_KEY(type, member, ...)                                                                \
    CYAML_FIELD_STRING_PTR(KEY(__VA_ARGS__, .kind = FIELD_TEXT), LOADED, type, member, 0,          \
                           CYAML_UNLIMITED)
#define SWITCH_KEY(type, member, ...)                                                              \
    CYAML_FIELD_ENUM(KEY(__VA_ARGS__, .kind = FIELD_SWITCH, .offset = offsetof(type, member)),     \
                     LOADED, type, member, switch_words, CYAML_ARRAY_LEN(switch_words))
#define CHOICE_KEY(type, member, list, ...)                                                        \
    CYAML_FIELD_ENUM(                                                                              \
        KEY(__VA_ARGS__, .kind = FIELD_CHOICE, .offset = offsetof(type, member), WORDS(list)),     \
        LOADED, type, member, list, CYAML_ARRAY_LEN(list))
#define PARSED_KEY(what, type, member, ...)                                                        \
    CYAML_FIELD_STRING_PTR(KEY(__VA_ARGS__, .kind = (what), .offset = offsetof(type, member),      \
                               .written = offsetof(type, written.member)),                         \
                           LOADED, type, written.member, 0, CYAML_UNLIMITED)
#define EXPRESSION_KEY(...) PARSED_KEY(FIELD_EXPRESSION, __VA_ARGS__)
#define INTEGER_KEY(...) PARSED_KEY(FIELD_INTEGER, __VA_ARGS__)
#define DURATION_KEY(...) PARSED_KEY(FIELD_DURATION, __VA_ARGS__)
/* Give it its `kind`, and FIELD_LIST. */
#define LIST_KEY(type, member, count, entry, ...)                                                  \
    CYAML_FIELD_SEQUENCE_COUNT(KEY(__VA_ARGS__, .offset = offsetof(type, member)),                 \
                               LOADED | CYAML_FLAG_POINTER, type, member, count, entry, 0,         \
                               CYAML_UNLIMITED)
#define RECORDS_KEY(type, member, count, of, ...)                                                  \
    LIST_KEY(type, member, count, &(of).value, __VA_ARGS__, .kind = FIELD_RECORD, .shape = &(of))
/* A short form, or another variant's use of what an earlier row loads. */
#define OTHER_KEY(...) CYAML_FIELD_IGNORE(KEY(__VA_ARGS__), CYAML_FLAG_OPTIONAL)
#define MAPPING_OF(type, rows)                                                                     \
    {                                                                                              \
        CYAML_VALUE_MAPPING(CYAML_FLAG_DEFAULT, type, rows)                                        \
    }

extern const cyaml_strval_t switch_words[6];

struct checker;
struct item;

struct shape {
    const char *name;           /* for messages: "series" */
    cyaml_schema_value_t value; /* its keys are checked in this order */
    const char *short_key;      /* what a lone scalar stands for, or NULL */
    /* With variants, the first field chooses one. */
    bool has_variants;
    /* Each may be NULL. One runs before the keys are checked; one after, before their values. */
    bool (*begin)(struct checker *checker, struct item *mapping);
    bool (*prepare)(struct checker *checker, struct item *mapping);
    /* Once libcyaml has loaded the struct, before its expressions are compiled. */
    void (*enter)(struct checker *checker, const void *record);
};

/* Each is NULL past the last. */

static inline const struct field *shape_field(const struct shape *shape, size_t index)
{
    return (const void *)shape->value.mapping.fields[index].key;
}

static inline const char *field_choice(const struct field *field, size_t index)
{
    if (index >= field->word_count) {
        return NULL;
    }
    return field->choices != NULL ? field->choices(index) : field->words[index].str;
}

static inline bool field_applies(const struct field *field, size_t variant)
{
    return field->only == 0 || (field->only & (1U << variant)) != 0;
}
