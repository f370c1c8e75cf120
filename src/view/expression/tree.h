/* A compiled expression, as the files of this folder share it. */
#pragma once

#include "view/expression.h"

enum operation {
    OP_NUMBER,
    OP_TEXT,
    OP_UPTIME,
    OP_METRIC,
    OP_COUNTER,
    OP_COLUMN,
    OP_MEMBER, /* of the set being walked: a counter's value, an event's duration, 1 for a row */
    OP_EVENT_TEXT,

    OP_NEGATE,
    OP_NOT,
    OP_ABS,
    OP_IF,

    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_LEAST,
    OP_GREATEST,
    OP_FALLBACK,
    OP_AND,
    OP_OR,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_MORE,
    OP_AT_LEAST,
    OP_MATCH,

    /* Reductions: over a set, a window, or both. Their second operand is the `where`. */
    OP_EXISTS,
    OP_COUNT,
    OP_SUM,
    OP_AVG,
    OP_MIN,
    OP_MAX,
    OP_PERCENTILE,
    OP_SLOPE,
    OP_RATE,
    OP_DELTA,
};

enum set_kind { SET_NONE, SET_ROWS, SET_COUNTERS, SET_EVENTS };

struct set {
    enum set_kind kind;
    const char *name;    /* the table, the pattern or the kind of event */
    const char *key;     /* the table's key column */
    const char *missing; /* the note for a table that is not there */
    enum event_kind event_kind;
    const struct set *outer; /* of the function around this one */
    bool after_column;       /* a bare column of the outer row came before any name chose the set */
};

/* What compiling can tell. A raw counter is TYPE_ANY, with UNIT_UNKNOWN. */
enum type { TYPE_NUMBER, TYPE_TEXT, TYPE_CONDITION, TYPE_ANY };
#define UNIT_UNKNOWN UNIT_LIMIT

/* A reading, and what a rate must know of it. */
struct result {
    struct reading reading;
    bool rising;     /* a counter: a fall means that it started again */
    uint64_t origin; /* changes when it comes from somewhere else, and so may jump */
};

/* Lets every row of a table use one sum over that table. */
struct memo {
    const struct table *table;
    uint64_t stamp;
    struct result result;
};

enum { MAX_OPERANDS = 3 };

struct node {
    enum operation operation;
    struct node *operands[MAX_OPERANDS];
    size_t offset; /* in the source */
    enum type type;
    enum unit unit;
    double number;       /* a literal; a percentile's share */
    size_t event_offset; /* where an event's text is */
    const char *text;    /* a literal or a name */
    const char *missing; /* the note for when the frame has none to give */
    unsigned reads;
    double lookback;
    bool needs_history;
    bool drops_unit; /* as in `ratio * 100` and `bytes / 1MiB` */

    struct set set;
    bool has_window;
    double window;
    size_t window_index;
    struct memo *memo;

    struct node *older; /* all nodes are on one list, which owns them */
};

struct expression {
    char *source;
    const struct table_definition *table;
    struct node *root;
    struct node *newest;
    char **texts; /* owns those of the nodes */
    size_t text_count;
    size_t text_capacity;
    size_t window_count;
    struct expression_facts facts;
};

static inline bool operation_reduces(enum operation operation)
{
    return operation >= OP_EXISTS;
}

static inline bool operation_compares(enum operation operation)
{
    return operation >= OP_EQUAL && operation <= OP_MATCH;
}
