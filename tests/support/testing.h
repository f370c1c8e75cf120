/* cmocka, the assertions it lacks, scratch files and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The variable's value, so that a run can be made longer or shorter. */
double setting_or(const char *variable, double usual);

/* These machines are noisy: a deadline only ends a test that has already failed. */
#define DEADLINE setting_or("TEST_DEADLINE", 60)

/* As fail_msg, and the analyzer knows that it does not return. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
#define fail_with(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define require(condition) ((condition) ? (void)0 : fail_with("not true: %s", #condition))

/* NaN is near nothing. */
void assert_near_at(double actual, double expected, double tolerance, const char *what,
                    const char *file, int line);
#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at((double)(actual), (double)(expected), (double)(tolerance), #actual, __FILE__,   \
                   __LINE__)
#define assert_same(actual, expected) assert_near(actual, expected, 0)
#define assert_absent(number) require(isnan(number))

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);
#define assert_contains(text, part) assert_contains_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at(text, part, false, __FILE__, __LINE__)

/* Fails with the text of `err` unless `succeeded`. */
#define assert_ok(succeeded, err)                                                                  \
    ((succeeded) ? (void)0 : fail_with("%s: %s; %s", #succeeded, (err)->cause, (err)->remedy))

/* Polls until `condition` holds. */
#define wait_until(condition)                                                                      \
    for (const double deadline_ = clock_monotonic() + DEADLINE; !(condition); clock_sleep(0.01))   \
    (clock_monotonic() < deadline_ ? (void)0 : fail_with("never true: %s", #condition))

/* Runs a group of tests; with TEST_FILTER set, only those whose names match that glob. */
#define run_tests_in(tests) (testing_begin(), cmocka_run_group_tests(tests, NULL, NULL))
void testing_begin(void);

/* Formatted text that lasts until the program ends. */
char *textf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* A path in a folder that any user may write to, and that is removed when the program ends. */
const char *scratch_path(const char *name);
/* Writes a scratch file and returns its path. */
const char *scratch_file(const char *name, const void *bytes, size_t length);
const char *scratch_text(const char *name, const char *text);
/* The contents, un-gzipped and NUL-terminated, kept until the program ends. */
char *read_file(const char *path, size_t *length);

/* Skips the test, or fails it in CI, for want of `what`. */
_Noreturn void skip_without(const char *what);
/* As skip_without, unless the shell finds `program`, which is a name or a path. Returns it. */
const char *need_program(const char *program);
/* As skip_without, where there is no process_vm_readv, as under qemu-user. */
void need_memory_reads(void);

/* The same sequence for the same seed. */
uint64_t random_next(uint64_t *seed);
size_t random_below(uint64_t *seed, size_t limit);
/* Overwrites a few bytes, with a liking for extreme values. */
void random_damage(uint64_t *seed, uint8_t *bytes, size_t length);
