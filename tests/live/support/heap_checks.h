/* Classes and holders, against jcmd and the workload Holders. */
#pragma once

#include "support/jvm.h"

#include <jansson.h>

/* What `heaptop heap` prints as JSON. */
json_t *heap_of(const struct child *jvm, const char *options);
/* The objects under the rows with that root whose path ends so. */
double held_by(const json_t *heap, const char *root, const char *path_end);

/* `flags` are for the JVM. */
void check_heap_at_rest(const struct jvm_setup *setup, const char *flags);
/* Of so many rounds, one in 20 may miss. */
void check_soft_and_virtual_holders(const struct jvm_setup *setup);
void check_heap_under_load(const struct jvm_setup *setup, int rounds);
void check_heap_while_renewed(const struct jvm_setup *setup);
