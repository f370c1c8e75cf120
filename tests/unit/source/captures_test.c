/* Counter files of every collector and JDK, against what that JDK's jstat made of them. */
#include "support/frames.h"
#include "support/jvm.h"

#define CAPTURES SOURCE_ROOT "/tests/data/captures/"
#define HALF_A_DIGIT (0.06 * KIB)

struct capture {
    const struct jvm_setup *setup;
    struct frame *frame;
    const char *jstat;
};

static struct capture load(void **state)
{
    const struct jvm_setup *setup = *state;
    struct error err;
    struct frame *frame = frame_from_file(textf(CAPTURES "%s.hsperf.gz", setup->label), &err);
    assert_ok(frame != NULL, &err);
    return (struct capture){setup, frame,
                            read_file(textf(CAPTURES "%s.jstat.txt", setup->label), NULL)};
}

/* NaN for a dash, and for a column that this jstat lacks. */
static double jstat(const struct capture *capture, const char *option, const char *column)
{
    const char *block = strstr(capture->jstat, textf("# jstat %s\n", option));
    require(block != NULL);
    char *lines = textf("%s", block);
    strsep(&lines, "\n");
    char *names = strsep(&lines, "\n");
    char *values = strsep(&lines, "\n");
    for (const char *name = NULL; (name = strtok_r(names, " ", &names)) != NULL;) {
        const char *value = strtok_r(values, " ", &values);
        if (strcmp(name, column) == 0) {
            return strcmp(value, "-") == 0 ? NAN : strtod(value, NULL);
        }
    }
    return NAN;
}

static double or_zero(double number)
{
    return isnan(number) ? 0 : number;
}

static bool is(const struct capture *capture, const char *collector)
{
    return strcmp(capture->setup->collector, collector) == 0;
}

static void check_space(const struct capture *capture, const char *name, const char *letters)
{
    assert_near(cell_number(capture->frame, "spaces", name, "used"),
                jstat(capture, "-gc", textf("%sU", letters)) * KIB, HALF_A_DIGIT);
    assert_near(cell_number(capture->frame, "spaces", name, "committed"),
                jstat(capture, "-gc", textf("%sC", letters)) * KIB, HALF_A_DIGIT);
}

static void test_spaces_agree_with_jstat(void **state)
{
    const struct capture capture = load(state);
    assert_string_equal(frame_text(capture.frame, "gc.collector"), capture.setup->collector);
    assert_string_equal(frame_text(capture.frame, "gc.mode"),
                        capture.setup->generational ? "generational" : "single");
    if (is(&capture, "Shenandoah") || !capture.setup->generational) {
        assert_near(cell_number(capture.frame, "spaces", "heap", "committed"),
                    jstat(&capture, "-gccapacity", "OGC") * KIB, HALF_A_DIGIT);
    } else {
        check_space(&capture, is(&capture, "ZGC") ? "young" : "eden", "E");
        check_space(&capture, "old", "O");
    }
    if (is(&capture, "G1")) {
        check_space(&capture, "survivor", "S1");
    } else if (!isnan(jstat(&capture, "-gc", "S0U"))) {
        check_space(&capture, "survivor0", "S0");
        check_space(&capture, "survivor1", "S1");
    }
    const double used = or_zero(jstat(&capture, "-gc", "S0U")) +
                        or_zero(jstat(&capture, "-gc", "S1U")) +
                        or_zero(jstat(&capture, "-gc", "EU")) + jstat(&capture, "-gc", "OU");
    assert_near(frame_number(capture.frame, "heap.used"), used * KIB, 4 * HALF_A_DIGIT);
    assert_near(frame_number(capture.frame, "metaspace.used"), jstat(&capture, "-gc", "MU") * KIB,
                HALF_A_DIGIT);
    frame_free(capture.frame);
}

static void test_heap_max_is_xmx_less_a_survivor(void **state)
{
    const struct capture capture = load(state);
    const double xmx = is(&capture, "Epsilon") ? 512 * MIB : 128 * MIB;
    /* What Runtime.maxMemory() gives with -Xmx128m. */
    const double expected = is(&capture, "Parallel")                        ? 119537664
                            : is(&capture, "Serial") || is(&capture, "CMS") ? 129761280
                                                                            : xmx;
    assert_same(frame_number(capture.frame, "heap.max"), expected);
    assert_true(frame_number(capture.frame, "heap.committed") <= expected);
    frame_free(capture.frame);
}

static void test_counts_agree_with_jstat(void **state)
{
    const struct capture capture = load(state);
    const struct frame *frame = capture.frame;
    assert_same(frame_number(frame, "class.loaded"), jstat(&capture, "-class", "Loaded"));
    assert_near(frame_number(frame, "class.load.time"), jstat(&capture, "-class", "Time"), 0.0051);
    assert_same(frame_number(frame, "jit.compiles"), jstat(&capture, "-compiler", "Compiled"));
    assert_absent(frame_number(frame, "alloc.rate"));
    if (is(&capture, "Shenandoah") || strcmp(capture.setup->label, "jdk11-zgc") == 0) {
        assert_absent(frame_number(frame, "gc.full.count"));
        assert_same(frame_number(frame, "gc.pause.time"), frame_number(frame, "safepoint.time"));
        assert_int_equal(metric_quality(frame, "gc.pause.time"), QUALITY_ESTIMATE);
    } else {
        assert_same(frame_number(frame, "gc.pause.count"),
                    or_zero(jstat(&capture, "-gc", "YGC")) +
                        or_zero(jstat(&capture, "-gc", "FGC")) +
                        or_zero(jstat(&capture, "-gc", "CGC")));
        assert_near(frame_number(frame, "gc.pause.time"), jstat(&capture, "-gc", "GCT"), 0.00051);
    }
    if (is(&capture, "Serial") || is(&capture, "Parallel") || is(&capture, "G1")) {
        assert_same(frame_number(frame, "gc.young.count"), jstat(&capture, "-gc", "YGC"));
        assert_same(frame_number(frame, "gc.full.count"), jstat(&capture, "-gc", "FGC"));
    }
    frame_free(capture.frame);
}

int main(void)
{
    return run_test_on_setups("spaces", test_spaces_agree_with_jstat, NULL) +
           run_test_on_setups("heap.max", test_heap_max_is_xmx_less_a_survivor, NULL) +
           run_test_on_setups("counts", test_counts_agree_with_jstat, NULL);
}
