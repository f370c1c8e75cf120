/* The report on one run, or on a comparison of runs. */
#pragma once

#include "analysis/comparison.h"
#include "report/page.h"

void report_write_page(const struct run *run, const struct page *page);
void report_write_json(const struct run *run, struct buffer *out);
/* The members of that object, for one that the caller has opened. */
void report_put_members(const struct run *run, struct buffer *out);
void report_put_caveats(const struct caveats *caveats, struct buffer *out);

/* A figure of a stretch of the run, under the name that JSON and --fail-if give it. */
struct measure {
    const char *key;
    const char *label;
    enum track track;
    enum unit unit;
};

/* NULL past the last. */
const struct measure *report_measure_at(size_t index);
/* Its value over the last minute. */
double report_last_minute(const struct analysis *analysis, const struct measure *measure);
/* Where the last minute begins. */
double report_last_minute_start(const struct analysis *analysis);
void report_write_page_of_comparison(const struct comparison *comparison, const struct page *page);
void report_write_json_of_comparison(const struct comparison *comparison, struct buffer *out);
