/* A source reads one thing and writes it into a frame of its own, which the sampler merges. */
#pragma once

#include "base/error.h"
#include "frame/patch.h"
#include "process/activity.h"
#include "source/lull.h"
#include "source/on_screen.h"
#include "source/runtime.h"

#include <stdbool.h>
#include <stdint.h>

/* What the user has asked for. Only a flag, or a key and a confirmation, sets one of these. */
enum request {
    REQUEST_READ_MEMORY = 1 << 0, /* on unless --no-memory */
    REQUEST_ATTACH = 1 << 1,
    REQUEST_COUNT_PACING = 1 << 2,
    REQUEST_AGENT = 1 << 3,
    REQUEST_BARRIERS = 1 << 4,
    REQUEST_NMT_DETAIL = 1 << 5,
    REQUEST_PUBLIC_NAMES = 1 << 6, /* on in `serve` unless --show-names */
    REQUEST_WALK = 1 << 7,         /* `classes` from every object, once */
    REQUEST_HOLDERS = 1 << 8,
    REQUEST_WHEN_FULL = 1 << 9, /* not once, but whenever the heap leaks or fills */
    REQUEST_STACKS = 1 << 10,   /* of all threads, even if nobody looks */
    REQUEST_FRAMES = 1 << 11,   /* and each whole, in the table `frames` */
};

struct libjvm_cache;

struct source_options {
    uint32_t requests;
    struct libjvm_cache *libraries; /* may be NULL; many samplers can share one */
    uint32_t agent_interval;        /* mean bytes between samples; 0 for the default */
    double interval;                /* between frames, in seconds; 0 when unknown */
    double look_back;               /* seconds of earlier events that are wanted; 0 for a few */
    bool show_secrets;
    bool any_process;   /* watch it even if it is no JVM and publishes nothing */
    bool patient;       /* the first frame waits for every source; a dashboard's does not */
    bool fresh_threads; /* their table is renewed in every frame, however many they are */
    bool counters_only; /* no source but the one that gives the raw counters */
    bool light;         /* only the sources that are cheap enough for a list of all processes */
};

/* `process`, `options` and `runtime` outlive the source; the rest is good for one call. */
struct source_context {
    const struct process *process;
    const struct source_options *options;
    struct runtime *runtime;
    uint32_t requests;   /* as they stand now */
    double uptime;       /* of this frame; it follows the monotonic clock */
    double clock_origin; /* where uptime is zero on that clock */
    double clock_lag;    /* to add to a time that the JVM gives, to make it an uptime */
    double lateness;     /* how long after `uptime` this source is read; it matters to a rate */
    bool last;           /* the process has exited: take what can still be read */
    uint32_t shown;      /* the tables on screen, by SHOWN_BIT */
    double idle_until;   /* if work has ended a lull: the uptime of its last frame. Else 0 */
    double kept_until;   /* the uptime of the frame before, if that was kept in a lull. Else 0 */
    bool is_idle;        /* for `keep_up`: no thread has worked, so nothing was even allocated */
    bool is_late;        /* `activity` and the CPU time in `stat` are those of an earlier frame */
    bool skips_threads;  /* this frame keeps its table `threads`, so a part's is not looked at */
    const struct thread_activity
        *activity;                   /* NULL for a background source, and where none is known */
    uint32_t wanted_sightings;       /* what the last frame's events called for, by SIGHTING_BIT */
    double shown_region;             /* the index of the one under a cursor; NaN for none */
    const struct process_stat *stat; /* as of this frame; the last one seen, once it has exited */
    const struct frame *upstream;    /* for this frame; empty unless its entry has `uses` */
    /* PACE_BACKGROUND: when to stop waiting, on the monotonic clock. It outlives the source. */
    const _Atomic double *give_up_at;
};

static inline bool source_shows(const struct source_context *context, enum shown_table table)
{
    return (context->shown & SHOWN_BIT(table)) != 0;
}

static inline bool source_is_due(const struct source_context *context, double due)
{
    return context->uptime >= due - (context->kept_until > 0 ? LULL_HASTE : EARLINESS);
}

enum source_pace {
    PACE_AT_ONCE,    /* in every frame from the first */
    PACE_DEFERRED,   /* slow to open, so it joins from the second frame */
    PACE_BACKGROUND, /* may block, so it has a thread; frames carry its latest part */
};

enum departure { DEPARTURE_UNKNOWN, DEPARTURE_ORDERLY, DEPARTURE_ABRUPT };

struct source_ops {
    const char *name;
    const char *reads; /* one phrase, for the `sources` table */
    enum source_pace pace;
    double period; /* least seconds between samples; 0 for every frame */
    bool light;
    uint32_t needs;      /* requests without which it stays off */
    const char *enabler; /* how to make those requests */
    /* Metrics and tables that get the reason as their note while this source fails. NULL ends. */
    const char *const *provides;

    /* While this says no, the source is neither run nor listed. NULL: it always applies. */
    bool (*applies)(const struct source_context *context);
    /* NULL: `err` says why. Tried again, less and less often, as a starting JVM may get there. */
    void *(*open)(const struct source_context *context, struct error *err);
    /*
     * For PACE_BACKGROUND, or NULL. False skips a turn without waking the source's thread. It is
     * called on the sampler's, between two samples, and must not block.
     */
    bool (*has_work)(void *state, const struct source_context *context);
    /*
     * Updates `part`, which keeps its values and tables from call to call and loses its events.
     * False: `err` says why, the part is cleared, and the source is sampled again when next due.
     */
    bool (*sample)(void *state, const struct source_context *context, struct frame *part,
                   struct error *err);
    /*
     * Asked after a sample, or NULL: until what uptime it can do without the next, should the
     * target only allocate. Its `period` is minded anyway.
     */
    double (*rests_until)(void *state, const struct source_context *context);
    /*
     * Called in place of `sample` in a lull, or NULL. It notes what moves even then; the frame gets
     * that later. False when more has changed, and all is to be sampled.
     */
    bool (*keep_up)(void *state, const struct source_context *context, struct patch *patch);
    /* How the process ended, by what it left behind. May be NULL. */
    enum departure (*departure)(const void *state);
    void (*close)(void *state);
};

enum { MOST_USES = 4 };

/* A source in a runtime's table. Of two that give a value equally well, the later row wins. */
struct source_entry {
    const struct source_ops *ops;
    /* The earlier rows whose results it takes, from `upstream` or from the runtime. */
    const struct source_ops *uses[MOST_USES];
    bool announces;        /* the user is told, once, when it does not work */
    bool identifies;       /* tried on opening, in order, until one shows that there is a target */
    const char *stands_in; /* while it works, this replaces the remedy for the first that it uses */
};
