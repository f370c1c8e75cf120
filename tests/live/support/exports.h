/* What the program prints as JSON, which lasts until the test ends, and the kernel's own figures.
 */
#pragma once

#include "base/units.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <jansson.h>

json_t *json_kept(const char *text);
/* One frame from `PREFIX heaptop export OPTIONS PID`. */
json_t *exported_frame(const char *prefix, const char *options, pid_t pid);
/* These are NaN when absent. */
double json_number_at(const json_t *object, const char *key);
double exported_number(const json_t *frame, const char *metric);
/* A column of the table `resident`: of one area, or summed over all if `area` is NULL. */
double exported_area(const json_t *frame, const char *area, const char *column);
/* Of a metric or a "table.column". */
const char *exported_quality(const json_t *frame, const char *name);

/* What follows `key` in a file of /proc/PID that counts in kB, as bytes. */
double kernel_bytes(pid_t pid, const char *file, const char *key);
/* By this process, and by the children that it has waited for. */
double kernel_bytes_read(void);
/* The RSS by smaps, with ZGC's heap at its proportional size, in which each page counts once. */
double kernel_rss_once(pid_t pid);
