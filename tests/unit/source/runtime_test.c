#include "source/source.h"
#include "support/testing.h"

static size_t row_of(const struct runtime_ops *runtime, const struct source_ops *ops)
{
    size_t row = 0;
    while (row < runtime->source_count && runtime->sources[row].ops != ops) {
        row++;
    }
    return row;
}

static void each_source_runs_after_those_that_it_uses(void **state)
{
    const struct runtime_ops *const runtimes[] = {&jvm_runtime, &program_runtime};
    size_t checked = 0;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        for (size_t row = 0; row < runtimes[i]->source_count; row++) {
            const struct source_entry *entry = &runtimes[i]->sources[row];
            for (size_t use = 0; use < MOST_USES && entry->uses[use] != NULL; use++, checked++) {
                if (row_of(runtimes[i], entry->uses[use]) >= row) {
                    fail_with("%s does not follow %s", entry->ops->name, entry->uses[use]->name);
                }
            }
        }
    }
    require(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_source_runs_after_those_that_it_uses),
    };
    return run_tests_in(tests);
}
