/* A YAML file as a tree that knows its lines and columns, with aliases and merges written out. */
#pragma once

#include "base/error.h"

/* Bytes and items are counted again each time that an alias repeats them. */
enum { DOCUMENT_MAX_BYTES = 128 * 1024, DOCUMENT_MAX_ITEMS = 10000, DOCUMENT_MAX_DEPTH = 32 };

enum item_kind { ITEM_SCALAR, ITEM_LIST, ITEM_MAPPING };

struct place {
    size_t line;
    size_t column;
};

struct item {
    enum item_kind kind;
    struct place place;
    const char *text; /* of a scalar */
    bool is_null;     /* nothing, ~ or null, without quotes */
    bool is_quoted;
    bool on_one_line;
    bool before_hash; /* " #word" follows, which YAML takes for a comment */
    bool in_brackets; /* where a comma ends a scalar that has no quotes */
    const char *key;  /* within a mapping */
    struct place key_place;
    const struct field *field; /* of its key, once that has been checked */
    struct item *first;        /* child */
    struct item *next;         /* sibling */
};

struct document {
    const char *path;
    struct item *root; /* NULL when the file holds only comments */
    void **blocks;
    size_t block_count;
    size_t block_capacity;
};

/* Free the document whether or not it succeeds. */
bool document_parse(struct document *document, const char *path, const char *text, size_t length,
                    struct error *err);
void document_free(struct document *document);
/* Frees `block` along with the document, and returns it. */
void *document_keep(struct document *document, void *block);

/* Puts "path:line:column: " before the cause that is in `err`. Returns false. */
bool document_blame(const struct document *document, struct place place, struct error *err);

/* These change the tree, to turn a short form into the full one. */
struct item *document_new_item(struct document *document, enum item_kind kind, struct place place);
struct item *document_add_text(struct document *document, struct item *mapping, const char *key,
                               const char *text);
/* Moves the item one level down, into a new list or under `key` of a new mapping, in its place. */
void document_wrap(struct document *document, struct item *item, const char *key);
void item_append(struct item *parent, struct item *child);
/* Unlinks a mapping's entry. NULL when there is none. */
struct item *item_take(struct item *mapping, const char *key);

/* NULL when there is none, or `mapping` is something else. */
struct item *item_find(const struct item *mapping, const char *key);
/* Of a scalar entry; else NULL. */
const char *item_text(const struct item *mapping, const char *key);
size_t item_count(const struct item *parent);
