#include "live/support/native_checks.h"

#include "live/support/exports.h"

#include <unistd.h>

/* Without a compiler or a collection, nothing grows but what a test asks for. */
#define STILL "-Xint -Xms128m -Xmx128m -XX:MetaspaceSize=128m"

double talker_ask(struct talker *talker, const char *line)
{
    child_send(talker->child, textf("%s\n", line));
    const char *start = textf("%s %d ", talker->word, ++talker->asked);
    wait_until(strchr(child_wait_for(talker->child, start), '\n') != NULL);
    return strtod(child_wait_for(talker->child, start) + strlen(start), NULL);
}

static double keyed_number(const struct frame *frame, const char *table_name, const char *key,
                           const char *id, const char *column)
{
    const struct table *table = frame_table(frame, table_name);
    size_t row = 0;
    return table_find_row(table, key, id, &row) ? table_number(table_find(table, column), row)
                                                : (double)NAN;
}

double area_number(const struct frame *frame, const char *area, const char *column)
{
    return keyed_number(frame, "resident", "area", area, column);
}

static bool areas_add_up(const struct frame *frame, double tolerance)
{
    const struct table *table = frame_table(frame, "resident");
    double sum = 0;
    for (size_t row = 0; table != NULL && row < table->row_count; row++) {
        sum += table_number(table_find(table, "bytes"), row);
    }
    const double rss = kernel_rss_once(frame->pid);
    return fabs(sum - rss) <= tolerance * rss;
}

const struct frame *watch_until_areas_add_up(struct sampler *sampler, double tolerance)
{
    const struct frame *frame = NULL;
    watch_until(sampler, frame, areas_add_up(frame, tolerance));
    return frame;
}

/* Returns what the workload answered. */
static double assert_leak(struct talker *leaks, struct sampler *sampler, const char *line,
                          const char *area)
{
    const double before = area_number(watch_until_areas_add_up(sampler, 0.011), area, "bytes");
    const double leaked = talker_ask(leaks, line);
    const struct frame *frame = watch_until_areas_add_up(sampler, 0.011);
    const double growth = area_number(frame, area, "bytes") - before;
    print_message("%-9s grew by %.3f of %.1f MiB\n", area, growth / leaked, leaked / MIB);
    assert_near(growth, leaked, 0.1 * leaked);
    return leaked;
}

/* The ZGC of JDK 11 maps less than -Xms at first. Each of its three views holds all of that. */
static void assert_heap_is_committed(const struct jvm_setup *setup, const struct frame *frame)
{
    const double committed = area_number(frame, "heap", "committed");
    if (!text_equals(setup->label, "jdk11-zgc")) {
        require(committed >= 128 * MIB);
        return;
    }
    const char *sum = "awk '/^[0-9a-f]+-/ { heap = /java_heap/ } heap && /^Size:/ { kib += $2 } "
                      "END { print kib }'";
    const double kib = strtod(run_shell(textf("%s /proc/%d/smaps", sum, frame->pid)).output, NULL);
    assert_same(committed, kib * KIB / 3);
}

