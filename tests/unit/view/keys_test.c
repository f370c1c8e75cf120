#include "support/testing.h"
#include "view/keys.h"

static void default_keys_are_distinct_and_read_back(void **state)
{
    struct keymap keymap;
    keymap_init(&keymap);
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        const struct action_info *info = action_info(action);
        for (enum action other = 0; other < action; other++) {
            assert_string_not_equal(action_info(other)->name, info->name);
        }
        require(info->keys[0] != NO_KEY);
        for (size_t i = 0; i < KEYS_PER_ACTION && info->keys[i] != NO_KEY; i++) {
            uint32_t key = NO_KEY;
            struct error err;
            assert_ok(key_parse(key_label(info->keys[i]).text, &key, &err), &err);
            assert_int_equal(keymap_action(&keymap, key), action);
        }
    }
}

static void what_is_no_key_is_refused(void **state)
{
    static const char *const texts[] = {"", "qq", "F13", "Ctrl-", "Ctrl-1", "ctrl-c", "\xff", "\t"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        uint32_t key = NO_KEY;
        struct error err;
        assert_false(key_parse(texts[i], &key, &err));
        require(err.remedy[0] != '\0');
    }
}

static void binding_takes_a_key_from_its_old_action(void **state)
{
    struct keymap keymap;
    keymap_init(&keymap);
    keymap_bind(&keymap, ACTION_QUIT, (const uint32_t[]){UP_KEY, 'x', 'x'}, 3);
    assert_int_equal(keymap_action(&keymap, UP_KEY), ACTION_QUIT);
    assert_int_equal(keymap_action(&keymap, 'x'), ACTION_QUIT);
    assert_int_equal(keymap_action(&keymap, 'q'), ACTION_LIMIT);
    assert_int_equal(keymap.keys[ACTION_UP][0], 'k');
    assert_int_equal(keymap.keys[ACTION_QUIT][2], NO_KEY);
}

static void the_manual_lists_every_action(void **state)
{
    const char *manual = read_file(SOURCE_ROOT "/docs/dashboard.md", NULL);
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        assert_contains(manual, textf("`%s`", action_info(action)->name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_keys_are_distinct_and_read_back),
        cmocka_unit_test(what_is_no_key_is_refused),
        cmocka_unit_test(binding_takes_a_key_from_its_old_action),
        cmocka_unit_test(the_manual_lists_every_action),
    };
    return run_tests_in(tests);
}
