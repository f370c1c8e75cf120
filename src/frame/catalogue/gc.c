#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"gc.collector", UNIT_NONE, KIND_TEXT, "Serial, Parallel, CMS, G1, Shenandoah, ZGC or Epsilon"},
    {"gc.mode", UNIT_NONE, KIND_TEXT, "generational, or single for a heap of one generation"},
    {"gc.cycle", UNIT_NONE, KIND_GAUGE,
     "the id that the GC log would print for the latest collection"},
    {"gc.phase", UNIT_NONE, KIND_TEXT,
     "idle, or what the collector is doing: mark, evacuate, young, full and so on"},
    {"gc.cause", UNIT_NONE, KIND_TEXT, "why the current or latest collection began"},
    {"gc.pause.count", UNIT_COUNT, KIND_COUNTER, "stop-the-world GC pauses"},
    {"gc.pause.time", UNIT_SECONDS, KIND_COUNTER,
     "time in those pauses; never concurrent work, pacing or stalls"},
    {"gc.pause.max", UNIT_SECONDS, KIND_GAUGE, "the longest of those pauses"},
    {"gc.young.count", UNIT_COUNT, KIND_COUNTER, "young collection pauses"},
    {"gc.young.time", UNIT_SECONDS, KIND_COUNTER, "time in young collection pauses"},
    {"gc.full.count", UNIT_COUNT, KIND_COUNTER, "full, stop-the-world collections"},
    {"gc.full.time", UNIT_SECONDS, KIND_COUNTER, "time in full collections"},
    {"gc.degenerated.count", UNIT_COUNT, KIND_COUNTER,
     "Shenandoah cycles that ran out of memory and were finished in a pause"},
    {"gc.degenerated.time", UNIT_SECONDS, KIND_COUNTER, "time in those pauses"},
    {"gc.evacuation_failure.count", UNIT_COUNT, KIND_COUNTER,
     "G1's pauses that had no room to copy survivors to"},
    {"gc.humongous.count", UNIT_COUNT, KIND_COUNTER,
     "G1's pauses that a humongous allocation set off"},
    {"pacing.time", UNIT_SECONDS, KIND_COUNTER,
     "time that threads were held back by the pacer, summed over threads"},
    {"pacing.count", UNIT_COUNT, KIND_COUNTER,
     "times that a thread was held back by the pacer, since heaptop began watching"},
    {"stall.time", UNIT_SECONDS, KIND_COUNTER,
     "time that threads waited for memory, summed over threads"},
    {"stall.count", UNIT_COUNT, KIND_COUNTER, "times that a thread waited for memory"},
    {"stall.relocation.count", UNIT_COUNT, KIND_COUNTER,
     "times that a thread waited for ZGC to move an object"},
    {"stall.relocation.time", UNIT_SECONDS, KIND_COUNTER,
     "time in those waits, summed over threads"},
    {"safepoint.count", UNIT_COUNT, KIND_COUNTER, "stops of all threads, for GC or anything else"},
    {"safepoint.time", UNIT_SECONDS, KIND_COUNTER, "time in those stops"},
    {"safepoint.sync.time", UNIT_SECONDS, KIND_COUNTER, "time spent bringing threads to a stop"},
    {"safepoint.operation", UNIT_NONE, KIND_TEXT, "what the threads are stopped for now, or none"},
    {"gclog.path", UNIT_NONE, KIND_TEXT, "the GC log that is being read"},
    {"gclog.unread", UNIT_NONE, KIND_TEXT, "what is missing of a log at rest"},
    {"gclog.clock", UNIT_NONE, KIND_TEXT,
     "what a log file tells time by: uptime, wall, monotonic or none"},
    {0},
};

static const struct table_definition tables[] = {
    {0},
};

const struct topic gc_topic = {
    .title = "Collections and waits", .metrics = metrics, .tables = tables};
