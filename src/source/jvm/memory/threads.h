/* Follows the Java threads from sample to sample: who they are, and what each has allocated. */
#pragma once

#include "process/activity.h"
#include "source/jvm/memory/pacing.h"
#include "source/jvm/memory/thread_ids.h"
#include "source/jvm/memory/thread_names.h"
#include "source/jvm/vm/thread_list.h"
#include "source/rate.h"

/* A live Java thread. One that ends may leave its address to another, so key by `tid` too. */
struct java_thread {
    uint64_t address;            /* of its JavaThread */
    pid_t tid;                   /* on the host */
    char name[THREAD_NAME_SIZE]; /* safe to print; empty when unknown */
    uint64_t paced_time_address; /* of a double, in seconds; 0 when the JVM has no pacer */
    double paced_time;           /* the total, across the JVM's resets; NaN when unknown */
    double paced_reading;        /* what that double held, at the reading that gave the total */
};

struct tracked_thread {
    struct java_thread known; /* its `tid` is 0 until the thread has been identified */
    uint64_t os_thread;
    pid_t inner_tid;
    uint64_t vm_state;
    bool ending; /* the JVM may already count its bytes among those of ended threads */
    double allocated;
    double leap; /* a much higher reading that has yet to be confirmed; else NaN */
    double evacuated;
    uint64_t evacuation_buffer;
    struct paced_time paced;
    struct rate rate;
    double told_total, told_rate; /* in its row, as of the last frame */
    size_t row;                   /* where a merged frame last had it */
    const char *state;
    uint64_t blocker; /* the object that it was parked for, when it was last described */
    bool is_restless;
    bool due;               /* if it is chosen: to be read in full and described */
    unsigned descriptions;  /* so far, up to FIRST_DESCRIPTIONS */
    uint32_t proposed_name; /* a hash of a new name that has been seen once */
};

/* Offsets in a JavaThread, but for `tid`, which is in its OSThread. */
struct thread_layout {
    int64_t os_thread;
    int64_t tid;
    int64_t vm_state;
    int64_t terminated;
    int64_t allocated;
    int64_t buffer_start;
    int64_t buffer_top;
    size_t size;      /* enough for all of them */
    size_t head_size; /* enough for those that change as it allocates */
    uint64_t not_terminated;
    bool has_buffers;
    uint64_t starting;
    uint64_t in_native;
    uint64_t blocked;
};

/* What threads had done when they were last seen, summed over those that have ended since. */
struct ended_threads {
    double allocated;
    double paced;
    double evacuated;
};

struct threads {
    const struct vm *vm;
    const struct process *process;
    struct thread_layout layout;
    struct pacing_layout pacing;
    uint64_t exited_address;
    struct thread_list list;
    struct thread_ids ids;
    struct thread_names names;
    struct batch glances;
    struct batch details;
    struct tracked_thread *items; /* by address */
    size_t count;
    size_t capacity;
    struct tracked_thread **chosen; /* those that this sample has read */
    size_t chosen_count;
    size_t chosen_capacity;
    size_t restless_count; /* they are the first of the chosen */
    uint64_t epoch;        /* of the activity that the last sample knew */
    bool is_whole;         /* so is what is known of each, if it has not run since */
    uint64_t sweeps;       /* over all threads, so far */
    double swept_at;
    size_t next_described;
    size_t left_to_describe; /* until all have been, since one that is not restless last ran */
    double next_turn;        /* to read those */
    unsigned short seed[3];
    struct ended_threads ended;
    double resting;     /* allocated by those that are not chosen */
    double exited;      /* the JVM's sum for all ended threads; NaN when it keeps none */
    double allocated;   /* by all threads ever; NaN until a list has held still */
    bool lacks_names;   /* that a collection was moving; they are read again in the next sample */
    bool pacing_resets; /* so paced times are lower bounds */
    struct rate rate;
    double describe_period; /* seconds between readings of names and states */
};

bool threads_open(struct threads *threads, const struct vm *vm, const struct objects *objects,
                  const struct process *process, struct error *err);
/* `activity` may be NULL. */
void threads_read(struct threads *threads, const struct thread_activity *activity, double uptime);
/* When more than threads_read_growth is due. */
double threads_rest_until(const struct threads *threads);
/* What they have allocated, where none has begun or ended. False if one has, or was paced. */
bool threads_read_growth(struct threads *threads, const struct thread_activity *activity,
                         double uptime);
/* Of all that were seen, also those that have ended. */
double threads_paced_time(const struct threads *threads);
void threads_free(struct threads *threads);

/* They have stood still until then, as in rate_rest. */
void threads_rest(struct threads *threads, double until);
/* Gives the totals over the threads, and their table. */
void threads_publish(struct threads *threads, double uptime, bool with_table, struct frame *part);
/* Notes their allocation for the next frame. False if that takes more than a patch. */
bool threads_patch(struct threads *threads, double uptime, struct patch *patch);
