/*
 * Checks a document against its shape, and writes it out in a plain form that libcyaml cannot
 * misread: every key present, numbers without units, choices as numbers, no short forms.
 */
#pragma once

#include "base/buffer.h"
#include "view/loader/document.h"
#include "view/loader/shape.h"
#include "view/template.h"

/* In the plain form, an expression or a template is its place in this list, from 1. */
struct compiled {
    struct expression *expression;
    struct text_template *text;
};

/* What a mapping passes down to those inside it. */
struct surroundings {
    const char *table;
    uint32_t units; /* a bit for the unit of each value that is drawn */
    bool draws_numbers;
};

struct checker {
    struct document *document;
    const void *context; /* for the shapes' own functions */
    struct surroundings around;
    size_t panel_count;
    struct buffer plain;
    struct compiled *compiled;
    size_t compiled_count;
    size_t compiled_capacity;
    struct error *err;
};

bool checker_write_record(struct checker *checker, const struct shape *shape, struct item *item);

/* Sets the error, with its place. Returns false. */
bool checker_refuse(const struct checker *checker, struct place place, const char *remedy,
                    const char *format, ...) PRINTF_LIKE(4, 5);

/* scalar.c */
bool checker_write_scalar(struct checker *checker, const struct field *field,
                          const struct item *item);
bool checker_read_choice(const struct checker *checker, const struct field *field,
                         const struct item *item, size_t *index);
