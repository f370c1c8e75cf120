/* The counters that mean the same under every collector: classes, JIT, threads, identity. */
#include "base/memory.h"
#include "source/jvm/counters/gc_reading.h"
#include "source/jvm/options/jvm_options.h"

#include <math.h>
#include <stdlib.h>

#define NO_JAR "the JVM creates this counter when it opens its first jar"
#define NO_LOADER "the JVM creates this counter when a URLClassLoader is first used"
#define NO_TENURING "this collector publishes no tenuring figures"
#define NO_JIT "this JVM runs without a compiler"

enum { DEFAULT_TEXT_LIMIT = 1024 };

enum conversion { AS_IS, FROM_TICKS, FROM_NANOSECONDS, AS_TEXT };

static const struct translation {
    const char *metric;
    const char *counter;
    enum conversion conversion;
    const char *plus; /* a counter to add, where it is there */
    const char *why_absent;
} translations[] = {
    {"jvm.version", "java.property.java.version", .conversion = AS_TEXT},
    {"jvm.name", "java.property.java.vm.name", .conversion = AS_TEXT},
    {"jvm.vendor", "java.property.java.vm.vendor", .conversion = AS_TEXT},
    {"safepoint.count", "sun.rt.safepoints", .conversion = AS_IS},
    {"safepoint.time", "sun.rt.safepointTime", .conversion = FROM_TICKS},
    {"safepoint.sync.time", "sun.rt.safepointSyncTime", .conversion = FROM_TICKS},
    {"class.loaded", "java.cls.loadedClasses", .plus = "java.cls.sharedLoadedClasses"},
    {"class.unloaded", "java.cls.unloadedClasses", .plus = "java.cls.sharedUnloadedClasses"},
    {"class.loaded.bytes", "sun.cls.loadedBytes", .plus = "sun.cls.sharedLoadedBytes"},
    {"class.load.time", "sun.cls.time", .conversion = FROM_TICKS},
    {"class.verify.time", "sun.cls.classVerifyTime.self", .conversion = FROM_TICKS},
    {"class.link.time", "sun.cls.classLinkedTime.self", .conversion = FROM_TICKS},
    {"class.init.time", "sun.cls.classInitTime.self", .conversion = FROM_TICKS},
    {"class.find.count", "sun.classloader.findClasses", .why_absent = NO_LOADER},
    {"class.find.time", "sun.classloader.findClassTime", FROM_NANOSECONDS, .why_absent = NO_LOADER},
    {"jar.opened", "sun.zip.zipFiles", .why_absent = NO_JAR},
    {"jar.open.time", "sun.zip.zipFile.openTime", FROM_NANOSECONDS, .why_absent = NO_JAR},
    {"jit.compiles", "sun.ci.totalCompiles", .why_absent = NO_JIT},
    {"jit.failures", "sun.ci.totalBailouts", .why_absent = NO_JIT},
    {"jit.invalidations", "sun.ci.totalInvalidates", .why_absent = NO_JIT},
    {"jit.time", "java.ci.totalTime", FROM_TICKS, .why_absent = NO_JIT},
    {"jit.code.bytes", "sun.ci.nmethodCodeSize", .why_absent = NO_JIT},
    {"jit.last_method", "sun.ci.lastMethod", AS_TEXT, .why_absent = NO_JIT},
    {"threads.live", "java.threads.live", .conversion = AS_IS},
    {"threads.daemon", "java.threads.daemon", .conversion = AS_IS},
    {"threads.peak", "java.threads.livePeak", .conversion = AS_IS},
    {"threads.started", "java.threads.started", .conversion = AS_IS},
    {"tenuring.threshold", "sun.gc.policy.tenuringThreshold", .why_absent = NO_TENURING},
    {"tenuring.max_threshold", "sun.gc.policy.maxTenuringThreshold", .why_absent = NO_TENURING},
    {"tenuring.desired_survivor", "sun.gc.policy.desiredSurvivorSize", .why_absent = NO_TENURING},
};

static double convert(const struct scalars *counters, const struct translation *translation)
{
    if (translation->conversion == FROM_TICKS) {
        return gc_reading_seconds(counters, translation->counter);
    }
    const double number = scalars_number(counters, translation->counter);
    if (translation->conversion == FROM_NANOSECONDS) {
        return round_to_microseconds(number / 1e9);
    }
    const double extra =
        translation->plus != NULL ? scalars_number(counters, translation->plus) : 0;
    return isnan(extra) ? number : number + extra;
}

/* The JVM cuts these texts to a length that a flag sets, and leaves no sign of it. */
static void interpret_command_line(const struct scalars *counters, struct frame *part)
{
    static const char flag[] = "-XX:PerfMaxStringConstLength=";
    static const char *const metrics[] = {"jvm.arguments", "jvm.command"};
    const char *texts[] = {scalars_text(counters, "java.rt.vmArgs"),
                           scalars_text(counters, "sun.rt.javaCommand")};
    const char *given = texts[0] != NULL ? strstr(texts[0], flag) : NULL;
    const size_t limit =
        given != NULL ? strtoul(given + strlen(flag), NULL, 0) : DEFAULT_TEXT_LIMIT;
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        const size_t length = texts[i] != NULL ? strlen(texts[i]) : 0;
        jvm_options_publish(part, metrics[i], texts[i],
                            length == limit || length >= TEXT_MAX_SIZE - UTF8_MAX_BYTES,
                            "cut short by the JVM's counters; only its memory has the rest");
    }
}

/* From JDK 13 on, the counter leaves out the time to stop the threads; the log never does. */
static void complete_safepoint_time(struct frame *part)
{
    const char *version = frame_text(part, "jvm.version");
    if (version != NULL && strtol(version, NULL, 10) >= 13) {
        const double time =
            frame_number(part, "safepoint.time") + frame_number(part, "safepoint.sync.time");
        frame_set(part, "safepoint.time", round_to_microseconds(time));
    }
}

void common_counters_interpret(const struct scalars *counters, struct frame *part)
{
    interpret_command_line(counters, part);
    for (size_t i = 0; i < COUNT_OF(translations); i++) {
        const struct translation *translation = &translations[i];
        struct scalar *scalar =
            translation->conversion == AS_TEXT
                ? frame_set_text(part, translation->metric,
                                 scalars_text(counters, translation->counter))
                : frame_set(part, translation->metric, convert(counters, translation));
        if (scalar->quality == QUALITY_ABSENT) {
            scalar_qualify(scalar, QUALITY_ABSENT, translation->why_absent);
        }
    }
    complete_safepoint_time(part);
}

void metaspace_interpret(const struct scalars *counters, struct frame *part)
{
    static const struct {
        const char *metric;
        const char *counter;
        const char *before_jdk8;
    } sizes[] = {
        {"metaspace.used", "sun.gc.metaspace.used", "sun.gc.generation.2.space.0.used"},
        {"metaspace.committed", "sun.gc.metaspace.capacity", "sun.gc.generation.2.capacity"},
        {"classspace.used", "sun.gc.compressedclassspace.used", ""},
        {"classspace.committed", "sun.gc.compressedclassspace.capacity", ""},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const double size = fmax(scalars_number(counters, sizes[i].counter),
                                 scalars_number(counters, sizes[i].before_jdk8));
        struct scalar *scalar = frame_set(part, sizes[i].metric, size);
        if (size == 0) {
            scalar_qualify(scalar, QUALITY_ABSENT, "the JVM counts it at its first collection");
        } else {
            scalar_qualify(scalar, QUALITY_STALE, "as the JVM last counted it, when it collected");
        }
    }
}
