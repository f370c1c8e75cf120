/* The check that includes point one way can fail. */
#include "support/child.h"
#include "support/testing.h"

static struct outcome check_with(const char *file, const char *header)
{
    return run_shell(textf("cd '%s' && rm -rf tree && mkdir tree && cd tree && "
                           "mkdir -p cli view source/proc frame base agent publish && "
                           "echo '#include %s' >%s && '" SOURCE_ROOT "/tools/includes.sh' .",
                           scratch_path(""), header, file));
}

static void an_include_that_points_down_passes(void **state)
{
    assert_int_equal(check_with("cli/a.c", "\"source/proc/b.h\"").status, 0);
    assert_int_equal(check_with("source/proc/a.c", "\"source/b.h\"").status, 0);
    assert_int_equal(check_with("agent/a.c", "\"base/b.h\"").status, 0);
}

static void any_other_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"base/a.h", "\"frame/b.h\""},       {"source/proc/a.c", "\"view/b.h\""},
        {"view/a.c", "<cli/b.h>"},           {"view/a.c", "\"../cli/b.h\""},
        {"view/a.c", "\"base/../cli/b.h\""}, {"agent/a.c", "\"frame/b.h\""},
        {"publish/a.c", "\"agent/b.h\""},    {"cli/a.c", "\"agent/b.h\""},
        {"cli/a.c", "<curses.h>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = check_with(cases[i][0], cases[i][1]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, cases[i][0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_include_that_points_down_passes),
        cmocka_unit_test(any_other_is_named),
    };
    return run_tests_in(tests);
}
