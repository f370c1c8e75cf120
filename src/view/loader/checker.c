#include "view/loader/checker.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "view/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_TEXT_BYTES = 4096 };

/* libcyaml's own booleans take any word that they do not know for true. */
const cyaml_strval_t switch_words[] = {{"false", 0}, {"true", 1}, {"no", 0},
                                       {"yes", 1},   {"off", 0},  {"on", 1}};

bool checker_refuse(const struct checker *checker, struct place place, const char *remedy,
                    const char *format, ...)
{
    char cause[ERROR_PART_SIZE];
    TEXT_FORMAT(cause, sizeof cause, format);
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
    for (size_t row = 0; shape_field(record->shape, row) != NULL; row++) {
        const struct field *field = shape_field(record->shape, row);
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
    for (size_t row = 0; shape_field(record->shape, row) != NULL; row++) {
        const struct field *field = shape_field(record->shape, row);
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

static int fold(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

static bool same_word(const char *a, const char *b)
{
    while (*a != '\0' && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

static bool read_choice(const struct checker *checker, const struct field *field, struct item *item,
                        size_t *index)
{
    const char *text = item->text != NULL ? item->text : "";
    for (size_t i = 0; field->choices != NULL && i < field->word_count; i++) {
        field->words[i] = (cyaml_strval_t){field->choices(i), (int64_t)i};
    }
    for (*index = 0; field_choice(field, *index) != NULL; ++*index) {
        if (same_word(text, field_choice(field, *index))) {
            item->text = field_choice(field, *index);
            return true;
        }
    }
    struct suggestion suggestion = suggestion_for(text);
    struct buffer all = {0};
    for (size_t i = 0; field_choice(field, i) != NULL; i++) {
        suggestion_offer(&suggestion, field_choice(field, i));
        buffer_printf(&all, "%s%s", i == 0 ? "choose one of " : ", ", field_choice(field, i));
    }
    error_set(checker->err, "'%s' is not a choice for '%s'", text, field->key);
    suggestion_advise(
        &suggestion, all.length < ERROR_PART_SIZE / 2 ? buffer_text(&all) : "the manual lists them",
        checker->err);
    buffer_free(&all);
    return document_blame(checker->document, item->place, checker->err);
}

static bool check_switch(const struct checker *checker, const struct field *field,
                         const struct item *item)
{
    for (size_t i = 0; i < COUNT_OF(switch_words); i++) {
        if (strcasecmp(item->text, switch_words[i].str) == 0) {
            return true;
        }
    }
    return checker_refuse(checker, item->place, "", "'%s' takes true or false, not '%s'",
                          field->key, item->text);
}

/* Text that is safe to draw. Line ends stay only where `keeps_lines`, and never at the end. */
static const char *safe_text(const struct checker *checker, const char *text, bool keeps_lines)
{
    struct buffer safe = {0};
    while (text[strspn(text, "\n")] != '\0') {
        const size_t length = strcspn(text, "\n");
        safe.length +=
            text_copy_bytes((char *)buffer_reserve(&safe, length), length + 1, text, length);
        text += length;
        if (text[strspn(text, "\n")] != '\0') {
            buffer_add_byte(&safe, keeps_lines ? '\n' : ' ');
            text++;
        }
    }
    return document_keep(checker->document, buffer_text(&safe));
}

static bool check_scalar(const struct checker *checker, const struct field *field,
                         struct item *item)
{
    if (strlen(item->text) > MAX_TEXT_BYTES) {
        return checker_refuse(checker, item->place, "", "'%s' is longer than %d bytes", field->key,
                              MAX_TEXT_BYTES);
    }
    if (field->kind == FIELD_SWITCH) {
        return check_switch(checker, field, item);
    }
    if (field->kind == FIELD_CHOICE) {
        return read_choice(checker, field, item, &(size_t){0});
    }
    item->text = safe_text(checker, item->text, field->kind == FIELD_TEMPLATE);
    if ((field->flags & FIELD_HOLDS_HASH) != 0 && item->before_hash) {
        return checker_refuse(checker, item->place, "put the whole value in quotes",
                              "YAML takes the # after '%s' for a comment", item->text);
    }
    return field->check == NULL || field->check(item->text, checker->err) ||
           document_blame(checker->document, item->place, checker->err);
}

static bool check_one(struct checker *checker, const struct field *field, struct item *item)
{
    if (item->is_null) {
        return checker_refuse(checker, item->key != NULL ? item->key_place : item->place,
                              "give one, in quotes if it starts with #, or remove the line",
                              item->key != NULL ? "'%s' has no value" : "an entry of '%s' is empty",
                              field->key);
    }
    if (field->kind == FIELD_RECORD) {
        return checker_check(checker, field->shape, item);
    }
    if (item->kind != ITEM_SCALAR) {
        return checker_refuse(checker, item->place,
                              "put text that starts with { or [, or holds ': ', in quotes",
                              "'%s' takes one value, not a %s", field->key,
                              item->kind == ITEM_LIST ? "list" : "mapping");
    }
    return check_scalar(checker, field, item);
}

/* {quit: q} becomes [{action: quit, keys: q}]. */
static bool unfold_names(const struct checker *checker, const struct field *field,
                         struct item *item)
{
    const char *const pair[] = {shape_field(field->shape, 0)->key,
                                shape_field(field->shape, 1)->key};
    if (item->kind != ITEM_MAPPING) {
        return checker_refuse(checker, item->place, "", "'%s' takes lines of the form %s: %s",
                              field->key, pair[0], pair[1]);
    }
    item->kind = ITEM_LIST;
    for (struct item *entry = item->first; entry != NULL; entry = entry->next) {
        struct item *name = document_new_item(checker->document, ITEM_SCALAR, entry->key_place);
        name->key = pair[0];
        name->text = entry->key;
        document_wrap(checker->document, entry, pair[1]);
        item_append(entry, name);
    }
    return true;
}

static bool check_list(struct checker *checker, const struct field *field, struct item *item)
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
    item->kind = ITEM_LIST;
    for (struct item *entry = item->first; entry != NULL; entry = entry->next) {
        entry->key = NULL;
        if (!check_one(checker, field, entry)) {
            return false;
        }
    }
    return true;
}

static bool check_field(struct checker *checker, const struct record *record,
                        const struct field *field)
{
    const bool applies = field_applies(field, record->variant);
    struct item *item = applies ? item_find(record->mapping, field->key) : NULL;
    if (item == NULL && (field->flags & FIELD_REQUIRED) != 0 && applies) {
        return checker_refuse(checker, record->mapping->place, field->help, "this %s needs '%s'",
                              record->name, field->key);
    }
    if (item == NULL && field->fallback != NULL) {
        item = document_add_text(checker->document, record->mapping, field->key, field->fallback);
    }
    if (item == NULL) {
        return true;
    }
    item->field = field;
    return (field->flags & FIELD_LIST) != 0 ? check_list(checker, field, item)
                                            : check_one(checker, field, item);
}

static bool choose_variant(const struct checker *checker, struct record *record)
{
    const struct field *field = shape_field(record->shape, 0);
    struct item *item = item_find(record->mapping, field->key);
    if (!read_choice(checker, field, item, &record->variant)) {
        return false;
    }
    snprintf(record->name, sizeof record->name, "%s of %s %s", record->shape->name, field->key,
             field_choice(field, record->variant));
    return true;
}

static bool check_fields(struct checker *checker, struct record *record)
{
    const struct shape *shape = record->shape;
    if ((shape->begin != NULL && !shape->begin(checker, record->mapping)) ||
        (shape->has_variants && !choose_variant(checker, record)) || !check_keys(checker, record) ||
        (shape->prepare != NULL && !shape->prepare(checker, record->mapping))) {
        return false;
    }
    for (size_t row = 0; shape_field(shape, row) != NULL; row++) {
        const struct field *field = shape_field(shape, row);
        if ((field->flags & FIELD_SHORT) == 0 && !check_field(checker, record, field)) {
            return false;
        }
    }
    return true;
}

bool checker_check(struct checker *checker, const struct shape *shape, struct item *item)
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
    struct record record = {.shape = shape, .mapping = item};
    text_copy(record.name, sizeof record.name, shape->name);
    return check_fields(checker, &record);
}
