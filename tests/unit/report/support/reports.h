/* Made-up runs, and the JSON of real reports. */
#pragma once

#include "report/report.h"
#include "support/child.h"
#include "support/testing.h"

#include <jansson.h>

/* Changes a healthy frame, whose uptime is `tick` tenths of a second after 1000 s. */
typedef void fault(struct frame *frame, int tick);

#define RUN_START 1000.0

/* A healthy G1 JVM: 20 MiB/s from two threads, a 2 ms pause a second, 100 MiB of 1 GiB alive. */
void healthy_frame(struct frame *frame, int tick);
struct event *add_wait(struct frame *frame, enum event_kind kind, const char *name,
                       double duration);
void set_threads(struct frame *frame, const char *name, double bytes, double other_bytes);

/* Concluded. `plant` may be NULL. The caller frees it. */
struct run *made_up_run(double seconds, fault *plant);
/* The same frames as a scratch file. */
const char *made_up_recording(const char *name, double seconds, fault *plant);
char *page_of(const struct run *run, const struct page_ops *ops);

/* `heaptop report ARGUMENTS --format json`, which must succeed. It lasts until the program ends. */
json_t *report_json(const char *arguments);
/* A path such as "findings.0.id". NULL, NaN or "" when there is nothing there. */
json_t *json_at(json_t *root, const char *path);
double number_at(json_t *root, const char *path);
const char *text_at(json_t *root, const char *path);
/* The row of a comparison. */
json_t *row_named(json_t *comparison, const char *name);
