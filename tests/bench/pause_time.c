/* How far the total of pauses is from the GC log's, where heaptop does not read that log. */
#include "bench/support/meter.h"
#include "live/support/count_checks.h"
#include "support/testing.h"

static void compare(void **state)
{
    const struct jvm_setup *setup = *state;
    struct counted_way ways[COUNTED_WAYS];
    count_pauses_each_way(setup, false, ways);
    for (const struct counted_way *way = ways; way < ways + COUNTED_WAYS; way++) {
        const double error = way->shown.time - way->logged.time;
        judge(textf("%s, %s: %+.2f%%, %+.1f us a pause", setup->label, way->name,
                    100 * error / way->logged.time, 1e6 * error / way->logged.count),
              pauses_distance(way->shown, way->logged), 1);
    }
    require_no_miss();
}

int main(void)
{
    return run_test_on_setups("pause time", compare, ALL_THAT_PAUSE);
}
