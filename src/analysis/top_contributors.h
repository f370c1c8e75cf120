/* Who or what an amount is owed to. Zero-initialised, the list is empty. */
#pragma once

#include <stddef.h>

enum { CONTRIBUTORS_MAX = 48, CONTRIBUTOR_NAME_SIZE = 96 };

struct contributor {
    char name[CONTRIBUTOR_NAME_SIZE];
    double amount;
};

/* Largest first. When it is full, the smallest is dropped, so an amount is never overstated. */
struct top_contributors {
    struct contributor items[CONTRIBUTORS_MAX];
    size_t count;
    double total; /* those that gave way included */
};

/* Ignores an empty name, and an amount that is not above 0. */
void top_contributors_add(struct top_contributors *contributors, const char *name, double amount);
/* 0 for a name that is not listed. */
double top_contributors_amount(const struct top_contributors *contributors, const char *name);
