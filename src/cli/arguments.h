/* A command line, parsed by the same option descriptors that make its help. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct option_spec {
    const char *name;  /* without the dashes */
    char letter;       /* 0 when it has no short form */
    const char *value; /* how help names its value; NULL when it takes none */
    const char *help;
};

enum { MAX_OPTIONS = 64 };

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

struct arguments {
    struct given_option options[MAX_OPTIONS]; /* in the order given */
    size_t option_count;
    char *const *operands;
    size_t operand_count;
    char *const *launch; /* what follows "--", ending with NULL; NULL when there is none */
};

/* `argv[0]` is skipped, and `argv` is reordered. `specs` ends with NULL. */
bool arguments_parse(int argc, char **argv, const struct option_spec *const *specs,
                     struct arguments *arguments, struct error *err);

bool arguments_has(const struct arguments *arguments, const struct option_spec *spec);
/* The last value given, or NULL. */
const char *arguments_text(const struct arguments *arguments, const struct option_spec *spec);

/* Each leaves `*out` as it is when the option was not given. */
bool arguments_duration(const struct arguments *arguments, const struct option_spec *spec,
                        double *out, struct error *err);
/* A whole number from 1 up. */
bool arguments_count(const struct arguments *arguments, const struct option_spec *spec,
                     uint64_t *out, struct error *err);
/* The index of the value among the words of `spec->value`, which reads "text|json". */
bool arguments_choice(const struct arguments *arguments, const struct option_spec *spec,
                      size_t *out, struct error *err);
