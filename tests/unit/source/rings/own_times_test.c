/* What ZGC and G1 keep of their pauses beside the rings of text, laid out in this process. */
#include "source/jvm/event_log/g1_young.h"
#include "source/jvm/event_log/zgc_pauses.h"
#include "support/testing.h"

#include <unistd.h>

enum { LENGTH = 4 };

static struct {
    uint64_t count;
    double times[LENGTH][2];
} zgc;
static const char *heard;

static void hear_pause(void *context, double start, double end)
{
    require(start > 0 && end >= start && isfinite(end));
    heard = textf("%s%g ", heard, start);
}

static void hear_loss(void *context, double from, double to)
{
    heard = textf("%slost(%g-%g) ", heard, from, to);
}

static struct zgc_pauses open_pauses(void)
{
    need_memory_reads();
    memset(&zgc, 0, sizeof zgc);
    return (struct zgc_pauses){
        .count_address = (uintptr_t)&zgc.count, .address = (uintptr_t)zgc.times, .length = LENGTH};
}

static void pause_until(uint64_t count)
{
    while (zgc.count < count) {
        double *times = zgc.times[zgc.count++ % LENGTH];
        times[0] = 1000 * (double)zgc.count;
        times[1] = times[0] + 500;
    }
}

static const char *read_pauses(struct zgc_pauses *pauses)
{
    const struct reader reader = reader_of_process(getpid());
    heard = "";
    zgc_pauses_read(pauses, &reader, &(struct pause_visitor){hear_pause, hear_loss, NULL});
    return heard;
}

static void each_zgc_pause_is_given_once_and_only_when_it_is_written(void **state)
{
    struct zgc_pauses pauses = open_pauses();
    pause_until(3);
    assert_string_equal(read_pauses(&pauses), "1 2 3 ");
    pause_until(4);
    zgc.count++;
    assert_string_equal(read_pauses(&pauses), "4 ");
    zgc.count--;
    pause_until(20);
    assert_string_equal(read_pauses(&pauses), "lost(4.5-18) 18 19 20 ");
    assert_same(zgc_pauses_counts(&pauses).all.count, 20);
}

static void damaged_zgc_pauses_are_read_within_bounds(void **state)
{
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        struct zgc_pauses pauses = open_pauses();
        pause_until(6);
        random_damage(&seed, (uint8_t *)&zgc, sizeof zgc);
        require(strlen(read_pauses(&pauses)) < LENGTH * 40);
    }
}

static void a_damaged_g1_tracer_tells_of_a_whole_pause_or_of_none(void **state)
{
    need_memory_reads();
    const struct reader reader = reader_of_process(getpid());
    uint64_t seed = 7;
    for (int round = 0; round < 300; round++) {
        uint64_t tracer[] = {0, 0, 1000, 0, 3000, 0, 2000, 0, 2000, 0, UINT64_C(3) << 32};
        uint8_t failed = 1;
        if (round > 0) {
            random_damage(&seed, (uint8_t *)tracer, sizeof tracer);
        }
        struct g1_young young = {.tracer = (uintptr_t)tracer, .failure_flag = (uintptr_t)&failed};
        struct record record;
        const bool ended = g1_young_read(&young, &reader, &record) == G1_ENDED;
        require(ended || round > 0);
        require(!ended || (record.time > 0 && record.end >= record.time && record.young.failed &&
                           record.young.cause[0] == '\0' && tracer[6] == tracer[8]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_zgc_pause_is_given_once_and_only_when_it_is_written),
        cmocka_unit_test(damaged_zgc_pauses_are_read_within_bounds),
        cmocka_unit_test(a_damaged_g1_tracer_tells_of_a_whole_pause_or_of_none),
    };
    return run_tests_in(tests);
}
