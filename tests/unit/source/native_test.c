#include "base/file.h"
#include "live/support/native_checks.h"
#include "source/native/budget.h"
#include "source/native/nmt_text.h"
#include "source/native/pressure.h"
#include "source/native/survey.h"

#include <fcntl.h>
#include <unistd.h>

static char *entry(const char *range, const char *access, const char *path, int resident_kib,
                   const char *flags)
{
    return textf("%s %s 00000000 00:00 0      %s\nRss: %d kB\nSwap: 0 kB\nVmFlags: rd %s\n", range,
                 access, path, resident_kib, flags);
}

static const char *sample_smaps(void)
{
    return textf("%s%s%s%s%s%s%s%s%s%s", entry("400000-500000", "r-xp", "/opt/my app", 100, ""),
                 entry("600000-700000", "rw-p", "[heap]", 200, ""),
                 entry("10000000-10400000", "rw-p", "", 4000, "ac"),
                 entry("20000000-20100000", "rw-p", "", 300, "nr"),
                 entry("20100000-24100000", "---p", "", 0, "nr"),
                 entry("30000000-30010000", "---p", "", 0, ""),
                 entry("30010000-30110000", "rw-p", "", 64, "ac"),
                 entry("40000000-40200000", "r--s", "/data/log.1 (deleted)", 128, ""),
                 entry("50000000-50100000", "rwxp", "", 32, ""),
                 entry("ffffffffff600000-ffffffffff601000", "--xp", "[vsyscall]", 0, ""));
}

static struct frame *survey_of(const char *smaps, size_t length, const struct claims *claims,
                               const struct pages *pages)
{
    struct survey *survey = memory_alloc(1, sizeof *survey);
    struct frame *frame = frame_new();
    FILE *file = fopen(scratch_file("smaps", smaps, length), "r");
    require(file != NULL);
    const struct labeller labeller = {.claims = claims, .pages = pages, .program = "/opt/my app"};
    if (survey_take(survey, file, &labeller)) {
        survey_publish(survey, frame);
    }
    fclose(file);
    survey_free(survey);
    free(survey);
    return frame;
}

static const struct pages no_pages = {.fd = -1, .size = 4096};

static void mappings_are_labelled_by_name_and_shape(void **state)
{
    const char *smaps = sample_smaps();
    struct frame *frame = survey_of(smaps, strlen(smaps), &(struct claims){0}, &no_pages);
    assert_same(area_number(frame, "libraries", "bytes"), 100 * KIB);
    assert_same(area_number(frame, "malloc", "bytes"), 500 * KIB);
    assert_same(area_number(frame, "malloc", "reserved"), 65 * MIB);
    assert_same(area_number(frame, "malloc", "committed"), 2 * MIB);
    assert_same(area_number(frame, "stacks", "bytes"), 64 * KIB);
    assert_same(area_number(frame, "files", "bytes"), 128 * KIB);
    assert_same(area_number(frame, "code", "bytes"), 32 * KIB);
    assert_same(area_number(frame, "anonymous", "bytes"), 4000 * KIB);
    assert_absent(area_number(frame, "heap", "bytes"));
    assert_same(frame_number(frame, "process.mappings"), 9);
    assert_same(cell_number(frame, "mappings", "log.1 (deleted)", "resident"), 128 * KIB);
    frame_free(frame);
}

static void a_joined_mapping_is_split_by_its_pages_of_any_size(void **state)
{
    enum { PAGE = 64 << 10, FIRST = 0x10000000 / PAGE };
    static uint64_t entries[FIRST + 64];
    entries[FIRST] = entries[FIRST + 15] = UINT64_C(1) << 63 | UINT64_C(1) << 56;
    entries[FIRST + 1] = UINT64_C(1) << 63; /* the page of zeros */
    struct pages pages = {open(scratch_file("pagemap", entries, sizeof entries), O_RDONLY), PAGE};
    struct claims claims = {0};
    claims_add(&claims, 0x10000000, 1 << 20, AREA_HEAP, "Java heap");
    claims_add(&claims, 0x0ff00000, 4 << 20, AREA_GC, "a false find");
    claims_settle(&claims);
    const char *smaps = sample_smaps();
    struct frame *frame = survey_of(smaps, strlen(smaps), &claims, &pages);
    assert_same(area_number(frame, "heap", "bytes"), 128 * KIB);
    assert_same(area_number(frame, "anonymous", "bytes"), (4000 - 128) * KIB);
    assert_absent(area_number(frame, "gc", "bytes"));
    frame_free(frame);

    frame = survey_of(smaps, strlen(smaps), &claims, &no_pages);
    assert_same(area_number(frame, "heap", "bytes"), 1000 * KIB);
    assert_int_equal(table_find(frame_table(frame, "resident"), "bytes")->quality,
                     QUALITY_ESTIMATE);
    frame_free(frame);
    claims_free(&claims);
    file_close(&pages.fd);
}

