/* Time for which a CPU quota, of the process's cgroup or of one above it, held its threads back. */
#include "source/linux/linux.h"

#include "base/file.h"
#include "base/memory.h"
#include "process/cgroup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds between looks for quotas, which can be set at any time. */
#define SEARCH_PERIOD 2.0
/* The longest period that a quota can have. The kernel counts a wait only when it is over. */
#define LONGEST_WAIT 1.0

enum { MAX_LEVELS = 16 };

/* What a cpu.stat says. */
struct throttling {
    double time; /* summed over the CPUs */
    double count;
};

/* A group on the way from the process's own to the top. */
struct level {
    int fd;       /* -1 while it has no quota */
    double quota; /* seconds; NaN when unknown */
    double period;
    struct throttling seen;
};

struct throttle {
    struct cgroup group;
    struct level levels[MAX_LEVELS];
    double search_due;
    double read_at;
    double total;
    double shown;  /* follows `total`, but never faster than the clock */
    double untold; /* what no event has had room for yet */
    double told_until;
};

static struct throttling parse_throttling(const char *text)
{
    const double microseconds = cgroup_number_in(text, "throttled_usec");
    return (struct throttling){isnan(microseconds) ? cgroup_number_in(text, "throttled_time") / 1e9
                                                   : microseconds / 1e6,
                               cgroup_number_in(text, "nr_throttled")};
}

static void read_quota(const struct cgroup *group, struct level *level)
{
    char text[CGROUP_FILE_SIZE];
    cgroup_read(group, group->unified ? "cpu.max" : "cpu.cfs_quota_us", text);
    level->quota = cgroup_number_in(text, NULL) / 1e6;
    const char *period =
        group->unified ? strchr(text, ' ') : cgroup_read(group, "cpu.cfs_period_us", text);
    level->period = cgroup_number_in(period != NULL ? period : "", NULL) / 1e6;
}

/*
 * The kernel adds up the waits of all CPUs, which wait side by side. In a period that ends in a
 * wait, the CPUs first ran for the quota and then waited, so both together tell their number.
 */
static double time_on_the_clock(const struct level *level, struct throttling growth)
{
    const double cpus = (growth.time / fmax(growth.count, 1) + level->quota) / level->period;
    return growth.time / fmax(cpus, 1);
}

static void close_levels(struct throttle *throttle)
{
    for (size_t i = 0; i < MAX_LEVELS; i++) {
        file_close(&throttle->levels[i].fd);
    }
}

/* Leaves it open if the group was ever held to a quota. False if the file does not count that. */
static bool open_level(const struct cgroup *group, const char *name, struct level *level)
{
    char text[CGROUP_FILE_SIZE];
    level->fd = cgroup_open_file(group, name);
    const double time = parse_throttling(cgroup_read_fd(level->fd, text)).time;
    if (time > 0 || cgroup_number_in(text, "nr_periods") > 0) {
        read_quota(group, level);
    } else {
        file_close(&level->fd);
    }
    return !isnan(time);
}

/* False when no group counts throttling. */
static bool open_levels(struct throttle *throttle)
{
    struct cgroup group = throttle->group;
    bool counts = false;
    bool has_quota = false;
    size_t depth = 0;
    close_levels(throttle);
    do {
        counts |= open_level(&group, "cpu.stat", &throttle->levels[depth]);
        has_quota |= throttle->levels[depth].fd >= 0;
    } while (++depth < MAX_LEVELS - 1 && cgroup_go_up(&group));
    /* From Linux 6.6 this shows the work of a quota that is out of sight, above a container. */
    if (!has_quota) {
        open_level(&throttle->group, "cpu.stat.local", &throttle->levels[MAX_LEVELS - 1]);
    }
    return counts;
}

/* Since the last call. Groups wait at the same time, so the one that waited longest counts. */
static struct throttling read_growth(struct throttle *throttle)
{
    struct throttling most = {0, NAN};
    for (struct level *level = throttle->levels; level < throttle->levels + MAX_LEVELS; level++) {
        char text[CGROUP_FILE_SIZE];
        const struct throttling now = parse_throttling(cgroup_read_fd(level->fd, text));
        const struct throttling growth = {now.time - level->seen.time,
                                          now.count - level->seen.count};
        if (growth.time > 0) {
            const double time = time_on_the_clock(level, growth);
            most = time > most.time ? (struct throttling){time, growth.count} : most;
            level->seen = now;
        }
    }
    return most;
}

