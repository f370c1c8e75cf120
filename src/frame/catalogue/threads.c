#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"threads.live", UNIT_COUNT, KIND_GAUGE, "Java threads alive"},
    {"threads.daemon", UNIT_COUNT, KIND_GAUGE, "daemon threads among them"},
    {"threads.peak", UNIT_COUNT, KIND_GAUGE, "the most that were alive at once"},
    {"threads.started", UNIT_COUNT, KIND_COUNTER, "Java threads ever started"},
    {"gc.cpu.time", UNIT_SECONDS, KIND_COUNTER, "CPU time of the collector's threads"},
    {"jit.cpu.time", UNIT_SECONDS, KIND_COUNTER, "CPU time of the compiler's threads"},
    {"evacuation.bytes", UNIT_BYTES, KIND_COUNTER,
     "bytes that application threads copied for the collector"},
    {0},
};

static const struct definition threads_columns[] = {
    {"name", UNIT_NONE, KIND_TEXT, "the thread's name"},
    {"tid", UNIT_NONE, KIND_GAUGE, "its id on the host"},
    {"pool", UNIT_NONE, KIND_TEXT, "its name with the numbers replaced by *"},
    {"role", UNIT_NONE, KIND_TEXT, "app, gc, jit or vm"},
    {"state", UNIT_NONE, KIND_TEXT, "what it is doing"},
    {"cpu_time", UNIT_SECONDS, KIND_COUNTER, "CPU time used"},
    {"cpu", UNIT_RATIO, KIND_GAUGE, "CPU used lately; 100% is one core"},
    {"alloc_total", UNIT_BYTES, KIND_COUNTER, "bytes allocated"},
    {"alloc_rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE,
     "bytes allocated per second, over about the last second"},
    {"paced_time", UNIT_SECONDS, KIND_COUNTER, "time held back by the pacer"},
    {"paced_count", UNIT_COUNT, KIND_COUNTER, "times held back by the pacer"},
    {"stall_time", UNIT_SECONDS, KIND_COUNTER, "time spent waiting for memory"},
    {"stall_count", UNIT_COUNT, KIND_COUNTER, "times it waited for memory"},
    {"evacuated_bytes", UNIT_BYTES, KIND_COUNTER, "all that it copied for the collector"},
    {"barrier_slow", UNIT_COUNT, KIND_COUNTER, "slow paths of the load-reference barrier"},
    {"copies", UNIT_COUNT, KIND_COUNTER, "slow paths in which it copied the object"},
    {"copied_bytes", UNIT_BYTES, KIND_COUNTER, "the size of those copies"},
    {"abandoned_copies", UNIT_COUNT, KIND_COUNTER, "copies that it gave up to a quicker thread"},
    {"abandoned_bytes", UNIT_BYTES, KIND_COUNTER, "the size of those"},
    {0},
};

static const struct definition flags_columns[] = {
    {"name", UNIT_NONE, KIND_TEXT, "the flag"},
    {"value", UNIT_NONE, KIND_TEXT, "its value"},
    {"origin", UNIT_NONE, KIND_TEXT, "who set it: the command line, ergonomics and so on"},
    {0},
};

static const struct table_definition tables[] = {
    {"threads", "tid", "the process's threads", threads_columns},
    {"flags", "name", "the JVM's flags that are not at their defaults", flags_columns},
    {0},
};

const struct topic threads_topic = {.title = "Threads", .metrics = metrics, .tables = tables};