static double column_sum(const struct frame *frame, const char *name, const char *column)
{
    const struct table *table = frame_table(frame, name);
    double sum = 0;
    for (size_t row = 0; table != NULL && row < table->row_count; row++) {
        sum += table_number(table_find(table, column), row);
    }
    return sum;
}

static void the_map_loses_nothing_however_it_merges(void **state)
{
    static const char *const accesses[] = {"rw-p", "---p", "rwxp"};
    uint64_t seed = 7;
    struct buffer smaps = {0};
    double resident = 0;
    size_t at = 1 << 20;
    for (int i = 0; i < 3000; i++) {
        const size_t size = (1 + random_below(&seed, 600)) << 12;
        const size_t kib = random_below(&seed, size >> 10);
        buffer_printf(&smaps, "%zx-%zx %s 0 00:00 0\nRss: %zu kB\nVmFlags: nr\n", at, at + size,
                      accesses[random_below(&seed, i < 1000 ? 2 : 3)], kib);
        at += size + (i > 1000 ? random_below(&seed, 2) << 12 : 0);
        resident += (double)kib * KIB;
    }
    struct frame *frame =
        survey_of(buffer_text(&smaps), smaps.length, &(struct claims){0}, &no_pages);
    assert_same(column_sum(frame, "resident", "bytes"), resident);
    assert_same(column_sum(frame, "mappings", "resident"), resident);
    assert_same(column_sum(frame, "mappings", "committed"),
                column_sum(frame, "resident", "committed"));
    require(frame_table(frame, "mappings")->row_count < 1000);
    frame_free(frame);
    buffer_free(&smaps);
}

static void damaged_smaps_never_holds_more_than_it_maps(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) {
        char *smaps = textf("%s", sample_smaps());
        const size_t length = strlen(smaps);
        random_damage(&seed, (uint8_t *)smaps, length);
        struct frame *frame = survey_of(smaps, length, &(struct claims){0}, &no_pages);
        require(column_sum(frame, "resident", "bytes") <=
                column_sum(frame, "resident", "reserved"));
        frame_free(frame);
    }
}

static double share_spent(double cost, double swing)
{
    struct budget budget = {0};
    double spent = 0;
    for (int now = 0; now < 36000; now++) {
        const struct footprint footprint = {.resident = GIB + (now % 2) * swing};
        if (budget_allows(&budget, now, &footprint)) {
            budget = (struct budget){now, cost, footprint};
            spent += cost;
        }
    }
    return spent / 36000;
}

static void smaps_is_read_within_its_budget(void **state)
{
    assert_near(share_spent(0.002, 0), SMAPS_QUIET_BUDGET, 0.00001);
    assert_near(share_spent(0.003, 100 * MIB), 0.003, 0.0001);
    assert_near(share_spent(0.3, 100 * MIB), SMAPS_BUDGET, 0.0001);
    assert_near(share_spent(0.3, 0), SMAPS_BUDGET, 0.0001);
    const struct budget costly = {.read_at = 0, .cost = 0.3, .then = {.resident = GIB}};
    require(budget_is_outdated(&costly, 10, &(struct footprint){.resident = 1.03 * GIB}));
    require(!budget_is_outdated(&costly, 10, &(struct footprint){.resident = 1.01 * GIB}));
}

static const char report[] =
    "Total: reserved=5000KB, committed=400KB\n"
    "       malloc: 7536KB #6393\n"
    "-                 Java Heap (reserved=4096KB, committed=256KB)\n"
    "                            (mmap: reserved=4096KB, committed=256KB)\n"
    "-         Brand New \033Thing (reserved=90KB, committed=80KB, readonly=0KB)\n"
    "                            (malloc=30KB tag=New #12) (peak=99KB #13)\n"
    "                            (arena=20KB #2)\n"
    "-                    Broken (reserved=lots)\n"
    "                            (malloc=7KB #1)\n"
    "Virtual memory map:\n"
    "[0x20000000 - 0x20100000] reserved and committed 1024KB for Test from\n"
    "[0x10000000 - 0x10400000] reserved 4096KB for Java Heap from\n"
    "    [0x7f9efb5ccb1c] Universe::reserve_heap(unsigned long)+0x1c\n"
    "\t[0x10100000 - 0x10140000] committed 256KB from\n"
    "Details:\n\n"
    "[0x7f01] os::malloc(unsigned long)+0x1c\n"
    "[0x7f02]Arena::grow()+0x2 in libjvm.so\n"
    "                             (malloc=32KB type=Symbol #4)\n";

