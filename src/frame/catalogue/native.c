#include "frame/catalogue/topics.h"

static const struct definition metrics[] = {
    {"native.reserved", UNIT_BYTES, KIND_GAUGE, "reserved, by Native Memory Tracking (NMT)"},
    {"native.committed", UNIT_BYTES, KIND_GAUGE, "committed, by NMT; it need not be resident"},
    {"native.stacks", UNIT_BYTES, KIND_GAUGE,
     "the used and guard pages of the thread stacks that NMT knows"},
    {"native.detail.uptime", UNIT_SECONDS, KIND_GAUGE, "when NMT's detail was asked for"},
    {"baseline.age", UNIT_SECONDS, KIND_GAUGE,
     "time since the dashboard's baseline, if one is set"},
    {"direct.used", UNIT_BYTES, KIND_GAUGE, "memory held by direct buffers, a part of malloc"},
    {"direct.count", UNIT_COUNT, KIND_GAUGE, "direct buffers"},
    {"direct.max", UNIT_BYTES, KIND_GAUGE, "the most that direct buffers may hold"},
    {"process.swap", UNIT_BYTES, KIND_GAUGE, "its memory that is swapped out"},
    {"process.faults.major", UNIT_COUNT, KIND_COUNTER, "page faults that waited for a disk"},
    {"process.huge.transparent", UNIT_BYTES, KIND_GAUGE, "its RSS in transparent huge pages"},
    {"process.huge.explicit", UNIT_BYTES, KIND_GAUGE, "its hugetlbfs pages, which RSS leaves out"},
    {"process.mappings", UNIT_COUNT, KIND_GAUGE, "its memory mappings"},
    {"process.mappings.max", UNIT_COUNT, KIND_GAUGE, "the most mappings that the kernel allows"},
    {"smaps.cost", UNIT_SECONDS, KIND_GAUGE, "CPU time that the last count of its pages took"},
    {"cgroup.memory.used", UNIT_BYTES, KIND_GAUGE,
     "what counts against cgroup.memory.limit: that cgroup's memory, less inactive page cache"},
    {"cgroup.memory.cache", UNIT_BYTES, KIND_GAUGE, "page cache charged to that cgroup"},
    {"cgroup.memory.pressure", UNIT_RATIO, KIND_GAUGE,
     "share of the last ten seconds in which a task of its cgroup waited for memory"},
    {"host.memory.available", UNIT_BYTES, KIND_GAUGE, "what the host can give without swapping"},
    {"host.memory.cache", UNIT_BYTES, KIND_GAUGE, "the host's page cache"},
    {"host.memory.pressure", UNIT_RATIO, KIND_GAUGE,
     "share of the last ten seconds in which any task waited for memory"},
    {"host.swap.used", UNIT_BYTES, KIND_GAUGE, "the host's swap in use"},
    {"host.swap.total", UNIT_BYTES, KIND_GAUGE, "the host's swap"},
    {0},
};

static const struct definition resident_columns[] = {
    {"area", UNIT_NONE, KIND_TEXT,
     "heap, metaspace, code, gc, stacks, malloc, anonymous, files or libraries"},
    {"bytes", UNIT_BYTES, KIND_GAUGE, "resident; the rows add up to the RSS"},
    {"swapped", UNIT_BYTES, KIND_GAUGE, "swapped out"},
    {"committed", UNIT_BYTES, KIND_GAUGE,
     "address space that may be read or written; ZGC's heap counts once"},
    {"reserved", UNIT_BYTES, KIND_GAUGE, "all of its address space"},
    {"bytes_change", UNIT_BYTES, KIND_GAUGE, "resident, less that at the dashboard's baseline"},
    {0},
};

static const struct definition native_columns[] = {
    {"category", UNIT_NONE, KIND_TEXT, "as the JVM names it"},
    {"reserved", UNIT_BYTES, KIND_GAUGE, "address space and malloc"},
    {"committed", UNIT_BYTES, KIND_GAUGE, "the part of it that may be used"},
    {"malloc", UNIT_BYTES, KIND_GAUGE, "the part of that from malloc, the JVM's arenas included"},
    {"reserved_change", UNIT_BYTES, KIND_GAUGE, "reserved, less that at the dashboard's baseline"},
    {"committed_change", UNIT_BYTES, KIND_GAUGE, "the same for committed"},
    {"malloc_change", UNIT_BYTES, KIND_GAUGE, "the same for malloc"},
    {0},
};

static const struct definition mappings_columns[] = {
    {"start", UNIT_ADDRESS, KIND_GAUGE, "where this range starts"},
    {"region", UNIT_ADDRESS, KIND_GAUGE,
     "where the region that holds it starts; absent in a row that sums small regions"},
    {"area", UNIT_NONE, KIND_TEXT, "as in the table resident"},
    {"name", UNIT_NONE, KIND_TEXT, "the region's file, purpose or NMT category"},
    {"reserved", UNIT_BYTES, KIND_GAUGE, "its size"},
    {"committed", UNIT_BYTES, KIND_GAUGE, "all or none of it, unless ranges were merged"},
    {"resident", UNIT_BYTES, KIND_GAUGE, "the part of it in memory"},
    {0},
};

static const struct definition sites_columns[] = {
    {"site", UNIT_NONE, KIND_TEXT, "the JVM's functions that asked for it, innermost first"},
    {"category", UNIT_NONE, KIND_TEXT, "as the JVM names it"},
    {"reserved", UNIT_BYTES, KIND_GAUGE, "address space, or malloc"},
    {"committed", UNIT_BYTES, KIND_GAUGE, "the part of it that may be used"},
    {0},
};

static const struct table_definition tables[] = {
    {"resident", "area", "the process's RSS, split up", resident_columns},
    {"native", "category", "Native Memory Tracking's summary", native_columns},
    {"mappings", "start", "the address space: each region's ranges, by address", mappings_columns},
    {"native_regions", "start", "the regions in NMT's detail, when it was asked for",
     mappings_columns},
    {"native_sites", "site", "the largest call sites in NMT's detail, when it was asked for",
     sites_columns},
    {0},
};

const struct topic native_topic = {.title = "Native memory", .metrics = metrics, .tables = tables};
