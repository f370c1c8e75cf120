/* The count and the total of pauses on every collector of every JDK that has unified logging. */
#include "live/support/count_checks.h"

int main(void)
{
    return run_test_on_setups("without a log", check_counts_without_a_log, ALL_THAT_PAUSE) +
           run_test_on_setups("with a log", check_counts_with_a_log, ALL_THAT_PAUSE);
}
