/* Every process on this host that can be watched, sampled lightly on a thread of its own. */
#pragma once

#include "frame/frame.h"
#include "session/session.h"

#define HOST_DEFAULT_INTERVAL 2.0

/* One round of samples, good for the length of the call that shows it. */
struct host_round {
    const struct frame
        *frame; /* table `processes`, worst first; its uptime counts from the start */
    const struct frame *const *processes; /* of those that can be read */
    size_t process_count;
};

/* Called on the host's thread after each round. */
typedef void host_listener(const struct host_round *round, void *context);

struct host;

/* Of `options`, it uses the interval, the sources and the alerts, which must outlive it. */
struct host *host_start(const struct session_options *options, host_listener *listener,
                        void *context, struct error *err);
void host_stop(struct host *host);
