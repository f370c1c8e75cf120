/* "Did you mean": the nearest of the names offered. */
#pragma once

#include "base/error.h"
#include "frame/value.h"

struct suggestion {
    const char *wrong;
    size_t distance;
    char best[NAME_MAX_SIZE]; /* empty while nothing is near enough */
};

struct suggestion suggestion_for(const char *wrong);
void suggestion_offer(struct suggestion *suggestion, const char *name);
/* Sets the remedy: the best name, or else `otherwise`. Returns false. */
bool suggestion_advise(const struct suggestion *suggestion, const char *otherwise,
                       struct error *err);
