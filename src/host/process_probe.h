/*
 * A look at one of the host's processes. Its memory or its files may block a read for ever, so the
 * look is a job, whose subject is a struct process_probe.
 */
#pragma once

#include "base/abandonable_jobs.h"
#include "host/aliases.h"
#include "process/ports.h"
#include "source/source.h"

/* The texts are safe to print. */
struct candidate {
    pid_t pid;
    char name[128]; /* main class, jar or program */
    struct aliases aliases;
    struct ports ports;
    char user[64];
    char version[32];   /* empty when unknown */
    char collector[16]; /* empty when unknown */
    double uptime;
    double heap_used; /* NaN when unknown */
    double heap_max;
    double rss;
    bool readable;        /* heaptop can watch it */
    struct error problem; /* why it cannot, or what is missing; an empty cause when all is well */
};

struct process_probe {
    pid_t pid;
    bool stays;                  /* each further run takes another sample */
    struct candidate *candidate; /* NULL when it is nothing to watch */
    double ports_due;            /* on clock_boot() */
    struct sampler *sampler;     /* of one that stays; NULL when it cannot be read */
    const struct frame *frame;   /* that sampler's latest; NULL once the process has exited */
};

/* They sample lightly, and of `requests` heed only REQUEST_READ_MEMORY. */
struct job_pool *process_probe_pool(uint32_t requests, bool patient, double patience);
/* It has been sent already. */
struct job *process_probe_start(struct job_pool *probes, pid_t pid, bool stays);
/* What the kernel tells of a process whose probe is not back. False when it is gone. */
bool process_probe_describe_silent(pid_t pid, struct candidate *candidate);
/* NaN unless the metric is fresh, as a row has no room to say that a value is old. */
double process_probe_fresh_number(const struct frame *frame, const char *name);
