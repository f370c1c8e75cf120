/* One process of the host, and the ranked table of them all. */
#pragma once

#include "session/session.h"
#include "source/discovery.h"
#include "source/sampler.h"

/* The share of time that a total of seconds took up, over about the last ten seconds. */
struct fading_share {
    double total;
    double uptime;
    double taken;
    double elapsed;
};

struct host_member {
    struct candidate candidate;
    struct sampler *sampler;   /* NULL when it cannot be read */
    const struct frame *frame; /* the latest */
    struct alerts *alerts;
    struct frame *alerted; /* holds table `alerts` */
    struct fading_share stopped;
    struct fading_share paced;
    double trouble;
};

/* NULL when the process is nothing that heaptop watches. */
struct host_member *host_member_new(pid_t pid, const struct session_options *options);
/* False once it has exited. */
bool host_member_sample(struct host_member *member);
void host_member_free(struct host_member *member);

/* Sorts `members`, worst first. */
void host_table_fill(struct frame *frame, struct host_member **members, size_t count);
