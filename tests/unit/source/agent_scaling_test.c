#include "source/jvm/agent/scaling.h"
#include "support/testing.h"

enum { INTERVAL = 1000, SMALL = 10, SITES = 4, UNSAMPLED = SITES, DROPPED };

/* Plays the agent's part, and keeps the books. */
struct stand_in {
    struct agent_sampling shared;
    struct scaling *scaling;
    double bytes[DROPPED + 1];
};

static void charge(void *context, const struct payee *payee, double bytes)
{
    require(isfinite(bytes) && bytes >= 0);
    ((struct stand_in *)context)->bytes[payee->site] += bytes;
}

static void write_off(void *context, bool was_dropped, double bytes)
{
    charge(context, &(struct payee){.site = was_dropped ? DROPPED : UNSAMPLED}, bytes);
}

static int set_up(void **state)
{
    struct stand_in *agent = memory_alloc(1, sizeof *agent);
    agent->shared.interval = INTERVAL;
    agent->scaling = scaling_new(&agent->shared, (struct scaling_output){agent, charge, write_off});
    *state = agent;
    return 0;
}

static int tear_down(void **state)
{
    struct stand_in *agent = *state;
    scaling_free(agent->scaling);
    free(agent);
    return 0;
}

static struct agent_thread *allocate(struct stand_in *agent, uint64_t serial, uint64_t bytes)
{
    struct agent_thread *thread = &agent->shared.threads[serial % AGENT_COUNTED_THREADS];
    if (thread->serial != serial) {
        *thread = (struct agent_thread){.serial = serial};
    }
    thread->allocated += bytes;
    agent->shared.pools[0] += bytes;
    return thread;
}

/* The thread allocates `gap` bytes, of which the last `size` are sampled. */
static void sample(struct stand_in *agent, uint64_t serial, uint32_t site, uint64_t gap,
                   uint64_t size)
{
    const struct agent_sample taken = {.size = size,
                                       .weight = (double)size / -expm1(-(double)size / INTERVAL),
                                       .serial = serial,
                                       .allocated = allocate(agent, serial, gap)->allocated};
    scaling_add(agent->scaling, &taken, (struct payee){.site = site, .size = (double)size});
}

static void one_threads_bias_reaches_no_other_thread_and_no_later_phase(void **state)
{
    struct stand_in *agent = *state;
    for (int i = 0; i < 1000; i++) {
        sample(agent, 1, 0, 600, SMALL);
        sample(agent, 2, 1, 1000, SMALL);
    }
    for (int i = 0; i < 1000; i++) {
        sample(agent, 1, 2, 1000, SMALL);
    }
    scaling_settle(agent->scaling);
    assert_near(agent->bytes[1], 1000e3, 1);
    assert_near(agent->bytes[0] + agent->bytes[2], 1600e3, 1);
    assert_near(agent->bytes[0], 600e3, 20 * INTERVAL);
}

static void a_huge_array_keeps_its_size(void **state)
{
    struct stand_in *agent = *state;
    for (int i = 0; i < 100; i++) {
        sample(agent, 1, 0, 500, SMALL);
        sample(agent, 1, 1, 50000 + 200, 50000);
        scaling_settle(agent->scaling);
    }
    assert_near(agent->bytes[0], 100 * 700, 1);
    assert_near(agent->bytes[1], 100 * 50000, 1);
}

static void short_threads_stand_for_those_with_no_sample(void **state)
{
    struct stand_in *agent = *state;
    for (uint64_t serial = 1; serial <= 3 * (uint64_t)AGENT_COUNTED_THREADS; serial++) {
        if (serial % 16 == 0) {
            sample(agent, serial, 0, 20, SMALL);
        }
        allocate(agent, serial, serial % 16 == 0 ? 30 : 50)->has_ended = true;
        if (serial % 256 == 0) {
            scaling_settle(agent->scaling);
        }
    }
    assert_near(agent->bytes[0], 3 * AGENT_COUNTED_THREADS * 50, 1);
}

static void bytes_that_no_sample_stands_for_are_named(void **state)
{
    struct stand_in *agent = *state;
    allocate(agent, 1, 50000);
    scaling_settle(agent->scaling);
    assert_same(agent->bytes[UNSAMPLED], 50000);
    sample(agent, 2, 0, INTERVAL, SMALL);
    allocate(agent, 1, 70000);
    agent->shared.dropped++;
    scaling_settle(agent->scaling);
    assert_near(agent->bytes[0], INTERVAL, SMALL);
    assert_near(agent->bytes[DROPPED], 70000, SMALL);
}

static void damaged_counts_charge_nothing_negative_or_infinite(void **state)
{
    struct stand_in *agent = *state;
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        const uint64_t serial = random_below(&seed, 6) + (i / 500 % 2 ? AGENT_COUNTED_THREADS : 0);
        sample(agent, serial, (uint32_t)random_below(&seed, SITES), 700,
               1 + random_below(&seed, 5000));
        if (i % 100 == 0) {
            random_damage(&seed, (uint8_t *)agent->shared.threads, 6 * sizeof(struct agent_thread));
            random_damage(&seed, (uint8_t *)agent->shared.pools, sizeof agent->shared.pools);
            scaling_settle(agent->scaling);
        }
    }
    require(agent->bytes[0] > 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(one_threads_bias_reaches_no_other_thread_and_no_later_phase),
        TEST(a_huge_array_keeps_its_size),
        TEST(short_threads_stand_for_those_with_no_sample),
        TEST(bytes_that_no_sample_stands_for_are_named),
        TEST(damaged_counts_charge_nothing_negative_or_infinite),
    };
    return run_tests_in(tests);
}
