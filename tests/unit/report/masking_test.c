/* Files that hold secrets, through the commands that read them. */
#include "base/published_format.h"
#include "unit/report/support/reports.h"

#define SECRET "SESAME"

static uint64_t planting_seed;

static const char *hidden_in_name(uint64_t *seed)
{
    static const char *const forms[] = {
        "pool jdbc:oracle:thin:scott/" SECRET "@//h",
        "mongodb://app:ab/" SECRET "@h",
        "get https://" SECRET "@host/x",
        "{\"password\" : \"" SECRET "\"}",
        "run --password -" SECRET,
        "run -p " SECRET,
        "curl -u admin:" SECRET,
        "job?sig=" SECRET,
    };
    return forms[random_below(seed, COUNT_OF(forms))];
}

static const char *hidden_in_value(uint64_t *seed)
{
    static const char *const forms[] = {SECRET, "-" SECRET, "a b " SECRET, "a -" SECRET " -b"};
    const size_t pick = random_below(seed, 2 * COUNT_OF(forms));
    return pick < COUNT_OF(forms) ? forms[pick] : hidden_in_name(seed);
}

static void set_counter(struct frame *frame, const char *name, const char *text)
{
    scalar_set_text(scalars_add(&frame->counters, name, UNIT_NONE, KIND_TEXT), text);
}

static void set_row(struct frame *frame, const char *name, const char *key, const char *column,
                    const char *text)
{
    struct table *table = frame_begin_table(frame, name);
    const size_t row = table_add_row(table);
    table_set_text(table, table_column(table, "name"), row, key);
    table_set_text(table, table_column(table, column), row, text);
}

static void plant_one(struct frame *frame, size_t place, uint64_t *seed)
{
    const char *name = hidden_in_name(seed);
    const char *value = hidden_in_value(seed);
    const char *message = textf("cannot read the GC log /logs/%s: permission denied", name);
    if (place == 0) {
        frame_set_text(frame, "jvm.arguments", textf("-Xmx1g -Dx=%s -XX:+UseG1GC", value));
        set_counter(frame, "java.rt.vmArgs", frame_text(frame, "jvm.arguments"));
        set_counter(frame, "java.rt.vmFlags", textf("+UseG1GC OnError=%s", value));
    } else if (place == 1) {
        const char *command = textf("/opt/server %s p.jar", value);
        frame_set_text(frame, "jvm.command", command);
        frame_set_text(frame, "process.name", strrchr(command, '/') + 1);
        set_counter(frame, "sun.rt.javaCommand", command);
        set_counter(frame, "java.property.java.class.path", "/opt/server");
    } else if (place == 2) {
        set_counter(frame, "sun.management.JMXConnectorServer.address", value);
        set_counter(frame, "db.password", value);
        set_counter(frame, "gc.cause", name);
        frame_set_text(frame, "gc.cause", name);
    } else if (place == 3) {
        set_row(frame, "flags", "OnOutOfMemoryError", "value", value);
        set_row(frame, "mappings", name, "area", "files");
    } else if (place == 4) {
        set_row(frame, "sources", "gclog", "detail", message);
        frame_set_absent(frame, "gclog.path", message);
    } else if (place == 5) {
        set_row(frame, "threads", name, "pool", name);
        struct table *sites = frame_begin_table(frame, "sites");
        table_set_text(sites, table_column(sites, "thread"), table_add_row(sites), name);
        struct event *stall = add_wait(frame, EVENT_STALL, "Allocation Stall", 0.08);
        text_copy(stall->thread, sizeof stall->thread, name);
    } else {
        scalar_set_number(
            scalars_add(&frame->counters, PUBLISHED_VERSION_NAME, UNIT_NONE, KIND_GAUGE), 1);
        add_wait(frame, EVENT_PAUSE, name, 0.01);
        frame_set_text(frame, "gclog.path", textf("/logs/%s", name));
    }
}

static void plant(struct frame *frame, int tick)
{
    enum { PLACES = 7 };
    plant_one(frame, random_below(&planting_seed, PLACES), &planting_seed);
}

