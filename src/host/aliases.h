/* The other names of a process, which tell it from those with the same main class. */
#pragma once

#include "process/process.h"
#include "source/jvm/options/app_names.h"

/* The most telling first. A server's name is that of many, so it never names an instance. */
enum alias { ALIAS_APP, ALIAS_BASE, ALIAS_SERVICE, ALIAS_CONTAINER, ALIAS_SERVER, ALIAS_LIMIT };

/* What each is called as a column and in JSON. */
extern const char *const aliases_keys[ALIAS_LIMIT];

struct aliases {
    char names[ALIAS_LIMIT][APP_NAME_SIZE]; /* safe to print; empty when there is none */
    bool shared[ALIAS_LIMIT];               /* with another process, as aliases_compare found */
};

struct aliases aliases_read(const struct process *process);
/* Notes in both which names they share. */
void aliases_compare(struct aliases *a, struct aliases *b);
/* The first that is not shared, or else the first. Empty when there is none. */
const char *aliases_instance(const struct aliases *aliases);

/* Both take any letter case. A service may be given with its ".service". */
bool aliases_match_whole(const struct aliases *aliases, const char *target);
bool aliases_match_part(const struct aliases *aliases, const char *target);
