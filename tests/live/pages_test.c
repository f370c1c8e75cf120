/* Resident pages are counted in small pieces, and each once, on new kernels and on old ones. */
#include "live/support/exports.h"
#include "support/frames.h"
#include "support/isolation.h"

#define ZGC_FLAGS "-Xint -Xms256m -Xmx256m -XX:+AlwaysPreTouch"
#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "

/* Before Linux 6.7 the kernel refuses the ioctl that scans pages. */
#define NEW_KERNEL ""
#define OLD_KERNEL "-e inject=ioctl:error=ENOTTY"

static const char *with_strace(const char *calls, const char *kernel)
{
    return textf("ASAN_OPTIONS=detect_leaks=0 %s -f -y -s 0 --seccomp-bpf -o %s -e trace=%s %s",
                 need_program("strace"), scratch_path("calls"), calls, kernel);
}

static const char *traced(const char *kernel)
{
    return with_strace("open,openat,pread64,ioctl", kernel);
}

struct calls {
    double count;
    double largest_read;
};

/* Those on pagemap in the last trace. A read shows as "pread64(FILE, BYTES, LENGTH, OFFSET)". */
static struct calls calls_on_pagemap(void)
{
    char *trace = read_file(scratch_path("calls"), NULL);
    assert_lacks(trace, "smaps");
    assert_lacks(trace, "numa_maps");
    struct calls calls = {0};
    for (const char *line = NULL; (line = strsep(&trace, "\n")) != NULL;) {
        const char *call = strstr(line, "/pagemap>, ");
        const char *length = call != NULL ? strstr(call, "..., ") : NULL;
        const double bytes = length != NULL ? strtod(length + strlen("..., "), NULL) : 0;
        calls.count += call != NULL;
        calls.largest_read = fmax(calls.largest_read, bytes);
    }
    return calls;
}

static struct child *start_mapper(const char *arguments)
{
    struct child *mapper =
        child_start(textf("exec " BUILD_ROOT "/tests/programs/mapper %s", arguments));
    child_wait_for(mapper, "READY");
    return mapper;
}

/* With all that it wrote to under "anonymous", and areas that add up. */
static const json_t *frame_of_mapper(const char *prefix, const char *word, int mib)
{
    struct child *mapper = start_mapper(textf("%s %d", word, mib));
    const json_t *frame = exported_frame(prefix, "--any", mapper->pid);
    const double rss = kernel_rss_once(mapper->pid);
    assert_near(exported_area(frame, NULL, "bytes"), rss, 0.02 * rss);
    assert_near(exported_area(frame, "anonymous", "bytes"), mib * MIB, 0.02 * rss);
    child_stop(mapper);
    return frame;
}

static void no_call_covers_more_than_32_mib(void **state)
{
    frame_of_mapper(traced(*state), "plain", 32);
    const struct calls few = calls_on_pagemap();
    frame_of_mapper(traced(*state), "plain", 32 + 256);
    const struct calls many = calls_on_pagemap();
    require(many.count >= few.count + 256.0 / 32 - 1);
    require(many.largest_read <= 32 * KIB);
}

static void unusual_pages_count_as_the_kernel_counts_them(void **state)
{
    static const char *const words[] = {"closed", "zeros", "forked"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const json_t *frame = frame_of_mapper(traced(*state), words[i], 32);
        assert_string_equal(exported_quality(frame, "resident.bytes"), "exact");
    }
}

static void terabytes_are_sampled_where_they_cannot_be_skipped(void **state)
{
    /* To trace 65,000 reads would take longer than heaptop waits for a source. */
    const double before = kernel_bytes_read();
    const json_t *frame = frame_of_mapper(with_strace("open,openat,ioctl", OLD_KERNEL), "vast", 32);
    assert_near(exported_area(frame, "files", "bytes"), 16 * MIB, MIB);
    assert_string_equal(exported_quality(frame, "resident.bytes"), "estimate");
    /* 8 bytes tell of a page, so all of the 38 TiB would take 76 GiB. */
    const double read = kernel_bytes_read() - before;
    require(read > 100 * MIB && read < 300 * MIB);
    require(calls_on_pagemap().count > 0);
    assert_absent(exported_number(frame, "process.huge.transparent"));
}

static void a_jvm_is_read_without_smaps(void **state)
{
    struct child *jvm = jvm_start(
        17, "-Xint -Xms64m -Xmx64m -XX:+AlwaysPreTouch -XX:+UseTransparentHugePages Sleeper");
    const json_t *frame = exported_frame(traced(*state), "", jvm->pid);
    require(calls_on_pagemap().count > 0);
    assert_near(exported_area(frame, "heap", "bytes"), 64 * MIB, MIB);
    const double huge = exported_number(frame, "process.huge.transparent");
    const double kernels = kernel_bytes(jvm->pid, "smaps_rollup", "AnonHugePages") +
                           kernel_bytes(jvm->pid, "smaps_rollup", "FilePmdMapped");
    require(!(fabs(huge - kernels) > 4 * MIB));
    child_stop(jvm);
}

