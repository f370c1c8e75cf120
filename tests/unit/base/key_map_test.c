#include "base/key_map.h"
#include "support/testing.h"

enum { KEYS = 5000 };

/* Addresses and ids: keys that differ only in their high bits, or only in their low ones. */
static uint64_t key_at(size_t index)
{
    return index % 2 == 0 ? (uint64_t)index << 40 : index;
}

static void test_it_keeps_every_key_as_it_grows(void **state)
{
    struct key_map map = {0};
    require(key_map_get(&map, 0) == KEY_MISSING);
    for (size_t i = 0; i < KEYS; i++) {
        key_map_set(&map, key_at(i), 7);
        key_map_set(&map, key_at(i), i);
    }
    assert_same(map.count, KEYS);
    for (size_t i = 0; i < KEYS; i++) {
        assert_same(key_map_get(&map, key_at(i)), i);
        require(key_map_get(&map, key_at(i + KEYS)) == KEY_MISSING);
    }
    key_map_free(&map);
}

static void test_a_turn_keeps_only_the_round_before(void **state)
{
    struct key_map now = {0};
    struct key_map before = {0};
    for (size_t round = 1; round < 4; round++) {
        key_map_set(&now, round, 10 * round);
        key_map_turn(&now, &before);
        require(key_map_get(&now, round) == KEY_MISSING);
        require(key_map_get(&before, round - 1) == KEY_MISSING);
        assert_same(key_map_get(&before, round), 10 * round);
    }
    key_map_free(&now);
    key_map_free(&before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_keeps_every_key_as_it_grows),
        cmocka_unit_test(test_a_turn_keeps_only_the_round_before),
    };
    return run_tests_in(tests);
}
