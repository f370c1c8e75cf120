#include "base/file.h"
#include "live/support/native_checks.h"
#include "source/jvm/nmt/nmt_text.h"
#include "source/linux/area_scan.h"
#include "source/linux/budget.h"
#include "source/linux/pressure.h"

#include <fcntl.h>
#include <unistd.h>

#define PRESENT (UINT64_C(1) << 63)
#define SWAPPED (UINT64_C(1) << 62)
#define OF_FILE (PRESENT | UINT64_C(1) << 61)
#define OWN (PRESENT | UINT64_C(1) << 56)

/* A made-up process, as a kernel that cannot scan shows it. */
struct made_up {
    struct buffer maps;
    struct pages pages;
    const char *status;
    struct address_ranges ranges;
};

static struct made_up made_up(uint64_t page_size)
{
    const int fd = open(scratch_text("pagemap", ""), O_RDWR);
    require(ftruncate(fd, (off_t)1 << 31) == 0);
    return (struct made_up){.pages = {.fd = fd, .size = page_size}, .status = ""};
}

static void set_pages(const struct made_up *process, uint64_t start, uint64_t kib, uint64_t entry)
{
    static uint64_t entries[4096];
    const size_t count = kib * 1024 / process->pages.size;
    require(count <= COUNT_OF(entries));
    for (size_t i = 0; i < count; i++) {
        entries[i] = entry;
    }
    const off_t at = (off_t)(start / process->pages.size * sizeof entry);
    require(pwrite(process->pages.fd, entries, count * sizeof entry, at) >= 0);
}

/* Its first `kib` are resident. */
static void map(struct made_up *process, const char *range, const char *access, const char *path,
                uint64_t kib)
{
    buffer_printf(&process->maps, "%s %s 00000000 00:00 %d      %s\n", range, access,
                  path[0] == '/', path);
    if (kib > 0) {
        set_pages(process, strtoull(range, NULL, 16), kib, path[0] == '/' ? OF_FILE : OWN);
    }
}

static struct made_up sample_process(void)
{
    struct made_up process = made_up(4096);
    map(&process, "400000-500000", "r-xp", "/opt/my app", 100);
    map(&process, "600000-700000", "rw-p", "[heap]", 200);
    map(&process, "10000000-10400000", "rw-p", "", 4000);
    map(&process, "30000000-30010000", "---p", "", 0);
    map(&process, "30010000-30110000", "rw-p", "", 64);
    map(&process, "40000000-40200000", "r--s", "/data/log.1 (deleted)", 128);
    map(&process, "50000000-50100000", "rwxp", "", 32);
    map(&process, "7f20000000-7f20100000", "rw-p", "", 300);
    map(&process, "7f20100000-7f24100000", "---p", "", 0);
    map(&process, "ffffffffff600000-ffffffffff601000", "--xp", "[vsyscall]", 0);
    return process;
}

static void forget(struct made_up *process)
{
    pages_close(&process->pages);
    buffer_free(&process->maps);
    address_ranges_free(&process->ranges);
}

/* The frame lasts until the next call. */
static const struct frame *area_scan_of(struct made_up *made)
{
    static struct area_scan survey;
    static struct frame *frame;
    frame_free(frame);
    frame = frame_new();
    scratch_file("maps", made->maps.bytes, made->maps.length);
    scratch_text("status", made->status);
    struct process process = {.directory = open(scratch_path(""), O_RDONLY)};
    const struct labeller labeller = {
        .ranges = &made->ranges, .pages = &made->pages, .program = "/opt/my app"};
    if (area_scan_take(&survey, &process, &labeller)) {
        area_scan_publish(&survey, frame);
    }
    process_close(&process);
    return frame;
}

static const struct column *bytes_in(const struct frame *frame)
{
    return table_find(frame_table(frame, "resident"), "bytes");
}

