/* `export` and `serve`, read by the tools that they are for. */
#include "support/isolation.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <arpa/inet.h>
#include <jansson.h>
#include <signal.h>
#include <unistd.h>

#define CAPTURE SOURCE_ROOT "/tests/data/captures/jdk17-g1.hsperf.gz"
#define CURL "curl -s --noproxy '*' --max-time 5 "

static struct child *busy_jvm(void)
{
    static struct child *jvm;
    if (jvm == NULL) {
        jvm = jvm_start(17, "-XX:+UseG1GC -Xmx48m KnownRate seconds=0 retain=1 worker-1:30:1024");
    }
    return jvm;
}

static void test_csv_has_the_chosen_columns_in_order(void **state)
{
    const struct outcome outcome =
        run_heaptop("export " CAPTURE
                    " --format csv --metrics 'heap.max, gc.young.*,twice=greatest(heap.max, 1B)*2' "
                    "--metrics 'sun.gc.collector.*.invocations,pacing.time,metaspace.used'");
    assert_string_equal(outcome.errors, "");
    assert_contains(outcome.output,
                    "time,uptime,heap.max,gc.young.count,gc.young.time,twice,sun.gc.collector.0."
                    "invocations,sun.gc.collector.1.invocations,sun.gc.collector.2.invocations,"
                    "pacing.time,metaspace.used,quality\n");
    assert_contains(outcome.output, ",134217728,10,0.09");
    assert_contains(outcome.output, ",268435456,10,1,0,,");
    assert_contains(outcome.output, ",metaspace.used:stale\n");
}

static void test_a_bad_selection_is_named(void **state)
{
    assert_refusal(run_heaptop("export " CAPTURE " --metrics heap.usd"), 2, "heap.used");
    assert_refusal(run_heaptop("export " CAPTURE " --metrics 'nothing.*'"), 2, "matches nothing");
    assert_refusal(run_heaptop("export " CAPTURE " --metrics 'heap.used +'"), 2, "heap.used +");
    assert_refusal(run_heaptop("export " CAPTURE " --metrics spaces --format csv"), 2,
                   "only tables");
    assert_refusal(run_heaptop("export " CAPTURE " --format xml"), 2, "jsonl|csv");
    assert_refusal(run_heaptop("export " CAPTURE " >/dev/full"), 1, "no space left");
}

static void test_a_closed_pipe_ends_it_quietly(void **state)
{
    const struct outcome outcome = run_shell(
        textf("set -o pipefail; '%s' export %d | head -n 1", HEAPTOP_PROGRAM, busy_jvm()->pid));
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.errors, "");
    assert_contains(outcome.output, "\"alloc.total\"");
}

static void test_a_trace_has_each_pause_as_a_slice(void **state)
{
    const char *log = scratch_text(
        "gc.log",
        "[0.010s][info][gc] Using G1\n"
        "[1.500s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(64M) 5.000ms\n"
        "[2.000s][info][gc] GC(1) Pause Full (System.gc()) 9M->3M(64M) 20.000ms\n");
    json_t *trace = json_loads(run_heaptop(textf("export %s --format trace", log)).output, 0, NULL);
    const json_t *entries = json_object_get(trace, "traceEvents");
    double total = 0;
    double last_end = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *category = json_string_value(json_object_get(entry, "cat"));
        if (category != NULL && strcmp(category, "pause") == 0) {
            assert_string_equal(json_string_value(json_object_get(entry, "ph")), "X");
            total += json_number_value(json_object_get(entry, "dur"));
            last_end = json_number_value(json_object_get(entry, "ts")) +
                       json_number_value(json_object_get(entry, "dur"));
        }
    }
    assert_same(total, 25000);
    assert_same(last_end, 2000000);
    json_decref(trace);
}

static void test_promtool_takes_openmetrics_as_history(void **state)
{
    need_program("promtool");
    const char *once = run_heaptop(textf("export %d --format openmetrics", busy_jvm()->pid)).output;
    assert_contains(once, "# TYPE heaptop_alloc_bytes counter\n");
    assert_contains(
        once, textf("heaptop_pool_threads{pid=\"%d\",name=\"KnownRate\",pool=\"worker-*\"} 1\n",
                    busy_jvm()->pid));
    assert_string_equal(strrchr(once, '#'), "# EOF\n");
    const struct outcome outcome = run_shell(
        textf("cd '%s' && '%s' export %d --format openmetrics --duration 1200ms >history && "
              "promtool tsdb create-blocks-from openmetrics history blocks && mkdir blocks/wal && "
              "promtool tsdb dump blocks",
              scratch_path(""), HEAPTOP_PROGRAM, busy_jvm()->pid));
    assert_int_equal(outcome.status, 0);
    assert_contains(
        outcome.output,
        textf("{__name__=\"heaptop_heap_max_bytes\", name=\"KnownRate\", pid=\"%d\"} 5.0331648e+07",
              busy_jvm()->pid));
}

