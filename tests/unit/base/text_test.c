#include "base/text.h"
#include "support/testing.h"

#include <jansson.h>

static const char *safe(const char *text, size_t size)
{
    static char copy[64];
    text_copy(copy, size, text);
    return copy;
}

static void test_controls_and_invalid_bytes_are_replaced(void **state)
{
    assert_string_equal(safe("a\x1B[2J\tb\n", 64), "a?[2J b ");
    assert_string_equal(safe("\xC2\x9B \xFF \xC0\x80 \xED\xA0\x80", 64), "? ? ?? ???");
    assert_string_equal(safe("größe 線 🙂", 64), "größe 線 🙂");
}

static void test_a_cut_falls_between_characters(void **state)
{
    assert_string_equal(safe("a線b", 4), "a");
    assert_string_equal(safe("a線b", 5), "a線");
}

static void test_any_bytes_become_valid_utf8_that_stays_as_it_is(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char bytes[] = "größe 線 🙂 name";
        random_damage(&seed, (uint8_t *)bytes, sizeof bytes - 1);
        char once[32];
        text_copy(once, 1 + random_below(&seed, sizeof once), bytes);
        json_t *witness = json_string(once);
        assert_non_null(witness);
        json_decref(witness);
        assert_string_equal(safe(once, 64), once);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_controls_and_invalid_bytes_are_replaced),
        cmocka_unit_test(test_a_cut_falls_between_characters),
        cmocka_unit_test(test_any_bytes_become_valid_utf8_that_stays_as_it_is),
    };
    return run_tests_in(tests);
}
