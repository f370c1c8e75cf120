/* When a process's pages may be counted again. It takes time by the gigabyte, so that is capped. */
#pragma once

#include <stdbool.h>

/* Shares of time: for a screen, with nobody looking, and while nothing much changes. */
#define SCAN_BUDGET 0.005
#define SCAN_UNSEEN_BUDGET 0.001
#define SCAN_QUIET_BUDGET 0.0001

/* What /proc/PID/statm tells for next to nothing, in bytes. */
struct footprint {
    double size;
    double resident;
    double data;
};

/* Zero-initialised, a reading is due. */
struct budget {
    double read_at;
    double cost; /* CPU seconds; 0 before the first reading */
    struct footprint then;
    bool is_unseen;
};

bool budget_allows(const struct budget *budget, double now, const struct footprint *footprint);
/* Whether the RSS has left the last reading behind, and the next is not about to come. */
bool budget_is_outdated(const struct budget *budget, double now, const struct footprint *footprint);
