#include "source/jvm/agent/profile.h"
#include "support/testing.h"

/* Plays the agent's part. */
struct stand_in {
    struct agent_sampling shared;
    uint64_t tickets;
    uint32_t names_used;
    struct profile *profile;
    struct frame *frame;
};

static int set_up(void **state)
{
    struct stand_in *agent = memory_alloc(1, sizeof *agent);
    agent->names_used = 1;
    agent->profile = profile_new(&agent->shared, 100);
    agent->frame = frame_new();
    *state = agent;
    return 0;
}

static int tear_down(void **state)
{
    struct stand_in *agent = *state;
    profile_free(agent->profile);
    frame_free(agent->frame);
    free(agent);
    return 0;
}

/* `frames` are innermost first, and separated by blanks. */
static struct agent_sample *add(struct stand_in *agent, const char *signature, const char *frames,
                                double weight)
{
    profile_drain(agent->profile);
    struct agent_sample *sample = &agent->shared.ring[agent->tickets % AGENT_RING_SIZE];
    *sample = (struct agent_sample){.size = 100, .weight = weight, .thread = "worker-7"};
    sample->tracked = (uint32_t)(agent->tickets % AGENT_MAX_TRACKED);
    sample->ready = ++agent->tickets;
    text_copy(sample->signature, sizeof sample->signature, signature);
    for (const char *at = frames; *at != '\0'; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        sample->frames[sample->depth++] = agent->names_used;
        memcpy(agent->shared.names + agent->names_used, at, length);
        agent->names_used += (uint32_t)length + 1;
        at += length;
    }
    return sample;
}

static void let_survive(struct stand_in *agent, const struct agent_sample *sample)
{
    agent->shared.has_collected = true;
    agent->shared.tracked[sample->tracked] = sample->ready;
}

static const struct table *publish(struct stand_in *agent, double time)
{
    profile_drain(agent->profile);
    profile_publish(agent->profile, time, agent->frame);
    return frame_table(agent->frame, "sites");
}

static const char *text_at(const struct table *table, size_t row, const char *column)
{
    return table_text(table, table_find(table, column), row);
}

static double number_at(const struct table *table, size_t row, const char *column)
{
    return table_number(table_find(table, column), row);
}

static void test_samples_are_named_as_a_programmer_would(void **state)
{
    struct stand_in *agent = *state;
    add(agent, "[[Ljava/lang/String;",
        "java.util.Arrays.copyOf:3537 a.Cart.add:12 a.Cart$$Lambda$14.0x00007f77ec000a08.run",
        1000);
    add(agent, "[Z", "", 1000);
    add(agent, "La/B;", "java.lang.Object.clone java.lang.Thread.run:1", 1000)->depth = 200;
    const struct table *sites = publish(agent, 101);
    assert_string_equal(text_at(sites, 0, "class"), "java.lang.String[][]");
    assert_string_equal(text_at(sites, 0, "site"), "Cart.add:12");
    assert_string_equal(text_at(sites, 0, "short_class"), "String[][]");
    assert_string_equal(text_at(sites, 0, "stack"),
                        "a.Cart$$Lambda.run;a.Cart.add;java.util.Arrays.copyOf");
    assert_string_equal(text_at(sites, 0, "thread"), "worker-*");
    assert_string_equal(text_at(sites, 1, "class"), "boolean[]");
    assert_string_equal(text_at(sites, 1, "stack"), "[no Java frame]");
    require(text_starts_with(text_at(sites, 2, "stack"), "[deeper];[unknown];"));
}

static void test_the_rate_forgets_and_the_total_does_not(void **state)
{
    struct stand_in *agent = *state;
    add(agent, "[B", "A.a:1", 3000);
    add(agent, "[B", "A.a:1", 1000);
    const struct table *sites = publish(agent, 102);
    assert_int_equal(sites->row_count, 1);
    assert_same(number_at(sites, 0, "rate"), 2000);
    assert_same(number_at(sites, 0, "rate_samples"), 2);
    assert_same(number_at(sites, 0, "objects"), 40);
    sites = publish(agent, 112);
    assert_same(number_at(sites, 0, "rate"), 0);
    assert_same(number_at(sites, 0, "bytes"), 4000);
}

static double excess_after(struct stand_in *agent, struct frame *now, size_t samples,
                           double allocated)
{
    for (size_t i = 0; i < samples; i++) {
        add(agent, "[B", "", 1300);
    }
    publish(agent, 101);
    frame_set(now, "alloc.total", allocated);
    profile_check(agent->profile, now, agent->frame);
    return frame_number(agent->frame, "agent.excess");
}

