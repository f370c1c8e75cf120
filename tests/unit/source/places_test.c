/* Interned stacks, and how events come by them. */
#include "source/events/event_places.h"
#include "source/events/wait_table.h"
#include "support/testing.h"

static void a_stack_reads_back_and_has_its_site(void **state)
{
    const char *text = "java.lang.Thread.run:840;a.b.Cart.add:12;java.util.HashMap.put:610";
    char room[TEXT_MAX_SIZE];
    assert_string_equal(stack_text(stack_parse(text), room), text);
    assert_int_equal(stack_parse(text), stack_parse(textf(";%s;;", text)));
    assert_string_equal(stack_site(stack_parse(text)), "Cart.add:12");
    assert_string_equal(stack_site(stack_parse("[cut short];java.lang.Object.wait")),
                        "Object.wait");
    assert_string_equal(stack_text(stack_parse(""), room), "");
}

static void a_long_stack_keeps_its_innermost_frames(void **state)
{
    uint64_t seed = 20;
    for (int round = 0; round < 200; round++) {
        uint32_t frames[400];
        for (size_t i = 0; i < COUNT_OF(frames); i++) {
            char name[FRAME_NAME_SIZE] = "\033;";
            memset(name + 2, 'x', 20 + random_below(&seed, 60));
            frames[i] = stack_name_frame(i == 0 ? "a.Inner.most:1" : name);
        }
        char room[TEXT_MAX_SIZE];
        char again[TEXT_MAX_SIZE];
        const char *text = stack_text(stack_of_frames(frames, COUNT_OF(frames)), room);
        require(text >= room && text_starts_with(text, FRAME_DEEPER ";??x"));
        require(text_ends_with(text, "x;a.Inner.most:1"));
        assert_string_equal(stack_text(stack_parse(text), again), text);
    }
}

static struct event placed(struct event event, const char *cause, double to_safepoint)
{
    struct sighting seen[] = {
        {SIGHTING_PACED, stack_parse("A.early:1"), 0.5, "worker-1"},
        {SIGHTING_LAGS, stack_parse("A.loop:2"), 0.98, "grinder"},
        {SIGHTING_PACED, stack_parse("A.paced:3"), 1.01, "worker-1"},
        {SIGHTING_PACED, stack_parse("A.other:4"), 1.02, "worker-2"},
        {SIGHTING_ASKS, stack_parse("A.asks:5"), 1.03, "caller"},
    };
    struct event_places places = {0};
    event_set_cause(&event, cause);
    event.to_safepoint = to_safepoint;
    event_places_take(&places, &(struct sightings){.items = seen, .count = COUNT_OF(seen)});
    event_places_annotate(&places, &event);
    event_places_free(&places);
    return event;
}

static void each_event_gets_the_thread_behind_it(void **state)
{
    struct event pacing = event_make(EVENT_PACING, "Pacing", 1, 0.05);
    text_copy(pacing.thread, sizeof pacing.thread, "worker-1");
    assert_string_equal(stack_site(placed(pacing, "", NAN).stack), "A.paced:3");
    pacing.start = 0.6;
    assert_int_equal(placed(pacing, "", NAN).stack, NO_STACK);

    const struct event young = event_make(EVENT_PAUSE, "Young", 1, 0.05);
    assert_string_equal(placed(young, "G1 Evacuation Pause", 0).thread, "");
    assert_string_equal(placed(young, "G1 Humongous Allocation", 0.03).thread, "caller");
    const struct event late = placed(young, "G1 Humongous Allocation", 0.3);
    assert_string_equal(stack_site(late.stack), "A.loop:2");
    assert_int_equal(late.type.flags, EVENT_HELD_UP);
}

static void the_table_of_waits_is_bounded_and_loses_no_time(void **state)
{
    struct wait_table waits = {0};
    for (int i = 0; i < 5000; i++) {
        struct event stall = event_make(EVENT_STALL, "", i, 0.001);
        snprintf(stall.thread, sizeof stall.thread, "%c%c%c", 'a' + i % 26, 'a' + i / 26 % 26,
                 'a' + i / 676);
        wait_table_add(&waits, &stall);
    }
    struct frame *frame = frame_new();
    wait_table_publish(&waits, 0, true, frame);
    const struct table *table = frame_table(frame, "waits");
    double time = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        time += table_cells(table, "time")[row];
    }
    assert_same(table->row_count, 1025);
    assert_near(time, 5, 1e-6);
    frame_free(frame);
    wait_table_free(&waits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_reads_back_and_has_its_site),
        cmocka_unit_test(a_long_stack_keeps_its_innermost_frames),
        cmocka_unit_test(each_event_gets_the_thread_behind_it),
        cmocka_unit_test(the_table_of_waits_is_bounded_and_loses_no_time),
    };
    return run_tests_in(tests);
}
