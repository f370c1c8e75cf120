#include "analysis/advice.h"

#include "base/memory.h"

#include <stdlib.h>

#define CONCURRENT "Shenandoah ZGC"
#define STOPPING "Serial Parallel CMS G1"

static const struct {
    enum advice advice;
    const char *text;         /* "{}" stands for the size */
    const char *collectors;   /* NULL for any; else it must be known, and among these */
    int from_jdk, to_jdk;     /* 0 for any. An unknown version counts as a recent one */
    const char *unless;       /* a flag that is on, or has a value of the user's */
    const char *only_without; /* a flag that the user has turned off */
} sentences[] = {
    {ADVICE_BLOCKED_LOG, "Or add -Xlog:async, which writes it from a thread of its own.",
     .from_jdk = 17},
    {ADVICE_BLOCKED_LOG, "Or write it to a file in /dev/shm.", .to_jdk = 16},
    {ADVICE_CLASS_SHARING,
     "Load and verify classes ahead of time: run once with -XX:ArchiveClassesAtExit=app.jsa, then "
     "with -XX:SharedArchiveFile=app.jsa.",
     .from_jdk = 13, .unless = "SharedArchiveFile"},
    {ADVICE_COLLECTOR_TOO_SLOW,
     .text = "Give the collector more threads (-XX:ConcGCThreads) and CPU, or allocate less.",
     .collectors = CONCURRENT},
    {ADVICE_COUNTED_LOOPS, "If it is in a loop, set -XX:+UseCountedLoopSafepoints.",
     .collectors = "Serial Parallel CMS", .unless = "UseCountedLoopSafepoints"},
    {ADVICE_COUNTED_LOOPS, "If it is in a loop, set -XX:+UseCountedLoopSafepoints.", "G1",
     .to_jdk = 9, .unless = "UseCountedLoopSafepoints"},
    {ADVICE_COUNTED_LOOPS, "If it is in a loop, take -XX:-UseCountedLoopSafepoints away.",
     "G1 " CONCURRENT, .from_jdk = 10, .only_without = "UseCountedLoopSafepoints"},
    {ADVICE_CPU_COUNT, "Or match the JVM to it with -XX:ActiveProcessorCount.",
     .unless = "ActiveProcessorCount"},
    {ADVICE_DIRECT_LIMIT, .text = "If it needs that many, set -XX:MaxDirectMemorySize={}."},
    {ADVICE_EVACUATION_FAILURE, "Or keep more room free, with -XX:G1ReservePercent=20.", "G1",
     .unless = "G1ReservePercent"},
    {ADVICE_FIT_THE_LIMIT, .text = "Or set -Xmx{}, which is the most that fits."},
    {ADVICE_HEAP_DUMP, .text = "heaptop cannot trace this collector's heap. 'jcmd PID GC.heap_dump "
                               "FILE' shows the field, but stops the JVM."},
    {ADVICE_HEAP_FILLED,
     "Or start marking sooner, with a lower -XX:InitiatingHeapOccupancyPercent.",
     .collectors = "G1"},
    {ADVICE_HEAP_FILLED,
     "Or start marking sooner, with a lower -XX:CMSInitiatingOccupancyFraction.",
     .collectors = "CMS"},
    {ADVICE_HEAP_FILLED, "Or give the collector more threads, with -XX:ConcGCThreads.",
     .collectors = CONCURRENT},
    {ADVICE_HEAP_SIZE, .text = "-Xmx{}"},
    {ADVICE_HISTOGRAM, .text = "Use 'heaptop heap PID', which does not stop the JVM."},
    {ADVICE_LOG_PHASES, "Log with -Xlog:gc*,gc+phases=debug to see which step is slow.",
     .from_jdk = 9},
    {ADVICE_LOG_PHASES, "Log with -XX:+PrintGCDetails to see which step is slow.", .to_jdk = 8,
     .unless = "PrintGCDetails"},
    {ADVICE_LOG_PHASES, .text = "Check the host for swapping and busy CPUs."},
    {ADVICE_LOG_STALLS,
     .text = "To see who waits and for how long, add --attach, or log with -Xlog:gc:file=gc.log."},
    {ADVICE_LONG_YOUNG_PAUSE, "Lower -XX:MaxGCPauseMillis, or hold less data across collections.",
     .collectors = "G1"},
    {ADVICE_LONG_YOUNG_PAUSE, "Lower -Xmn, or hold less data across collections.",
     .collectors = "Serial Parallel CMS"},
    {ADVICE_LONG_YOUNG_PAUSE, "For the shortest pauses, move to ZGC or Shenandoah.", STOPPING,
     .from_jdk = 15},
    {ADVICE_MARKING, "Or raise -XX:InitiatingHeapOccupancyPercent above the share that is alive.",
     .collectors = "G1"},
    {ADVICE_METASPACE, .text = "Set -XX:MetaspaceSize above what it grows to."},
    {ADVICE_METASPACE_LIMIT, .text = "If it needs them all, raise -XX:MaxMetaspaceSize."},
    {ADVICE_NATIVE_TRACKING,
     "For the JVM's own account, start it with -XX:NativeMemoryTracking=summary.",
     .unless = "NativeMemoryTracking"},
    {ADVICE_OUTSIDE_THE_HEAP, .text = "Neither -Xmx nor a heap dump covers this memory."},
    {ADVICE_PACING,
     "Start cycles sooner with a higher -XX:ShenandoahAllocSpikeFactor or "
     "-XX:ShenandoahMinFreeThreshold.",
     .collectors = "Shenandoah"},
    {ADVICE_RAISE_THE_HEAP, .text = "Raise the heap to -Xmx{}."},
    {ADVICE_REGION_SIZE, "Set -XX:G1HeapRegionSize={}, so that they are ordinary objects.",
     .collectors = "G1"},
    {ADVICE_REGION_UNKNOWN, "Or raise -XX:G1HeapRegionSize to over twice their size.",
     .collectors = "G1"},
    {ADVICE_SAFEPOINT_TIMEOUT,
     "Watch it live to learn which thread, or set -XX:+SafepointTimeout "
     "-XX:SafepointTimeoutDelay=50.",
     .unless = "SafepointTimeout"},
    {ADVICE_SHORT_LIVED, "For a short-lived program, try -XX:TieredStopAtLevel=1.",
     .unless = "TieredStopAtLevel"},
    {ADVICE_STALLS, "Start cycles sooner with a higher -XX:ZAllocationSpikeTolerance.",
     .collectors = "ZGC"},
    {ADVICE_STALLS, "Set -XX:+ZGenerational, which needs far less room.", "ZGC", 21, 22,
     .unless = "ZGenerational"},
    {ADVICE_SYSTEM_GC, "Or set -XX:+ExplicitGCInvokesConcurrent.", "G1 CMS",
     .unless = "ExplicitGCInvokesConcurrent"},
    {ADVICE_SYSTEM_GC, "Or set -XX:+DisableExplicitGC, unless it uses direct buffers.",
     "Serial Parallel", .unless = "DisableExplicitGC"},
    {ADVICE_UNKNOWN_PACING,
     .text =
         "Pacing is unknown. It needs access to the JVM's memory, or a log with -Xlog:gc+stats."},
    {ADVICE_UNKNOWN_STALLS, .text = "Allocation stalls are unknown. They need access to the JVM's "
                                    "memory, a GC log (-Xlog:gc), or --attach."},
    {ADVICE_YOUNG_TOO_SMALL, "Or give the young generation more of it, with -Xmn.",
     .collectors = "Serial Parallel CMS"},
};

