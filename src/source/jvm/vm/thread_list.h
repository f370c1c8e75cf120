/* Which JavaThreads exist. The JVM changes and frees its list while it is being read. */
#pragma once

#include "source/jvm/vm/vm.h"

enum { MAX_JAVA_THREADS = 1 << 17 };

struct addresses {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

struct thread_list {
    const struct reader *reader;
    uint64_t head;       /* the static that points to an array's header, or to the first thread */
    uint64_t count;      /* the static that counts the threads */
    int64_t next_offset; /* VM_NO_OFFSET when the list is an array */
    int64_t length_offset;
    int64_t array_offset;
    struct addresses sorted;  /* the latest list that held still */
    struct addresses settled; /* the same, in the JVM's order */
    struct addresses fresh;
    uint64_t marks[2]; /* what `head` and `count` held when they were last asked */
    struct batch batch;
};

/* False when the JVM exports no list. */
bool thread_list_open(struct thread_list *list, const struct vm *vm);
/* False when it would not hold still or makes no sense: `sorted` is then as it was. */
bool thread_list_read(struct thread_list *list);
/* One cheap read: whether the list looks as it did at the last call. */
bool thread_list_seems_unchanged(struct thread_list *list);
/* Its place in `sorted`, or NULL. */
const uint64_t *thread_list_find(const struct thread_list *list, uint64_t address);
void thread_list_free(struct thread_list *list);
