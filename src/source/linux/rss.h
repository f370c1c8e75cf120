/*
 * The RSS with each page counted once. ZGC without generations maps its heap three times, and the
 * kernel counts a page once for each address that it has been used at.
 */
#pragma once

#include "base/buffer.h"
#include "frame/value.h"
#include "process/process.h"

/* ZGC maps its heap in pieces of this size. */
#define HEAP_GRANULE (UINT64_C(2) << 20)

enum aliasing { ALIASING_UNSEEN, ALIASING_NONE, ALIASING_COUNTED, ALIASING_UNKNOWN };

/* Zero-initialised, it is ready. */
struct rss_meter {
    enum aliasing aliasing;
    double looked_at;  /* the process's age */
    double cost;       /* CPU seconds, of a glance */
    double whole_due;  /* the age from which a count that is no glance may be afforded */
    double paid_until; /* on the boot clock: when the budget has earned all counts so far */
    double latest;     /* the last RSS that was not stale */
    bool is_glance;    /* at a few granules, as the heap was changing anyway */
    bool is_sample;    /* only a part of the heap was counted */
    bool is_on_disk;   /* the kernel counts the heap with the files, not as shared memory */
    /* In bytes, as of then: the kernel's count that holds the heap, and the heap's part in it. */
    double pool;
    double mapped;
    double once;
    double counted; /* granules */
    struct buffer status;
};

struct rss {
    double bytes;
    enum quality quality;
    const char *note; /* NULL when it is exact */
};

/* `kernels` is the RSS as the kernel gives it. Now and then this takes up to some milliseconds. */
struct rss rss_measure(struct rss_meter *meter, const struct process *process, double kernels);
void rss_meter_free(struct rss_meter *meter);

/* From the text of /proc/PID/status alone. NaN when it may count a heap more than once. */
double rss_if_certain(const char *status);
