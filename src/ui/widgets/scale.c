#include "ui/widgets/scale.h"

#include "base/text.h"

#include <string.h>

/* Beyond these a double's arithmetic no longer holds; nothing real is so large or so small. */
#define LARGEST 1e100
#define SMALLEST 1e-100
#define SLACK 1e-9

static bool is_binary(enum unit unit)
{
    return unit == UNIT_BYTES || unit == UNIT_BYTES_PER_SECOND;
}

/* The size of the KiB, MiB or GiB that `value` is written in; 1 for other units. */
static double prefix_of(double value, enum unit unit)
{
    return is_binary(unit) && value >= KIB ? pow(KIB, floor(log2(value) / 10)) : 1;
}

double scale_round_up(double value, enum unit unit)
{
    if (unit == UNIT_BYTES) {
        return exp2(ceil(log2(value) - SLACK));
    }
    const double prefix = prefix_of(value, unit);
    const double power = pow(10, floor(log10(value / prefix)));
    const double digit = value / prefix / power - SLACK;
    const double round = power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
    return prefix * (is_binary(unit) && round == 1000 ? KIB : round);
}

static double power_below(double value, enum unit unit)
{
    const double prefix = prefix_of(value, unit);
    return prefix * pow(10, floor(log10(value / prefix) + SLACK));
}

static double next_power(double power, enum unit unit)
{
    return scale_round_up(power * 9, unit == UNIT_BYTES ? UNIT_BYTES_PER_SECOND : unit);
}

static void make_log(struct value_scale *scale, const struct scale_request *request)
{
    const double most = request->most > 0 ? fmax(fmin(request->most, LARGEST), SMALLEST) : 1;
    const double least = fmax(request->least > 0 ? fmin(request->least, most) : most, most * 1e-12);
    scale->low = request->low >= SMALLEST && request->low < most ? request->low
                                                                 : power_below(least, scale->unit);
    double power = power_below(scale->low, scale->unit);
    const int stride = 1 + (int)(log10(most / scale->low) / request->intervals);
    for (int i = 0; power < most || power <= scale->low; i++) {
        if (i % stride == 0 && power >= scale->low && scale->tick_count < SCALE_MAX_TICKS - 1) {
            scale->ticks[scale->tick_count++] = power;
        }
        power = next_power(power, scale->unit);
    }
    scale->high = request->high >= most ? fmin(request->high, LARGEST) : power;
    scale->high = scale->high > scale->low ? scale->high : power;
    scale->ticks[scale->tick_count++] = scale->high;
}

/* The top of a scale whose data are all 0. */
static double quiet_range(enum unit unit)
{
    return is_binary(unit) ? MIB : unit == UNIT_RATIO || unit == UNIT_SECONDS ? 0.01 : 1;
}

static void make_linear(struct value_scale *scale, const struct scale_request *request)
{
    const bool keeps_low = !isnan(request->low) && !(request->least < request->low);
    const bool keeps_high = !isnan(request->high) && !(request->most > request->high);
    const double low =
        fmin(fmax(keeps_low ? request->low : fmin(request->least, 0), -LARGEST), LARGEST);
    double high = fmin(keeps_high ? request->high : fmax(request->most, low), LARGEST);
    if (!(high - low > fmax(SMALLEST, fabs(low) * SLACK))) {
        high = low + fmax(quiet_range(scale->unit), fabs(low));
    }
    /* With few ticks their step is coarse, and rounding to it would waste half of the plot. */
    const double fine = scale_round_up((high - low) / int_max(request->intervals, 6), scale->unit);
    const double least_step = scale->unit == UNIT_COUNT && high - low >= 1 ? 1 : 0;
    const double grain = fmax(fine, least_step);
    scale->low = keeps_low ? low : floor(low / grain + SLACK) * grain;
    scale->high = keeps_high ? high : ceil(high / grain - SLACK) * grain;

    const double step = fmax(
        scale_round_up((scale->high - scale->low) / request->intervals, scale->unit), least_step);
    const double first = floor(scale->low / step + SLACK) + 1;
    scale->ticks[scale->tick_count++] = scale->low;
    for (int i = 0; i < SCALE_MAX_TICKS - 2 && (first + i + SLACK) * step < scale->high; i++) {
        scale->ticks[scale->tick_count++] = (first + i) * step;
    }
    scale->ticks[scale->tick_count++] = scale->high;
}

struct value_scale scale_make(const struct scale_request *request)
{
    struct value_scale scale = {.log = request->log, .unit = request->unit};
    struct scale_request held = *request;
    held.intervals = int_clamp(held.intervals, 1, SCALE_MAX_TICKS - 4);
    if (scale.log) {
        make_log(&scale, &held);
    } else {
        make_linear(&scale, &held);
    }
    return scale;
}

double scale_share(const struct value_scale *scale, double value)
{
    if (!(value > scale->low)) {
        return 0;
    }
    if (value >= scale->high) {
        return 1;
    }
    return scale->log ? log(value / scale->low) / log(scale->high / scale->low)
                      : (value - scale->low) / (scale->high - scale->low);
}

struct shown scale_label(double value, enum unit unit)
{
    if (value == 0) {
        return (struct shown){"0"};
    }
    struct shown label = {""};
    const struct formatted full = unit_format(value, unit);
    const char *suffix = full.text + strspn(full.text, "<-.0123456789");
    size_t length = (size_t)(suffix - full.text);
    if (memchr(full.text, '.', length) != NULL) {
        while (full.text[length - 1] == '0') {
            length--;
        }
        length -= full.text[length - 1] == '.';
    }
    memcpy(label.text, full.text, length);
    for (; *suffix != '\0'; suffix++) {
        if (text_starts_with(suffix, "iB")) {
            suffix++;
        } else if (*suffix != ' ') {
            label.text[length++] = *suffix;
        }
    }
    if (length > SCALE_LABEL_WIDTH && text_ends_with(label.text, "/s")) {
        label.text[length - 2] = '\0';
    }
    return label;
}
