/* The memory of a small made-up JVM with G1, behind a struct reader. Its offsets are no JDK's. */
#pragma once

#include "source/jvm/memory/hotspot.h"
#include "source/jvm/vm/name_map.h"

enum { FAKE_MEMORY_SIZE = 1 << 20, FAKE_REGIONS = 16, FAKE_REGION_SIZE = 1 << 20 };
enum { FAKE_BASE = 0x7F000000, FAKE_HEAP_START = 0x40000000 };
/* Its memory shows again this much higher, where a real JVM's malloc would put things. */
#define FAKE_MIRROR (UINT64_C(1) << 40)
enum { FAKE_TAG_FREE = 0, FAKE_TAG_EDEN = 2, FAKE_TAG_HUMONGOUS = 4, FAKE_TAG_OLD = 8 };

enum fake_thread_field {
    FAKE_THREAD_ALLOCATED = 16,
    FAKE_THREAD_START = 32,
    FAKE_THREAD_TOP = 40,
    FAKE_THREAD_OS_THREAD = 56,
    FAKE_THREAD_NEXT = 64,
    FAKE_THREAD_SIZE = 80,
};

enum fake_table { FAKE_FIELDS, FAKE_TYPES, FAKE_CONSTANTS, FAKE_TABLE_LIMIT };
enum { FAKE_MAX_EXPORTS = 80 };

struct fake_jvm {
    uint8_t memory[FAKE_MEMORY_SIZE]; /* at FAKE_BASE */
    size_t used;
    struct reader reader;
    int failure;        /* when set, every read fails with this errno */
    size_t reads;       /* of ranges */
    uint64_t list_head; /* these are addresses of statics and structures */
    uint64_t thread_count;
    uint64_t used_sum;
    uint64_t collections;
    uint64_t collector_flag; /* where the name of the flag that is on is kept */
    uint64_t next_entries[FAKE_TABLE_LIMIT];
    uint64_t regions[FAKE_REGIONS];
    struct name_map symbols;
    struct process process;
    struct source_options options;
    struct jvm described;
    struct hotspot *hotspot;
    struct frame *upstream;
    struct frame *part;
    double uptime;
};

/* With two threads, whose ids are 101 and 102. It does not export the field `omitted`. */
struct fake_jvm *fake_jvm_new(const char *omitted);
void fake_jvm_free(struct fake_jvm *jvm);

void fake_put(struct fake_jvm *jvm, uint64_t address, uint64_t value);
uint64_t fake_get(const struct fake_jvm *jvm, uint64_t address);

/* Up to FAKE_MAX_EXPORTS more entries, before it is opened. A name given again wins. */
void fake_export(struct fake_jvm *jvm, enum fake_table table, const char *name, uint64_t value);
void fake_export_static(struct fake_jvm *jvm, const char *name, uint64_t value);
/* Gives its library a symbol, and stretches the library that far. */
void fake_add_symbol(struct fake_jvm *jvm, const char *name, uint64_t address, uint64_t size);
/* Puts a flag such as "UseZGC" in the place of UseG1GC. */
void fake_choose_collector(struct fake_jvm *jvm, const char *flag);

/* Puts it at the head of the list. */
uint64_t fake_start_thread(struct fake_jvm *jvm, pid_t tid, uint64_t allocated);
void fake_end_newest_thread(struct fake_jvm *jvm);
void fake_set_region(struct fake_jvm *jvm, size_t index, uint32_t tag, uint64_t used);

/* For a source that builds on hotspot_source. */
struct source_context fake_context(struct fake_jvm *jvm);
bool fake_open(struct fake_jvm *jvm, struct error *err);
/* A tenth of a second later, into `part`. */
bool fake_sample(struct fake_jvm *jvm, struct error *err);
