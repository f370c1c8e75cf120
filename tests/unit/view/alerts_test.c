#include "support/testing.h"
#include "view/alerts.h"

struct rig {
    struct config *config;
    struct alerts *alerts;
    struct frame *frame;
    double time;
};

static int set_up(void **state)
{
    static const char rules[] =
        "alerts:\n"
        "- {name: heap-full, enabled: false}\n"
        "- {name: half, when: heap.used > 50% * heap.max, severity: info}\n"
        "- name: high\n"
        "  when: heap.used / heap.max > 90%\n"
        "  for: 10s\n"
        "  severity: critical\n"
        "  message: '{heap.used}, mean {avg(heap.used, 5s)}, {pacing.time} paced'\n";
    struct error err;
    struct rig *rig = *state = memory_alloc(1, sizeof *rig);
    rig->config = config_new();
    assert_ok(config_add_text(rig->config, "rules", rules, strlen(rules), &err), &err);
    rig->alerts = alerts_new(rig->config->alerts, rig->config->alert_count);
    rig->frame = frame_new();
    frame_set(rig->frame, "heap.max", 100);
    frame_set(rig->frame, "heap.live", 99);
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;
    alerts_free(rig->alerts);
    config_free(rig->config);
    frame_free(rig->frame);
    free(rig);
    return 0;
}

/* Returns the names of the rules that then hold. The frame gathers all events. */
static const char *hold(struct rig *rig, int seconds, double used)
{
    frame_set(rig->frame, "heap.used", used);
    for (int i = 0; i < seconds; i++) {
        alerts_step(rig->alerts, rig->frame, rig->time++);
    }
    const struct table *table = frame_table(rig->frame, "alerts");
    const char *names = "";
    for (size_t row = 0; table != NULL && row < table->row_count; row++) {
        names = textf("%s%s ", names, table_text(table, table_find(table, "name"), row));
    }
    return names;
}

static void test_a_rule_fires_once_when_it_has_held_without_a_break(void **state)
{
    struct rig *rig = *state;
    assert_string_equal(hold(rig, 20, 10), "");
    assert_string_equal(hold(rig, 10, 95), "half ");
    hold(rig, 1, NAN);
    assert_string_equal(hold(rig, 10, 95), "half ");
    assert_string_equal(hold(rig, 1, 100), "high half ");
    hold(rig, 60, 95);
    assert_int_equal(rig->frame->event_count, 2);
    assert_string_equal(rig->frame->events[0].detail, "heap.used > 50% * heap.max");
    const struct event *fired = &rig->frame->events[1];
    require(fired->kind == EVENT_ALERT && fired->start == 41);
    assert_string_equal(textf("%s/%s/%s", fired->name, fired->cause, fired->detail),
                        "high/critical/100 B, mean 96 B, n/a paced");
}

static void test_a_wavering_value_is_one_alert_until_it_stays_down(void **state)
{
    struct rig *rig = *state;
    for (int i = 0; i < 10; i++) {
        hold(rig, 1, 60);
        assert_string_equal(hold(rig, 4, 10), "half ");
    }
    assert_int_equal(rig->frame->event_count, 1);
    assert_string_equal(hold(rig, 1, 10), "");
    assert_null(frame_table(rig->frame, "alerts"));
    hold(rig, 1, 60);
    assert_int_equal(rig->frame->event_count, 2);
}

static void test_the_table_changes_only_with_its_message(void **state)
{
    struct rig *rig = *state;
    hold(rig, 20, 95);
    const struct table *table = frame_table(rig->frame, "alerts");
    const uint64_t stamp = table->stamp;
    hold(rig, 5, 95);
    assert_int_equal(table->stamp, stamp);
    hold(rig, 5, 97);
    assert_contains(table_text(table, table_find(table, "message"), 0), "97 B, mean 97 B");
    assert_same(table_number(table_find(table, "since"), 0), 10);
}

static void test_a_stale_value_fires_nothing(void **state)
{
    struct rig *rig = *state;
    scalar_qualify(frame_set(rig->frame, "heap.max", 100), QUALITY_STALE, "the process is stopped");
    assert_string_equal(hold(rig, 20, 95), "");
}

/* The sanitizer's; NULL in a build without it. */
int install_allocation_hooks(
    void (*on_malloc)(const volatile void *, size_t),
    void (*on_free)(const volatile void *)) __asm__("__sanitizer_install_malloc_and_free_hooks")
    __attribute__((weak));

static size_t allocations;

static void count_allocation(const volatile void *block, size_t size)
{
    allocations++;
}

static void ignore_free(const volatile void *block)
{
}

static void test_no_function_allocates_as_frames_pass(void **state)
{
    static const char rules[] =
        "alerts:\n"
        "- name: all\n"
        "  when: rate(heap.used) + slope(heap.used, 5s) > 0 or gc.phase =~ 'm*' or true\n"
        "  message: >\n"
        "    {percentile(heap.used, 99, 1h)} {avg(heap.used, 1m)} {count(events.alert, 1m)}\n"
        "    {sum(sun.gc.*)} {count(alerts where name =~ 'a*')}\n";
    if (install_allocation_hooks == NULL) {
        skip_without("the address sanitizer");
    }
    struct rig *rig = *state;
    struct error err;
    alerts_free(rig->alerts);
    assert_ok(config_add_text(rig->config, "rules", rules, strlen(rules), &err), &err);
    install_allocation_hooks(count_allocation, ignore_free);
    rig->alerts = alerts_new(rig->config->alerts, rig->config->alert_count);
    scalar_set_number(scalars_add(&rig->frame->counters, "sun.gc.x", UNIT_COUNT, KIND_GAUGE), 1);
    require(allocations > 0);
    for (int tick = 0; tick < 1500; tick++) {
        allocations = tick == 200 ? 0 : allocations;
        frame_set(rig->frame, "heap.used", 91 + tick % 9);
        alerts_step(rig->alerts, rig->frame, tick);
    }
    assert_int_equal(allocations, 0);
    assert_int_equal(frame_table(rig->frame, "alerts")->row_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_rule_fires_once_when_it_has_held_without_a_break,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_wavering_value_is_one_alert_until_it_stays_down,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_the_table_changes_only_with_its_message, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_a_stale_value_fires_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_no_function_allocates_as_frames_pass, set_up,
                                        tear_down),
    };
    return run_tests_in(tests);
}
