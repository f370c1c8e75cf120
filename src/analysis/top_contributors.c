#include "analysis/top_contributors.h"

#include "base/text.h"

#include <math.h>

static size_t find(const struct top_contributors *contributors, const char *name)
{
    size_t index = 0;
    while (index < contributors->count && !text_equals(contributors->items[index].name, name)) {
        index++;
    }
    return index;
}

void top_contributors_add(struct top_contributors *contributors, const char *name, double amount)
{
    if (name == NULL || name[0] == '\0' || !(amount > 0 && isfinite(amount))) {
        return;
    }
    if (contributors->count > 0 && text_equals(contributors->items[0].name, name)) {
        contributors->items[0].amount += amount;
        contributors->total += amount;
        return;
    }
    struct contributor added = {.amount = amount};
    text_copy(added.name, sizeof added.name, name);
    contributors->total += amount;
    size_t index = find(contributors, added.name);
    if (index < contributors->count) {
        added.amount += contributors->items[index].amount;
    } else if (contributors->count < CONTRIBUTORS_MAX) {
        contributors->count++;
    } else {
        index--;
    }
    for (; index > 0 && contributors->items[index - 1].amount < added.amount; index--) {
        contributors->items[index] = contributors->items[index - 1];
    }
    contributors->items[index] = added;
}

double top_contributors_amount(const struct top_contributors *contributors, const char *name)
{
    const size_t index = find(contributors, name);
    return index < contributors->count ? contributors->items[index].amount : 0;
}
