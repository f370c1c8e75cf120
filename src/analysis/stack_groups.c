#include "analysis/stack_groups.h"

#include "base/memory.h"
#include "frame/stack.h"

#include <stdlib.h>

static const char *const shared_columns[] = {"stack", "state",      "waits_for",
                                             "lock",  "lock_owner", "virtual"};

/* Within one table a text has one id, which spares reading a long stack for each row. */
static uint64_t key_of(const struct table *threads, const struct column *const *columns, size_t row,
                       bool by_text)
{
    const double owner = table_number(table_find(threads, "lock_owner_tid"), row);
    uint64_t key = owner > 0 && owner <= INT32_MAX ? (uint64_t)owner : 0;
    for (size_t i = 0; i < COUNT_OF(shared_columns); i++) {
        const char *text = table_text(threads, columns[i], row);
        const uint64_t part = text == NULL ? 0
                              : by_text    ? text_hash(text)
                                           : (uint64_t)columns[i]->cells[row] + 1;
        key = (key + part) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return key;
}

static int urgency_of(const struct table *threads, size_t row)
{
    const char *name = table_text_at(threads, "name", row);
    const char *stack = table_text_at(threads, "stack", row);
    size_t waiter = 0;
    if (name != NULL && table_find_row(threads, "lock_owner", name, &waiter)) {
        return 3;
    }
    if (table_text_at(threads, "waits_for", row) != NULL) {
        return 2;
    }
    const char *site = table_text_at(threads, "site", row);
    const char *inner = site != NULL ? strstr(stack, site) : NULL;
    while (inner != NULL && inner > stack && inner[-1] != ';') {
        inner--;
    }
    return inner != NULL && !stack_frame_is_of_jdk(inner);
}

static int compare_groups(const void *left, const void *right)
{
    const struct stack_group *a = left;
    const struct stack_group *b = right;
    if (a->urgency != b->urgency) {
        return b->urgency - a->urgency;
    }
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->first > b->first) - (a->first < b->first);
}

void stack_groups_build(struct stack_groups *groups, const struct table *threads,
                        bool (*keeps)(void *context, size_t row), void *context)
{
    const struct column *columns[COUNT_OF(shared_columns)];
    for (size_t i = 0; i < COUNT_OF(shared_columns); i++) {
        columns[i] = table_find(threads, shared_columns[i]);
    }
    const size_t rows = threads != NULL ? threads->row_count : 0;
    groups->count = 0;
    key_map_clear(&groups->by_cells);
    ARRAY_GROW(groups->next, groups->next_capacity, rows);
    for (size_t row = 0; row < rows; row++) {
        const char *stack = table_text(threads, columns[0], row);
        if (stack == NULL || (keeps != NULL && !keeps(context, row))) {
            continue;
        }
        /* Two stacks that were too long for the table may differ in what was left out. */
        const uint64_t apart = text_starts_with(stack, FRAME_DEEPER) ? row + 1 : 0;
        const uint64_t cells = key_of(threads, columns, row, false) + apart;
        const size_t index = key_map_get(&groups->by_cells, cells);
        groups->next[row] = NO_MEMBER;
        if (index == KEY_MISSING) {
            key_map_set(&groups->by_cells, cells, groups->count);
            *ARRAY_ADD(groups->items, groups->count, groups->capacity) = (struct stack_group){
                key_of(threads, columns, row, true) + apart, row, row, 1, urgency_of(threads, row)};
        } else {
            struct stack_group *group = &groups->items[index];
            groups->next[group->last] = row;
            group->last = row;
            group->count++;
        }
    }
    if (groups->count > 0) {
        qsort(groups->items, groups->count, sizeof *groups->items, compare_groups);
    }
}

void stack_groups_free(struct stack_groups *groups)
{
    free(groups->items);
    free(groups->next);
    key_map_free(&groups->by_cells);
}

void stack_groups_describe_wait(const struct table *threads, size_t row, char *text, size_t size)
{
    const char *reason = table_text_at(threads, "waits_for", row);
    const char *lock = table_text_at(threads, "lock", row);
    const char *owner = table_text_at(threads, "lock_owner", row);
    const double tid = table_number(table_find(threads, "lock_owner_tid"), row);
    owner = owner == NULL && tid > 0 ? "" : owner;
    char whole[4 * NAME_MAX_SIZE] = "";
    if (reason != NULL) {
        const bool is_deadlocked = text_equals(reason, "deadlock");
        snprintf(whole, sizeof whole, "%s for %s%s%s%s%s",
                 is_deadlocked ? "deadlocked, waiting" : "waiting", lock != NULL ? "a " : "",
                 lock != NULL    ? lock
                 : is_deadlocked ? "a lock"
                                 : reason,
                 owner != NULL ? ", held by \"" : "", owner != NULL ? owner : "",
                 owner != NULL ? "\"" : "");
    }
    if (tid > 0) {
        snprintf(whole + strlen(whole), sizeof whole - strlen(whole), " nid=%.0f", tid);
    }
    text_copy(text, size, whole);
}
