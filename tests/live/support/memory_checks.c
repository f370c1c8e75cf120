#include "live/support/memory_checks.h"

#include "support/testing.h"

#define UNICODE_THREAD "café 名前 😀?[2J"

static double reported_bytes(const struct watched *watched, const char *key)
{
    const char *prefix = textf("THREAD %s ", key);
    return strtod(child_wait_for(watched->jvm, prefix) + strlen(prefix), NULL);
}

static double column_sum(const struct table *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        sum += fmax(table_number(table_find(table, column), row), 0);
    }
    return sum;
}

void check_threads_against_bean(struct watched *watched)
{
    static const char *const threads[][2] = {
        {"small", SMALL_THREAD}, {"humongous", "humongous"}, {"unicode", UNICODE_THREAD}};
    wait_until(watched_sample(watched) &&
               text_equals(watched_thread_text(watched, "locked-out", "state"), "blocked"));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        const double reported = reported_bytes(watched, threads[i][0]);
        assert_near(watched_thread_number(watched, threads[i][1], "alloc_total"), reported,
                    reported / 1000);
        assert_string_equal(watched_thread_text(watched, threads[i][1], "state"), "parked");
    }
    /* The row is the one that /proc gave, so the id is the host's. */
    require(watched_thread_number(watched, SMALL_THREAD, "cpu_time") >= 0);
    require(watched_thread_number(watched, "main", "alloc_total") > 0);
}

static void check_ended_threads_are_counted(const struct watched *watched)
{
    const double ended = reported_bytes(watched, "ended");
    const double living = column_sum(frame_table(watched->frame, "threads"), "alloc_total");
    assert_int_equal(watched_quality(watched, "alloc.total"), QUALITY_EXACT);
    assert_near(frame_number(watched->frame, "alloc.total") - living, ended, ended / 100);
}

static double size_at(const char *text)
{
    char *unit = NULL;
    const double number = strtod(text, &unit);
    return number * (*unit == 'K' ? KIB : *unit == 'M' ? MIB : *unit == 'G' ? GIB : 1);
}

/* Shenandoah writes "12M used", Epsilon a percentage, the others "used 12M" by generation. */
static double used_by_jcmd(const struct watched *watched)
{
    const struct outcome info = run_shell(textf("'%s' -J-Xint -J-XX:+UseSerialGC %d GC.heap_info",
                                                jdk_tool(watched->jdk, "jcmd"), watched->pid));
    assert_int_equal(info.status, 0);
    double used = 0;
    for (char *line = strtok(info.output, "\n"); line != NULL; line = strtok(NULL, "\n")) {
        const char *figure = strstr(line, " used ");
        const char *shenandoah = strstr(line, " committed, ");
        if (shenandoah != NULL && text_ends_with(line, " used")) {
            return size_at(shenandoah + strlen(" committed, "));
        }
        if (strstr(line, "% used [") != NULL && used == 0) {
            return size_at(strstr(line, "space ") + strlen("space ")) *
                   strtod(strchr(line, ',') + 1, NULL) / 100;
        }
        if (strstr(line, "Metaspace") != NULL) {
            break;
        }
        used += figure != NULL && strstr(line, " space ") == NULL
                    ? size_at(figure + strlen(" used "))
                    : 0;
    }
    return used;
}

/* NaN while one is under way. */
static double cycle_at_rest(const struct frame *frame)
{
    const char *phase = frame_text(frame, "gc.phase");
    return phase == NULL || text_equals(phase, "idle") ? fmax(frame_number(frame, "gc.cycle"), -1)
                                                       : NAN;
}

void check_regions_against_jcmd(struct watched *watched)
{
    /* ZGC may collect by itself, between the two. */
    double reported = NAN;
    double cycle = NAN;
    const struct frame *frame = NULL;
    wait_until((cycle = cycle_at_rest(watched_sample(watched)), reported = used_by_jcmd(watched),
                cycle == cycle_at_rest(frame = watched_sample(watched))));
    const double tolerance = fmax(2 * frame_number(frame, "regions.size"), reported / 50);
    require(reported > 20 * MIB);
    assert_near(watched_region_sum(watched, "used", NULL), reported, tolerance);
    assert_near(frame_number(frame, "heap.used"), reported, tolerance);
    assert_near(column_sum(frame_table(frame, "spaces"), "used"), reported, tolerance);
    assert_same(watched_region_sum(watched, "used", "free"), 0);
    assert_same(watched_region_sum(watched, "size", NULL), 256 * MIB);
}

static double last_logged_cycle(const char *log, int jdk)
{
    const char *marker = jdk == 8 ? "#" : "GC(";
    const char *text = read_file(log, NULL);
    double last = NAN;
    for (const char *at = strstr(text, marker); at != NULL; at = strstr(at + 1, marker)) {
        last = fmax(last, strtod(at + strlen(marker), NULL));
    }
    return last;
}

