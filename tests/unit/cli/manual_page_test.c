#include "cli/command.h"
#include "support/child.h"
#include "support/testing.h"

#define PAGE "'" BUILD_ROOT "/packaging/heaptop.1'"

static const char *rendered(void)
{
    need_program("groff");
    const struct outcome outcome = run_shell("groff -man -ww -Tascii -P-cbou -rLL=500n " PAGE);
    assert_string_equal(outcome.errors, "");
    return outcome.output;
}

/* From its heading to the next one. */
static const char *section_of(const char *page, const struct command *command)
{
    const char *start =
        strstr(page, textf("\n   heaptop%s%s\n", command->name[0] ? " " : "", command->name));
    require(start != NULL);
    const char *end = strstr(start + 1, "\n   heaptop");
    end = end != NULL ? end : strstr(start, "\nCOMMON OPTIONS");
    require(end != NULL);
    return textf("%.*s", (int)(end - start), start);
}

static void test_each_command_names_its_options_and_each_is_described(void **state)
{
    const char *page = rendered();
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const struct command *command = command_at(i);
        const char *section = section_of(page, command);
        assert_contains(section, command->summary);
        for (size_t j = 0; command->options[j] != NULL; j++) {
            assert_contains(section, textf("--%s", command->options[j]->name));
            assert_contains(page, command->options[j]->help);
        }
    }
}

static void test_it_has_the_views_the_keys_and_the_version(void **state)
{
    const char *page = rendered();
    assert_contains(page, "regions      The heap region by region");
    assert_contains(page, "PgDn");
    assert_contains(page, "heaptop " HEAPTOP_VERSION);
    assert_lacks(page, "@DATADIR@");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_command_names_its_options_and_each_is_described),
        cmocka_unit_test(test_it_has_the_views_the_keys_and_the_version),
    };
    return run_tests_in(tests);
}
