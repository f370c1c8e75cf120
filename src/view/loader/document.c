#include "view/loader/document.h"

#include "base/memory.h"
#include "base/text.h"
#include "view/loader/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct anchor {
    const char *name;
    const struct item *item;
};

struct reader {
    struct document *document;
    const char *text;
    size_t length;
    size_t byte; /* how far text_at has come */
    size_t character;
    yaml_parser_t parser;
    yaml_event_t event;
    struct anchor *anchors;
    size_t anchor_count;
    size_t anchor_capacity;
    size_t items;
    size_t bytes;
    size_t brackets;
    struct error *err;
};

static bool refuse(const struct reader *reader, struct place place, const char *cause,
                   const char *remedy)
{
    error_set(reader->err, "%s", cause);
    error_advise(reader->err, "%s", remedy);
    return document_blame(reader->document, place, reader->err);
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    const bool parsed = yaml_parser_parse(&reader->parser, &reader->event);
    if (reader->parser.error == YAML_MEMORY_ERROR) {
        memory_exhausted();
    }
    return parsed || document_blame(
                         reader->document,
                         syntax_explain(&reader->parser, reader->text, reader->length, reader->err),
                         reader->err);
}

static bool within_limits(struct reader *reader, size_t bytes, size_t depth)
{
    reader->items++;
    reader->bytes += bytes;
    if (depth > DOCUMENT_MAX_DEPTH) {
        error_set(reader->err, "nested more than %d deep", DOCUMENT_MAX_DEPTH);
    } else if (reader->items > DOCUMENT_MAX_ITEMS) {
        error_set(reader->err, "more than %d keys and values, aliases written out",
                  DOCUMENT_MAX_ITEMS);
    } else if (reader->bytes > DOCUMENT_MAX_BYTES) {
        error_set(reader->err, "more than %d KiB of text, aliases written out",
                  DOCUMENT_MAX_BYTES / 1024);
    } else {
        return true;
    }
    return document_blame(reader->document, place_of(reader->event.start_mark), reader->err);
}

static const char *keep_text(const struct reader *reader, const yaml_char_t *text)
{
    return text != NULL ? document_keep(reader->document, memory_copy_text((const char *)text))
                        : NULL;
}

static struct item *copy_item(struct reader *reader, const struct item *from, size_t depth)
{
    if (!within_limits(reader, from->text != NULL ? strlen(from->text) : 0, depth)) {
        return NULL;
    }
    struct item *copy = document_new_item(reader->document, from->kind, from->place);
    *copy = *from;
    copy->first = copy->next = NULL;
    struct item **link = &copy->first;
    for (const struct item *child = from->first; child != NULL; child = child->next) {
        if ((*link = copy_item(reader, child, depth + 1)) == NULL) {
            return NULL;
        }
        link = &(*link)->next;
    }
    return copy;
}

static struct item *read_alias(struct reader *reader, size_t depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (size_t i = reader->anchor_count; i > 0; i--) {
        if (text_equals(reader->anchors[i - 1].name, name)) {
            return copy_item(reader, reader->anchors[i - 1].item, depth);
        }
    }
    error_set(reader->err, "*%s has no anchor &%s that ends before it", name, name);
    error_advise(reader->err, "put text that starts with * in quotes");
    document_blame(reader->document, place_of(reader->event.start_mark), reader->err);
    return NULL;
}

/* libyaml counts characters, not bytes, and skips a byte order mark. */
static const char *text_at(struct reader *reader, size_t index)
{
    for (; reader->character < index && reader->byte < reader->length; reader->character++) {
        uint32_t ignored = 0;
        reader->byte +=
            utf8_decode(reader->text + reader->byte, reader->length - reader->byte, &ignored);
    }
    return reader->text + reader->byte;
}

static bool is_before_hash(struct reader *reader)
{
    const char *after = text_at(reader, reader->event.end_mark.index);
    return reader->length - reader->byte > 2 && after[0] == ' ' && after[1] == '#' &&
           isxdigit((unsigned char)after[2]);
}

static bool read_scalar(struct reader *reader, struct item *item)
{
    const yaml_event_t *event = &reader->event;
    const yaml_scalar_style_t style = event->data.scalar.style;
    item->text = keep_text(reader, event->data.scalar.value);
    item->is_quoted = style != YAML_PLAIN_SCALAR_STYLE;
    item->on_one_line = event->start_mark.line == event->end_mark.line;
    item->before_hash = !item->is_quoted && is_before_hash(reader);
    item->is_null = !item->is_quoted && (item->text[0] == '\0' || text_equals(item->text, "~") ||
                                         strcasecmp(item->text, "null") == 0);
    return strlen(item->text) == event->data.scalar.length ||
           refuse(reader, item->place, "the text holds a NUL character", "");
}

/* "<<: *base" brings in the entries that the mapping does not have itself. */
static bool merge(const struct reader *reader, struct item *mapping, struct item *from)
{
    struct item *next = NULL;
    if (from->kind == ITEM_SCALAR) {
        return refuse(reader, from->place, "<< takes a mapping, or a list of them", "");
    }
    for (struct item *item = from->first; item != NULL; item = next) {
        next = item->next;
        if (from->kind == ITEM_LIST && !merge(reader, mapping, item)) {
            return false;
        }
        if (from->kind == ITEM_MAPPING && item_find(mapping, item->key) == NULL) {
            item_append(mapping, item);
        }
    }
    return true;
}

