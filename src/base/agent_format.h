/*
 * The memory that the agent shares with heaptop: a sealed memfd, so that neither side can shrink it
 * under the other, and no write waits for a disk. Neither side trusts what it finds there.
 *
 * A watcher takes a write lock on the file, sets `interval`, raises `request` and wakes that futex.
 * The agent sets `verdict`, then `answer`, and samples for as long as the lock is held.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Any change to this file needs a new number: a JVM keeps its agent while heaptop is upgraded. */
#define AGENT_MEMORY_NAME "heaptop-agent-2"
#define AGENT_BARRIERS_NAME "heaptop-barriers-1" /* holds a struct agent_barriers */
/* A JVM that starts with the library in such a folder holds a shared flock on the folder. */
#define AGENT_FOLDER_PREFIX "heaptop-agent-"
/*
 * Options of -agentpath, joined by commas. With none, the agent gets ready to sample; with
 * only another word, it just serves heaptop.Probe.
 */
#define AGENT_BARRIERS_OPTION "barriers"
#define AGENT_SAMPLING_OPTION "sampling"

enum {
    AGENT_RING_SIZE = 4096,
    AGENT_MAX_DEPTH = 128,
    AGENT_CLASS_SIZE = 192,
    AGENT_THREAD_SIZE = 64,
    AGENT_NAMES_SIZE = 6 << 20,
    AGENT_NAME_SIZE = 320,
    AGENT_MAX_TRACKED = 1 << 16,
    AGENT_MAX_THREADS = 4096,
    AGENT_COUNTED_THREADS = 1 << 14,
    AGENT_POOLS = 128,    /* the last takes all that come too late for one */
    AGENT_PAGE = 1 << 16, /* the largest page size of any platform */

    AGENT_LEAST_INTERVAL = 1 << 10,
    AGENT_JVM_INTERVAL = 512 << 10, /* what a JVM starts with */
    AGENT_GREATEST_INTERVAL = 1 << 30,
};

enum agent_verdict {
    VERDICT_SAMPLING,
    VERDICT_TOO_OLD,
    VERDICT_SAMPLER_TAKEN,
    VERDICT_FAILED,
};

struct agent_sample {
    _Atomic uint64_t ready; /* its ticket + 1, once the rest is written */
    uint64_t size;
    double weight;      /* the bytes that it would stand for, were the JVM's sampler fair */
    uint64_t serial;    /* of the thread or carrier; 0 when its bytes are not counted */
    uint64_t allocated; /* that thread's count, this object included */
    uint64_t pool;      /* threads whose names differ only in their last number */
    uint32_t tracked;   /* its index in `tracked`, or AGENT_MAX_TRACKED for none */
    uint32_t depth;     /* above AGENT_MAX_DEPTH when the stack is deeper */
    char signature[AGENT_CLASS_SIZE];
    char thread[AGENT_THREAD_SIZE];
    uint32_t frames[AGENT_MAX_DEPTH]; /* innermost first; offsets in `names`, 0 for unknown */
};

/* It lies at its serial modulo AGENT_COUNTED_THREADS. */
struct agent_thread {
    _Atomic uint64_t serial;
    _Atomic uint64_t allocated; /* exact bytes since sampling began, less `dropped_bytes` */
    _Atomic uint32_t has_ended;
};

/* Emptied each time that sampling stops. */
struct agent_sampling {
    _Atomic uint64_t read; /* tickets below this are free again; the watcher writes it */
    _Atomic uint64_t dropped;
    _Atomic uint64_t dropped_bytes;
    _Atomic uint64_t pools[AGENT_POOLS]; /* the sum of their threads' counts, ended ones too */
    _Atomic uint32_t interval;
    _Atomic uint32_t has_collected;
    struct agent_thread threads[AGENT_COUNTED_THREADS];
    struct agent_sample ring[AGENT_RING_SIZE];
    /* The ticket + 1 of a sample that has survived a collection and is alive; else 0. */
    _Atomic uint64_t tracked[AGENT_MAX_TRACKED];
    char names[AGENT_NAMES_SIZE]; /* "java.util.Arrays.copyOf:3537", each ending in a NUL */
};

enum barrier_state {
    BARRIERS_OFF,
    BARRIERS_COUNTED,
    BARRIERS_GENERATIONAL,   /* slow paths alone */
    BARRIERS_COPIES_UNKNOWN, /* slow paths alone */
    BARRIERS_OTHER_COLLECTOR,
    BARRIERS_OTHER_MACHINE,
    BARRIERS_NO_SYMBOLS,
    BARRIERS_UNRECOGNISED,
    BARRIERS_PROTECTED,
    BARRIERS_LIMIT,
};

enum barrier_figure {
    BARRIER_SLOW,
    BARRIER_COPIES,
    BARRIER_COPIED_BYTES,
    BARRIER_ABANDONED_COPIES,
    BARRIER_ABANDONED_BYTES,
    BARRIER_FIGURES,
};

/* Only its thread writes it. The next thread counts on, so that the sum of all never falls. */
struct barrier_counters {
    _Alignas(128) _Atomic uint32_t tid; /* in the JVM's pid namespace; 0 while free */
    _Atomic uint64_t totals[BARRIER_FIGURES];
    _Atomic uint64_t inherited[BARRIER_FIGURES];
};

struct agent_barriers {
    _Atomic uint32_t state;
    _Atomic uint32_t overflowed; /* some thread found no free counters */
    _Atomic uint32_t used;       /* counters from here on have never had a thread */
    struct barrier_counters threads[AGENT_MAX_THREADS];
};

struct agent_memory {
    union {
        struct agent_sampling sampling; /* in pages of its own, which can be given back */
        char pages[(sizeof(struct agent_sampling) / AGENT_PAGE + 1) * AGENT_PAGE];
    };
    _Atomic uint32_t request;
    _Atomic uint32_t interval;
    _Atomic uint32_t answer;
    _Atomic uint32_t verdict;
};
