/* A set of named single values: a frame's metrics, or its raw counters. */
#pragma once

#include "base/key_map.h"
#include "base/text.h"
#include "frame/value.h"

#include <stdbool.h>
#include <stdint.h>

enum { SCALARS_MAX = 1 << 17 };

struct scalar {
    char *name;
    uint64_t key; /* the hash of the name, which stands for it */
    enum unit unit;
    enum kind kind;
    enum quality quality;
    bool is_integer; /* `integer` holds all 64 bits, which `number` may have rounded */
    int64_t integer;
    double number; /* NaN when absent or text */
    struct text text;
    struct text note; /* why it is not exact, and what would help */
};

/*
 * Items are only appended, so an index stays good for the life of the set; a pointer lasts until
 * the next append. An item that is absent and has no note is the same as no item.
 */
struct scalars {
    struct scalar *items;
    size_t count;
    size_t capacity;
    struct key_map index;
    /*
     * Set by an owner that will change only numbers from now on, to a value that it has not used
     * before. Clearing the set, or copying into it, makes it 0.
     */
    uint64_t edition;
};

/* NULL when the set has never held the name. */
const struct scalar *scalars_find(const struct scalars *set, const char *name);
/* Finds or appends. NULL when the set is full. */
struct scalar *scalars_add(struct scalars *set, const char *name, enum unit unit, enum kind kind);
/* As scalars_add, with the name, unit and kind of `like`; quick when it is at `likely_index`. */
struct scalar *scalars_add_like(struct scalars *set, const struct scalar *like,
                                size_t likely_index);

/* NaN, or NULL, when absent. */
double scalars_number(const struct scalars *set, const char *name);
const char *scalars_text(const struct scalars *set, const char *name);

/* Sets the item that has this key, unless it is absent. */
void scalars_renew_integer(struct scalars *set, uint64_t key, int64_t integer);

/* Makes every item absent, with no note. */
void scalars_clear(struct scalars *set);
void scalars_copy(struct scalars *to, const struct scalars *from);
void scalars_free(struct scalars *set);

/* Each makes the scalar exact, with no note. A number that is not finite makes it absent. */
void scalar_set_number(struct scalar *scalar, double number);
void scalar_set_integer(struct scalar *scalar, int64_t integer);
void scalar_set_text(struct scalar *scalar, const char *text);
/* Lowers the quality, never raises it, and says why. QUALITY_ABSENT drops the value. */
void scalar_qualify(struct scalar *scalar, enum quality quality, const char *note);
void scalar_copy(struct scalar *to, const struct scalar *from);

/* Absent, with no note. */
static inline bool scalar_is_blank(const struct scalar *scalar)
{
    return scalar->quality == QUALITY_ABSENT && scalar->note.length == 0;
}
