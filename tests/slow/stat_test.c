/* Every output option on every capture, against that JDK's own jstat. */
#include "support/jstat.h"
#include "support/jvm.h"
#include "support/testing.h"

static void test_every_option_equals_jstat(void **state)
{
    const struct jvm_setup *setup = *state;
    size_t length = 0;
    const char *bytes =
        read_file(textf(SOURCE_ROOT "/tests/data/captures/%s.hsperf.gz", setup->label), &length);
    assert_stat_equals_jstat(setup->jdk,
                             textf("file://%s", scratch_file("counters", bytes, length)));
}

int main(void)
{
    return run_test_on_setups("stat", test_every_option_equals_jstat, NULL);
}
