#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"jvm.version", UNIT_NONE, KIND_TEXT, "the Java version"},
    {"jvm.name", UNIT_NONE, KIND_TEXT, "the virtual machine's name"},
    {"jvm.vendor", UNIT_NONE, KIND_TEXT, "who built it"},
    {"jvm.arguments", UNIT_NONE, KIND_TEXT, "its options"},
    {"jvm.command", UNIT_NONE, KIND_TEXT, "the main class or jar, and its arguments"},
    {"jvm.crash", UNIT_NONE, KIND_TEXT,
     "where it crashed, from its hs_err file; only in the last frame"},
    {"metaspace.max", UNIT_BYTES, KIND_GAUGE, "the limit on class metadata, if it has one"},
    {"metaspace.used", UNIT_BYTES, KIND_GAUGE, "class metadata in use"},
    {"metaspace.committed", UNIT_BYTES, KIND_GAUGE, "memory taken for class metadata"},
    {"classspace.used", UNIT_BYTES, KIND_GAUGE,
     "compressed class space in use, a part of metaspace"},
    {"classspace.committed", UNIT_BYTES, KIND_GAUGE, "memory taken for compressed class space"},
    {"class.loaded", UNIT_COUNT, KIND_COUNTER, "classes ever loaded, shared ones included"},
    {"class.unloaded", UNIT_COUNT, KIND_COUNTER, "classes unloaded"},
    {"class.loaded.bytes", UNIT_BYTES, KIND_COUNTER, "size of the classes loaded"},
    {"class.load.time", UNIT_SECONDS, KIND_COUNTER,
     "time spent loading, linking and initialising classes"},
    {"class.verify.time", UNIT_SECONDS, KIND_COUNTER, "time spent verifying classes"},
    {"class.link.time", UNIT_SECONDS, KIND_COUNTER,
     "time spent linking classes, verification excluded"},
    {"class.init.time", UNIT_SECONDS, KIND_COUNTER, "time spent in static initialisers"},
    {"class.find.count", UNIT_COUNT, KIND_COUNTER, "classes found by a URLClassLoader"},
    {"class.find.time", UNIT_SECONDS, KIND_COUNTER, "time spent finding them"},
    {"jar.opened", UNIT_COUNT, KIND_COUNTER, "jar and zip files opened"},
    {"jar.open.time", UNIT_SECONDS, KIND_COUNTER, "time spent opening them"},
    {"jit.compiles", UNIT_COUNT, KIND_COUNTER, "methods compiled"},
    {"jit.failures", UNIT_COUNT, KIND_COUNTER, "compilations given up"},
    {"jit.invalidations", UNIT_COUNT, KIND_COUNTER, "compilations invalidated"},
    {"jit.time", UNIT_SECONDS, KIND_COUNTER, "elapsed time of the compilations"},
    {"jit.code.bytes", UNIT_BYTES, KIND_COUNTER,
     "machine code produced, whether or not it is still kept"},
    {"jit.last_method", UNIT_NONE, KIND_TEXT, "the method compiled last"},
    {0},
};

static const struct table_definition tables[] = {
    {0},
};

const struct topic runtime_topic = {
    .title = "Classes and compiler", .metrics = metrics, .tables = tables};