static void check_after_collections(struct watched *watched, const char *log)
{
    watched_command(watched, "gc");
    watched_command(watched, "gc");
    wait_until(frame_number(watched_sample(watched), "gc.cycle") ==
               last_logged_cycle(log, watched->jdk));
    require(frame_number(watched->frame, "gc.cycle") >= 1);
    wait_until(text_equals(frame_text(watched_sample(watched), "gc.phase"), "idle"));
    wait_until(text_equals(frame_text(watched_sample(watched), "safepoint.operation"), "none"));
    /* A new sampler knows no names yet, and must find the objects where they have moved. */
    sampler_close(watched->sampler);
    *watched = watched_adopt(watched->jvm, watched->pid, watched->jdk);
    check_threads_against_bean(watched);
}

static void check_flags(const struct watched *watched)
{
    const struct table *flags = frame_table(watched->frame, "flags");
    size_t row = 0;
    require(flags != NULL && table_find_row(flags, "name", "TieredStopAtLevel", &row));
    assert_string_equal(table_text(flags, table_find(flags, "value"), row), "1");
    assert_string_equal(table_text(flags, table_find(flags, "origin"), row), "command line");
    require(!table_find_row(flags, "name", "PrintCompilation", &row));
}

/* The workload keeps 12 MiB of small arrays, and two of 5 MiB. */
static void check_region_details(const struct watched *watched, const struct jvm_setup *setup)
{
    const bool shenandoah = text_equals(setup->collector, "Shenandoah");
    if (shenandoah) {
        assert_near(watched_region_sum(watched, "live", "humongous"), 10 * MIB, MIB);
        require(watched_region_sum(watched, "live", NULL) <= 26 * MIB);
    }
    if (shenandoah || text_equals(setup->collector, "G1")) {
        assert_near(watched_region_sum(watched, "used", "humongous"), 11.5 * MIB, 1.5 * MIB);
    }
    const struct column *generation =
        table_find(frame_table(watched->frame, "regions"), "generation");
    assert_int_equal(generation->quality == QUALITY_EXACT, setup->generational);
}

void test_quiet_jvm(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *log = scratch_path(textf("%s.log", setup->label));
    const char *logging = setup->jdk == 8 ? "-XX:+PrintGCID -Xloggc:" : "-Xlog:gc:file=";
    struct watched watched = watched_start(setup, textf(QUIET_FLAGS " %s%s Quiet", logging, log));
    assert_string_equal(frame_text(watched.frame, "gc.collector"), setup->collector);
    assert_string_equal(frame_text(watched.frame, "gc.mode"),
                        setup->generational ? "generational" : "single");
    check_threads_against_bean(&watched);
    check_ended_threads_are_counted(&watched);
    check_flags(&watched);
    if (!text_equals(setup->collector, "Epsilon")) {
        check_after_collections(&watched, log);
    }
    if (text_equals(setup->collector, "CMS")) {
        assert_contains(text_get(&frame_find_table(watched.frame, "regions")->note), "free lists");
    } else {
        check_regions_against_jcmd(&watched);
        check_region_details(&watched, setup);
        /* Between collections only a few regions are read again. */
        watched_command(&watched, "keep 9");
        check_regions_against_jcmd(&watched);
    }
    watched_stop(&watched);
}

#define PRESSURE "-Xms160m -Xmx160m Pressure"

void test_pacing_on_a_stock_jvm(void **state)
{
    struct watched watched = watched_start(*state, PRESSURE " 60 100");
    bool marked = false;
    wait_until((marked |= text_equals(frame_text(watched_sample(&watched), "gc.phase"), "mark")) &&
               watched_thread_number(&watched, "alloc-fast", "paced_time") > 0.02 &&
               watched_thread_number(&watched, "alloc-churn", "paced_time") > 0.02);
    assert_same(watched_thread_number(&watched, "Signal Dispatcher", "paced_time"), 0);
    assert_int_equal(watched_quality(&watched, "pacing.time"), QUALITY_EXACT);
    assert_near(frame_number(watched.frame, "pacing.time"),
                column_sum(frame_table(watched.frame, "threads"), "paced_time"), 0.01);
    watched_stop(&watched);
}

/* The aggressive heuristic moves every object in every cycle, so a reader must copy some itself. */
void test_evacuation_by_a_reading_thread(void **state)
{
    struct watched watched = watched_start(
        *state,
        QUIET_FLAGS " -XX:+UnlockDiagnosticVMOptions -XX:ShenandoahGCHeuristics=aggressive Quiet");
    watched_command(&watched, "stir");
    wait_until(watched_sample(&watched) &&
               watched_thread_number(&watched, "stirrer", "evacuated_bytes") > MIB);
    const double evacuated = watched_thread_number(&watched, "stirrer", "evacuated_bytes");
    const double cycles = frame_number(watched.frame, "gc.cycle") + 1;
    require(evacuated <= cycles * 13 * MIB);
    require(frame_number(watched.frame, "evacuation.bytes") >= evacuated);
    assert_near(watched_thread_number(&watched, "locked-out", "evacuated_bytes"), 0, 4 * KIB);
    watched_stop(&watched);
}