/* Against MemoryPoolMXBean. A little of what is in use is never written to. */
static void assert_metaspace(struct talker *leaks)
{
    talker_ask(leaks, "metaspace 1");
    const double used = talker_ask(leaks, "metaspace 1");
    const double committed = talker_ask(leaks, "metaspace 0");
    struct sampler *fresh = watch(leaks->child->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(fresh);
    const double resident = area_number(frame, "metaspace", "bytes");
    print_message("metaspace: %.0f KiB resident, %.0f used; %.0f committed, by the JVM %.0f\n",
                  resident / KIB, used / KIB, area_number(frame, "metaspace", "committed") / KIB,
                  committed / KIB);
    assert_same(area_number(frame, "metaspace", "committed"), committed);
    require(resident >= 0.9 * used && resident <= committed);
    watch_end(fresh);
}

void check_leaks_show_in_their_areas(void **state)
{
    struct talker leaks = {jvm_start_setup(*state, STILL " Leaks"), "LEAKED", 0};
    struct sampler *sampler = watch(leaks.child->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_until_areas_add_up(sampler, 0.02);
    assert_int_equal(table_find(frame_table(frame, "resident"), "bytes")->quality, QUALITY_EXACT);
    assert_heap_is_committed(*state, frame);
    require(area_number(frame, "code", "bytes") > 0);
    require(area_number(frame, "anonymous", "bytes") < 0.05 * frame_number(frame, "process.rss"));
    assert_contains(text_get(&frame_find_table(frame, "native")->note), "NativeMemoryTracking");

    assert_metaspace(&leaks);

    const double held = assert_leak(&leaks, sampler, "buffers 32 1000000", "malloc");
    watch_until(sampler, frame, frame_number(frame, "direct.used") == held);
    assert_same(frame_number(frame, "direct.count"), 32);
    assert_leak(&leaks, sampler, "threads 24", "stacks");
    assert_leak(&leaks, sampler, "classes 400", "metaspace");
    assert_metaspace(&leaks);
    assert_leak(&leaks, sampler, textf("files 8 4000000 %s", scratch_path("")), "files");
    watch_end(sampler);
    child_stop(leaks.child);
}

static const char *ask_jcmd(const struct jvm_setup *setup, const struct child *jvm)
{
    const struct outcome jcmd = run_shell(
        textf("'%s' -J-Xint %d VM.native_memory summary", jdk_tool(setup->jdk, "jcmd"), jvm->pid));
    assert_contains(jcmd.output, "Java Heap");
    return jcmd.output;
}

static double kib_after(const char *text, const char *key)
{
    return strtod(strstr(text, key) + strlen(key), NULL) * KIB;
}

/* `buffer` is what the JVM takes under Internal for its reply, only while it is answering. */
static bool agrees_with(const struct frame *frame, const char *report, double buffer)
{
    static const char *const columns[] = {"reserved", "committed"};
    bool agrees = frame_table(frame, "native") != NULL;
    for (const char *line = strstr(report, "\n-"); line != NULL; line = strstr(line + 1, "\n-")) {
        const char *start = line + strspn(line, "\n- ");
        const char *name = textf("%.*s", (int)(strstr(start, " (reserved") - start), start);
        for (size_t i = 0; agrees && i < COUNT_OF(columns); i++) {
            const double ours =
                fmax(keyed_number(frame, "native", "category", name, columns[i]), 0);
            const double theirs = kib_after(start, textf("%s=", columns[i])) -
                                  (text_equals(name, "Internal") ? buffer : 0);
            agrees = fabs(ours - theirs) <= fmax(0.01 * theirs, 64 * KIB);
            if (!agrees) {
                print_message("%s %s: %.0f KiB, jcmd %.0f\n", name, columns[i], ours / KIB,
                              theirs / KIB);
            }
        }
    }
    return agrees;
}

/* The JVM frees spare arena chunks every few seconds, so one pair of readings may differ. */
static void assert_agreement(const struct jvm_setup *setup, const struct child *jvm,
                             uint32_t requests, double buffer)
{
    bool agrees = false;
    for (int attempt = 0; attempt < 3 && !agrees; attempt++) {
        struct sampler *sampler = watch(jvm->pid, requests);
        const struct frame *frame = watch_next(sampler);
        const char *report = ask_jcmd(setup, jvm);
        agrees = agrees_with(frame, report, buffer);
        const double total = kib_after(report, "committed=");
        assert_near(frame_number(frame, "native.committed"), total, 0.01 * total + buffer);
        watch_end(sampler);
    }
    require(agrees);
}

/* The size of the collector's mapped tables, found without NMT's help, against NMT's own. */
static void assert_gc_tables_are_found(const struct jvm_setup *setup, const struct child *tracked,
                                       const char *flags)
{
    struct sampler *sampler = watch(tracked->pid, REQUEST_READ_MEMORY);
    const double known = area_number(watch_next(sampler), "gc", "bytes");
    watch_end(sampler);
    struct child *jvm = jvm_start_setup(setup, textf("%s Sleeper", flags));
    sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    assert_near(fmax(area_number(watch_next(sampler), "gc", "bytes"), 0), fmax(known, 0),
                fmax(0.1 * known, 64 * KIB));
    watch_end(sampler);
    child_stop(jvm);
}

void check_nmt_agrees_with_jcmd(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *flags = "-Xint -Xms256m -Xmx256m -XX:+StartAttachListener";
    struct child *jvm =
        jvm_start_setup(setup, textf("%s -XX:NativeMemoryTracking=summary Sleeper", flags));
    assert_agreement(setup, jvm, REQUEST_READ_MEMORY, setup->jdk >= 21 ? MIB : 0);
    assert_agreement(setup, jvm, REQUEST_ATTACH, 0);
    assert_gc_tables_are_found(setup, jvm, flags);
    child_stop(jvm);
}

/* Each range as "PAGES:COMMITTED:RESIDENT", for the regions that are named Test and start there. */
static const char *spell_region(const struct frame *frame, const char *name, double region)
{
    const struct table *table = frame_table(frame, name);
    const double page = (double)sysconf(_SC_PAGESIZE);
    const char *spelled = "";
    double next = region;
    for (size_t row = 0; table != NULL && row < table->row_count; row++) {
        if (table_number(table_find(table, "region"), row) == region &&
            text_equals(table_text(table, table_find(table, "name"), row), "Test")) {
            const double size = table_number(table_find(table, "reserved"), row);
            assert_same(table_number(table_find(table, "start"), row), next);
            next += size;
            spelled = textf("%s%.0f:%.0f:%.0f ", spelled, size / page,
                            table_number(table_find(table, "committed"), row) / page,
                            fmax(table_number(table_find(table, "resident"), row), 0) / page);
        }
    }
    return spelled;
}

static void await_region(struct sampler *sampler, const char *table, double region,
                         const char *pattern)
{
    const double deadline = clock_monotonic() + DEADLINE;
    const char *seen = NULL;
    do {
        seen = spell_region(watch_next(sampler), table, region);
    } while (!text_equals(seen, pattern) && clock_monotonic() < deadline);
    assert_string_equal(seen, pattern);
}

void check_map_shows_the_pattern(void **state)
{
    struct talker box = {jvm_start_setup(*state, STILL " -XX:NativeMemoryTracking=detail " WHITE_BOX
                                                       " Reservations"),
                         "DID", 0};
    struct sampler *sampler = watch(box.child->pid, REQUEST_READ_MEMORY);
    const double first = talker_ask(&box, "reserve 4096");
    const double second = talker_ask(&box, "reserve 1024");
    await_region(sampler, "mappings", first, "4096:0:0 ");
    await_region(sampler, "mappings", second, "1024:0:0 ");

    talker_ask(&box, "commit 0 1 1");
    talker_ask(&box, "commit 0 3 2");
    talker_ask(&box, "commit 0 1024 3072");
    talker_ask(&box, "commit 1 0 1024");
    talker_ask(&box, "touch 0 3 1");
    talker_ask(&box, "touch 1 512 100");
    await_region(sampler, "mappings", first, "1:0:0 1:1:0 1:0:0 2:2:1 1019:0:0 3072:3072:0 ");
    await_region(sampler, "mappings", second, "1024:1024:100 ");

    talker_ask(&box, "uncommit 0 1 1");
    talker_ask(&box, "uncommit 0 2048 1024");
    talker_ask(&box, "release 1");
    await_region(sampler, "mappings", first,
                 "3:0:0 2:2:1 1019:0:0 1024:1024:0 1024:0:0 1024:1024:0 ");
    await_region(sampler, "mappings", second, "");

    assert_null(frame_table(watch_next(sampler), "native_regions"));
    sampler_request(sampler, REQUEST_NMT_DETAIL, true);
    await_region(sampler, "native_regions", first,
                 "3:0:0 2:2:0 1019:0:0 1024:1024:0 1024:0:0 1024:1024:0 ");
    require(frame_table(watch_next(sampler), "native_sites")->row_count > 10);
    watch_end(sampler);
    child_stop(box.child);
}
