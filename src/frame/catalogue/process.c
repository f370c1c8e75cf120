#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"process.name", UNIT_NONE, KIND_TEXT, "the main class, jar or program"},
    {"process.user", UNIT_NONE, KIND_TEXT, "who owns the process"},
    {"process.container", UNIT_NONE, KIND_TEXT, "the id of its container, or its pid namespace"},
    {"process.state", UNIT_NONE, KIND_TEXT, "running, stopped or exited"},
    {"process.rss", UNIT_BYTES, KIND_GAUGE,
     "resident memory; a page that ZGC maps three times counts once"},
    {"process.cpu.time", UNIT_SECONDS, KIND_COUNTER, "CPU time used, user and system"},
    {"process.cpu", UNIT_RATIO, KIND_GAUGE, "CPU used lately; 100% is one core"},
    {"process.cpu.with_threads", UNIT_RATIO, KIND_GAUGE,
     "process.cpu, over the same time as its threads' cpu"},
    {"process.threads", UNIT_COUNT, KIND_GAUGE, "threads, the JVM's own included"},
    {"cgroup.memory.limit", UNIT_BYTES, KIND_GAUGE,
     "memory.max or memory.high of its cgroup, or of the one above that has less room left"},
    {"cgroup.memory.high", UNIT_BYTES, KIND_GAUGE,
     "that cgroup's memory.high, past which it is slowed down but not killed"},
    {"cgroup.throttled.time", UNIT_SECONDS, KIND_COUNTER,
     "time on the clock for which its cgroup, or one above, withheld the CPU"},
    {0},
};

static const struct definition sources_columns[] = {
    {"name", UNIT_NONE, KIND_TEXT, "the source"},
    {"state", UNIT_NONE, KIND_TEXT, "ok, starting, off, unavailable or lost"},
    {"detail", UNIT_NONE, KIND_TEXT, "what it reads, or why it does not"},
    {"remedy", UNIT_NONE, KIND_TEXT, "what would make it work"},
    {0},
};

static const struct definition alerts_columns[] = {
    {"name", UNIT_NONE, KIND_TEXT, "the rule"},
    {"severity", UNIT_NONE, KIND_TEXT, "how serious it is"},
    {"message", UNIT_NONE, KIND_TEXT, "what the rule has to say"},
    {"since", UNIT_SECONDS, KIND_GAUGE, "the uptime at which it fired"},
    {0},
};

static const struct definition processes_columns[] = {
    {"pid", UNIT_NONE, KIND_GAUGE, "its id"},
    {"name", UNIT_NONE, KIND_TEXT, "the main class, jar or program"},
    {"instance", UNIT_NONE, KIND_TEXT,
     "its app, base, service or container: the first that no other has"},
    {"app", UNIT_NONE, KIND_TEXT, "the application's name, such as spring.application.name"},
    {"base", UNIT_NONE, KIND_TEXT, "the last part of its base folder, such as catalina.base"},
    {"service", UNIT_NONE, KIND_TEXT, "the systemd service that it runs in"},
    {"server", UNIT_NONE, KIND_TEXT, "tomcat, jetty or jboss"},
    {"ports", UNIT_NONE, KIND_TEXT, "the lowest TCP ports that it listens on"},
    {"user", UNIT_NONE, KIND_TEXT, "who owns it"},
    {"state", UNIT_NONE, KIND_TEXT, "running, stopped, unreadable or not answering"},
    {"container", UNIT_NONE, KIND_TEXT, "the container that it runs in"},
    {"jdk", UNIT_NONE, KIND_TEXT, "the Java version"},
    {"collector", UNIT_NONE, KIND_TEXT, "the garbage collector"},
    {"uptime", UNIT_SECONDS, KIND_GAUGE, "time since it started"},
    {"heap_used", UNIT_BYTES, KIND_GAUGE, "heap in use"},
    {"heap_live", UNIT_BYTES, KIND_GAUGE, "heap in use after the last collection"},
    {"heap_max", UNIT_BYTES, KIND_GAUGE, "the most that the heap can hold"},
    {"alloc_rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE, "bytes allocated per second"},
    {"stopped", UNIT_RATIO, KIND_GAUGE, "share of about the last ten seconds spent in GC pauses"},
    {"paced", UNIT_RATIO, KIND_GAUGE,
     "time that threads were paced or stalled, as a share of that; 100% is one thread"},
    {"rss", UNIT_BYTES, KIND_GAUGE, "resident memory"},
    {"rss_limit", UNIT_BYTES, KIND_GAUGE, "its cgroup's memory limit"},
    {"cgroup_used", UNIT_BYTES, KIND_GAUGE, "what counts against that limit"},
    {"cpu", UNIT_RATIO, KIND_GAUGE, "CPU used lately; 100% is one core"},
    {"alerts", UNIT_COUNT, KIND_GAUGE, "alert rules that hold"},
    {"problem", UNIT_NONE, KIND_TEXT, "its worst alert, or why it cannot be read"},
    {"trouble", UNIT_NONE, KIND_GAUGE,
     "its rank: 1 at 10% stopped or paced, or 90% of heap or limit, and 1 more an alert"},
    {0},
};

static const struct table_definition tables[] = {
    {"sources", "name", "where the values come from", sources_columns},
    {"alerts", "name", "the alert rules that hold now", alerts_columns},
    {"processes", "pid", "the host's processes, worst first; only in the host view",
     processes_columns},
    {0},
};

const struct topic process_topic = {.title = "Process", .metrics = metrics, .tables = tables};
