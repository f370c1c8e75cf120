#include "source/linux/memory_limit.h"

#include "process/cgroup.h"

#include <math.h>

/* Finer steps would only fill recordings. */
#define USED_STEP (MIB / 4)

static double read_number(const struct cgroup *group, const char *name)
{
    char text[CGROUP_FILE_SIZE];
    return cgroup_number_in(cgroup_read(group, name, text), NULL);
}

/* Version 1 gives a huge number for none. */
static double as_limit(double number)
{
    return number < 0x1p62 ? number : (double)NAN;
}

static struct memory_limit read_limits(const struct cgroup *group)
{
    const double max = read_number(group, group->unified ? "memory.max" : "memory.limit_in_bytes");
    const double high = group->unified ? read_number(group, "memory.high") : (double)NAN;
    return (struct memory_limit){.limit = fmin(as_limit(max), high), .high = high};
}

/* Returns the lowest limit of the group and all above it, which only version 1 tells. */
static double read_charge(const struct cgroup *group, struct memory_limit *level)
{
    const bool v2 = group->unified;
    char text[CGROUP_FILE_SIZE];
    cgroup_read(group, "memory.stat", text);
    const double used = read_number(group, v2 ? "memory.current" : "memory.usage_in_bytes") -
                        cgroup_number_in(text, v2 ? "inactive_file" : "total_inactive_file");
    level->used = used < 0 ? 0 : used;
    level->cache = cgroup_number_in(text, v2 ? "file" : "total_cache");
    return as_limit(cgroup_number_in(text, "hierarchical_memory_limit"));
}

static bool is_tighter(const struct memory_limit *level, const struct memory_limit *other)
{
    return isnan(other->limit) ||
           level->limit - fmax(level->used, 0) < other->limit - fmax(other->used, 0);
}

/* In version 1 a group can be set to ignore those below it. */
static bool go_to_charged_parent(struct cgroup *group)
{
    return cgroup_go_up(group) &&
           (group->unified || read_number(group, "memory.use_hierarchy") != 0);
}

struct memory_limit memory_limit_read(const struct process *process)
{
    struct cgroup group;
    if (!cgroup_find(process, "memory", &group)) {
        return (struct memory_limit){NAN, NAN, NAN, NAN, false};
    }
    struct memory_limit tightest = read_limits(&group);
    const double lowest = read_charge(&group, &tightest);
    double lowest_seen = tightest.limit;
    struct memory_limit hidden = tightest;
    while (go_to_charged_parent(&group)) {
        struct memory_limit level = read_limits(&group);
        if (!isnan(level.limit)) {
            read_charge(&group, &level);
            lowest_seen = fmin(lowest_seen, level.limit);
            tightest = is_tighter(&level, &tightest) ? level : tightest;
        }
    }
    hidden.limit = lowest;
    hidden.is_hidden = true;
    const bool has_hidden = !isnan(lowest) && !(lowest_seen <= lowest);
    return has_hidden && is_tighter(&hidden, &tightest) ? hidden : tightest;
}

static void publish(struct frame *part, const char *name, double number, const char *why_absent)
{
    if (isnan(number)) {
        frame_set_absent(part, name, why_absent);
    } else {
        frame_set(part, name, number);
    }
}

void memory_limit_publish(const struct memory_limit *limit, struct frame *part)
{
    static const char none[] = "it is in no memory cgroup that can be read";
    const double used = round(limit->used / USED_STEP) * USED_STEP;
    publish(part, "cgroup.memory.limit", limit->limit, "no cgroup that can be read limits it");
    publish(part, "cgroup.memory.high", limit->high, "its cgroup has no memory.high");
    publish(part, "cgroup.memory.used", used, none);
    publish(part, "cgroup.memory.cache", round(limit->cache / MIB) * MIB, none);
    if (limit->is_hidden && !isnan(used)) {
        scalar_qualify(
            frame_set(part, "cgroup.memory.used", used), QUALITY_LOWER_BOUND,
            "the limit is that of a cgroup above this container; run heaptop on the host");
    }
}