static bool search(struct throttle *throttle, const struct source_context *context)
{
    struct cgroup group;
    if (!cgroup_find(context->process, "cpu", &group)) {
        return false;
    }
    const bool has_moved = !text_equals(group.folder, throttle->group.folder);
    throttle->group = group;
    throttle->search_due = context->uptime + SEARCH_PERIOD;
    const bool counts = open_levels(throttle);
    if (has_moved) {
        for (size_t i = 0; i < MAX_LEVELS; i++) {
            throttle->levels[i].seen = (struct throttling){0};
        }
        const double earlier = fmin(read_growth(throttle).time, context->uptime);
        if (isnan(throttle->total)) {
            throttle->total = throttle->shown = earlier;
        }
    }
    return counts;
}

static void close_source(void *state)
{
    close_levels(state);
    free(state);
}

static void *open_source(const struct source_context *context, struct error *err)
{
    struct throttle *throttle = memory_alloc(1, sizeof *throttle);
    for (size_t i = 0; i < MAX_LEVELS; i++) {
        throttle->levels[i].fd = -1;
    }
    throttle->total = NAN;
    throttle->read_at = throttle->told_until = context->uptime;
    if (!search(throttle, context)) {
        close_source(throttle);
        error_set(err, "the process is in no cgroup with a CPU controller that can be read here");
        return NULL;
    }
    return throttle;
}

/* Events never overlap, and none holds more time than it spans. */
static void add_event(struct throttle *throttle, struct throttling growth, double now,
                      struct frame *part)
{
    const double waited = throttle->untold + growth.time;
    const double start =
        fmax(round_to_milliseconds(fmin(throttle->read_at, now - waited)), throttle->told_until);
    const double span = round_to_milliseconds(now - start);
    const double duration = round_to_microseconds(fmin(waited, span));
    throttle->untold = fmin(fmax(waited - span, 0), LONGEST_WAIT);
    throttle->total += duration;
    if (duration > 0) {
        struct event event = event_make(EVENT_THROTTLE, "CPU throttled", start, duration);
        event.exact = false;
        event.span = span;
        event.count = growth.count > 0 ? growth.count : (double)NAN;
        frame_add_event(part, &event);
        throttle->told_until = now;
    }
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct throttle *throttle = state;
    if (!context->last && context->uptime >= throttle->search_due && !search(throttle, context)) {
        return error_set(err, "the process's cgroup is gone");
    }
    throttle->read_at = fmax(throttle->read_at, context->kept_until);
    add_event(throttle, read_growth(throttle), context->uptime, part);
    throttle->shown = fmin(throttle->total, throttle->shown + context->uptime - throttle->read_at);
    throttle->read_at = context->uptime;
    struct scalar *time =
        frame_set(part, "cgroup.throttled.time", round_to_microseconds(throttle->shown));
    if (throttle->shown > 0) {
        scalar_qualify(time, QUALITY_ESTIMATE, "worked out from the kernel's sum over the CPUs");
    }
    return true;
}

static bool keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    (void)patch;
    const struct throttle *throttle = state;
    bool stands = throttle->untold == 0 && throttle->shown == throttle->total;
    for (const struct level *level = throttle->levels;
         level < throttle->levels + MAX_LEVELS && stands && !context->is_idle; level++) {
        char text[CGROUP_FILE_SIZE];
        stands = level->fd < 0 ||
                 !(parse_throttling(cgroup_read_fd(level->fd, text)).time > level->seen.time);
    }
    return stands;
}

const struct source_ops throttle_source = {
    .name = "cgroup",
    .reads = "CPU throttling, from the cgroup",
    .light = true,
    .provides = (const char *const[]){"cgroup.throttled.time", NULL},
    .open = open_source,
    .sample = sample_source,
    .keep_up = keep_up,
    .close = close_source,
};