static void assert_clean(const char *command)
{
    const struct outcome outcome = run_heaptop(command);
    assert_int_equal(outcome.status, 0);
    require(outcome.output[0] != '\0');
    const char *leak = strstr(outcome.output, SECRET);
    if (leak != NULL) {
        fail_with("heaptop %s: %.200s", command, leak - outcome.output > 100 ? leak - 100 : leak);
    }
}

static void a_secret_planted_at_random_is_in_no_output(void **state)
{
    static const char *const commands[] = {
        "export --metrics '*'",
        "export --format csv --metrics '*'",
        "export --format openmetrics",
        "export --format trace",
        "report",
        "report --format json",
        "report --format html",
        "doctor",
        "stat -snap -J-Djstat.showUnsupported=true",
        "snapshot --view runtime --size 300x80",
        "snapshot --view threads --size 300x80",
        "snapshot --view counters --size 300x80",
    };
    planting_seed = 1;
    const char *path = made_up_recording("planted", 30, plant);
    assert_contains(run_heaptop(textf("export %s --show-secrets", path)).output, SECRET);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_clean(textf("%s %s", commands[i], path));
    }
}

static void threads_of_a_gc_log_are_masked_and_stay_apart(void **state)
{
    const char *path = scratch_text(
        "zgc.log", "[0.010s][info][gc] Using The Z Garbage Collector\n"
                   "[1.000s][info][gc] Allocation Stall (db a:" SECRET "1@h) 10.000ms\n"
                   "[2.000s][info][gc] Allocation Stall (db a:" SECRET "2@h) 20.000ms\n"
                   "[3.000s][info][gc] Allocation Stall (db a:" SECRET "1@h) 30.000ms\n");
    assert_clean(textf("report %s", path));
    const char *output = run_heaptop(textf("export %s --metrics threads", path)).output;
    assert_lacks(output, SECRET);
    assert_contains(output, "\"thread\":\"db ***\"");
    assert_contains(output, "\"stall_time\":0.04");
}

static const char *planted_options;

static void plant_options(struct frame *frame, int tick)
{
    frame_set_text(frame, "jvm.arguments", planted_options);
}

static const char *run_with(const char *name, const char *options)
{
    planted_options = options;
    return made_up_recording(name, 5, plant_options);
}

static void masked_values_are_neither_the_same_nor_different(void **state)
{
    const char *a = run_with("a", "-Xmx1g -Dcache=small -Dfast=true");
    const char *b = run_with("b", "-Xmx2g -Dcache=large -Dfast=true -Dnew=1");
    json_t *comparison = report_json(textf("%s %s", a, b));
    assert_int_equal(json_array_size(json_at(comparison, "flags")), 2);
    assert_string_equal(text_at(comparison, "flags.0.b"), "2g");
    assert_string_equal(text_at(comparison, "flags.1.name"), "-Dnew");
    assert_int_equal(json_array_size(json_at(comparison, "flags_not_compared")), 1);
    assert_string_equal(text_at(comparison, "flags_not_compared.0"), "-Dcache");
    assert_lacks(run_heaptop(textf("report %s %s", a, a)).output, "None.");
    comparison = report_json(textf("%s %s --show-secrets", a, b));
    assert_string_equal(text_at(comparison, "flags.1.b"), "large");
}

static void an_option_that_was_cut_off_is_not_called_unset(void **state)
{
    json_t *comparison =
        report_json(textf("%s %s", run_with("whole", "-ea -Xmx1g"), run_with("cut", "-ea ...")));
    assert_int_equal(json_array_size(json_at(comparison, "flags")), 0);
    assert_string_equal(text_at(comparison, "flags_not_compared.0"), "-Xmx");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_planted_at_random_is_in_no_output),
        cmocka_unit_test(threads_of_a_gc_log_are_masked_and_stay_apart),
        cmocka_unit_test(masked_values_are_neither_the_same_nor_different),
        cmocka_unit_test(an_option_that_was_cut_off_is_not_called_unset),
    };
    return run_tests_in(tests);
}
