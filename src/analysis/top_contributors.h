/* Who or what an amount is owed to. Zero-initialised, the list is empty. */
#pragma once

#include <stddef.h>

enum { CULPRITS_MAX = 48, CULPRIT_NAME_SIZE = 96 };

struct culprit {
    char name[CULPRIT_NAME_SIZE];
    double amount;
};

/* Largest first. When it is full, the smallest gives way, so an amount is never overstated. */
struct culprits {
    struct culprit items[CULPRITS_MAX];
    size_t count;
    double total; /* those that gave way included */
};

/* Ignores an empty name, and an amount that is not above 0. */
void culprits_add(struct culprits *culprits, const char *name, double amount);
/* 0 for a name that is not listed. */
double culprits_amount(const struct culprits *culprits, const char *name);
