/* Logs that JDK 8 writes, against its own counters. */
#include "live/support/exports.h"
#include "support/frames.h"
#include "unit/report/support/reports.h"

#define DETAILS "-XX:+PrintGCDetails "

static const char *const mixes[] = {
    "",
    DETAILS "-XX:+PrintGCDateStamps -XX:-PrintGCTimeStamps -XX:-PrintGCCause",
    DETAILS "-XX:+PrintGCDateStamps -XX:+PrintGCID -XX:+PrintTenuringDistribution "
            "-XX:+PrintGCApplicationStoppedTime -XX:+PrintGCApplicationConcurrentTime",
    DETAILS "-XX:+PrintHeapAtGC -XX:+PrintReferenceGC -XX:+PrintAdaptiveSizePolicy -XX:+PrintTLAB "
            "-XX:PrintFLSStatistics=1 -XX:PrintCMSStatistics=1 -XX:+PrintPromotionFailure",
    DETAILS "-XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=400 -XX:GCLogFileSize=8k",
};

static void plant(struct child *jvm, const char *trouble)
{
    child_send(jvm, textf("%s\n", trouble));
    child_wait_for(jvm, textf("DONE %s\n", trouble));
}

struct counted {
    double count, time;
};

static struct counted counted_at(const char *line)
{
    char *rest = NULL;
    const double count = strtod(line + strlen("COUNTED "), &rest);
    return (struct counted){count, strtod(rest, NULL) / 1e3};
}

static struct child *start(const struct jvm_setup *setup, const char *folder, const char *flags)
{
    assert_int_equal(run_shell(textf("mkdir %s", folder)).status, 0);
    return jvm_start_setup(
        setup, textf("-Xms64m -Xmx64m -Xmn8m -Xloggc:%s/gc-%%p.log %s Troubles", folder, flags));
}

/* A young collection that gives up at once counts, and without details cannot be seen. */
static void check_mix(const struct jvm_setup *setup, size_t mix)
{
    const char *folder = scratch_path(textf("%s-%zu", setup->label, mix));
    struct child *jvm = start(setup, folder, mixes[mix]);
    plant(jvm, "survive 12");
    plant(jvm, "collect");
    plant(jvm, "counters");
    const char *first = strstr(child_output(jvm), "COUNTED ");
    const struct counted young = counted_at(first);
    const struct counted old = counted_at(strstr(first + 1, "COUNTED "));
    child_stop(jvm);
    const struct outcome outcome = run_shell(textf(HEAPTOP_PROGRAM " export %s | tail -1", folder));
    assert_string_equal(outcome.errors, "");
    const json_t *frame = json_kept(outcome.output);
    const double full = exported_number(frame, "gc.full.count");
    assert_string_equal(
        json_string_value(json_object_get(json_object_get(frame, "metrics"), "gc.collector")),
        setup->collector);
    require(young.count > 20 && full >= 1);
    assert_near(exported_number(frame, "gc.young.count"), young.count, full - 1);
    /* CMS counts its concurrent cycles too. */
    if (!text_equals(setup->collector, "CMS")) {
        assert_same(full, old.count);
        assert_near(exported_number(frame, "gc.young.time") +
                        exported_number(frame, "gc.full.time"),
                    young.time + old.time, 0.25 * (young.time + old.time));
    }
    require(exported_number(frame, "heap.live") < 8 * MIB);
    assert_same(exported_number(frame, "heap.max"), 64 * MIB);
}

static void test_each_mix_of_flags(void **state)
{
    for (size_t mix = 0; mix < COUNT_OF(mixes); mix++) {
        check_mix(*state, mix);
    }
}

static double exact_pauses(const struct frame *frame)
{
    double count = 0;
    for (size_t i = 0; i < frame->event_count; i++) {
        count += frame->events[i].kind == EVENT_PAUSE && frame->events[i].exact;
    }
    return count;
}

static void test_a_live_log_is_followed_through_its_rotation(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *folder = scratch_path(textf("%s-live", setup->label));
    struct child *jvm = start(setup, folder, mixes[COUNT_OF(mixes) - 1]);
    plant(jvm, "survive 8");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    double pauses = 0;
    for (int round = 0; round < 3; round++) {
        plant(jvm, round == 0 ? "counters" : "survive 8");
        const double logged = number_at(report_json(folder), "pauses.count");
        wait_until((pauses += exact_pauses(frame = watch_next(sampler))) >= logged);
        wait_until((pauses += exact_pauses(frame = watch_next(sampler))) ==
                   number_at(report_json(folder), "pauses.count"));
        assert_same(frame_number(frame, "gc.pause.count"), pauses);
    }
    assert_contains(frame_text(frame, "gclog.path"), "/gc-pid");
    watch_end(sampler);
    child_stop(jvm);
}

int main(void)
{
    static const char setups[] = "jdk8-serial jdk8-parallel jdk8-cms jdk8-g1";
    return run_test_on_setups("flags", test_each_mix_of_flags, setups) +
           run_test_on_setups("live", test_a_live_log_is_followed_through_its_rotation, setups);
}
