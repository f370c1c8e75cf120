#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"heap.used", UNIT_BYTES, KIND_GAUGE, "heap in use, garbage included"},
    {"heap.committed", UNIT_BYTES, KIND_GAUGE, "heap that the JVM has taken from the system"},
    {"heap.max", UNIT_BYTES, KIND_GAUGE, "the most that the heap can hold"},
    {"heap.live", UNIT_BYTES, KIND_GAUGE, "heap in use after the last collection"},
    {"heap.humongous.used", UNIT_BYTES, KIND_GAUGE, "the regions of G1's humongous objects"},
    {"heap.humongous.objects", UNIT_COUNT, KIND_GAUGE, "those objects, dead or alive"},
    {"promotion.total", UNIT_BYTES, KIND_COUNTER,
     "bytes moved to the old generation, since heaptop began watching"},
    {"promotion.rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE,
     "the same per second, over the last 10 to 20"},
    {"alloc.total", UNIT_BYTES, KIND_COUNTER, "bytes allocated"},
    {"alloc.rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE,
     "bytes allocated per second, over about the last second"},
    {"regions.count", UNIT_COUNT, KIND_GAUGE, "regions in the heap"},
    {"regions.size", UNIT_BYTES, KIND_GAUGE, "size of one region"},
    {"regions.free", UNIT_COUNT, KIND_GAUGE, "regions that hold nothing"},
    {"regions.longest_free_run", UNIT_BYTES, KIND_GAUGE,
     "the largest stretch of free regions: room for one huge object"},
    {"regions.fragmentation", UNIT_RATIO, KIND_GAUGE,
     "share of the free space that lies outside that stretch"},
    {"tenuring.threshold", UNIT_COUNT, KIND_GAUGE,
     "collections an object survives before it is promoted"},
    {"tenuring.max_threshold", UNIT_COUNT, KIND_GAUGE, "the highest that threshold can go"},
    {"tenuring.desired_survivor", UNIT_BYTES, KIND_GAUGE,
     "survivor occupancy that the collector aims for"},
    {"classes.uptime", UNIT_SECONDS, KIND_GAUGE, "when the heap was sampled for `classes`"},
    {"walk.step", UNIT_NONE, KIND_TEXT, "walking, tracing or tracing again, while that goes on"},
    {"walk.progress", UNIT_RATIO, KIND_GAUGE, "how far that step has got"},
    {"walk.uptime", UNIT_SECONDS, KIND_GAUGE, "when the last walk or trace ended"},
    {0},
};

static const struct definition spaces_columns[] = {
    {"name", UNIT_NONE, KIND_TEXT, "eden, survivor0, survivor1, survivor, young, old or heap"},
    {"used", UNIT_BYTES, KIND_GAUGE, "bytes in use"},
    {"committed", UNIT_BYTES, KIND_GAUGE, "bytes taken from the system"},
    {"max", UNIT_BYTES, KIND_GAUGE, "the most it can grow to"},
    {0},
};

static const struct definition regions_columns[] = {
    {"index", UNIT_NONE, KIND_GAUGE, "position in the heap"},
    {"state", UNIT_NONE, KIND_TEXT,
     "free, uncommitted, eden, survivor, old, regular, humongous, cset, pinned or trash"},
    {"size", UNIT_BYTES, KIND_GAUGE, "bytes it can hold"},
    {"used", UNIT_BYTES, KIND_GAUGE, "bytes in use"},
    {"live", UNIT_BYTES, KIND_GAUGE, "bytes that the last marking found alive"},
    {"generation", UNIT_NONE, KIND_TEXT, "young or old"},
    {"age", UNIT_COUNT, KIND_GAUGE, "collections it has survived"},
    {0},
};

static const struct definition ages_columns[] = {
    {"age", UNIT_NONE, KIND_GAUGE, "collections survived"},
    {"bytes", UNIT_BYTES, KIND_GAUGE, "bytes of that age after the last young collection"},
    {0},
};

static const struct definition classes_columns[] = {
    {"class", UNIT_NONE, KIND_TEXT, "its name, as in source code"},
    {"objects", UNIT_COUNT, KIND_GAUGE, "instances, dead or alive"},
    {"bytes", UNIT_BYTES, KIND_GAUGE, "their size"},
    {"live_bytes", UNIT_BYTES, KIND_GAUGE, "the part of that which the last collections kept"},
    {"bytes_change", UNIT_BYTES, KIND_GAUGE,
     "growth of bytes since the first sample, or the baseline"},
    {"live_bytes_change", UNIT_BYTES, KIND_GAUGE, "the same for live_bytes"},
    {"alloc_rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE, "its share of alloc.rate"},
    {0},
};

static const struct definition holders_columns[] = {
    {"root", UNIT_NONE, KIND_TEXT, "a static field, a thread, or the loaded classes"},
    {"path", UNIT_NONE, KIND_TEXT, "the fields from there"},
    {"class", UNIT_NONE, KIND_TEXT, "of the objects at the end of the path"},
    {"objects", UNIT_COUNT, KIND_GAUGE, "those, and all that was first reached through them"},
    {"bytes", UNIT_BYTES, KIND_GAUGE, "their size"},
    {"own_bytes", UNIT_BYTES, KIND_GAUGE, "the size of those at the end of the path alone"},
    {"step", UNIT_NONE, KIND_TEXT, "the last field of the path, or else the root"},
    {"parent", UNIT_NONE, KIND_GAUGE, "the row, from 0, whose path is one step shorter"},
    {0},
};

static const struct definition region_classes_columns[] = {
    {"class", UNIT_NONE, KIND_TEXT, "its name, as in source code"},
    {"bytes", UNIT_BYTES, KIND_GAUGE, "the size of its instances there"},
    {"region", UNIT_NONE, KIND_GAUGE, "the index of the region"},
    {0},
};

static const struct table_definition tables[] = {
    {"spaces", "name", "the heap's spaces", spaces_columns},
    {"regions", "index", "the heap's regions or pages, in address order", regions_columns},
    {"ages", "age", "surviving young objects by age", ages_columns},
    {"classes", "class", "what the heap holds, by class", classes_columns},
    {"holders", "path", "what keeps objects alive, largest first", holders_columns},
    {"region_classes", "class", "what the region under the map's cursor holds",
     region_classes_columns},
    {0},
};

const struct topic heap_topic = {
    .title = "Heap and allocation", .metrics = metrics, .tables = tables};
