/*
 * The type of an event, and the one place that reads it from the JVM's names. A type follows from
 * an event's texts alone, so a recording need not store it, and an old one gets it as it is
 * decoded.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What the collector does in a pause or a phase, or what a cycle is for. */
enum phase_class {
    PHASE_UNKNOWN,
    PHASE_YOUNG,
    PHASE_MIXED,
    PHASE_FULL,
    PHASE_DEGENERATED,
    PHASE_RESET, /* of marks, as a cycle begins */
    PHASE_MARK_START,
    PHASE_MARK,
    PHASE_MARK_END,
    PHASE_EVACUATE,
    PHASE_RELOCATE_START,
    PHASE_RELOCATE,
    PHASE_UPDATE_REFS_START,
    PHASE_UPDATE_REFS,
    PHASE_UPDATE_REFS_END,
    PHASE_CLEANUP,
    PHASE_FINISH,   /* the step that a cycle ends with */
    PHASE_UNCOMMIT, /* no part of any cycle */
    PHASE_UNDO,     /* a cycle that was given up before it marked */
    PHASE_OTHER,
    PHASE_CLASS_LIMIT,
};

enum cause_class {
    CAUSE_UNKNOWN,
    CAUSE_ALLOCATION, /* the heap, or eden, was full */
    CAUSE_STALL,      /* threads were already waiting for memory */
    CAUSE_GC_LOCKER,  /* that collection had to wait for native code */
    CAUSE_HUMONGOUS,
    CAUSE_METADATA,
    CAUSE_HEURISTIC, /* the collector's own timing */
    CAUSE_SYSTEM_GC,
    CAUSE_HISTOGRAM,
    CAUSE_HEAP_DUMP,
    CAUSE_COMMAND,
    CAUSE_OTHER,
    CAUSE_CLASS_LIMIT,
};

static inline bool cause_is_allocation(enum cause_class cause)
{
    return cause == CAUSE_ALLOCATION || cause == CAUSE_GC_LOCKER;
}

enum event_flag {
    EVENT_CONCURRENT_START = 1 << 0, /* a young pause that also starts a marking */
    EVENT_EVACUATION_FAILED = 1 << 1,
    EVENT_UPGRADED = 1 << 2,    /* a degenerated pause that became a full collection */
    EVENT_AFTER_YOUNG = 1 << 3, /* a full collection that began as a young one, in the same pause */
    EVENT_RELOCATION = 1 << 4,  /* a stall for an object to be moved, and not for memory */
    EVENT_RESTART = 1 << 5,     /* a mark between two runs of a JVM */
    EVENT_HELD_UP = 1 << 6,     /* `thread` kept the others waiting for this stop to begin */
    EVENT_LAST_DITCH = 1 << 7,  /* it cleared soft references, as metaspace was at its limit */
};

/* Details that stand for those flags. */
#define DETAIL_MIXED "Mixed"
#define DETAIL_CONCURRENT_START "Concurrent Start"
#define DETAIL_EVACUATION_FAILED "Evacuation Failure"
#define DETAIL_UPGRADED "upgraded to full"
#define DETAIL_AFTER_YOUNG "began as a young collection"
#define DETAIL_HELD_UP "held up by that thread"
#define EXIT_OOM_KILL "killed by the kernel: out of memory"
#define SAFEPOINT_AROUND_PAUSE "Around a pause"
/* Less than this is the JVM's ordinary bookkeeping, or a wait for the CPU. */
#define LEAST_AROUND_PAUSE 0.05
#define SAFEPOINT_OF_GC "GC operation" /* its cause says which */
#define GAP_IN_LOG "Log missing"
#define MARK_RESTART "JVM restarted"
#define MARK_OUT_OF_MEMORY "Out of memory"

struct event_type {
    uint8_t phase; /* an enum phase_class */
    uint8_t cause; /* an enum cause_class */
    uint8_t flags; /* of enum event_flag */
};

/* Of a pause's, phase's or cycle's name, or a word of `gc.phase`, in any letter case. */
enum phase_class phase_class_of(const char *name);
enum cause_class cause_class_of(const char *cause);

/* Lower-case words for exports, such as "mark-end" and "system-gc". Empty when unknown. */
const char *phase_class_name(enum phase_class phase);
const char *cause_class_name(enum cause_class cause);
