#include "frame/scalars.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const struct scalar *scalars_find(const struct scalars *set, const char *name)
{
    uint32_t index = 0;
    return string_pool_find(&set->names, name, &index) ? &set->items[index] : NULL;
}

static struct scalar *find_or_append(struct scalars *set, const char *name)
{
    uint32_t index = 0;
    if (string_pool_find(&set->names, name, &index)) {
        return &set->items[index];
    }
    char safe[NAME_MAX_SIZE];
    text_copy(safe, sizeof safe, name);
    if (set->count == SCALARS_MAX) {
        return NULL;
    }
    index = string_pool_intern(&set->names, safe);
    if (index == set->count) {
        set->items = memory_grow(set->items, &set->capacity, set->count + 1, sizeof *set->items);
        set->items[set->count++] = (struct scalar){.name = memory_copy_text(safe), .number = NAN};
    }
    return &set->items[index];
}

struct scalar *scalars_add(struct scalars *set, const char *name, enum unit unit, enum kind kind)
{
    struct scalar *scalar = find_or_append(set, name);
    if (scalar != NULL) {
        scalar->unit = unit;
        scalar->kind = kind;
    }
    return scalar;
}

struct scalar *scalars_add_like(struct scalars *set, const struct scalar *like, size_t likely_index)
{
    if (likely_index < set->count) {
        struct scalar *likely = &set->items[likely_index];
        if (likely->unit == like->unit && likely->kind == like->kind &&
            text_equals(likely->name, like->name)) {
            return likely;
        }
    }
    return scalars_add(set, like->name, like->unit, like->kind);
}

double scalars_number(const struct scalars *set, const char *name)
{
    const struct scalar *scalar = scalars_find(set, name);
    return scalar != NULL ? scalar->number : (double)NAN;
}

const char *scalars_text(const struct scalars *set, const char *name)
{
    const struct scalar *scalar = scalars_find(set, name);
    const bool present = scalar != NULL && scalar->quality != QUALITY_ABSENT;
    return present && scalar->kind == KIND_TEXT ? text_get(&scalar->text) : NULL;
}

void scalars_clear(struct scalars *set)
{
    for (size_t i = 0; i < set->count; i++) {
        scalar_qualify(&set->items[i], QUALITY_ABSENT, NULL);
    }
}

void scalars_copy(struct scalars *to, const struct scalars *from)
{
    scalars_clear(to);
    for (size_t i = 0; i < from->count; i++) {
        struct scalar *copy = scalars_add_like(to, &from->items[i], i);
        if (copy != NULL) {
            scalar_copy(copy, &from->items[i]);
        }
    }
}

static bool scalar_equal(const struct scalar *a, const struct scalar *b)
{
    if (a->unit != b->unit || a->kind != b->kind || a->quality != b->quality ||
        !text_equals(text_get(&a->note), text_get(&b->note))) {
        return false;
    }
    if (a->quality == QUALITY_ABSENT) {
        return true;
    }
    if (a->kind == KIND_TEXT) {
        return text_equals(text_get(&a->text), text_get(&b->text));
    }
    return a->is_integer == b->is_integer &&
           (a->is_integer ? a->integer == b->integer : a->number == b->number);
}

static bool contains_all(const struct scalars *set, const struct scalars *wanted)
{
    for (size_t i = 0; i < wanted->count; i++) {
        const struct scalar *item = &wanted->items[i];
        const struct scalar *found = scalars_find(set, item->name);
        if (!scalar_is_blank(item) && (found == NULL || !scalar_equal(item, found))) {
            return false;
        }
    }
    return true;
}

bool scalars_equal(const struct scalars *a, const struct scalars *b)
{
    return contains_all(a, b) && contains_all(b, a);
}

void scalars_free(struct scalars *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->items[i].name);
        text_free(&set->items[i].text);
        text_free(&set->items[i].note);
    }
    free(set->items);
    string_pool_free(&set->names);
    *set = (struct scalars){0};
}

void scalar_set_number(struct scalar *scalar, double number)
{
    scalar->quality = isfinite(number) ? QUALITY_EXACT : QUALITY_ABSENT;
    scalar->number = isfinite(number) ? number : (double)NAN;
    scalar->is_integer = false;
    text_set(&scalar->note, NULL);
}

void scalar_set_integer(struct scalar *scalar, int64_t integer)
{
    scalar_set_number(scalar, (double)integer);
    scalar->is_integer = true;
    scalar->integer = integer;
}

void scalar_set_text(struct scalar *scalar, const char *text)
{
    scalar_set_number(scalar, NAN);
    scalar->quality = QUALITY_EXACT;
    text_set(&scalar->text, text);
}

void scalar_qualify(struct scalar *scalar, enum quality quality, const char *note)
{
    if (quality > scalar->quality) {
        return;
    }
    scalar->quality = quality;
    if (quality == QUALITY_ABSENT) {
        scalar->number = NAN;
        scalar->is_integer = false;
    }
    text_set(&scalar->note, note);
}

void scalar_copy(struct scalar *to, const struct scalar *from)
{
    to->quality = from->quality;
    to->is_integer = from->is_integer;
    to->integer = from->integer;
    to->number = from->number;
    text_set(&to->note, from->note.chars);
    if (from->kind == KIND_TEXT) {
        text_set(&to->text, from->text.chars);
    }
}

bool scalar_is_blank(const struct scalar *scalar)
{
    return scalar->quality == QUALITY_ABSENT && text_get(&scalar->note)[0] == '\0';
}
