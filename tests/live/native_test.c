#include "live/support/native_checks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void a_process_that_is_no_jvm_gets_generic_labels(void **state)
{
    struct child *child = child_start("echo READY; read line");
    child_wait_for(child, "READY");
    const struct outcome shown = run_heaptop(textf("snapshot %d --view native", child->pid));
    assert_int_equal(shown.status, 0);
    assert_contains(shown.output, "libraries");
    assert_contains(shown.output, "libc.so");
    assert_lacks(shown.output, "metaspace");
    assert_lacks(shown.output, "NativeMemoryTracking");
    child_stop(child);
}

static struct sampler *watch_self(void)
{
    struct error err;
    const struct source_options options = {
        .requests = REQUEST_READ_MEMORY, .any_process = true, .patient = true};
    struct sampler *sampler = sampler_open(getpid(), &options, &err);
    assert_ok(sampler != NULL, &err);
    return sampler;
}

static void sixty_thousand_mappings_make_a_small_table(void **state)
{
    enum { MAPPINGS = 60000 };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *block =
        mmap(NULL, MAPPINGS * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(block != MAP_FAILED);
    for (size_t i = 1; i < MAPPINGS; i += 2) {
        require(mprotect(block + i * page, page, PROT_READ) == 0);
    }
    struct sampler *sampler = watch_self();
    const struct frame *frame = sampler_sample(sampler);
    require(frame_number(frame, "process.mappings") >= MAPPINGS);
    require(frame_table(frame, "mappings")->row_count < 1000);
    print_message("reading them took %.0f ms\n", frame_number(frame, "smaps.cost") * 1000);

    /* So costly a reading is not repeated soon, even after a great change. */
    munmap(block, MAPPINGS * page);
    const double read_at = frame->uptime;
    watch_until(sampler, frame, frame->uptime > read_at + 1.5);
    require(frame_number(frame, "process.mappings") >= MAPPINGS ||
            frame->uptime > read_at + frame_number(frame, "smaps.cost") * 200);
    sampler_close(sampler);
}

static void an_odd_deleted_file_keeps_a_safe_name(void **state)
{
    const size_t size = 1 << 30;
    const char *path = scratch_text("a b\n\033[31m\xff.bin", "");
    const int fd = open(path, O_RDONLY);
    void *mapped = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    require(mapped != MAP_FAILED && unlink(path) == 0);
    struct sampler *sampler = watch_self();
    const struct table *table = frame_table(sampler_sample(sampler), "mappings");
    size_t row = 0;
    require(table_find_row(table, "name", "a b\\012?[31m?.bin (deleted)", &row));
    assert_string_equal(table_text(table, table_find(table, "area"), row), "files");
    assert_same(table_number(table_find(table, "reserved"), row), size);
    sampler_close(sampler);
    munmap(mapped, size);
    close(fd);
}

static void a_jvm_says_what_is_missing_and_replays(void **state)
{
    struct child *jvm = jvm_start(17, "-Xint -Xmx64m Sleeper");
    struct sampler *sampler = watch(jvm->pid, REQUEST_ATTACH);
    const struct frame *frame = watch_until_areas_add_up(sampler, 0.02);
    assert_absent(area_number(frame, "heap", "bytes"));
    assert_contains(text_get(&table_find(frame_table(frame, "resident"), "bytes")->note),
                    "count as anonymous");
    assert_contains(metric_note(frame, "native.committed"), "-XX:NativeMemoryTracking=summary");
    watch_end(sampler);

    const char *path = scratch_path("native.heaptop");
    assert_int_equal(run_heaptop(textf("record %d -o %s --duration 300ms", jvm->pid, path)).status,
                     0);
    child_stop(jvm);
    const char *screen = run_heaptop(textf("snapshot %s --view native --size 160x50", path)).output;
    assert_contains(screen, "metaspace");
    assert_contains(screen, "code cache");
    assert_contains(screen, "-XX:NativeMemoryTracking=summary");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_that_is_no_jvm_gets_generic_labels),
        cmocka_unit_test(sixty_thousand_mappings_make_a_small_table),
        cmocka_unit_test(an_odd_deleted_file_keeps_a_safe_name),
        cmocka_unit_test(a_jvm_says_what_is_missing_and_replays),
    };
    int failures = run_tests_in(tests);
    failures += run_test_on_setups("leaks", check_leaks_show_in_their_areas,
                                   "jdk8-parallel jdk11-serial jdk25-g1");
    failures += run_test_on_setups("nmt", check_nmt_agrees_with_jcmd,
                                   "jdk8-g1 jdk11-parallel jdk17-g1 jdk21-shenandoah jdk25-zgc");
    return failures + run_test_on_setups("map", check_map_shows_the_pattern, "jdk21-g1");
}
