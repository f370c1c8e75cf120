/* Sites add up to what ThreadMXBean counted, however often the JVM's sampler picks an object. */
#include "live/support/agent_checks.h"

#include <jansson.h>

/* Of the latest whole line; NaN when it has no table. */
static double exported_bytes(const struct child *heaptop, const char *site)
{
    const char *output = child_output(heaptop);
    const char *end = strrchr(output, '\n');
    const char *start = end != NULL ? memrchr(output, '\n', (size_t)(end - output)) : NULL;
    json_t *frame = start != NULL ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    const json_t *rows = json_object_get(json_object_get(frame, "tables"), "sites");
    double sum = json_is_array(rows) ? 0 : (double)NAN;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (text_starts_with(json_string_value(json_object_get(row, "site")), site)) {
            sum += json_number_value(json_object_get(row, "bytes"));
        }
    }
    json_decref(frame);
    return sum;
}

/* Bytes that were counted only grow, so a table that repeats itself has them all. */
static double settled_bytes(const struct child *heaptop, const char *site, double least)
{
    wait_until(exported_bytes(heaptop, site) >= least);
    double bytes = NAN;
    for (double earlier = 0; bytes != earlier;) {
        earlier = exported_bytes(heaptop, site);
        const size_t seen = strlen(child_output(heaptop));
        wait_until(strchr(child_output(heaptop) + seen, '\n') != NULL);
        bytes = exported_bytes(heaptop, site);
    }
    return bytes;
}

static void check_job(struct child *jvm, const struct child *heaptop, const char *kind,
                      int megabytes, bool has_own_thread)
{
    /* A JVM may take no sample at all in short-lived threads, which leaves only the sum. */
    const char *site = has_own_thread ? textf("Allocators.%s:", kind) : "";
    const double before = settled_bytes(heaptop, site, 0);
    const double truth = sites_run(jvm, kind, megabytes);
    const double ratio = (settled_bytes(heaptop, site, before + 0.97 * truth) - before) / truth;
    print_message("%s: sites / truth = %.3f\n", kind, ratio);
    assert_near(ratio, 1, 0.03);
}

static void check_threads_of_each_kind(int jdk, int interval)
{
    struct child *jvm = jvm_start(jdk, "-Xmx64m -XX:+UseG1GC Allocators");
    struct child *heaptop = child_start(textf("exec " HEAPTOP_PROGRAM " export %d --agent "
                                              "--no-memory --agent-interval %d --interval 600ms "
                                              "--metrics sites",
                                              jvm->pid, interval));
    check_job(jvm, heaptop, "busy", 1500, true);
    if (jdk >= 21) {
        check_job(jvm, heaptop, "virtual", 1000, true);
    } else {
        check_job(jvm, heaptop, "ended", 200, false);
        check_job(jvm, heaptop, "idle", 100, false);
    }
    child_stop(heaptop);
    child_stop(jvm);
}

static void arrays_of_16_kib_in_busy_ended_and_idle_threads(void **state)
{
    check_threads_of_each_kind(17, 256 << 10);
}

static void arrays_of_16_kib_in_virtual_threads(void **state)
{
    check_threads_of_each_kind(21, 2 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_of_16_kib_in_busy_ended_and_idle_threads),
        cmocka_unit_test(arrays_of_16_kib_in_virtual_threads),
    };
    return run_tests_in(tests);
}
