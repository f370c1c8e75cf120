/* The state of one compilation, shared by the grammar, the names and the checks. */
#pragma once

#include "view/expression/tree.h"

struct parser {
    struct expression *expression;
    const char *next;
    size_t depth;
    struct set *set; /* inside sum() and its like: what it will walk. Else NULL */
    size_t error_offset;
    struct error *err;
};

/* parser.c: NULL on failure. */
struct node *parser_run(struct parser *parser);

/* nodes.c */

struct node *node_new(struct parser *parser, enum operation operation, size_t offset);
/* Text that lasts as long as the expression. */
const char *parser_keep(struct parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);
/* Marks the place of the error that has just been set. Returns NULL. */
struct node *parser_fail(struct parser *parser, size_t offset);
/* Checks a node against its operands, and works out its type and unit. NULL on failure. */
struct node *node_finish(struct parser *parser, struct node *node);

/* names.c: NULL on failure. */
struct node *name_resolve(struct parser *parser, const char *name, size_t offset);
struct node *name_resolve_counter(struct parser *parser, const char *name, size_t offset);
