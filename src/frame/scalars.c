#include "frame/scalars.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static struct scalar *find_key(const struct scalars *set, uint64_t key)
{
    const size_t place = key_map_get(&set->index, key);
    return place != KEY_MISSING ? &set->items[place] : NULL;
}

const struct scalar *scalars_find(const struct scalars *set, const char *name)
{
    return find_key(set, text_hash(name));
}

static struct scalar *find_or_append(struct scalars *set, const char *name)
{
    struct scalar *found = find_key(set, text_hash(name));
    if (found != NULL) {
        return found;
    }
    char safe[NAME_MAX_SIZE];
    text_copy(safe, sizeof safe, name);
    const uint64_t key = text_hash(safe);
    found = find_key(set, key);
    if (found != NULL || set->count == SCALARS_MAX) {
        return found;
    }
    ARRAY_GROW(set->items, set->capacity, set->count + 1);
    set->items[set->count] =
        (struct scalar){.name = memory_copy_text(safe), .key = key, .number = NAN};
    key_map_set(&set->index, key, set->count);
    return &set->items[set->count++];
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
    const bool is_likely = likely_index < set->count && set->items[likely_index].key == like->key;
    struct scalar *found = is_likely ? &set->items[likely_index] : find_key(set, like->key);
    if (found == NULL) {
        return scalars_add(set, like->name, like->unit, like->kind);
    }
    found->unit = like->unit;
    found->kind = like->kind;
    return found;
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

void scalars_renew_integer(struct scalars *set, uint64_t key, int64_t integer)
{
    struct scalar *scalar = find_key(set, key);
    if (scalar != NULL && scalar->is_integer) {
        scalar_set_integer(scalar, integer);
    }
}

void scalars_clear(struct scalars *set)
{
    set->edition = 0;
    for (size_t i = 0; i < set->count; i++) {
        scalar_set_number(&set->items[i], NAN);
    }
}

void scalars_copy(struct scalars *to, const struct scalars *from)
{
    /* Mostly both have the same names in the same order, and nothing need be cleared first. */
    size_t alike = 0;
    to->edition = 0;
    for (;
         alike < to->count && alike < from->count && to->items[alike].key == from->items[alike].key;
         alike++) {
        to->items[alike].unit = from->items[alike].unit;
        to->items[alike].kind = from->items[alike].kind;
        scalar_copy(&to->items[alike], &from->items[alike]);
    }
    for (size_t i = alike; i < to->count; i++) {
        scalar_set_number(&to->items[i], NAN);
    }
    for (size_t i = alike; i < from->count; i++) {
        struct scalar *copy = scalars_add_like(to, &from->items[i], i);
        if (copy != NULL) {
            scalar_copy(copy, &from->items[i]);
        }
    }
}

void scalars_free(struct scalars *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->items[i].name);
        text_free(&set->items[i].text);
        text_free(&set->items[i].note);
    }
    free(set->items);
    key_map_free(&set->index);
    *set = (struct scalars){0};
}

void scalar_set_number(struct scalar *scalar, double number)
{
    scalar->quality = isfinite(number) ? QUALITY_EXACT : QUALITY_ABSENT;
    scalar->number = isfinite(number) ? number : (double)NAN;
    scalar->is_integer = false;
    text_clear(&scalar->note);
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
    if (to->note.length > 0 || from->note.length > 0) {
        text_assign(&to->note, &from->note);
    }
    if (from->kind == KIND_TEXT) {
        text_assign(&to->text, &from->text);
    }
}
