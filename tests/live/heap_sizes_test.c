/* Heaps at the edges, each against MemoryMXBean or the GC log. */
#include "support/frames.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <errno.h>
#include <unistd.h>

static const uint32_t with_and_without_memory[] = {REQUEST_READ_MEMORY, 0};

static double said(struct child *jvm, const char *key)
{
    return strtod(strstr(child_wait_for(jvm, "DONE "), key) + strlen(key), NULL);
}

static struct child *run_steps(int jdk, const char *arguments)
{
    struct child *jvm = jvm_start(jdk, arguments);
    child_wait_for(jvm, "max=");
    return jvm;
}

static void what_overflows_into_eden_is_live(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = run_steps(
        setup->jdk, textf("%s -Xms256m -Xmx256m -Xlog:gc Steps hold:%d gcs:3", setup->flags,
                          text_equals(setup->collector, "Serial") ? 236 : 231));
    const char *last = child_output(jvm);
    for (const char *next; (next = strstr(last + 1, "M->")) != NULL;) {
        last = next;
    }
    const double logged = (strtod(last + strlen("M->"), NULL) + 0.5) * MIB;
    require(logged > 230 * MIB);
    for (size_t i = 0; i < COUNT_OF(with_and_without_memory); i++) {
        struct sampler *sampler = watch(jvm->pid, with_and_without_memory[i]);
        /* The counters alone cannot tell it from the thread's buffer, which came after. */
        assert_near(frame_number(watch_next(sampler), "heap.live"), logged,
                    i == 0 ? MIB / 2 : 2.5 * MIB);
        watch_end(sampler);
    }
    const struct outcome gate =
        run_heaptop(textf("report %d --duration 1s --fail-if 'heap.live > 230MiB'", jvm->pid));
    assert_int_equal(gate.status, 3);
    assert_contains(gate.output, "heap-full");
    child_stop(jvm);
}

static void committed_leaves_out_the_empty_survivor_space(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = run_steps(setup->jdk, textf("%s -Xms256m -Xmx256m Steps", setup->flags));
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    assert_same(frame_number(frame, "heap.committed"), said(jvm, "committed="));
    assert_same(frame_number(frame, "heap.max"), said(jvm, "max="));
    watch_end(sampler);
    child_stop(jvm);
}

static void zgc_does_not_count_what_it_commits_between_collections(void **state)
{
    struct child *jvm = run_steps(17, "-XX:+UseZGC -Xms64m -Xmx4g Steps hold:100");
    struct sampler *sampler = watch(jvm->pid, 0);
    require(said(jvm, "committed=") > 100 * MIB);
    assert_absent(frame_number(watch_next(sampler), "heap.committed"));
    watch_end(sampler);
    child_stop(jvm);
}

static void a_terabyte_heap_has_its_sizes_without_a_map(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm =
        run_steps(setup->jdk, textf("%s -Xms64m -Xmx1t Steps hold:100", setup->flags));
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    assert_near(frame_number(frame, "heap.used"), said(jvm, "used="), 2 * MIB);
    assert_near(frame_number(frame, "heap.committed"), said(jvm, "committed="), 2 * MIB);
    assert_contains(text_get(&frame_find_table(frame, "regions")->note), "512 GiB");
    assert_lacks(run_heaptop(textf("doctor %d", jvm->pid)).output, "need access");
    watch_end(sampler);
    child_stop(jvm);
}

static void eden_on_two_nodes_is_the_sum_of_its_parts(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *link = scratch_path("libnuma.so.1");
    require(symlink(BUILD_ROOT "/tests/programs/libtwo_nodes.so", link) == 0 || errno == EEXIST);
    struct child *jvm =
        child_start(textf("LD_LIBRARY_PATH='%s' exec %s", scratch_path(""),
                          jvm_command(setup->jdk, "-XX:+UseParallelGC -XX:+UseNUMA -Xms1g -Xmx1g "
                                                  "-XX:+PrintFlagsFinal Steps hold:50")));
    child_wait_for(jvm, "max=");
    const char *flag = strstr(child_output(jvm), " UseNUMA ");
    require(flag != NULL && text_starts_with(strchr(flag, '='), "= true"));
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    assert_int_equal(metric_quality(frame, "heap.used"), QUALITY_EXACT);
    assert_non_null(frame_table(frame, "regions"));
    assert_near(frame_number(frame, "heap.used"), said(jvm, "used="), 6 * MIB);
    watch_end(sampler);
    child_stop(jvm);
}

