/* Reads the Java stack of a thread that is not running Java code, while the JVM goes on. */
#pragma once

#include "source/jvm/stacks/code_cache.h"
#include "source/jvm/stacks/roster.h"

enum { MOST_FRAMES = 1024 };

enum walk_result {
    WALK_WHOLE,
    WALK_CUT,     /* the frames are right, and there are more */
    WALK_RUNNING, /* it runs Java code, or did not hold still */
};

struct stack_walker {
    struct roster *roster;
    struct methods methods;
    struct code_cache code;
    struct range interpreter;
    uint64_t call_stub_return;
    int64_t wrapper_slot, wrapper_anchor, bytecode_slot;
    uint64_t epoch; /* in which the methods were read */
    struct batch copies, checks;

    /* The last walk, innermost first: indexes into `methods.places`, good until the next. */
    int32_t places[MOST_FRAMES];
    size_t count;
    size_t compiled[MOST_FRAMES]; /* the sites that it relied on */
    size_t compiled_count;
};

/* It must stay where it is, and `roster` outlive it. */
bool stack_walker_open(struct stack_walker *walker, struct roster *roster, struct error *err);
void stack_walker_free(struct stack_walker *walker);

/* Call it before each round of walks. */
void stack_walker_begin(struct stack_walker *walker);
/* From the anchor that was last read; the thread's fields are read again if it has moved. */
enum walk_result stack_walker_walk(struct stack_walker *walker, struct watched_thread *thread);
/* The last walk as a stack of frame/stack.h. */
uint32_t stack_walker_intern(const struct stack_walker *walker, enum walk_result result);
/* Both of those. NO_STACK when it is running. */
uint32_t stack_walker_read(struct stack_walker *walker, struct watched_thread *thread);

/* The slot that holds the innermost frame's Method, if the interpreter runs that; else 0. */
uint64_t stack_walker_method_slot(const struct stack_walker *walker, const struct anchor *anchor);
/* A cheap and unchecked guess at that frame. `method` is what the slot held. */
enum method_kind stack_walker_guess_top(struct stack_walker *walker, const struct anchor *anchor,
                                        uint64_t method);
