/* The build runs this too, so that a name cannot be added without a row in docs/accuracy.md. */
#include "audit/support/rules.h"
#include "frame/catalogue.h"
#include "support/testing.h"

#include <unistd.h>

static size_t complain_unless_listed(const char *name)
{
    if (rule_for(name) != NULL) {
        return 0;
    }
    print_error("docs/accuracy.md:0: %s has neither a witness nor a reason\n", name);
    return 1;
}

static void test_every_name_has_a_witness_or_a_reason(void **state)
{
    size_t missing = 0;
    const struct topic *topic = NULL;
    for (size_t i = 0; (topic = catalogue_topic(i)) != NULL; i++) {
        for (const struct definition *metric = topic->metrics; metric->name != NULL; metric++) {
            missing += complain_unless_listed(metric->name);
        }
        for (const struct table_definition *table = topic->tables; table->name != NULL; table++) {
            for (const struct definition *column = table->columns; column->name != NULL; column++) {
                missing += complain_unless_listed(textf("%s.%s", table->name, column->name));
            }
        }
    }
    assert_int_equal(missing, 0);
}

static bool is_in_catalogue(const char *name)
{
    const char *dot = strchr(name, '.');
    return catalogue_metric(name) != NULL ||
           (dot != NULL &&
            catalogue_column(textf("%.*s", (int)(dot - name), name), dot + 1) != NULL);
}

static void test_every_row_is_of_a_name_and_a_test_that_exist(void **state)
{
    const struct rules *rules = rules_load();
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (!is_in_catalogue(rule->name) || rule_for(rule->name) != rule) {
            fail_with("%s is not in the catalogue, or is listed twice", rule->name);
        }
        if (rule->witness[0] == '\0' || (rule->kind != RULE_NO_WITNESS && !rule->exact.stated)) {
            fail_with("%s lacks a witness, a tolerance or a reason", rule->name);
        }
        if (rule->kind == RULE_OTHER_TEST &&
            access(textf(SOURCE_ROOT "/tests/%s_test.c", rule->test), F_OK) != 0) {
            fail_with("%s is checked by %s, which is no test", rule->name, rule->test);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_name_has_a_witness_or_a_reason),
        cmocka_unit_test(test_every_row_is_of_a_name_and_a_test_that_exist),
    };
    return run_tests_in(tests);
}
