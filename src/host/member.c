#include "host/member.h"

#include "base/memory.h"
#include "view/alerts.h"

#include <math.h>
#include <stdlib.h>

#define SHARE_MEMORY 10.0
/* Trouble is 1 at each of these. Memory begins to count from half full. */
#define WAITING_LIMIT 0.10
#define MEMORY_LIMIT 0.90
#define MEMORY_FLOOR 0.50

struct host_member *host_member_new(const struct session_options *options)
{
    struct host_member *member = memory_alloc(1, sizeof *member);
    member->stopped.total = member->paced.total = NAN;
    if (options->alert_count > 0) {
        member->alerts = alerts_new(options->alerts, options->alert_count);
        member->alerted = frame_new();
    }
    return member;
}

void host_member_free(struct host_member *member)
{
    if (member == NULL) {
        return;
    }
    if (member->alerts != NULL) {
        alerts_free(member->alerts);
    }
    frame_free(member->alerted);
    free(member);
}

static void share_update(struct fading_share *share, double total, double uptime)
{
    if (total >= share->total) {
        const double fade = exp((share->uptime - uptime) / SHARE_MEMORY);
        share->taken = share->taken * fade + total - share->total;
        share->elapsed = share->elapsed * fade + uptime - share->uptime;
    } else {
        share->taken = share->elapsed = 0;
    }
    share->total = total;
    share->uptime = uptime;
}

double fading_share_of(const struct fading_share *share)
{
    return share->elapsed > 0 ? round_rate(share->taken / share->elapsed) : (double)NAN;
}

static double memory_trouble(const struct frame *frame, const char *used, const char *limit)
{
    return (process_probe_fresh_number(frame, used) / process_probe_fresh_number(frame, limit) -
            MEMORY_FLOOR) /
           (MEMORY_LIMIT - MEMORY_FLOOR);
}

static double trouble_of(const struct host_member *member)
{
    const double waiting = fmax(fading_share_of(&member->stopped), fading_share_of(&member->paced));
    const double memory =
        fmax(memory_trouble(member->frame, "heap.live", "heap.max"),
             memory_trouble(member->frame, "cgroup.memory.used", "cgroup.memory.limit"));
    const struct table *alerts = frame_table(member->frame, "alerts");
    const double worst = fmax(fmax(waiting / WAITING_LIMIT, memory), 0);
    return round(worst * 100) / 100 + (alerts != NULL ? (double)alerts->row_count : 0);
}

static void take_frame(struct host_member *member, const struct frame *frame)
{
    if (member->alerts != NULL) {
        frame_copy(member->alerted, frame);
        alerts_step(member->alerts, member->alerted, frame->uptime);
        frame = member->alerted;
    }
    member->frame = frame;
    share_update(&member->stopped, process_probe_fresh_number(frame, "gc.pause.time"),
                 frame->uptime);
    share_update(&member->paced,
                 fmax(process_probe_fresh_number(frame, "pacing.time"),
                      process_probe_fresh_number(frame, "stall.time")),
                 frame->uptime);
    member->trouble = trouble_of(member);
}

/* It keeps the names that it had while it answered. */
static bool fall_silent(struct host_member *member, pid_t pid)
{
    const struct candidate before = member->candidate;
    if (!process_probe_describe_silent(pid, &member->candidate)) {
        return false;
    }
    if (before.name[0] != '\0') {
        text_copy(member->candidate.name, sizeof member->candidate.name, before.name);
    }
    member->candidate.aliases = before.aliases;
    member->candidate.ports = before.ports;
    return true;
}

bool host_member_update(struct host_member *member, pid_t pid, const struct process_probe *probe)
{
    member->frame = NULL;
    member->trouble = 0;
    member->silent = probe == NULL;
    if (member->silent) {
        return fall_silent(member, pid);
    }
    if (probe->candidate == NULL || (probe->sampler != NULL && probe->frame == NULL)) {
        return false;
    }
    member->candidate = *probe->candidate;
    if (probe->frame != NULL) {
        take_frame(member, probe->frame);
    }
    return true;
}
