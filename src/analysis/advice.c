#include "analysis/advice.h"

static const char *const texts[] = {
    [ADVICE_CLASS_SHARING] =
        "Load and verify classes ahead of time: run once with -XX:ArchiveClassesAtExit=app.jsa, "
        "then with -XX:SharedArchiveFile=app.jsa (JDK 13 and later).",
    [ADVICE_COLLECTOR_TOO_SLOW] = "Raise -Xmx, give the collector more threads (-XX:ConcGCThreads) "
                                  "and CPU, or allocate less.",
    [ADVICE_COMMAND] = "Find the job that runs it.",
    [ADVICE_COUNTED_LOOPS] = "If it is in a loop, set -XX:+UseCountedLoopSafepoints.",
    [ADVICE_CPU_COUNT] =
        "Or match the JVM to it with -XX:ActiveProcessorCount and -XX:ParallelGCThreads.",
    [ADVICE_EVACUATION_FAILURE] = "Raise -Xmx, or -XX:G1ReservePercent.",
    [ADVICE_HEAP_DUMP] = "Take dumps while out of service.",
    [ADVICE_HEAP_FILLED] = "Raise -Xms and -Xmx, allocate less, or give a concurrent collector "
                           "more threads (-XX:ConcGCThreads).",
    [ADVICE_HEAP_TOO_SMALL] = "Raise -Xmx, or keep less.",
    [ADVICE_HISTOGRAM] = "Use 'jcmd PID GC.class_histogram -all', which does not collect.",
    [ADVICE_HUMONGOUS] = "Allocate smaller arrays, or raise -XX:G1HeapRegionSize or -Xmx.",
    [ADVICE_LOG_PHASES] = "Log with -Xlog:gc*,gc+phases=debug to see which step is slow, and check "
                          "the host for swapping and busy CPUs.",
    [ADVICE_LOG_STALLS] =
        "To see who waits and for how long, add --attach, or log with -Xlog:gc:file=gc.log.",
    [ADVICE_LONG_YOUNG_PAUSE] = "Lower -XX:MaxGCPauseMillis or -Xmn, hold less data across "
                                "collections, or move to ZGC or Shenandoah.",
    [ADVICE_METASPACE] = "Set -XX:MetaspaceSize above what it grows to.",
    [ADVICE_NATIVE_TRACKING] = "For the JVM's own account, start it with "
                               "-XX:NativeMemoryTracking=summary and add --attach.",
    [ADVICE_OUTSIDE_THE_HEAP] = "Neither -Xmx nor a heap dump covers this memory.",
    [ADVICE_PACING] = "Start cycles sooner with a higher -XX:ShenandoahAllocSpikeFactor or "
                      "-XX:ShenandoahMinFreeThreshold.",
    [ADVICE_SAFEPOINT_TIMEOUT] =
        "Name the thread with -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=",
    [ADVICE_SHORT_LIVED] = "For a short-lived program, try -XX:TieredStopAtLevel=1.",
    [ADVICE_STALLS] =
        "Start cycles sooner with -XX:SoftMaxHeapSize or a higher -XX:ZAllocationSpikeTolerance.",
    [ADVICE_SYSTEM_GC] = "Find the call to System.gc(), or set -XX:+ExplicitGCInvokesConcurrent.",
    [ADVICE_UNKNOWN_PACING] =
        "Pacing is unknown. It needs access to the JVM's memory, or a log with -Xlog:gc+stats.",
    [ADVICE_UNKNOWN_STALLS] =
        "Allocation stalls are unknown. They need a GC log (-Xlog:gc), or --attach.",
    [ADVICE_UNMEASURED_STALLS] = "Raise -Xmx or -XX:ConcGCThreads, or allocate less.",
    [ADVICE_YOUNG_TOO_SMALL] = "Raise -Xms and -Xmx, or -Xmn, or allocate less.",
};

const char *advice_text(enum advice advice)
{
    return texts[advice];
}