static void mappings_are_labelled_by_name_and_shape(void **state)
{
    struct made_up process = sample_process();
    const struct frame *frame = area_scan_of(&process);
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
    assert_contains(metric_note(frame, "process.huge.transparent"), "Linux 6.7");

    pages_close(&process.pages);
    frame = area_scan_of(&process);
    assert_absent(area_number(frame, "files", "bytes"));
    assert_same(area_number(frame, "files", "reserved"), 2 * MIB);
    forget(&process);
}

static void a_joined_mapping_is_split_by_its_pages_of_any_size(void **state)
{
    struct made_up process = made_up(64 << 10);
    process.status = "RssAnon: 2176 kB\nRssFile: 0 kB\nRssShmem: 0 kB\n";
    map(&process, "10000000-10400000", "rw-p", "", 64);
    set_pages(&process, 0x10010000, 64, PRESENT); /* the page of zeros */
    set_pages(&process, 0x100f0000, 64 + 2048, OWN);
    address_ranges_add(&process.ranges, 0x10000000, 1 << 20, AREA_HEAP, "Java heap");
    address_ranges_add(&process.ranges, 0x0ff00000, 4 << 20, AREA_GC, "a false find");
    address_ranges_settle(&process.ranges);
    const struct frame *frame = area_scan_of(&process);
    assert_same(area_number(frame, "heap", "bytes"), 128 * KIB);
    assert_same(area_number(frame, "anonymous", "bytes"), 2 * MIB);
    assert_absent(area_number(frame, "gc", "bytes"));
    forget(&process);
}

static void a_block_whose_header_is_swapped_out_is_marked(void **state)
{
    struct made_up process = made_up(4096);
    process.status = "RssAnon: 2044 kB\nRssFile: 0 kB\nRssShmem: 0 kB\nVmSwap: 4 kB\n";
    map(&process, "10001000-10201000", "rw-p", "", 2048);
    set_pages(&process, 0x10001000, 4, 0);
    assert_int_equal(bytes_in(area_scan_of(&process))->quality, QUALITY_EXACT);
    set_pages(&process, 0x10001000, 4, SWAPPED);
    const struct frame *frame = area_scan_of(&process);
    assert_int_equal(bytes_in(frame)->quality, QUALITY_ESTIMATE);
    assert_contains(text_get(&bytes_in(frame)->note), "malloc");
    assert_same(area_number(frame, "anonymous", "swapped"), 4 * KIB);
    forget(&process);
}

static void explicit_huge_pages_stay_out_of_the_areas_and_count_once(void **state)
{
    struct made_up process = made_up(4096);
    process.status = "RssAnon: 0 kB\nRssFile: 100 kB\nRssShmem: 0 kB\nHugetlbPages: 28672 kB\n";
    map(&process, "400000-500000", "r-xp", "/opt/my app", 100);
    for (int view = 1; view <= 3; view++) {
        map(&process, textf("%d0000000-%d0800000", view, view), "rw-s",
            "/memfd:java_heap.hugetlb (deleted)", 8192);
    }
    map(&process, "50000000-50400000", "rw-s", "/mnt/huge/ring", 4096);
    const struct frame *frame = area_scan_of(&process);
    assert_same(area_number(frame, "heap", "bytes"), 0);
    assert_same(area_number(frame, "heap", "committed"), 8 * MIB);
    assert_same(area_number(frame, "files", "bytes"), 0);
    assert_same(area_number(frame, "libraries", "bytes"), 100 * KIB);
    assert_same(frame_number(frame, "process.huge.explicit"), 12 * MIB);
    assert_int_equal(bytes_in(frame)->quality, QUALITY_EXACT);
    forget(&process);
}

