/* How fast a GC log becomes frames, beside `grep -c Pause`, and whether memory grows with it. */
#include "bench/support/meter.h"
#include "source/file/file_source.h"
#include "support/child.h"
#include "support/frames.h"

#include <malloc.h>
#include <sys/resource.h>

enum { LOG_SIZE = 100 << 20, ROUNDS = 5 };

static const char *repeat_log(const char *name)
{
    size_t length = 0;
    const char *text = read_file(textf(SOURCE_ROOT "/tests/data/gclog/%s.log.gz", name), &length);
    const char *path = scratch_path("long.log");
    FILE *file = fopen(path, "w");
    require(file != NULL);
    for (size_t written = 0; written < LOG_SIZE; written += length) {
        fwrite(text, 1, length, file);
    }
    require(fclose(file) == 0);
    return path;
}

static double children_cpu(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double time_grep(const char *path)
{
    const double start = children_cpu();
    assert_int_equal(run_shell(textf("exec grep -c Pause %s", path)).status, 0);
    return children_cpu() - start;
}

/* `growth` is the heap taken between the 2000th frame and the last. */
static double time_parse(const char *path, double *growth)
{
    const double start = clock_process_cpu();
    struct error err;
    struct file_source *source = source_from_file(path, &err);
    assert_ok(source != NULL, &err);
    struct frame *frame = NULL;
    double early = NAN;
    for (size_t frames = 1; file_source_next(source, &frame, &err) == FILE_FRAME; frames++) {
        early = frames == 2000 ? (double)mallinfo2().uordblks : early;
    }
    *growth = (double)mallinfo2().uordblks - early;
    file_source_close(source);
    return clock_process_cpu() - start;
}

static void measure(void **state)
{
    static const char *const names[] = {"jdk25-g1", "jdk17-shenandoah", "jdk25-zgc",
                                        "jdk25-parallel"};
    printf("%-18s %12s %12s %22s %14s\n", "100 MiB of", "heaptop", "grep -c", "speed",
           "heap growth");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = repeat_log(names[i]);
        double parse = INFINITY;
        double grep = INFINITY;
        double growth = 0;
        for (int round = 0; round < ROUNDS; round++) {
            grep = fmin(grep, time_grep(path));
            parse = fmin(parse, time_parse(path, &growth));
        }
        printf("%-18s %7.0f MB/s %7.0f MB/s %22.2f %12.0f B\n", names[i], LOG_SIZE / parse / 1e6,
               LOG_SIZE / grep / 1e6, grep / parse, growth);
        judge("its time / grep's", parse / grep, 4);
    }
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure)};
    return run_tests_in(tests);
}
