/* The inside of a trace, for the files that carry it out. */
#pragma once

#include "source/jvm/objects/block_cache.h"
#include "source/jvm/objects/heap_trace.h"
#include "source/jvm/objects/visited.h"

/* On a reference that needs no looking up in ZGC's forwarding tables. */
#define IS_ADDRESS (UINT64_C(1) << 63)
/* On such an address, once ZGC has begun to empty its page. */
#define IS_LEAVING (IS_ADDRESS | 1)

struct pending_reference {
    uint64_t reference;
    uint64_t holder; /* the object that it was read from; 0 for none, or one that has moved */
    struct path_step step;
    uint32_t next_index; /* above 0, the rest of an array, whose own node is `node` */
    uint32_t node;       /* while it waits among the locals, its rank */
    bool is_doubtful;    /* its object may have moved, so its holder is asked again */
};

/* The most in any queue but the main one. */
enum { MOST_DEFERRED = 1 << 17 };

struct reference_queue {
    struct pending_reference *items;
    size_t head;
    size_t count;
    size_t capacity;
};

/* A dry run from each word of the stacks in turn, which charges nothing. */
struct scout {
    struct visited visited;
    struct key_map ranks; /* by the address that a word stands for */
    uint32_t rank;        /* of the words that it meets now; 0 outside a dry run */
    uint64_t origin;
    bool has_returned; /* to the origin */
    bool is_spent;     /* it meets nothing more */
};

struct tracer {
    struct heap_trace *trace;
    struct heap_probe *probe;
    struct scan_progress *progress;
    double expected_bytes;
    struct block_cache heap;
    struct block_cache tables;    /* ZGC's */
    struct forwarding forwarding; /* reads through those */
    struct visited visited;
    struct reference_queue queue;
    struct reference_queue soft;   /* followed once that is empty */
    struct reference_queue parked; /* words of virtual threads' stacks, which join the locals */
    struct reference_queue locals;
    struct reference_queue moving; /* their objects are on ZGC's way to another place */
    struct scout scout;
    uint64_t fetches_checked;
    double checked_at;       /* for a collection */
    double refresh_due;      /* for a reference that lies in no region that is known */
    double waited;           /* for ZGC to move objects */
    bool has_waited_in_vain; /* in this relocation, so what has not moved by now is dead */
    /* The regions as they were, and ZGC's record of moves out of each, by its address. */
    struct region *regions_before;
    size_t regions_before_capacity;
    struct key_map records;
    bool knows_records;
    struct key_map new_records; /* those that the last refresh found */
    struct span *changed;
    size_t changed_count;
    size_t changed_capacity;
};

/* trace_queue.c */
void tracer_push(struct tracer *tracer, struct reference_queue *queue,
                 struct pending_reference pending);
/* As they were, into the main queue. */
void tracer_put_back(struct tracer *tracer, const struct pending_reference *taken, size_t count);
/* Queues the references in `count` adjacent fields, from `step.offset` of the object at `holder`.
 */
void tracer_push_fields(struct tracer *tracer, struct reference_queue *queue, uint64_t holder,
                        struct path_step step, size_t count);
/* Those that its class's oop maps name. */
void tracer_push_instance(struct tracer *tracer, uint64_t address, uint32_t class, uint32_t node);
/* Queues each word of a stack that could be a reference. */
void tracer_push_stack(struct tracer *tracer, struct reference_queue *queue,
                       const struct reader *reader, struct span stack, uint32_t node);
void tracer_charge(struct tracer *tracer, uint32_t node, struct known_class *class, uint64_t size);
/* A full-width reference, from what a field holds. */
uint64_t tracer_widen(const struct tracer *tracer, uint64_t field);

/* trace_objects.c */
/* A colour of ZGC's tells where an object is for one cycle only, and a queue can take longer. So
 * this makes an address of it, unless the object is still on its way. */
uint64_t tracer_pin(struct tracer *tracer, uint64_t reference);
/* An address in the heap; 0 for null, or when ZGC's tables do not tell yet. */
uint64_t tracer_resolve(struct tracer *tracer, uint64_t reference);
/* Reads the header of the object there, or of its copy, and returns its address. 0: it is none. */
uint64_t tracer_settle(struct tracer *tracer, uint64_t address, uint8_t header[HEADER_ROOM]);

/* trace_repair.c */
/* Reads the regions anew, and forgets the visits to those that have been emptied. */
void tracer_refresh(struct tracer *tracer);
/* False when what was just read may be void, which takes a refresh. */
bool tracer_is_in_step(struct tracer *tracer);
/* True when a collection has got further, after which what was read since the last call is void. */
bool tracer_follow_collector(struct tracer *tracer);

/* trace_moves.c */
/* What its field holds now, if the reference is in doubt. */
uint64_t tracer_latest_reference(struct tracer *tracer, const struct pending_reference *pending);
/* Sleeps a moment, for ZGC to move what has been awaited `since` then. False: it never will. */
bool tracer_waits_on(struct tracer *tracer, double since);
/* Until some of `moving` are back in the queue, or all are given up. */
void tracer_await_moves(struct tracer *tracer);

/* trace_roots.c */
void tracer_push_threads(struct tracer *tracer, struct key_map *nodes);
/* Their static fields, or else their own. `node` is that of all mirrors. */
void tracer_push_mirrors(struct tracer *tracer, uint32_t node, bool statics);
void tracer_push_constants(struct tracer *tracer, uint32_t node);
void tracer_push_locals(struct tracer *tracer, const struct key_map *nodes);

/* trace_visits.c */
void tracer_drain(struct tracer *tracer);
void tracer_drain_with_soft(struct tracer *tracer);

/* trace_locals.c */
/* `nodes` has each thread's. */
void tracer_follow_locals(struct tracer *tracer, const struct key_map *nodes);

static inline bool tracer_goes_on(const struct tracer *tracer)
{
    return !tracer->trace->is_aborted && !tracer->progress->is_cancelled;
}