static struct item *read_item(struct reader *reader, size_t depth);

static struct item *read_entry(struct reader *reader, const struct item *mapping, size_t depth)
{
    const struct item *key = read_item(reader, depth);
    if (key == NULL) {
        return NULL;
    }
    if (key->kind != ITEM_SCALAR) {
        refuse(reader, key->place, "a key must be a word",
               "put text that starts with { or [ in quotes");
        return NULL;
    }
    const struct item *earlier = item_find(mapping, key->text);
    if (earlier != NULL) {
        error_set(reader->err, "'%s' was already given on line %zu", key->text,
                  earlier->key_place.line);
        error_advise(reader->err, "remove one, or start a new entry of the list with '- '");
        document_blame(reader->document, key->place, reader->err);
        return NULL;
    }
    struct item *value = advance(reader) ? read_item(reader, depth) : NULL;
    if (value != NULL) {
        value->key = key->text;
        value->key_place = key->place;
    }
    return value;
}

static bool read_children(struct reader *reader, struct item *parent, bool bracketed, size_t depth)
{
    reader->brackets += bracketed;
    for (struct item **link = &parent->first; advance(reader); link = &(*link)->next) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
            reader->event.type == YAML_MAPPING_END_EVENT) {
            reader->brackets -= bracketed;
            struct item *merged = parent->kind == ITEM_MAPPING ? item_take(parent, "<<") : NULL;
            return merged == NULL || merge(reader, parent, merged);
        }
        *link = parent->kind == ITEM_MAPPING ? read_entry(reader, parent, depth + 1)
                                             : read_item(reader, depth + 1);
        if (*link == NULL) {
            return false;
        }
    }
    return false;
}

/* What the three kinds of event that start an item have in common. */
struct opening {
    enum item_kind kind;
    const yaml_char_t *anchor;
    const yaml_char_t *tag;
    size_t bytes;
    bool bracketed;
};

static struct opening opening_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT) {
        return (struct opening){ITEM_SCALAR, event->data.scalar.anchor, event->data.scalar.tag,
                                event->data.scalar.length, false};
    }
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        return (struct opening){ITEM_LIST, event->data.sequence_start.anchor,
                                event->data.sequence_start.tag, 0,
                                event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE};
    }
    return (struct opening){ITEM_MAPPING, event->data.mapping_start.anchor,
                            event->data.mapping_start.tag, 0,
                            event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE};
}

static bool is_harmless_tag(const char *tag)
{
    static const char *const harmless[] = {YAML_STR_TAG,  YAML_INT_TAG,  YAML_FLOAT_TAG,
                                           YAML_BOOL_TAG, YAML_NULL_TAG, YAML_SEQ_TAG,
                                           YAML_MAP_TAG};
    bool found = tag == NULL;
    for (size_t i = 0; i < COUNT_OF(harmless) && !found; i++) {
        found = text_equals(tag, harmless[i]);
    }
    return found;
}

static struct item *read_item(struct reader *reader, size_t depth)
{
    if (reader->event.type == YAML_ALIAS_EVENT) {
        return read_alias(reader, depth);
    }
    const struct opening opening = opening_of(&reader->event);
    struct item *item =
        document_new_item(reader->document, opening.kind, place_of(reader->event.start_mark));
    item->in_brackets = reader->brackets > 0;
    if (!is_harmless_tag((const char *)opening.tag)) {
        refuse(reader, item->place, "! starts a YAML tag, and tags are not read",
               "write 'not' in a condition, and put text that starts with ! in quotes");
        return NULL;
    }
    const char *anchor = keep_text(reader, opening.anchor);
    if (!within_limits(reader, opening.bytes, depth) ||
        !(opening.kind == ITEM_SCALAR ? read_scalar(reader, item)
                                      : read_children(reader, item, opening.bracketed, depth))) {
        return NULL;
    }
    if (anchor != NULL) {
        /* A copy, since merging the item into a mapping takes it apart. */
        ARRAY_GROW(reader->anchors, reader->anchor_capacity, reader->anchor_count + 1);
        reader->anchors[reader->anchor_count] =
            (struct anchor){anchor, copy_item(reader, item, depth)};
        return reader->anchors[reader->anchor_count++].item != NULL ? item : NULL;
    }
    return item;
}

static bool read_stream(struct reader *reader)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            return true;
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        const struct place start = place_of(reader->event.start_mark);
        struct item *root = advance(reader) ? read_item(reader, 1) : NULL;
        if (root == NULL) {
            return false;
        }
        if (!root->is_null && reader->document->root != NULL) {
            return refuse(reader, start, "a second YAML document starts here",
                          "give each its own file");
        }
        reader->document->root = root->is_null ? reader->document->root : root;
    }
    return false;
}

bool document_parse(struct document *document, const char *path, const char *text, size_t length,
                    struct error *err)
{
    *document = (struct document){.path = path};
    if (length > DOCUMENT_MAX_BYTES) {
        return error_set(err, "%s: larger than %d KiB", path, DOCUMENT_MAX_BYTES / 1024);
    }
    struct reader reader = {.document = document, .text = text, .length = length, .err = err};
    reader.byte = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (!yaml_parser_initialize(&reader.parser)) {
        memory_exhausted();
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
    const bool read = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    free(reader.anchors);
    return read;
}
