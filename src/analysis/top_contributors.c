#include "analysis/top_contributors.h"

#include "base/text.h"

#include <math.h>

static size_t find(const struct culprits *culprits, const char *name)
{
    size_t index = 0;
    while (index < culprits->count && !text_equals(culprits->items[index].name, name)) {
        index++;
    }
    return index;
}

void culprits_add(struct culprits *culprits, const char *name, double amount)
{
    if (name == NULL || name[0] == '\0' || !(amount > 0 && isfinite(amount))) {
        return;
    }
    struct culprit added = {.amount = amount};
    text_copy(added.name, sizeof added.name, name);
    culprits->total += amount;
    size_t index = find(culprits, added.name);
    if (index < culprits->count) {
        added.amount += culprits->items[index].amount;
    } else if (culprits->count < CULPRITS_MAX) {
        culprits->count++;
    } else {
        index--;
    }
    for (; index > 0 && culprits->items[index - 1].amount < added.amount; index--) {
        culprits->items[index] = culprits->items[index - 1];
    }
    culprits->items[index] = added;
}

double culprits_amount(const struct culprits *culprits, const char *name)
{
    const size_t index = find(culprits, name);
    return index < culprits->count ? culprits->items[index].amount : 0;
}