static double served(const char *page, const char *series)
{
    const char *line = strstr(page, textf("\n%s{", series));
    return line != NULL ? strtod(strstr(line, "} ") + 1, NULL) : NAN;
}

static double count_lines(const char *log, const char *start)
{
    double count = 0;
    for (; (log = strstr(log, start)) != NULL; log++) {
        count++;
    }
    return count;
}

/* Each series that a shipped rule asks of the JVM, as the log has it. */
static void serve_gives_what_the_rules_need(void **state)
{
    isolation_require();
    const struct jvm_setup *setup = *state;
    const bool is_shenandoah = text_equals(setup->collector, "Shenandoah");
    struct child *jvm = jvm_start(
        setup->jdk,
        textf("%s %s -Xmx64m -verbose:gc Steps hold:20 rate:1:%d wait gcs:3:300000", setup->flags,
              is_shenandoah ? "-XX:+UnlockDiagnosticVMOptions -XX:ShenandoahGCMode=passive" : "",
              is_shenandoah ? 150 : 0));
    struct child *server =
        child_start(textf("exec '%s' serve --listen 0 --interval 100ms", HEAPTOP_PROGRAM));
    child_wait_for(server, "/metrics\n");
    const char *curl = textf(
        "curl -s --noproxy '*' --max-time 20 http://127.0.0.1:%ld/metrics | grep -e '^#' -e "
        "'pid=\"%d\"'",
        strtol(child_wait_for(server, "127.0.0.1:") + strlen("127.0.0.1:"), NULL, 10), jvm->pid);
    const char *page = NULL;
    /* CMS's counters do not tell a full collection from its other pauses, so it has to be seen. */
    child_wait_for(jvm, "WAIT");
    wait_until(served(run_shell(curl).output, "heaptop_gc_pause_total") >= 0);
    child_send(jvm, "\n");
    child_wait_for(jvm, "DONE");
    wait_until(
        served(page = run_shell(curl).output, "heaptop_heap_live_bytes") > 0 &&
        (served(page, "heaptop_gc_full_total") >= 3 || text_equals(setup->collector, "ZGC")));
    assert_near(served(page, "heaptop_heap_live_bytes"), 24 * MIB, 6 * MIB);
    require(served(page, "heaptop_gc_pause_seconds_total") > 0);
    require(served(page, "heaptop_heap_max_bytes") > 0);
    const char *log = child_output(jvm);
    if (!text_equals(setup->collector, "ZGC")) {
        assert_same(served(page, "heaptop_gc_full_total"),
                    count_lines(log, "Pause Full") + count_lines(log, "[Full GC"));
    }
    if (is_shenandoah) {
        require(count_lines(log, "Pause Degenerated") > 0);
        assert_same(served(page, "heaptop_gc_degenerated_total"),
                    count_lines(log, "Pause Degenerated"));
    }
    child_stop(server);
    child_stop(jvm);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zgc_does_not_count_what_it_commits_between_collections),
    };
    return run_tests_in(tests) +
           run_test_on_setups("overflow", what_overflows_into_eden_is_live,
                              "jdk17-serial jdk17-parallel jdk25-serial") +
           run_test_on_setups("committed", committed_leaves_out_the_empty_survivor_space,
                              "jdk8-parallel jdk17-serial jdk25-parallel") +
           run_test_on_setups("terabyte", a_terabyte_heap_has_its_sizes_without_a_map,
                              "jdk17-zgc jdk25-zgc") +
           run_test_on_setups("nodes", eden_on_two_nodes_is_the_sum_of_its_parts,
                              "jdk17-parallel jdk21-parallel jdk25-parallel") +
           run_test_on_setups("serve", serve_gives_what_the_rules_need,
                              "jdk8-cms jdk17-g1 jdk17-shenandoah jdk25-zgc");
}
