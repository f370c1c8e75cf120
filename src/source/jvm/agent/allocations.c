#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/agent/agent_library.h"
#include "source/jvm/agent/agent_link.h"
#include "source/jvm/agent/profile.h"
#include "source/jvm/sources.h"
#include "source/poller.h"

#include <math.h>
#include <stdlib.h>

#define TABLE_PERIOD 0.5
#define DRAIN_PERIOD 0.04

/* Its own thread empties the agent's ring, however far apart the frames are. */
struct allocations {
    struct agent_link link;
    uint32_t interval;
    struct poller poller;
    bool has_published;
    struct profile *profile;
};

static void drain(void *profile, double uptime)
{
    (void)uptime;
    profile_drain(profile);
}

static bool reach_agent(struct agent_link *link, const struct source_context *context,
                        const struct attach_target *target, struct error *err)
{
    const char *version = frame_text(context->upstream, "jvm.version");
    if (version != NULL && text_starts_with(version, "1.")) {
        return agent_refuse_old_jdk(err);
    }
    enum link_result result = agent_link_open(link, LINK_SAMPLING, context->process, err);
    if (result != LINK_NO_AGENT) {
        return result == LINK_OPEN;
    }
    if (!agent_library_load(target, err)) {
        return false;
    }
    result = agent_link_open(link, LINK_SAMPLING, context->process, err);
    return result == LINK_NO_AGENT ? error_set(err, "the agent was loaded, but shares no memory")
                                   : result == LINK_OPEN;
}

static void *open_allocations(const struct source_context *context, struct error *err)
{
    struct allocations *allocations = memory_alloc(1, sizeof *allocations);
    const uint32_t chosen = context->options->agent_interval;
    allocations->link.fd = -1;
    allocations->interval = chosen != 0 ? chosen : AGENT_DEFAULT_INTERVAL;
    const struct attach_target target = attach_target_of_source(context);
    agent_library_sweep(context->process, temp_folder_for_commands(&target.temp));
    if (reach_agent(&allocations->link, context, &target, err) &&
        agent_link_start_sampling(&allocations->link, &target, allocations->interval, err)) {
        struct agent_memory *memory = allocations->link.memory;
        allocations->profile = profile_new(&memory->sampling, clock_monotonic());
        poller_init(&allocations->poller, drain, allocations->profile, DRAIN_PERIOD, 1);
        return allocations;
    }
    agent_link_close(&allocations->link);
    free(allocations);
    return NULL;
}

static bool sample_allocations(void *state, const struct source_context *context,
                               struct frame *part, struct error *err)
{
    (void)err;
    struct allocations *allocations = state;
    poller_lock(&allocations->poller);
    poller_run_for(&allocations->poller, context->uptime, INFINITY);
    profile_drain(allocations->profile);
    profile_publish(allocations->profile, clock_monotonic(), part);
    /* The first time, the frame is from before the agent was loaded. */
    if (allocations->has_published) {
        profile_check(allocations->profile, context->upstream, part);
    }
    allocations->has_published = true;
    poller_unlock(&allocations->poller);
    frame_set(part, "agent.interval", allocations->interval);
    return true;
}

static void close_allocations(void *state)
{
    struct allocations *allocations = state;
    poller_stop(&allocations->poller);
    profile_free(allocations->profile);
    agent_link_close(&allocations->link);
    free(allocations);
}

const struct source_ops agent_source = {
    .name = "agent",
    .reads = "samples of what is allocated, from inside the JVM",
    .pace = PACE_BACKGROUND,
    .period = TABLE_PERIOD,
    .needs = REQUEST_AGENT,
    .enabler = "use --agent, or press A while the JVM runs",
    .provides = (const char *const[]){"sites", NULL},
    .open = open_allocations,
    .sample = sample_allocations,
    .close = close_allocations,
};
