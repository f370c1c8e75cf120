#include "analysis/statistics.h"

#include <math.h>

enum { INTEGRATION_STEPS = 256 };

void sample_add(struct sample *sample, double value)
{
    if (!isnan(value)) {
        const double step = value - sample->mean;
        sample->mean += step / (double)++sample->count;
        sample->squares += step * (value - sample->mean);
    }
}

double sample_deviation(const struct sample *sample)
{
    return sample->count > 1 ? sqrt(sample->squares / (double)(sample->count - 1)) : (double)NAN;
}

/* With t = sqrt(freedom) / tan(angle), the density becomes sin(angle) ^ (freedom - 1). */
double student_p_value(double t, double freedom)
{
    if (isnan(t) || !(freedom >= 1)) {
        return NAN;
    }
    const double step = atan2(sqrt(freedom), fabs(t)) / INTEGRATION_STEPS;
    double simpson = 0;
    for (int i = 0; i <= INTEGRATION_STEPS; i++) {
        const int weight = i == 0 || i == INTEGRATION_STEPS ? 1 : 2 + 2 * (i % 2);
        simpson += weight * pow(sin(i * step), freedom - 1);
    }
    int sign = 0;
    const double whole =
        sqrt(M_PI) / 2 * exp(lgamma_r(freedom / 2, &sign) - lgamma_r((freedom + 1) / 2, &sign));
    return fmin(1, simpson * step / 3 / whole);
}

double welch_p_value(const struct sample *a, const struct sample *b)
{
    if (a->count < 2 || b->count < 2) {
        return NAN;
    }
    const double a_variance = pow(sample_deviation(a), 2) / (double)a->count;
    const double b_variance = pow(sample_deviation(b), 2) / (double)b->count;
    const double variance = a_variance + b_variance;
    if (variance == 0) {
        return a->mean == b->mean;
    }
    const double freedom = 1 / (pow(a_variance / variance, 2) / (double)(a->count - 1) +
                                pow(b_variance / variance, 2) / (double)(b->count - 1));
    return student_p_value((b->mean - a->mean) / sqrt(variance), fmax(1, freedom));
}

static struct sample sample_of(const double *values, size_t count)
{
    struct sample sample = {0};
    for (size_t i = 0; i < count; i++) {
        sample_add(&sample, values[i]);
    }
    return sample;
}

struct line_fit statistics_fit_line(const double *x, const double *y, size_t count)
{
    const struct sample xs = sample_of(x, count);
    const struct sample ys = sample_of(y, count);
    double products = 0;
    for (size_t i = 0; i < count; i++) {
        products += (x[i] - xs.mean) * (y[i] - ys.mean);
    }
    if (!(xs.squares > 0)) {
        return (struct line_fit){NAN, NAN};
    }
    const double slope = products / xs.squares;
    const double freedom = (double)count - 2;
    const double error = sqrt(fmax(0, ys.squares - slope * products) / freedom / xs.squares);
    return (struct line_fit){slope, student_p_value(slope == 0 ? 0 : slope / error, freedom)};
}

double serial_correlation(const double *values, size_t count)
{
    const struct sample sample = sample_of(values, count);
    double products = 0;
    for (size_t i = 1; i < count; i++) {
        const double product = (values[i - 1] - sample.mean) * (values[i] - sample.mean);
        products += isnan(product) ? 0 : product;
    }
    return sample.squares > 0 ? products / sample.squares : 0;
}