/* "1.8.0_402" is 8. */
static long jdk_of(const struct analysis *analysis)
{
    const char *version = analysis_identity(analysis, IDENTITY_JDK);
    const long major = strtol(version + (text_starts_with(version, "1.") ? 2 : 0), NULL, 10);
    return major > 0 ? major : INT32_MAX;
}

/* From the JVM's flags, or where those could not be read, its options. */
static bool has_flag(const struct analysis *analysis, const char *name, bool on)
{
    size_t row = 0;
    if (table_find_row(analysis->flags, "name", name, &row)) {
        const char *value = table_text_at(analysis->flags, "value", row);
        return value != NULL && text_equals(value, "false") != on;
    }
    const char *options = analysis_identity(analysis, IDENTITY_ARGUMENTS);
    const char *found = strstr(options, name);
    return found != NULL && found > options && (found[-1] == '-') != on;
}

struct advice_line advice_for(const struct analysis *analysis, enum advice advice, double bytes)
{
    const char *collector = analysis_identity(analysis, IDENTITY_COLLECTOR);
    const long jdk = jdk_of(analysis);
    const bool is_whole = fmod(bytes, GIB) == 0;
    char size[32];
    snprintf(size, sizeof size, "%.0f%c", fmin(bytes / (is_whole ? GIB : MIB), 1e15),
             is_whole ? 'g' : 'm');
    struct advice_line line = {""};
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        const __typeof__(*sentences) *sentence = &sentences[i];
        const char *slot = strstr(sentence->text, "{}");
        if (sentence->advice != advice || (slot != NULL && !(bytes > 0)) ||
            (sentence->collectors != NULL &&
             (collector[0] == '\0' || strstr(sentence->collectors, collector) == NULL)) ||
            jdk < sentence->from_jdk || (sentence->to_jdk != 0 && jdk > sentence->to_jdk) ||
            (sentence->unless != NULL && has_flag(analysis, sentence->unless, true)) ||
            (sentence->only_without != NULL &&
             !has_flag(analysis, sentence->only_without, false))) {
            continue;
        }
        const size_t used = strlen(line.text);
        snprintf(line.text + used, sizeof line.text - used, "%s%.*s%s%s", used > 0 ? " " : "",
                 (int)strcspn(sentence->text, "{"), sentence->text, slot != NULL ? size : "",
                 slot != NULL ? slot + 2 : "");
    }
    return line;
}

double advice_largest_region(const struct analysis *analysis)
{
    return jdk_of(analysis) >= 18 ? 512 * MIB : 32 * MIB;
}