static void test_a_sampler_that_overstates_is_found_out(void **state)
{
    struct stand_in *agent = *state;
    struct frame *now = frame_new();
    assert_absent(excess_after(agent, now, 50, 9e6));
    assert_absent(excess_after(agent, now, 100, 9e6 + 100e3));
    assert_same(excess_after(agent, now, 400, 9e6 + 500e3), 0.3);
    scalar_qualify(frame_set(now, "alloc.total", 9e6 + 500e3), QUALITY_LOWER_BOUND, "some ended");
    profile_check(agent->profile, now, agent->frame);
    assert_absent(frame_number(agent->frame, "agent.excess"));
    frame_free(now);
}

static void test_live_bytes_are_absent_until_a_collection(void **state)
{
    struct stand_in *agent = *state;
    const struct agent_sample *kept = add(agent, "[B", "A.a:1", 3000);
    const struct agent_sample *other = add(agent, "[B", "A.a:1", 1000);
    assert_absent(number_at(publish(agent, 101), 0, "live_bytes"));
    let_survive(agent, kept);
    agent->shared.tracked[other->tracked] = 77; /* a later sample that has not been read yet */
    assert_same(number_at(publish(agent, 102), 0, "live_bytes"), 3000);
    agent->shared.tracked[kept->tracked] = 0;
    assert_same(number_at(publish(agent, 103), 0, "live_bytes"), 0);
}

static void test_many_sites_fold_but_sums_and_a_small_leak_remain(void **state)
{
    enum { SITES = 40000 };
    struct stand_in *agent = *state;
    for (int i = 0; i < SITES; i++) {
        char frames[64];
        snprintf(frames, sizeof frames, "A.m%d:1 B.caller%d:2", i % 3000, i);
        add(agent, "[B", frames, 1000);
        if (i == 500) {
            let_survive(agent, add(agent, "[J", "Cache.put:9 Main.main:1", 10));
        }
    }
    const struct table *sites = publish(agent, 101);
    require(sites->row_count > PROFILE_WHOLE_ROWS && sites->row_count <= PROFILE_MAX_ROWS);
    double bytes = 0;
    for (size_t row = 0; row < sites->row_count; row++) {
        bytes += number_at(sites, row, "bytes");
    }
    assert_same(bytes, SITES * 1000.0 + 10);
    size_t row = 0;
    require(table_find_row(sites, "stack", "Main.main;Cache.put", &row));
    assert_same(number_at(sites, row, "live_bytes"), 10);
    require(table_find_row(sites, "class", "[other]", &row));
}

static void test_damaged_memory_gives_only_safe_text_and_finite_numbers(void **state)
{
    struct stand_in *agent = *state;
    memset(agent->shared.names + AGENT_NAMES_SIZE - 500, '\x1b', 500);
    uint64_t seed = 8;
    for (int i = 0; i < 3000; i++) {
        struct agent_sample *sample = add(agent, "[[La/b/C;", "a.B.c:1 d.E$$Lambda.0x1.f:2", 1000);
        sample->frames[1] = i % 2 ? sample->frames[1] : AGENT_NAMES_SIZE - (uint32_t)(i % 600);
        random_damage(&seed, (uint8_t *)&sample->size,
                      i % 3 ? 48 : sizeof *sample - sizeof sample->ready);
        random_damage(&seed, (uint8_t *)agent->shared.names + agent->names_used - 30, 30);
    }
    agent->shared.dropped = agent->shared.dropped_bytes = UINT64_MAX;
    const struct table *sites = publish(agent, 101);
    require(sites->row_count > 100);
    for (size_t row = 0; row < sites->row_count; row++) {
        require(isfinite(number_at(sites, row, "bytes")) &&
                isfinite(number_at(sites, row, "rate")));
        const char *stack = text_at(sites, row, "stack");
        require(stack == NULL || strpbrk(stack, "\n\x1b") == NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_samples_are_named_as_a_programmer_would, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_the_rate_forgets_and_the_total_does_not, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_a_sampler_that_overstates_is_found_out, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_live_bytes_are_absent_until_a_collection, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_many_sites_fold_but_sums_and_a_small_leak_remain,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_damaged_memory_gives_only_safe_text_and_finite_numbers,
                                        set_up, tear_down),
    };
    return run_tests_in(tests);
}
