#include "source/proc/proc.h"

#include "base/file.h"
#include "base/memory.h"
#include "source/proc/cgroup.h"

#include <math.h>
#include <stdlib.h>

/* Seconds between looks while the group has no CPU limit, which can be set at any time. */
#define UNLIMITED_PERIOD 2.0

struct throttle {
    int fd;
    double time;
    double count;
    double read_at;
    double due;
};

static double throttled_time(int fd)
{
    const double microseconds = cgroup_number(fd, "throttled_usec");
    return round_to_microseconds(isnan(microseconds) ? cgroup_number(fd, "throttled_time") / 1e9
                                                     : microseconds / 1e6);
}

static void *open_source(const struct source_context *context, struct error *err)
{
    int fd = cgroup_open(context->process, "cpu", "cpu.stat", "cpu.stat");
    if (isnan(throttled_time(fd))) {
        file_close(&fd);
        error_set(err, "the process is in no cgroup with a CPU controller that can be read here");
        return NULL;
    }
    struct throttle *throttle = memory_alloc(1, sizeof *throttle);
    *throttle = (struct throttle){.fd = fd, .time = NAN, .count = NAN};
    return throttle;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct throttle *throttle = state;
    if (context->uptime < throttle->due) {
        return true;
    }
    const double time = throttled_time(throttle->fd);
    if (isnan(time)) {
        return error_set(err, "the process's cgroup is gone");
    }
    if (time != throttle->time) {
        const double count = cgroup_number(throttle->fd, "nr_throttled");
        if (time > throttle->time) {
            struct event event = event_make(EVENT_THROTTLE, "CPU throttled", throttle->read_at,
                                            round_to_microseconds(time - throttle->time));
            event.exact = false;
            event.span = round_to_milliseconds(context->uptime - throttle->read_at);
            event.count = count > throttle->count ? count - throttle->count : (double)NAN;
            frame_add_event(part, &event);
        }
        throttle->time = time;
        throttle->count = count;
    }
    frame_set(part, "cgroup.throttled.time", time);
    throttle->read_at = context->uptime;
    if (time == 0 && cgroup_number(throttle->fd, "nr_periods") == 0) {
        throttle->due = context->uptime + UNLIMITED_PERIOD;
    }
    return true;
}

static void close_source(void *state)
{
    struct throttle *throttle = state;
    file_close(&throttle->fd);
    free(throttle);
}

const struct source_ops throttle_source = {
    .name = "cgroup",
    .reads = "CPU throttling, from the cgroup",
    .light = true,
    .provides = (const char *const[]){"cgroup.throttled.time", NULL},
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
