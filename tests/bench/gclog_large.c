/* A report and a dashboard on a log of 1 GB. MIB sets another size. */
#include "bench/support/meter.h"
#include "screen/support/pty.h"
#include "source/jvm/gclog/line_splitter.h"
#include "source/jvm/gclog/log_parser.h"
#include "support/child.h"
#include "support/frames.h"

#include <sys/resource.h>

/* Its lines again and again, as one run: each number after `mark` goes on rising. */
static void write_round(FILE *file, const char *text, double seconds, long ids)
{
    for (const char *line = text; *line != '\0'; line = strchr(line, '\n') + 1) {
        char *rest = NULL;
        const bool is_unified = line[0] == '[';
        const double time = strtod(line + is_unified, &rest);
        const char *id = is_unified ? memmem(line, strcspn(line, "\n"), "] GC(", 5) : NULL;
        if (!ascii_is_digit(line[is_unified])) {
            rest = (char *)line;
        } else {
            fprintf(file, "%s%.3f", is_unified ? "[" : "", time + seconds);
        }
        if (id != NULL) {
            fwrite(rest, 1, (size_t)(id + 5 - rest), file);
            fprintf(file, "%ld", strtol(id + 5, &rest, 10) + ids);
        }
        fwrite(rest, 1, strcspn(rest, "\n") + 1, file);
    }
}

static const char *long_log(const char *command, double mib)
{
    const char *text = run_shell(textf("cd " SOURCE_ROOT "/tests/data && %s", command)).output;
    const char *path = scratch_path("long.log");
    FILE *file = fopen(path, "w");
    require(file != NULL && text[0] != '\0');
    for (long round = 0; (double)ftell(file) < mib * MIB; round++) {
        write_round(file, text, 15 * (double)round, 1000 * round);
    }
    require(fclose(file) == 0);
    return path;
}

static double time_events(const char *path)
{
    static struct line_splitter lines;
    const double start = clock_process_cpu();
    struct log_parser *parser = log_parser_new();
    FILE *file = fopen(path, "r");
    require(file != NULL);
    for (size_t size = 1; size > 0;) {
        char *room = line_splitter_room(&lines, &size);
        size = fread(room, 1, size, file);
        line_splitter_added(&lines, size);
        for (struct string_view line; line_splitter_next(&lines, &line);) {
            log_parser_feed(parser, line);
            while (log_parser_take(parser) != NULL) {
            }
        }
    }
    fclose(file);
    log_parser_free(parser);
    return clock_process_cpu() - start;
}

static double time_frames(const char *path)
{
    const double start = clock_process_cpu();
    struct error err;
    struct file_source *source = source_from_file(path, &err);
    assert_ok(source != NULL, &err);
    for (struct frame *frame = NULL; file_source_next(source, &frame, &err) == FILE_FRAME;) {
    }
    file_source_close(source);
    return clock_process_cpu() - start;
}

static double time_report(const char *path)
{
    const struct outcome outcome = run_shell(
        textf("bash -c 'TIMEFORMAT=\"%%U %%S\"; time " HEAPTOP_PROGRAM " report %s'", path));
    assert_contains(outcome.output, "Pauses");
    char *rest = NULL;
    return strtod(outcome.errors, &rest) + strtod(rest, NULL);
}

static const char *const logs[][2] = {
    {"-Xlog:gc*", "gzip -dc gclog/jdk25-g1.log.gz | sed -E '/Using G1/d; s/^\\[20..-[^]]*\\]//'"},
    {"-Xlog:gc", "cat cases/rotated/gc.log.1"},
    {"JDK 8", "sed 1,3d cases/jdk8-g1.log"},
};

static void reports(void **state)
{
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const char *path = long_log(logs[i][1], setting_or("MIB", 1024));
        const double events = time_events(path);
        const double frames = time_frames(path);
        const double report = time_report(path);
        printf("%s: %.2f s to events alone, %.2f s to frames, %.2f s to a report\n", logs[i][0],
               events, frames, report);
        judge("report, to parsing into frames", report / frames, 2);
    }
    require_no_miss();
}

static double dashboard_memory(double mib)
{
    const char *path = long_log(logs[0][1], mib);
    const double start = clock_monotonic();
    struct pty *pty = pty_heaptop(120, 36, path);
    pty_press(pty, "?", "any key closes");
    const double answered = clock_monotonic() - start;
    pty_send(pty, ESCAPE);
    while (!pty_shows(pty, " FILE") && !pty_shows(pty, "PAUSED")) {
        require(!pty_has_ended(pty));
        pump_for(pty, 0.1);
    }
    const double read = clock_monotonic() - start;
    pump_for(pty, 3);
    const double memory = peak_rss_of(pty->pid);
    printf("%.0f MiB: a key is answered after %.0f ms, all is read after %.1f s, in %.1f MiB\n",
           mib, answered * 1e3, read, memory / MIB);
    judge("seconds to answer a key", answered, 0.1);
    pty_quit(pty);
    return memory;
}

static void dashboards(void **state)
{
    const double small = dashboard_memory(setting_or("MIB", 1024) / 10);
    judge("memory, to that for a tenth", dashboard_memory(setting_or("MIB", 1024)) / small, 1.1);
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reports), cmocka_unit_test(dashboards)};
    return run_tests_in(tests);
}
