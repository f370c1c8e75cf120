/* The tests that tell a difference or a trend from noise. */
#pragma once

#include <stddef.h>

/* Zero-initialised, it has no values. */
struct sample {
    size_t count;
    double mean;
    double squares; /* of the deviations from the mean */
};

/* Ignores NaN. */
void sample_add(struct sample *sample, double value);
/* NaN with fewer than two values. */
double sample_deviation(const struct sample *sample);

/* Two-sided, for Student's t with at least one degree of freedom. */
double student_p_value(double t, double freedom);
/* Welch's two-sided test of equal means. NaN unless each has two values. */
double welch_p_value(const struct sample *a, const struct sample *b);

struct line_fit {
    double slope;
    double p_value; /* two-sided, for a slope of 0; NaN with fewer than three points */
};

/* By least squares. */
struct line_fit statistics_fit_line(const double *x, const double *y, size_t count);
/* Of each value with the next. 0 where the values do not vary. */
double serial_correlation(const double *values, size_t count);