static void counts_that_miss_the_kernels_total_are_marked(void **state)
{
    struct made_up process = made_up(4096);
    process.status = "RssAnon: 0 kB\nRssFile: 9000 kB\nRssShmem: 0 kB\n";
    map(&process, "400000-500000", "r-xp", "/opt/my app", 100);
    assert_contains(text_get(&bytes_in(area_scan_of(&process))->note), "do not add up");
    forget(&process);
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
    struct made_up process = made_up(4096);
    double resident = 0;
    size_t at = 1 << 20;
    for (int i = 0; i < 3000; i++) {
        const size_t size = (1 + random_below(&seed, 600)) << 12;
        const size_t which = random_below(&seed, i < 1000 ? 2 : 3);
        const size_t kib = which == 1 ? 0 : 4 * random_below(&seed, size >> 12);
        map(&process, textf("%zx-%zx", at, at + size), accesses[which], "", kib);
        at += size + (i > 1000 ? random_below(&seed, 2) << 12 : 0);
        resident += (double)kib * KIB;
    }
    const struct frame *frame = area_scan_of(&process);
    assert_same(column_sum(frame, "resident", "bytes"), resident);
    assert_same(column_sum(frame, "mappings", "resident"), resident);
    assert_same(column_sum(frame, "mappings", "committed"),
                column_sum(frame, "resident", "committed"));
    require(frame_table(frame, "mappings")->row_count < 1000);
    forget(&process);
}

static void damaged_files_never_hold_more_than_is_mapped(void **state)
{
    uint64_t seed = 1;
    struct made_up process = sample_process();
    const char *maps = textf("%s", buffer_text(&process.maps));
    for (int i = 0; i < 300; i++) {
        char *status = textf("RssAnon: 4596 kB\nRssFile: 228 kB\nRssShmem: 0 kB\nVmSwap: 0 kB\n");
        random_damage(&seed, (uint8_t *)status, strlen(status));
        process.status = status;
        memcpy(process.maps.bytes, maps, process.maps.length);
        random_damage(&seed, process.maps.bytes, process.maps.length);
        const struct frame *frame = area_scan_of(&process);
        require(
            !(column_sum(frame, "resident", "bytes") > column_sum(frame, "resident", "reserved")));
    }
    forget(&process);
}

static double share_spent(double cost, double swing)
{
    struct budget budget = {0};
    double spent = 0;
    for (int now = 0; now < 36000; now++) {
        const struct footprint footprint = {.resident = GIB + (now % 2) * swing};
        if (budget_allows(&budget, now, &footprint)) {
            budget = (struct budget){.read_at = now, .cost = cost, .then = footprint};
            spent += cost;
        }
    }
    return spent / 36000;
}

static void pages_are_counted_within_a_budget(void **state)
{
    assert_near(share_spent(0.002, 0), SCAN_QUIET_BUDGET, 0.00001);
    assert_near(share_spent(0.003, 100 * MIB), 0.003, 0.0001);
    assert_near(share_spent(0.3, 100 * MIB), SCAN_BUDGET, 0.0001);
    assert_near(share_spent(0.3, 0), SCAN_BUDGET, 0.0001);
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
    scratch_text("status", "Name:\tjava\nVmSwap:\t    2048 kB\n");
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
    frame_free(frame);
    pressure_close(&files);
    process_close(&process);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_are_labelled_by_name_and_shape),
        cmocka_unit_test(a_joined_mapping_is_split_by_its_pages_of_any_size),
        cmocka_unit_test(a_block_whose_header_is_swapped_out_is_marked),
        cmocka_unit_test(explicit_huge_pages_stay_out_of_the_areas_and_count_once),
        cmocka_unit_test(counts_that_miss_the_kernels_total_are_marked),
        cmocka_unit_test(the_map_loses_nothing_however_it_merges),
        cmocka_unit_test(damaged_files_never_hold_more_than_is_mapped),
        cmocka_unit_test(pages_are_counted_within_a_budget),
        cmocka_unit_test(a_summary_takes_unknown_categories),
        cmocka_unit_test(detail_gives_regions_and_sites),
        cmocka_unit_test(damaged_reports_give_only_sound_numbers),
        cmocka_unit_test(swap_and_pressure_are_read),
    };
    return run_tests_in(tests);
}
