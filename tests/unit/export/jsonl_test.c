#include "export/jsonl.h"
#include "support/testing.h"

#include <jansson.h>

static json_t *exported(struct frame *frame)
{
    struct buffer line = {0};
    jsonl_add_frame(&line, frame);
    assert_string_equal(strchr(buffer_text(&line), '\n'), "\n");
    json_error_t problem;
    json_t *root = json_loads(buffer_text(&line), JSON_REJECT_DUPLICATES, &problem);
    if (root == NULL) {
        fail_with("%s in %s", problem.text, buffer_text(&line));
    }
    buffer_free(&line);
    frame_free(frame);
    return root;
}

static void assert_json(struct frame *frame, const char *expected)
{
    json_t *actual = exported(frame);
    json_t *wanted = json_loads(expected, 0, NULL);
    if (!json_equal(actual, wanted)) {
        fail_with("got %s", json_dumps(actual, 0));
    }
    json_decref(actual);
    json_decref(wanted);
}

static void test_an_absent_value_has_no_key(void **state)
{
    struct frame *frame = frame_new();
    frame->uptime = 12.3;
    frame->pid = 4242;
    frame_set(frame, "heap.used", 73400320);
    frame_set_absent(frame, "heap.max", "unknown");
    scalar_qualify(frame_set(frame, "alloc.rate", 0.1 + 0.2), QUALITY_ESTIMATE, "rough");
    scalar_set_integer(scalars_add(&frame->counters, "raw", UNIT_NONE, KIND_GAUGE), INT64_MAX - 1);
    struct table *threads = frame_begin_table(frame, "threads");
    table_resize(threads, 2);
    table_column(threads, "tid")->cells[0] = 7;
    table_set_text(threads, table_column(threads, "name"), 1, "say \"hi\"\\\n");
    column_qualify(table_column(threads, "tid"), QUALITY_STALE, "old");
    table_qualify(frame_begin_table(frame, "regions"), QUALITY_ABSENT, "none");
    const struct event event = event_make(EVENT_PAUSE, "Final Mark", 12.21, 0.0004);
    frame_add_event(frame, &event);
    assert_json(frame, "{\"uptime\":12.3,\"pid\":4242,"
                       "\"metrics\":{\"heap.used\":73400320,\"alloc.rate\":0.30000000000000004},"
                       "\"quality\":{\"alloc.rate\":\"estimate\",\"threads.tid\":\"stale\"},"
                       "\"counters\":{\"raw\":9223372036854775806},"
                       "\"tables\":{\"threads\":[{\"tid\":7},{\"name\":\"say \\\"hi\\\"\\\\ \"}]},"
                       "\"events\":[{\"kind\":\"pause\",\"name\":\"Final Mark\",\"start\":12.21,"
                       "\"duration\":0.0004,\"exact\":true,\"phase_class\":\"mark-end\","
                       "\"stopped\":0.0004}]}");
}

static void test_any_number_reads_back_the_same(void **state)
{
    uint64_t seed = 4;
    for (int round = 0; round < 2000; round++) {
        const double number = ldexp((double)(int64_t)random_next(&seed), round % 200 - 130);
        struct frame *frame = frame_new();
        frame->time = number;
        json_t *root = exported(frame);
        assert_same(json_number_value(json_object_get(root, "time")), number);
        json_decref(root);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_absent_value_has_no_key),
        cmocka_unit_test(test_any_number_reads_back_the_same),
    };
    return run_tests_in(tests);
}
