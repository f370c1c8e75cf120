/* The memory that a JVM's agent shares. All of it is untrusted, and may change at any time. */
#pragma once

#include "base/agent_format.h"
#include "source/jvm/attach/client.h"

enum link_kind { LINK_SAMPLING, LINK_BARRIERS };

struct agent_link {
    int fd;
    enum link_kind kind;
    void *memory; /* a struct agent_memory, or a struct agent_barriers */
};

enum link_result {
    LINK_OPEN,
    LINK_NO_AGENT,
    LINK_FAILED, /* `err` says why */
};

enum link_result agent_link_open(struct agent_link *link, enum link_kind kind,
                                 const struct process *process, struct error *err);
/* Has the agent sample until the link closes or heaptop ends. It waits for the answer. */
bool agent_link_start_sampling(const struct agent_link *link, const struct attach_target *target,
                               uint32_t interval, struct error *err);
void agent_link_close(struct agent_link *link);

/* Sets `err` to say that the JDK has no sampler, and returns false. */
bool agent_refuse_old_jdk(struct error *err);
