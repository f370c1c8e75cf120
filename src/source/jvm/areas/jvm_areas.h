/*
 * Where a JVM keeps its areas, and the lists in it that tell of those that come and go. Once found,
 * landmarks never change and need no struct vm, so another thread may use them.
 */
#pragma once

#include "source/jvm/nmt/nmt_memory.h"
#include "source/jvm/vm/thread_list.h"
#include "source/source.h"

struct metaspace_list {
    uint64_t holder;   /* a static; 0 when unknown */
    bool in_a_context; /* the static points to a context, which points to the list */
};

struct landmarks {
    struct reader reader;
    struct claims fixed;
    struct claims untracked; /* fixed ones that NMT may lack */
    struct metaspace_list metaspace;
    struct metaspace_list class_space;
    struct thread_list threads; /* never read: it is copied into each scratch */
    bool has_threads;
    int64_t stack_base;
    int64_t stack_size;
    struct nmt_layout nmt;
    bool has_nmt;
};

/* One thread's working memory. Zero-initialised, it is ready. */
struct landmark_scratch {
    struct thread_list threads;
    struct batch batch;
};

/* Fills the empty `claims` as things stand now. True when they are the regions that NMT tracks. */
bool landmarks_claim(const struct landmarks *landmarks, struct landmark_scratch *scratch,
                     struct claims *claims);
void landmark_scratch_free(struct landmark_scratch *scratch);

/* The JVM that the memory source has open, for the sampler's thread alone. NULL: `err` says why. */
const struct vm *landmarks_vm(const struct source_context *context, struct error *err);

extern const struct source_ops landmarks_source;
