#include "source/jvm/counters/uptime.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/counters/gc_reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* /proc gives start times in hundredths of a second. */
#define START_TIME_SLACK 0.02
/* The JVM's own ticks lag by up to 50 ms, and more on a busy machine. */
#define TICKS_SLACK 2.0
/* A thread may be put off between reading the clock and storing the stamp. */
#define STAMP_SLACK 0.25

/* How far its time namespace sets the monotonic clock ahead. A kernel without them has no file. */
static double monotonic_offset(const struct process *process)
{
    static const char key[] = "monotonic";
    struct buffer text = {0};
    const char *line =
        process_read(process, "timens_offsets", &text) ? strstr(buffer_text(&text), key) : NULL;
    char *rest = NULL;
    double offset = line != NULL ? strtod(line + strlen(key), &rest) : 0;
    offset += line != NULL ? strtod(rest, NULL) / 1e9 : 0;
    buffer_free(&text);
    return offset;
}

double monotonic_lead(const struct process *process)
{
    struct process self;
    if (!process_open(&self, getpid(), IGNORED_ERROR)) {
        return NAN;
    }
    const double lead = monotonic_offset(process) - monotonic_offset(&self);
    process_close(&self);
    return lead;
}

double uptime_now(const struct scalars *counters, double process_age, double wall, bool stopped)
{
    const double by_wall = wall - scalars_number(counters, "sun.rt.createVmBeginTime") / 1e3;
    const double ticks = gc_reading_seconds(counters, "sun.os.hrt.ticks");
    const double least = fmax(ticks, gc_reading_seconds(counters, "sun.rt.applicationTime") +
                                         gc_reading_seconds(counters, "sun.rt.safepointTime"));
    /* The wall clock is the most precise, unless it was stepped since the JVM started. */
    const bool ahead_of_ticks = !stopped && ticks > 0 && by_wall > ticks + TICKS_SLACK;
    if (by_wall >= 0 && by_wall <= process_age + START_TIME_SLACK && !ahead_of_ticks &&
        !(by_wall < least - START_TIME_SLACK)) {
        return by_wall;
    }
    return !stopped && ticks > 0 && ticks < process_age - TICKS_SLACK ? ticks : process_age;
}

double uptime_origin(const struct source_context *context)
{
    const double age = clock_boot() - context->process->start_time;
    const double wall = clock_wall();
    const bool stopped = context->stat->state == 'T' || context->stat->state == 't';
    return clock_monotonic() - uptime_now(&context->upstream->counters, age, wall, stopped);
}

bool uptime_is_counted(const struct scalars *counters)
{
    return gc_reading_seconds(counters, "sun.os.hrt.ticks") > 0;
}

void uptime_follow_lag(struct clock_lag *lag, const struct scalars *counters, double uptime)
{
    static const char *const stamps[] = {"sun.gc.collector.0.lastExitTime",
                                         "sun.gc.collector.1.lastExitTime",
                                         "sun.gc.collector.2.lastExitTime"};
    double latest = 0;
    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        latest = fmax(latest, gc_reading_seconds(counters, stamps[i]));
    }
    const double least = lag->read_at - latest;
    if (lag->read_at > 0 && latest > lag->latest && least > STAMP_SLACK) {
        lag->seconds = fmax(lag->seconds, round_to_milliseconds(least));
    }
    lag->latest = latest;
    lag->read_at = uptime;
}
