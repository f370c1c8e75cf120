/* One process of the host, and how much trouble it is in. */
#pragma once

#include "host/process_probe.h"
#include "session/session.h"

/* The share of time that a total of seconds took up, over about the last ten seconds. */
struct fading_share {
    double total;
    double uptime;
    double taken;
    double elapsed;
};

struct host_member {
    struct candidate candidate;
    bool silent;               /* its probe is not back */
    const struct frame *frame; /* good until its next probe; NULL when it cannot be read */
    struct alerts *alerts;
    struct frame *alerted; /* holds table `alerts` */
    struct fading_share stopped;
    struct fading_share paced;
    double trouble;
};

struct host_member *host_member_new(const struct session_options *options);
/* `probe` is NULL when it is not back. False when the process is gone, or is nothing to watch. */
bool host_member_update(struct host_member *member, pid_t pid, const struct process_probe *probe);
void host_member_free(struct host_member *member);

/* NaN until it has seen two totals. */
double fading_share_of(const struct fading_share *share);

/* Sorts `members`, worst first. */
void host_table_fill(struct frame *frame, struct host_member **members, size_t count);