static void assert_counted_once(const json_t *frame, pid_t pid)
{
    const double rss = kernel_rss_once(pid);
    assert_near(exported_number(frame, "process.rss"), rss, 0.01 * rss);
    assert_near(exported_area(frame, NULL, "bytes"), rss, 0.01 * rss);
}

static double listed_rss(const char *prefix)
{
    const char *text = run_shell(textf("%s " HEAPTOP_PROGRAM " list --format json", prefix)).output;
    assert_int_equal(json_array_size(json_kept(text)), 1);
    return json_number_at(json_array_get(json_kept(text), 0), "rss");
}

static double served_rss(void)
{
    struct child *server = child_start("exec " HEAPTOP_PROGRAM " serve --listen 0");
    child_wait_for(server, "/metrics\n");
    const long port = strtol(child_wait_for(server, "127.0.0.1:") + strlen("127.0.0.1:"), NULL, 10);
    const char *scrape =
        textf("%s -s --noproxy '*' http://127.0.0.1:%ld/metrics", need_program("curl"), port);
    const char *line = NULL;
    wait_until((line = strstr(run_shell(scrape).output, "\nheaptop_process_rss_bytes{")) != NULL);
    child_stop(server);
    return strtod(strstr(line, "} ") + 1, NULL);
}

static void a_heap_that_is_mapped_three_times_counts_once(void **state)
{
    isolation_require();
    struct child *jvm = jvm_start(17, "-XX:+UseZGC " ZGC_FLAGS " Sleeper");
    require(kernel_bytes(jvm->pid, "status", "VmRSS") > 3 * 256 * MIB);
    const json_t *frame = exported_frame("", "", jvm->pid);
    assert_counted_once(frame, jvm->pid);
    assert_string_equal(exported_quality(frame, "process.rss"), "exact");
    assert_same(exported_area(frame, "heap", "bytes"), 256 * MIB);
    assert_same(exported_area(frame, "heap", "committed"), 256 * MIB);
    assert_counted_once(exported_frame("", "--no-memory", jvm->pid), jvm->pid);
    assert_counted_once(exported_frame(traced(OLD_KERNEL), "", jvm->pid), jvm->pid);
    const double rss = kernel_rss_once(jvm->pid);
    assert_near(listed_rss(""), rss, 0.01 * rss);
    assert_near(served_rss(), rss, 0.01 * rss);
    assert_absent(listed_rss("ASAN_OPTIONS=detect_leaks=0 " AS_NOBODY));
    child_stop(jvm);
}

/* After some collections, pages have been used at one, two or three of their addresses. */
static void a_heap_that_is_partly_used_counts_once(void **state)
{
    struct child *jvm = jvm_start_setup(*state, "-Xint -Xms256m -Xmx256m Recolours");
    struct sampler *sampler = watch(jvm->pid, 0);
    watch_next(sampler);
    child_send(jvm, "go\n");
    child_wait_for(jvm, "DONE");
    const double rss = kernel_rss_once(jvm->pid);
    require(kernel_bytes(jvm->pid, "status", "VmRSS") > rss + 8 * MIB);
    assert_counted_once(exported_frame("", "", jvm->pid), jvm->pid);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, metric_quality(frame, "process.rss") == QUALITY_EXACT);
    assert_near(frame_number(frame, "process.rss"), kernel_rss_once(jvm->pid), 0.01 * rss);
    watch_end(sampler);
    child_stop(jvm);
}

static void the_mark_stacks_of_zgc_11_are_the_collectors(void **state)
{
    struct child *jvm = jvm_start_setup(jvm_setup_labelled("jdk11-zgc"),
                                        textf("-Xint -Xmx64m %s Sleeper", (char *)*state));
    const json_t *frame = exported_frame("", "", jvm->pid);
    assert_near(exported_area(frame, "gc", "bytes"), 32 * MIB, MIB);
    require(exported_area(frame, "anonymous", "bytes") < 2 * MIB);
    child_stop(jvm);
}

#define ON_BOTH_KERNELS(test)                                                                      \
    {.name = #test, .test_func = (test), .initial_state = NEW_KERNEL},                             \
    {                                                                                              \
        .name = #test " on an old kernel", .test_func = (test), .initial_state = OLD_KERNEL        \
    }

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        ON_BOTH_KERNELS(no_call_covers_more_than_32_mib),
        ON_BOTH_KERNELS(unusual_pages_count_as_the_kernel_counts_them),
        ON_BOTH_KERNELS(a_jvm_is_read_without_smaps),
        cmocka_unit_test(terabytes_are_sampled_where_they_cannot_be_skipped),
        cmocka_unit_test(a_heap_that_is_mapped_three_times_counts_once),
        cmocka_unit_test_prestate(the_mark_stacks_of_zgc_11_are_the_collectors, ""),
        cmocka_unit_test_prestate(the_mark_stacks_of_zgc_11_are_the_collectors,
                                  "-XX:NativeMemoryTracking=summary"),
    };
    return run_tests_in(tests) + run_test_on_setups("a heap that is partly used counts once",
                                                    a_heap_that_is_partly_used_counts_once,
                                                    "jdk11-zgc jdk21-zgc");
}
