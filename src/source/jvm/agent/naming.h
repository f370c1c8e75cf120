/* From the JVM's spelling of a sample to the names of its site. */
#pragma once

#include "base/text.h"
#include "source/jvm/agent/sites.h"

struct naming {
    char class[AGENT_CLASS_SIZE + 64];
    char thread[AGENT_THREAD_SIZE];
    char place[AGENT_NAME_SIZE];
    char stack[TEXT_MAX_SIZE];
};

/* `sample` is a private copy, and `names` the agent's. The result points into `naming`. */
struct site_names naming_of_sample(struct naming *naming, const struct agent_sample *sample,
                                   const char *names);
