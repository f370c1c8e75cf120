#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"agent.interval", UNIT_BYTES, KIND_GAUGE, "mean bytes allocated between two samples"},
    {"agent.samples", UNIT_COUNT, KIND_COUNTER, "objects sampled since sampling began"},
    {"agent.dropped", UNIT_COUNT, KIND_COUNTER, "samples that found the agent's buffer full"},
    {"agent.untracked", UNIT_COUNT, KIND_COUNTER, "samples whose life could not be followed"},
    {"agent.excess", UNIT_RATIO, KIND_GAUGE, "how far the sites add up to more than alloc.total"},
    {"barrier.slow", UNIT_COUNT, KIND_COUNTER, "slow paths of the load-reference barrier"},
    {"barrier.copies", UNIT_COUNT, KIND_COUNTER, "slow paths that copied the object"},
    {"barrier.copied_bytes", UNIT_BYTES, KIND_COUNTER, "the size of those copies"},
    {"barrier.abandoned_copies", UNIT_COUNT, KIND_COUNTER,
     "copies given up because another thread was quicker"},
    {"barrier.abandoned_bytes", UNIT_BYTES, KIND_COUNTER, "the size of those"},
    {0},
};

static const struct definition sites_columns[] = {
    {"class", UNIT_NONE, KIND_TEXT, "what was allocated"},
    {"short_class", UNIT_NONE, KIND_TEXT, "the same without its package"},
    {"site", UNIT_NONE, KIND_TEXT, "the innermost method outside the JDK, and its line"},
    {"thread", UNIT_NONE, KIND_TEXT, "the thread, with its number replaced by *"},
    {"stack", UNIT_NONE, KIND_TEXT, "the methods, outermost first, joined by ;"},
    {"id", UNIT_NONE, KIND_GAUGE, "a checksum of those names"},
    {"bytes", UNIT_BYTES, KIND_COUNTER, "bytes allocated since sampling began"},
    {"objects", UNIT_COUNT, KIND_COUNTER, "objects allocated since then"},
    {"samples", UNIT_COUNT, KIND_COUNTER, "the samples behind those two"},
    {"rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE, "bytes per second, over about the last five"},
    {"rate_samples", UNIT_COUNT, KIND_GAUGE, "the samples behind the rate"},
    {"live_bytes", UNIT_BYTES, KIND_GAUGE, "bytes that survived a collection and are still alive"},
    {"live_objects", UNIT_COUNT, KIND_GAUGE, "objects that did"},
    {"live_samples", UNIT_COUNT, KIND_GAUGE, "the samples behind those two"},
    {0},
};

static const struct table_definition tables[] = {
    {"sites", "id", "what is allocated, and where", sites_columns},
    {0},
};

const struct topic agent_topic = {.title = "Agent", .metrics = metrics, .tables = tables};
