/* The Java threads whose stacks are read, and what their JavaThreads last said. */
#pragma once

#include "source/jvm/memory/threads.h"

/* Where a thread left Java code. Its `sp` is 0 while it runs that. */
struct anchor {
    uint64_t sp, pc, fp;
};

enum wait_reason {
    WAIT_NONE,
    WAIT_PACING,
    WAIT_ALLOCATION_STALL,
    WAIT_ALLOCATION_FAILURE,
    WAIT_GC_LOCKER,
    WAIT_SYSTEM_GC,
    WAIT_REASON_LIMIT,
};

/* What polling has seen a thread wait for. */
struct polled_wait {
    enum wait_reason reason;
    uint32_t stack;
    uint64_t sp;
    double start;
    double seen_at;
};

enum { LOCK_NAME_SIZE = 160 };

struct lock_wait {
    uint64_t lock; /* a monitor or an object; 0 when it waits for none */
    bool is_monitor;
    bool is_deadlocked;
    bool is_timed;  /* known only of one that is in a circle */
    uint64_t owner; /* a JavaThread; 0 when unknown, or none carries the owner */
    uint64_t sp;
    unsigned looks; /* in a row that found it just so */
    char class[LOCK_NAME_SIZE];
    char owner_name[THREAD_NAME_SIZE];
};

struct watched_thread {
    uint64_t address;
    pid_t tid;
    pid_t inner_tid;
    uint64_t os_thread;
    uint64_t tid_address; /* while that holds `inner_tid`, no other thread has taken its place */
    char name[THREAD_NAME_SIZE];
    bool is_read; /* the fields from here to `mounted` are as of the last reading */
    enum { THREAD_RUNS, THREAD_IN_NATIVE, THREAD_BLOCKED } mode;
    struct anchor anchor;
    struct range stack_range;
    uint64_t pending_monitor, waiting_monitor, owner_id;
    uint64_t own_handle, mounted; /* of its java.lang.Thread, and of the one that runs on it */
    bool says_blocked;            /* Java's state, up to a second old */

    struct polled_wait wait;
    uint64_t last_stall; /* the JVM's stamp of its latest stall that was seen */
    uint64_t stall_node; /* and where in the stack that one was queued */
    struct lock_wait lock;
    char virtual_name[THREAD_NAME_SIZE];
    uint32_t stack; /* NO_STACK when it has not been read, or has no Java frame */
    double stack_read_at;
    struct anchor stack_anchor; /* that it was read from */
};

struct roster_layout {
    int64_t os_thread, state, anchor, sp, pc, fp, stack_base, stack_size;
    int64_t pending_monitor, waiting_monitor, owner_id, own_handle, mounted;
    int64_t first;
    size_t size;
    uint64_t in_native, blocked, starting;
};

struct roster {
    const struct vm *vm;
    struct roster_layout layout;
    struct watched_thread *items; /* by address */
    size_t count, capacity;
    struct batch batch;
};

bool roster_open(struct roster *roster, const struct vm *vm);
void roster_free(struct roster *roster);
/* Takes the threads, and their names, from the memory source. */
void roster_follow(struct roster *roster, const struct threads *threads);

void roster_read(struct roster *roster, struct watched_thread *first, size_t count);
/* Whether every waiter and owner stands where it was last read, and has for a few looks. */
bool roster_waits_stand(struct roster *roster);
struct watched_thread *roster_find(const struct roster *roster, uint64_t address);
/* The thread in whose stack the address lies, or NULL. */
struct watched_thread *roster_find_by_stack(struct roster *roster, uint64_t address);
/* From the bytes of a JavaFrameAnchor. */
struct anchor roster_anchor(const struct roster_layout *layout, struct cursor bytes);
