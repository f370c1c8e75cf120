/* The TCP ports that a process listens on, as its own network namespace numbers them. */
#pragma once

#include "process/process.h"

enum { PORTS_LIMIT = 32 };

struct ports {
    uint16_t numbers[PORTS_LIMIT]; /* the lowest, in order */
    size_t count;
};

/* None where the process's descriptors may not be read. Too costly for each sample. */
struct ports ports_read(const struct process *process);
bool ports_hold(const struct ports *ports, unsigned long number);

/* ":8005,8080", or the first few and a "+". As a temporary, it lasts for the statement. */
struct ports_text {
    char text[32];
};

struct ports_text ports_format(const struct ports *ports);