static void a_summary_takes_unknown_categories(void **state)
{
    static struct nmt_summary summary;
    struct error err;
    assert_ok(nmt_parse_summary(textf("%s", report), &summary, &err), &err);
    assert_int_equal(summary.count, 2);
    assert_same(summary.categories[0].allocated, 0);
    assert_string_equal(summary.categories[1].name, "Brand New ?Thing");
    assert_same(summary.categories[1].committed, 80 * KIB);
    assert_same(summary.categories[1].allocated, 50 * KIB);
    require(!nmt_parse_summary(textf("Native memory tracking is not enabled\n"), &summary, &err));
    assert_contains(err.remedy, "-XX:NativeMemoryTracking=summary");
}

static void detail_gives_regions_and_sites(void **state)
{
    struct frame *frame = frame_new();
    struct error err;
    assert_ok(nmt_parse_detail(textf("%s", report), frame, &err), &err);
    assert_int_equal(frame_table(frame, "native_regions")->row_count, 4);
    assert_same(column_sum(frame, "native_regions", "committed"), 1280 * KIB);
    assert_same(cell_number(frame, "native_regions", "Test", "start"), 0x20000000);
    const struct table *sites = frame_table(frame, "native_sites");
    assert_string_equal(table_text(sites, table_find(sites, "site"), 0),
                        "os::malloc < Arena::grow");
    assert_string_equal(table_text(sites, table_find(sites, "category"), 0), "Symbol");
    require(!nmt_parse_detail(textf("Detail tracking is not enabled\n"), frame, &err));
    assert_contains(err.remedy, "-XX:NativeMemoryTracking=detail");
    frame_free(frame);
}

static void damaged_reports_give_only_sound_numbers(void **state)
{
    static struct nmt_summary summary;
    struct frame *frame = frame_new();
    struct error err;
    uint64_t seed = 3;
    for (int i = 0; i < 1000; i++) {
        char *damaged = textf("%s", report);
        random_damage(&seed, (uint8_t *)damaged, sizeof report - 1);
        frame_clear(frame);
        nmt_parse_detail(textf("%s", damaged), frame, &err);
        require(column_sum(frame, "native_regions", "committed") <=
                column_sum(frame, "native_regions", "reserved"));
        nmt_parse_summary(damaged, &summary, &err);
        nmt_publish(&summary, frame);
        require(frame_number(frame, "native.committed") >= 0);
    }
    frame_free(frame);
}

static void swap_and_pressure_are_read(void **state)
{
    scratch_text("status", "Name:\tjava\nVmSwap:\t    2048 kB\nHugetlbPages:\t 4096 kB\n");
    struct process process = {.directory = open(scratch_path(""), O_RDONLY)};
    const char *pressure = scratch_text("psi", "some avg10=12.50 avg60=1.00\nfull avg10=3.00\n");
    struct pressure_files files = {.cgroup_pressure = open(pressure, O_RDONLY),
                                   .host_memory = -1,
                                   .host_pressure = -1,
                                   .most_mappings = -1};
    struct frame *frame = frame_new();
    pressure_publish(&files, &process, frame);
    assert_same(frame_number(frame, "cgroup.memory.pressure"), 0.125);
    assert_absent(frame_number(frame, "host.swap.used"));
    assert_same(frame_number(frame, "process.swap"), 2 * MIB);
    assert_same(frame_number(frame, "process.huge.explicit"), 4 * MIB);
    frame_free(frame);
    pressure_close(&files);
    process_close(&process);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_are_labelled_by_name_and_shape),
        cmocka_unit_test(a_joined_mapping_is_split_by_its_pages_of_any_size),
        cmocka_unit_test(the_map_loses_nothing_however_it_merges),
        cmocka_unit_test(damaged_smaps_never_holds_more_than_it_maps),
        cmocka_unit_test(smaps_is_read_within_its_budget),
        cmocka_unit_test(a_summary_takes_unknown_categories),
        cmocka_unit_test(detail_gives_regions_and_sites),
        cmocka_unit_test(damaged_reports_give_only_sound_numbers),
        cmocka_unit_test(swap_and_pressure_are_read),
    };
    return run_tests_in(tests);
}
