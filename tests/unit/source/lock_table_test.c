/* The table of locks, from made-up threads. */
#include "source/jvm/stacks/stack_tables.h"
#include "support/testing.h"

static void test_a_lock_is_wanted_where_most_of_its_waiters_stand(void **state)
{
    static const char *const sites[] = {"Cache.put:25", "Cache.get:26", "Cache.get:26",
                                        "Cache.clear:27", "Cache.get:26"};
    static struct watched_thread waiters[COUNT_OF(sites)];
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        waiters[i].tid = (pid_t)(100 + i);
        waiters[i].stack = stack_parse(sites[i]);
        waiters[i].lock.lock = 0x1000;
    }
    const struct roster roster = {.items = waiters, .count = COUNT_OF(sites)};
    struct stack_tables tables = {0};
    struct frame *part = frame_new();
    stack_tables_write_locks(&tables, &roster, 1, part);
    const struct table *locks = frame_table(part, "locks");
    assert_int_equal(locks->row_count, 1);
    assert_string_equal(table_text_at(locks, "wait_site", 0), "Cache.get:26");
    frame_free(part);
    stack_tables_free(&tables);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_lock_is_wanted_where_most_of_its_waiters_stand),
    };
    return run_tests_in(tests);
}
