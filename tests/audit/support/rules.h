/* The tables of docs/accuracy.md: who vouches for each name, and how closely. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum rule_kind { RULE_AUDITED, RULE_OTHER_TEST, RULE_NO_WITNESS };

struct tolerance {
    bool stated;
    double share;
    double amount;
    double per_pause;
    bool for_lower_bounds; /* an estimate's tolerance holds for them too */
    const char *up_to;     /* the value may also lie anywhere towards this name's; or NULL */
};

struct rule {
    const char *name; /* a metric, or TABLE.COLUMN; one name may be both */
    enum rule_kind kind;
    const char *witness; /* or the reason why there is none */
    const char *test;
    struct tolerance exact;
    struct tolerance estimate;
    const char *stale_up_to; /* a witness misses the peaks that a stale value may be from */
    double age;
    bool between_collections;
    bool summed;
    bool only_with_set_up;
};

struct rules {
    struct rule items[512];
    size_t count;
};

const struct rules *rules_load(void);
/* NULL when the page does not have that name. */
const struct rule *rule_for(const char *name);
