/*
 * One thread's way into the objects of a running JVM: its classes, the runs of memory that hold
 * objects now, and whether a collection has moved any since.
 */
#pragma once

#include "source/jvm/memory/collector.h"
#include "source/jvm/objects/careful_reader.h"
#include "source/jvm/objects/class_book.h"
#include "source/jvm/vm/thread_list.h"

/* Objects stay where they are for as long as this stays the same, and is not `moving`. */
struct epoch {
    uint64_t collections;
    uint64_t compactions; /* of the whole heap, in a pause */
    uint64_t cycle;
    uint64_t colour;   /* of ZGC's good pointers */
    const char *phase; /* NULL when unknown */
    bool moving;
    bool marking;
};

/* Objects from end to end, but for what a collector has left unused. */
struct span {
    uint64_t start;
    uint64_t end;
};

struct heap_probe {
    struct careful_reader careful;
    struct vm *vm; /* it reads through `careful` */
    const struct reader *reader;
    struct objects objects;
    struct class_book classes;
    const struct collector *collector;
    struct phase phase;
    struct frame *no_counters;
    struct heap heap;
    void *heap_state;
    double clock;
    struct thread_list threads;
    struct batch batch;

    /* As of the last heap_probe_refresh, and all in order of address. */
    struct epoch epoch;
    struct region *regions; /* those with objects */
    size_t region_count;
    size_t region_capacity;
    uint64_t used;
    bool has_eden;
    struct span *holes; /* what each thread has yet to use of its TLAB */
    size_t hole_count;
    size_t hole_capacity;
};

/* `vm` must outlive it. `process` may be NULL. */
struct heap_probe *heap_probe_open(const struct vm *vm, const struct process *process,
                                   struct error *err);
void heap_probe_close(struct heap_probe *probe);
bool heap_probe_read_classes(struct heap_probe *probe, struct error *err);

struct epoch heap_probe_epoch(struct heap_probe *probe);
/* Whether any object may have moved from one to the other. */
bool epoch_has_moved(struct epoch before, struct epoch after);
bool epoch_equals(struct epoch a, struct epoch b);
/* The collector has the heap to itself, and what is read of it makes no sense. */
bool epoch_is_paused(struct epoch epoch);
/* Until no object is being moved. False when that takes longer than `seconds`. */
bool heap_probe_await_calm(struct heap_probe *probe, double seconds);

/* Reads the regions. Unless `thorough`, it leaves out those that cannot have grown. */
bool heap_probe_refresh(struct heap_probe *probe, bool thorough);
/* Reads the TLABs. It has to follow a refresh: one that is newer than that lies above the tops. */
void heap_probe_read_holes(struct heap_probe *probe);

/* The one whose objects take in `address`, or NULL. */
const struct region *heap_probe_region_at(const struct heap_probe *probe, uint64_t address);
/* The span that holds `address`, or else the next. It is empty when the region has none left. */
struct span heap_probe_span_from(const struct heap_probe *probe, const struct region *region,
                                 uint64_t address);
/* False once the region has been emptied. Under ZGC, reading it would then take memory. */
bool heap_probe_still_holds(const struct heap_probe *probe, const struct region *region);
/* An address as the probe has it, from a pointer of the JVM's. Under ZGC, that drops its colour. */
uint64_t heap_probe_address(const struct heap_probe *probe, uint64_t pointer);
