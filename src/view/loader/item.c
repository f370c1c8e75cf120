#include "base/memory.h"
#include "base/text.h"
#include "view/loader/document.h"

#include <stdlib.h>

void *document_keep(struct document *document, void *block)
{
    return *ARRAY_ADD(document->blocks, document->block_count, document->block_capacity) = block;
}

void document_free(struct document *document)
{
    for (size_t i = 0; i < document->block_count; i++) {
        free(document->blocks[i]);
    }
    free(document->blocks);
    *document = (struct document){0};
}

bool document_blame(const struct document *document, struct place place, struct error *err)
{
    const struct error reason = *err;
    error_set(err, "%s:%zu:%zu: %s", document->path, place.line, place.column, reason.cause);
    return error_advise(err, "%s", reason.remedy);
}

struct item *document_new_item(struct document *document, enum item_kind kind, struct place place)
{
    struct item *item = document_keep(document, memory_alloc(1, sizeof *item));
    *item = (struct item){.kind = kind, .place = place, .key_place = place};
    return item;
}

struct item *document_add_text(struct document *document, struct item *mapping, const char *key,
                               const char *text)
{
    struct item *item = document_new_item(document, ITEM_SCALAR, mapping->place);
    item->key = key;
    item->text = text;
    item_append(mapping, item);
    return item;
}

void document_wrap(struct document *document, struct item *item, const char *key)
{
    struct item *inner = document_new_item(document, item->kind, item->place);
    *inner = *item;
    inner->key = key;
    inner->key_place = item->place;
    inner->field = NULL;
    inner->next = NULL;
    item->kind = key != NULL ? ITEM_MAPPING : ITEM_LIST;
    item->text = NULL;
    item->is_null = false;
    item->first = inner;
}

void item_append(struct item *parent, struct item *child)
{
    struct item **link = &parent->first;
    while (*link != NULL) {
        link = &(*link)->next;
    }
    *link = child;
    child->next = NULL;
}

struct item *item_take(struct item *mapping, const char *key)
{
    for (struct item **link = &mapping->first; *link != NULL; link = &(*link)->next) {
        struct item *item = *link;
        if (text_equals(item->key, key)) {
            *link = item->next;
            item->next = NULL;
            return item;
        }
    }
    return NULL;
}

struct item *item_find(const struct item *mapping, const char *key)
{
    struct item *item = mapping->kind == ITEM_MAPPING ? mapping->first : NULL;
    while (item != NULL && !text_equals(item->key, key)) {
        item = item->next;
    }
    return item;
}

const char *item_text(const struct item *mapping, const char *key)
{
    const struct item *item = item_find(mapping, key);
    return item != NULL ? item->text : NULL;
}

size_t item_count(const struct item *parent)
{
    size_t count = 0;
    for (const struct item *item = parent->first; item != NULL; item = item->next) {
        count++;
    }
    return count;
}
