#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"threads.live", UNIT_COUNT, KIND_GAUGE, "Java threads alive"},
    {"threads.daemon", UNIT_COUNT, KIND_GAUGE, "daemon threads among them"},
    {"threads.peak", UNIT_COUNT, KIND_GAUGE, "the most that were alive at once"},
    {"threads.started", UNIT_COUNT, KIND_COUNTER, "Java threads ever started"},
    {"threads.blocked", UNIT_COUNT, KIND_GAUGE, "threads that wait for a monitor or another lock"},
    {"threads.deadlocked", UNIT_COUNT, KIND_GAUGE, "those that wait for each other in a circle"},
    {"threads.virtual", UNIT_COUNT, KIND_GAUGE, "virtual threads; only mounted ones can be seen"},
    {"threads.mounted", UNIT_COUNT, KIND_GAUGE,
     "virtual threads that are on a carrier; absent in a program that has none"},
    {"lock.time", UNIT_SECONDS, KIND_COUNTER,
     "time that threads waited for locks, summed over threads, since heaptop began watching"},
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
    {"site", UNIT_NONE, KIND_TEXT, "the innermost method outside the JDK, and its line"},
    {"stack", UNIT_NONE, KIND_TEXT, "its methods and their lines, outermost first, joined by ;"},
    {"waits_for", UNIT_NONE, KIND_TEXT,
     "monitor, lock, deadlock, pacing, memory, GCLocker or System.gc()"},
    {"lock", UNIT_NONE, KIND_TEXT, "the class of the lock that it waits for"},
    {"lock_owner", UNIT_NONE, KIND_TEXT, "the thread that holds that lock"},
    {"lock_owner_tid", UNIT_NONE, KIND_GAUGE, "its id on the host, or that of its carrier"},
    {"virtual", UNIT_NONE, KIND_TEXT, "the virtual thread that it carries"},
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

static const struct definition frames_columns[] = {
    {"id", UNIT_NONE, KIND_GAUGE, "the row's number; a thread's innermost frame comes first"},
    {"tid", UNIT_NONE, KIND_GAUGE, "the thread"},
    {"class", UNIT_NONE, KIND_TEXT, "the method's class; absent where the stack is cut short"},
    {"method", UNIT_NONE, KIND_TEXT, "its name"},
    {"file", UNIT_NONE, KIND_TEXT, "its source file, or Native Method"},
    {"line", UNIT_NONE, KIND_GAUGE, "the line"},
    {0},
};

static const struct definition locks_columns[] = {
    {"id", UNIT_NONE, KIND_GAUGE, "the least tid among its waiters"},
    {"lock", UNIT_NONE, KIND_TEXT, "its class"},
    {"owner", UNIT_NONE, KIND_TEXT, "the thread that holds it"},
    {"owner_tid", UNIT_NONE, KIND_GAUGE, "its id on the host, or that of its carrier"},
    {"site", UNIT_NONE, KIND_TEXT, "where that thread stands"},
    {"waiters", UNIT_COUNT, KIND_GAUGE, "threads that wait for it"},
    {"wait_site", UNIT_NONE, KIND_TEXT, "where they wait, or most of them"},
    {"deadlocked", UNIT_COUNT, KIND_GAUGE, "the waiters that are part of a deadlock"},
    {0},
};

static const struct definition waits_columns[] = {
    {"id", UNIT_NONE, KIND_GAUGE, "the row's number"},
    {"kind", UNIT_NONE, KIND_TEXT, "pacing, stall or lock"},
    {"thread", UNIT_NONE, KIND_TEXT, "the thread, with its number replaced by *"},
    {"site", UNIT_NONE, KIND_TEXT, "the innermost method outside the JDK, and its line"},
    {"stack", UNIT_NONE, KIND_TEXT, "the methods and their lines, outermost first, joined by ;"},
    {"time", UNIT_SECONDS, KIND_COUNTER, "time waited there, since heaptop began watching"},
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
    {"frames", "id", "each thread's whole stack, for 'heaptop stacks'", frames_columns},
    {"locks", "id", "the locks that threads wait for", locks_columns},
    {"waits", "id", "where single threads have waited", waits_columns},
    {"flags", "name", "the JVM's flags that are not at their defaults", flags_columns},
    {0},
};

const struct topic threads_topic = {.title = "Threads", .metrics = metrics, .tables = tables};
