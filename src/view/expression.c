#include "view/expression.h"

#include "base/memory.h"
#include "view/expression/parser.h"

#include <stdlib.h>
#include <string.h>

static bool is_name(const struct node *node)
{
    return node->operation == OP_METRIC || node->operation == OP_COUNTER ||
           node->operation == OP_COLUMN;
}

static struct expression_facts find_facts(const struct node *root)
{
    struct expression_facts facts = {
        .shape = root->needs_history ? EXPRESSION_WINDOWED : EXPRESSION_STATELESS,
        .reads = root->reads,
        .window = root->lookback,
        .unit = root->unit == UNIT_UNKNOWN ? UNIT_NONE : root->unit,
        .is_text = root->type == TYPE_TEXT,
        .is_condition = root->type == TYPE_CONDITION,
    };
    if (is_name(root)) {
        facts.shape = EXPRESSION_PLAIN;
        facts.subject = root->text;
    } else if (root->operation == OP_RATE && is_name(root->operands[0])) {
        facts.shape = EXPRESSION_RATE;
        facts.subject = root->operands[0]->text;
    }
    return facts;
}

struct expression *expression_compile(const char *source, const char *table, size_t *offset,
                                      struct error *err)
{
    struct expression *expression = memory_alloc(1, sizeof *expression);
    expression->source = memory_copy_text(source);
    expression->table = table != NULL ? expression_table(table) : NULL;
    struct parser parser = {.expression = expression, .next = expression->source, .err = err};
    if (table != NULL && expression->table == NULL) {
        error_set(err, "unknown table '%s'", table);
    } else if (strlen(source) > EXPRESSION_MAX_LENGTH) {
        error_set(err, "the expression is longer than %d bytes", EXPRESSION_MAX_LENGTH);
    } else {
        expression->root = parser_run(&parser);
    }
    if (expression->root == NULL) {
        if (offset != NULL) {
            *offset = parser.error_offset;
        }
        expression_free(expression);
        return NULL;
    }
    expression->facts = find_facts(expression->root);
    return expression;
}

struct expression *expression_copy(const struct expression *expression)
{
    struct error never;
    return expression_compile(expression->source,
                              expression->table != NULL ? expression->table->name : NULL, NULL,
                              &never);
}

void expression_free(struct expression *expression)
{
    if (expression == NULL) {
        return;
    }
    while (expression->newest != NULL) {
        struct node *node = expression->newest;
        expression->newest = node->older;
        free(node->memo);
        free(node);
    }
    for (size_t i = 0; i < expression->text_count; i++) {
        free(expression->texts[i]);
    }
    free(expression->texts);
    free(expression->source);
    free(expression);
}

const char *expression_source(const struct expression *expression)
{
    return expression->source;
}

const struct expression_facts *expression_facts(const struct expression *expression)
{
    return &expression->facts;
}

double expression_lookback(const struct expression *expression)
{
    /* A window is kept in buckets, the oldest of which may reach past it. */
    return expression_facts(expression)->window * 1.25;
}
