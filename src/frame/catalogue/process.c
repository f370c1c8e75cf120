#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"process.name", UNIT_NONE, KIND_TEXT, "the main class, jar or program"},
    {"process.user", UNIT_NONE, KIND_TEXT, "who owns the process"},
    {"process.state", UNIT_NONE, KIND_TEXT, "running, stopped or exited"},
    {"process.rss", UNIT_BYTES, KIND_GAUGE, "resident memory"},
    {"process.cpu.time", UNIT_SECONDS, KIND_COUNTER, "CPU time used, user and system"},
    {"process.cpu", UNIT_RATIO, KIND_GAUGE, "CPU used lately; 100% is one core"},
    {"process.threads", UNIT_COUNT, KIND_GAUGE, "threads, the JVM's own included"},
    {"cgroup.throttled.time", UNIT_SECONDS, KIND_COUNTER, "time that the cgroup withheld the CPU"},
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

static const struct table_definition tables[] = {
    {"sources", "name", "where the values come from", sources_columns},
    {"alerts", "name", "the alert rules that hold now", alerts_columns},
    {0},
};

const struct topic process_topic = {.title = "Process", .metrics = metrics, .tables = tables};
