#include "view/loader/checker.h"

#include "base/text.h"
#include "view/suggest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool checker_refuse(const struct checker *checker, struct place place, const char *remedy,
                    const char *format, ...)
{
    char cause[ERROR_PART_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(checker->err, "%s", cause);
    error_advise(checker->err, "%s", remedy);
    return document_blame(checker->document, place, checker->err);
}

/* A mapping, and what it has turned out to be. */
struct record {
    const struct shape *shape;
    struct item *mapping;
    size_t variant;
    char name[64];
};

static const struct field *find_field(const struct record *record, const char *key)
{
    for (const struct field *field = record->shape->fields; field->key != NULL; field++) {
        if (field_applies(field, record->variant) && text_equals(field->key, key)) {
            return field;
        }
    }
    return NULL;
}

static bool is_ascii(const char *text)
{
    while (*text != '\0' && (unsigned char)*text < 0x80) {
        text++;
    }
    return *text == '\0';
}

static bool refuse_key(const struct checker *checker, const struct record *record,
                       const struct item *item)
{
    struct suggestion suggestion = suggestion_for(item->key);
    struct buffer keys = {0};
    for (const struct field *field = record->shape->fields; field->key != NULL; field++) {
        if (field_applies(field, record->variant)) {
            suggestion_offer(&suggestion, field->key);
            buffer_printf(&keys, "%s%s", keys.length == 0 ? "it takes " : ", ", field->key);
        }
    }
    error_set(checker->err, "unknown key '%s' in this %s", item->key, record->name);
    if (item->in_brackets && item->is_null) {
        error_advise(
            checker->err,
            "inside { }, put text that holds a comma in quotes, and a space after each colon");
    } else if (!is_ascii(item->key)) {
        error_advise(checker->err,
                     "it holds a character that is not ASCII, such as a no-break space");
    } else {
        suggestion_advise(&suggestion, buffer_text(&keys), checker->err);
    }
    buffer_free(&keys);
    return document_blame(checker->document, item->key_place, checker->err);
}

static bool check_keys(const struct checker *checker, const struct record *record)
{
    for (const struct item *item = record->mapping->first; item != NULL; item = item->next) {
        const bool holds_anchors =
            record->mapping == checker->document->root && text_starts_with(item->key, "x-");
        if (!holds_anchors && find_field(record, item->key) == NULL) {
            return refuse_key(checker, record, item);
        }
    }
    return true;
}

static bool write_one(struct checker *checker, const struct field *field, struct item *item)
{
    if (item->is_null) {
        return checker_refuse(checker, item->key != NULL ? item->key_place : item->place,
                              "give one, in quotes if it starts with #, or remove the line",
                              item->key != NULL ? "'%s' has no value" : "an entry of '%s' is empty",
                              field->key);
    }
    if (field->kind == FIELD_RECORD) {
        return checker_write_record(checker, field->shape, item);
    }
    if (item->kind != ITEM_SCALAR) {
        return checker_refuse(checker, item->place,
                              "put text that starts with { or [, or holds ': ', in quotes",
                              "'%s' takes one value, not a %s", field->key,
                              item->kind == ITEM_LIST ? "list" : "mapping");
    }
    return checker_write_scalar(checker, field, item);
}

/* {quit: q} becomes [{action: quit, keys: q}]. */
static bool unfold_names(const struct checker *checker, const struct field *field,
                         struct item *item)
{
    const struct field *pair = field->shape->fields;
    if (item->kind != ITEM_MAPPING) {
        return checker_refuse(checker, item->place, "", "'%s' takes lines of the form %s: %s",
                              field->key, pair[0].key, pair[1].key);
    }
    item->kind = ITEM_LIST;
    for (struct item *entry = item->first; entry != NULL; entry = entry->next) {
        struct item *name = document_new_item(checker->document, ITEM_SCALAR, entry->key_place);
        name->key = pair[0].key;
        name->text = entry->key;
        document_wrap(checker->document, entry, pair[1].key);
        item_append(entry, name);
    }
    return true;
}

static bool write_list(struct checker *checker, const struct field *field, struct item *item)
{
    if (!item->is_null && (field->flags & FIELD_NAMED) != 0 &&
        !unfold_names(checker, field, item)) {
        return false;
    }
    if (!item->is_null && item->kind != ITEM_LIST) {
        document_wrap(checker->document, item, NULL);
    }
    const double count = (double)item_count(item);
    if (count < field->least) {
        return checker_refuse(checker, item->key_place, "", "'%s' is empty", field->key);
    }
    if (field->most > 0 && count > field->most) {
        return checker_refuse(checker, item->key_place, "", "'%s' takes at most %.0f entries",
                              field->key, field->most);
    }
    buffer_add_text(&checker->plain, "[");
    for (struct item *entry = item->first; entry != NULL; entry = entry->next) {
        entry->key = NULL;
        if (!write_one(checker, field, entry)) {
            return false;
        }
        buffer_add_text(&checker->plain, ",\n");
    }
    buffer_add_text(&checker->plain, "]");
    return true;
}

static void write_unset(struct checker *checker, const struct field *field)
{
    if (field->kind == FIELD_DURATION || field->kind == FIELD_SIZE) {
        buffer_printf(&checker->plain, "%s: nan,\n", field->member);
    } else if (field->unset != 0) {
        buffer_printf(&checker->plain, "%s: %d,\n", field->member, field->unset);
    }
}

static bool write_field(struct checker *checker, const struct record *record,
                        const struct field *field)
{
    struct item fallback = {.text = field->fallback, .place = record->mapping->place};
    struct item *item =
        field_applies(field, record->variant) ? item_find(record->mapping, field->key) : NULL;
    if (item == NULL && (field->flags & FIELD_REQUIRED) != 0 &&
        field_applies(field, record->variant)) {
        return checker_refuse(checker, record->mapping->place, field->help, "this %s needs '%s'",
                              record->name, field->key);
    }
    if (item == NULL && field->fallback == NULL) {
        write_unset(checker, field);
        return true;
    }
    item = item != NULL ? item : &fallback;
    buffer_printf(&checker->plain, "%s: ", field->member);
    const bool written = (field->flags & FIELD_LIST) != 0 ? write_list(checker, field, item)
                                                          : write_one(checker, field, item);
    buffer_add_text(&checker->plain, ",\n");
    return written;
}

static bool choose_variant(const struct checker *checker, struct record *record)
{
    const struct field *field = record->shape->fields;
    const struct item *item = item_find(record->mapping, field->key);
    if (!checker_read_choice(checker, field, item, &record->variant)) {
        return false;
    }
    snprintf(record->name, sizeof record->name, "%s of %s %s", record->shape->name, field->key,
             field_choice(field, record->variant));
    return true;
}

static bool write_fields(struct checker *checker, struct record *record)
{
    const struct shape *shape = record->shape;
    if ((shape->begin != NULL && !shape->begin(checker, record->mapping)) ||
        (shape->has_variants && !choose_variant(checker, record)) || !check_keys(checker, record) ||
        (shape->prepare != NULL && !shape->prepare(checker, record->mapping))) {
        return false;
    }
    buffer_add_text(&checker->plain, "{");
    for (const struct field *field = shape->fields; field->key != NULL; field++) {
        if ((field->flags & FIELD_SHORT) == 0 && !write_field(checker, record, field)) {
            return false;
        }
    }
    buffer_add_text(&checker->plain, "}");
    return true;
}

bool checker_write_record(struct checker *checker, const struct shape *shape, struct item *item)
{
    if (item->kind == ITEM_SCALAR && shape->short_key != NULL) {
        document_wrap(checker->document, item, shape->short_key);
    }
    if (item->kind != ITEM_MAPPING) {
        return checker_refuse(checker, item->place,
                              "write lines of the form 'key: value', with a space after the colon",
                              "expected the keys of a %s, not %s", shape->name,
                              item->kind == ITEM_LIST ? "a list" : "plain text");
    }
    const struct surroundings outside = checker->around;
    struct record record = {.shape = shape, .mapping = item};
    text_copy(record.name, sizeof record.name, shape->name);
    const bool written = write_fields(checker, &record);
    checker->around.table = outside.table;
    checker->around.units |= outside.units;
    return written;
}
