#include "frame/coverage.h"

#include "base/memory.h"

#include <string.h>

static bool is_latest_of_its_kinds(const struct coverages *list, size_t index)
{
    for (size_t i = index + 1; i < list->count; i++) {
        if (list->items[i].kinds == list->items[index].kinds) {
            return false;
        }
    }
    return true;
}

static void drop_oldest(struct coverages *list)
{
    size_t oldest = 0;
    while (oldest + 1 < list->count && is_latest_of_its_kinds(list, oldest)) {
        oldest++;
    }
    list->count--;
    memmove(list->items + oldest, list->items + oldest + 1,
            (list->count - oldest) * sizeof *list->items);
}

void coverages_extend(struct coverages *list, uint32_t kinds, double from, double until)
{
    for (size_t i = list->count; i-- > 0;) {
        if (list->items[i].kinds == kinds && list->items[i].from == from) {
            list->items[i].until = until > list->items[i].until ? until : list->items[i].until;
            return;
        }
    }
    if (list->count == MOST_COVERAGES) {
        drop_oldest(list);
    }
    *ARRAY_ADD(list->items, list->count, list->capacity) = (struct coverage){kinds, from, until};
}

void coverages_copy(struct coverages *to, const struct coverages *from)
{
    ARRAY_GROW(to->items, to->capacity, from->count);
    for (to->count = 0; to->count < from->count; to->count++) {
        to->items[to->count] = from->items[to->count];
    }
}