static int start_server(struct child **server)
{
    *server = child_start(textf("exec '%s' serve --listen 0 --interval 200ms", HEAPTOP_PROGRAM));
    child_wait_for(*server, "/metrics\n");
    return (int)strtol(child_wait_for(*server, "127.0.0.1:") + strlen("127.0.0.1:"), NULL, 10);
}

static const char *scrape(int port)
{
    return run_shell(textf(CURL "http://127.0.0.1:%d/metrics", port)).output;
}

static int connect_to(int port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(connect(fd, (const struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

static void test_processes_come_and_go_past_slow_and_malformed_clients(void **state)
{
    need_program("promtool");
    need_program("curl");
    static const char *const requests[] = {"", "GET /metr", "\xFF\x01 nonsense\r\n\r\n",
                                           "GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"};
    struct child *server = NULL;
    const int port = start_server(&server);
    int clients[40];
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        const char *request = requests[i % COUNT_OF(requests)];
        clients[i] = connect_to(port);
        require(write(clients[i], request, strlen(request)) >= 0);
    }
    struct child *jvm = jvm_start(17, "Sleeper");
    const char *label = textf("pid=\"%d\"", jvm->pid);
    wait_until(strstr(scrape(port), label) != NULL);
    const struct outcome check =
        run_shell(textf("promtool check metrics <'%s'", scratch_text("page", scrape(port))));
    assert_string_equal(check.errors, "");
    assert_int_equal(check.status, 0);
    child_stop(jvm);
    wait_until(strstr(scrape(port), label) == NULL);
    assert_contains(scrape(port), "heaptop_processes{");
    assert_refusal(run_heaptop(textf("serve --listen %d", port)), 1, "address already in use");
    assert_refusal(run_heaptop("serve --listen nowhere"), 2, "not an address");
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        close(clients[i]);
    }
    kill(server->pid, SIGTERM);
    assert_int_equal(child_wait(server), 0);
}

static int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(bind(fd, (struct sockaddr *)&address, length) == 0 &&
            getsockname(fd, (struct sockaddr *)&address, &length) == 0);
    close(fd);
    return ntohs(address.sin_port);
}

static void test_prometheus_scrapes_it_with_the_shipped_config(void **state)
{
    need_program("prometheus");
    need_program("curl");
    assert_int_equal(
        run_shell("promtool check config " SOURCE_ROOT "/contrib/prometheus.yml").status, 0);
    struct child *server = NULL;
    const int port = start_server(&server);
    const int web_port = free_port();
    struct child *prometheus = child_start(textf(
        "cd '%s' && cp " SOURCE_ROOT "/contrib/heaptop.rules.yml . && "
        "sed 's/9464/%d/; s/15s/1s/' " SOURCE_ROOT "/contrib/prometheus.yml >prometheus.yml && "
        "exec prometheus --config.file=prometheus.yml --storage.tsdb.path=data "
        "--web.listen-address=127.0.0.1:%d",
        scratch_path(""), port, web_port));
    const char *query = textf(CURL "http://127.0.0.1:%d/api/v1/query --data-urlencode "
                                   "'query=heaptop_heap_max_bytes{pid=\"%d\"}'",
                              web_port, busy_jvm()->pid);
    wait_until((clock_sleep(0.3), strstr(run_shell(query).output, "\"50331648\"]") != NULL));
    child_stop(prometheus);
    child_stop(server);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_csv_has_the_chosen_columns_in_order),
        cmocka_unit_test(test_a_bad_selection_is_named),
        cmocka_unit_test(test_a_closed_pipe_ends_it_quietly),
        cmocka_unit_test(test_a_trace_has_each_pause_as_a_slice),
        cmocka_unit_test(test_promtool_takes_openmetrics_as_history),
        cmocka_unit_test(test_processes_come_and_go_past_slow_and_malformed_clients),
        cmocka_unit_test(test_prometheus_scrapes_it_with_the_shipped_config),
    };
    return run_tests_in(tests);
}
