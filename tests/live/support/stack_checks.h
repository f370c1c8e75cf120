/* Stacks and locks against jstack, and waits against the GC log. */
#pragma once

#include "support/jvm.h"

/* Compares the threads that stood still around heaptop's look, and returns how many. */
size_t stacks_equal_jstack(int jdk, const struct child *jvm);

void check_stacks_at_rest(const struct jvm_setup *setup);
/* `java` is the program to run. */
void check_locks(const struct jvm_setup *setup, const char *java, int rounds);
void check_no_stack_is_torn(const struct jvm_setup *setup, size_t reads);
void check_names_while_classes_unload(const struct jvm_setup *setup, const char *flags,
                                      size_t reads);

/* Each watches until it has seen so many. */
void check_zgc_stalls(const struct jvm_setup *setup, double stalls);
void check_paced_sites(const struct jvm_setup *setup);
void check_callers_of_gc(const struct jvm_setup *setup, double pauses);
void check_laggards(const struct jvm_setup *setup, double safepoints);
/* Of the kind of stall that the workload's mode leads to. */
void check_polled_stalls(const struct jvm_setup *setup, const char *arguments, const char *name);
