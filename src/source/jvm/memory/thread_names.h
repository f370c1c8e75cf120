/* What a thread's java.lang.Thread says: its full name and its state. */
#pragma once

#include "source/jvm/memory/hotspot.h"
#include "source/jvm/vm/objects.h"

enum { THREAD_NAME_SIZE = 96 };

enum { NAMES_AT_ONCE = 64 };

struct thread_names {
    const struct reader *reader;
    struct objects objects;
    bool behind_handle;
    uint64_t string_class;
    int64_t object_offset; /* in a JavaThread */
    int64_t owner_offset;  /* from here on, in Java objects */
    int64_t name_offset;
    int64_t blocker_offset;
    int64_t holder_offset; /* VM_NO_OFFSET when the Thread holds its status itself */
    int64_t status_offset;
    int64_t value_offset;
    int64_t coder_offset; /* VM_NO_OFFSET when all strings are UTF-16 */
    uint64_t array_class; /* of a string's characters; 0 until one has been met */
    int64_t data_offset;  /* in such an array */
    struct batch batch;
};

/* A collection may have moved the objects, so either answer may be missing. */
struct thread_description {
    uint64_t address;            /* of the JavaThread: the caller sets it */
    char name[THREAD_NAME_SIZE]; /* empty when unknown */
    const char *state;           /* NULL when unknown */
    bool is_timed;               /* it waits with a time-out */
    uint64_t blocker;            /* the object that it is parked for; 0 for none */
    uint64_t next;               /* the object that is to be read next */
    uint64_t status_holder;
    bool wide;
    size_t length;
};

void thread_names_open(struct thread_names *names, const struct vm *vm,
                       const struct objects *objects);
/* Up to NAMES_AT_ONCE threads, in a few system calls. */
void thread_names_read(struct thread_names *names, struct thread_description *threads,
                       size_t count);
/* The name of a java.lang.Thread, which may be a virtual one; empty when it has none. */
void thread_names_read_object(struct thread_names *names, uint64_t object,
                              char name[THREAD_NAME_SIZE]);
void thread_names_free(struct thread_names *names);

/* A Java string's Latin-1 or UTF-16 bytes as safe UTF-8, cut to `size`. */
void java_string_decode(struct cursor bytes, bool wide, char *text, size_t size);
