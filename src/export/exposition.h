/* Series for Prometheus, gathered so that each family and each series is printed in one piece. */
#pragma once

#include "base/buffer.h"
#include "frame/value.h"

#include <stdbool.h>

enum dialect { DIALECT_PROMETHEUS, DIALECT_OPENMETRICS };

/* 16 bytes each. */
enum { EXPOSITION_MAX_POINTS = 8 << 20 };

struct family_spec {
    const char *name; /* any text: it is cleaned, and gets its prefix and the unit's suffix */
    enum unit unit;
    enum kind kind;
    const char *help;
};

struct exposition;

struct exposition *exposition_new(void);
void exposition_free(struct exposition *exposition);

/* Adds `,name="value"`, or nothing for a NULL value, to a list of labels. */
void exposition_add_label(struct buffer *labels, const char *name, const char *value);

/* A number that is not finite adds nothing, nor does a second point of a series at one time. */
void exposition_add(struct exposition *exposition, const struct family_spec *family,
                    const char *labels, double number, double time);
bool exposition_is_full(const struct exposition *exposition);

/* With `timestamps`, every point; without, the last of each series. */
void exposition_write(const struct exposition *exposition, enum dialect dialect, bool timestamps,
                      struct buffer *out);
