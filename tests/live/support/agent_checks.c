#include "live/support/agent_checks.h"

#include "source/jvm/attach/client.h"

#include <signal.h>

double sites_run(struct child *jvm, const char *kind, int megabytes)
{
    const size_t seen = strlen(child_output(jvm));
    child_send(jvm, textf("%s %d\n", kind, megabytes));
    const char *done = NULL;
    wait_until((done = strstr(child_output(jvm) + seen, "DONE ")) != NULL && strchr(done, '\n'));
    return strtod(done + strlen("DONE ") + strlen(kind), NULL);
}

double sites_sum(const struct frame *frame, const char *site, const char *column)
{
    const struct table *sites = frame_table(frame, "sites");
    double sum = sites != NULL ? 0 : (double)NAN;
    for (size_t row = 0; sites != NULL && row < sites->row_count; row++) {
        if (text_starts_with(table_text(sites, table_find(sites, "site"), row), site)) {
            sum += table_number(table_find(sites, column), row);
        }
    }
    return sum;
}

struct sampler *watch_allocations(pid_t pid, uint32_t interval)
{
    const struct source_options options = {.requests = REQUEST_AGENT | REQUEST_READ_MEMORY,
                                           .agent_interval = interval};
    struct error err;
    struct sampler *sampler = sampler_open(pid, &options, &err);
    assert_ok(sampler != NULL, &err);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "sites") != NULL);
    return sampler;
}

bool load_library(pid_t pid, const char *path)
{
    struct process process;
    struct error err;
    assert_ok(process_open(&process, pid, &err), &err);
    const struct attach_target target = {.process = &process, .support = ATTACH_ENABLED};
    const struct attach_request request = {
        .operation = "load", .arguments = {path, "true"}, .timeout = DEADLINE};
    struct buffer reply = {0};
    assert_ok(attach_run(&target, &request, &reply, &err) == ATTACH_DONE, &err);
    const bool loaded = text_starts_with(buffer_text(&reply), "return code: 0\n");
    buffer_free(&reply);
    process_close(&process);
    return loaded;
}

/* The table after the next has all that was sampled before now. */
static const struct frame *after_tables(struct sampler *sampler, int count)
{
    const struct frame *frame = watch_next(sampler);
    for (int i = 0; i < count; i++) {
        const uint64_t stamp = frame_table(frame, "sites")->stamp;
        watch_until(sampler, frame, frame_table(frame, "sites")->stamp != stamp);
    }
    return frame;
}

/* Some 10,000 samples of each kind make 5% five standard deviations. Each job fits the ring. */
static void check_estimates(struct child *jvm, struct sampler *sampler, double smallest_array)
{
    static const char *const kinds[] = {"small", "large", "mixed"};
    double truths[COUNT_OF(kinds)] = {0};
    for (size_t job = 0; job < 3 * COUNT_OF(kinds); job++) {
        truths[job % COUNT_OF(kinds)] += sites_run(jvm, kinds[job % COUNT_OF(kinds)], 450);
        after_tables(sampler, 1);
    }
    const struct frame *frame = after_tables(sampler, 2);
    assert_same(frame_number(frame, "agent.dropped"), 0);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const double ratio = sites_sum(frame, textf("Sites.%s:", kinds[i]), "bytes") / truths[i];
        print_message("%s: estimate / truth = %.3f\n", kinds[i], ratio);
        assert_near(ratio, 1, 0.05);
    }
    assert_near(sites_sum(frame, "Sites.small:", "bytes") /
                    sites_sum(frame, "Sites.small:", "objects"),
                smallest_array, 0.1);
    const struct table *sites = frame_table(frame, "sites");
    size_t row = 0;
    require(table_find_row(sites, "stack", "Sites.main;Sites.run;Sites.large", &row));
    assert_string_equal(table_text_at(sites, "class", row), "byte[]");
    assert_string_equal(table_text_at(sites, "short_class", row), "byte[]");
    assert_string_equal(table_text_at(sites, "thread", row), "main");
}

static void check_leak(struct child *jvm, struct sampler *sampler)
{
    const double leaked = sites_run(jvm, "leak", 48);
    const struct frame *frame = NULL;
    wait_until(
        (sites_run(jvm, "large", 1), frame = after_tables(sampler, 1), sites_run(jvm, "collect", 0),
         sites_sum(frame, "Sites.leak:", "live_bytes") > 0.75 * leaked &&
             sites_sum(frame, "", "live_bytes") - sites_sum(frame, "Sites.leak:", "live_bytes") <
                 0.1 * leaked));
    assert_near(sites_sum(frame, "Sites.leak:", "live_bytes"), leaked, 0.25 * leaked);
    assert_near(sites_sum(frame, "Sites.leak:", "live_objects"), leaked / KIB, 0.25 * leaked / KIB);
    sites_run(jvm, "release", 0);
    wait_until((sites_run(jvm, "collect", 0), frame = after_tables(sampler, 1),
                sites_sum(frame, "Sites.leak:", "live_bytes") < 0.05 * leaked));
}

void check_sites(int jdk, const char *flags)
{
    struct child *jvm = jvm_start(jdk, textf("-Xmx256m %s Sites", flags));
    struct sampler *sampler = watch_allocations(jvm->pid, 128 << 10);
    /* An int[1] is a header, its length and four bytes, rounded up to eight. */
    const bool is_compact = strstr(flags, "+UseCompactObjectHeaders") != NULL;
    const bool is_wide = strstr(flags, "-UseCompressedClassPointers") != NULL;
    check_estimates(jvm, sampler, is_compact ? 16 : (is_wide && jdk < 25 ? 32 : 24));
    check_leak(jvm, sampler);
    sampler_close(sampler);
    child_stop(jvm);
}

static void run_round(pid_t pid, bool is_killed)
{
    struct child *heaptop = child_start(textf(
        "exec " HEAPTOP_PROGRAM " export %d --agent --agent-interval 64KiB --metrics sites", pid));
    child_wait_for(heaptop, "Sites.burst;Sites.mixed");
    kill(heaptop->pid, is_killed ? SIGKILL : SIGTERM);
    assert_int_equal(child_wait(heaptop), is_killed ? 128 + SIGKILL : 0);
    assert_string_equal(child_errors(heaptop), "");
}

static double open_files(pid_t pid)
{
    return strtod(run_shell(textf("ls -l /proc/%d/fd | grep -c heaptop-agent", pid)).output, NULL);
}

void check_on_and_off(int jdk, const char *flags, int rounds)
{
    struct child *jvm = jvm_start(jdk, textf("-Xmx128m -Xcheck:jni %s %s Sites", flags,
                                             jdk >= 21 ? "-XX:+EnableDynamicAgentLoading" : ""));
    sites_run(jvm, "load", 0);
    for (int round = 1; round <= rounds; round++) {
        run_round(jvm->pid, round % 3 == 0 || round == rounds);
    }
    assert_same(open_files(jvm->pid), 1);
    /* Only one agent can have the sampler, so this shows that heaptop's has let go by itself. */
    wait_until(load_library(jvm->pid, OTHER_PROFILER));
    require(sites_run(jvm, "mixed", 20) > 20 * MIB);
    assert_string_equal(child_errors(jvm), "");
    assert_lacks(child_output(jvm), "WARNING");
    assert_lacks(child_output(jvm), "Warning");
    child_stop(jvm);
}
