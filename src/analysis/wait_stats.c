#include "analysis/wait_stats.h"

#include <math.h>

double incident_count(const struct event *event)
{
    return event->count >= 1 ? event->count : 1;
}

double incident_length(const struct event *event)
{
    const bool is_uncounted_sum = !isnan(event->span) && !(event->count >= 1);
    return is_uncounted_sum ? (double)NAN : event->duration / incident_count(event);
}

static void follow_burst(struct incidents *incidents, const struct event *event)
{
    if (floor(event->start) > incidents->second || incidents->count == 0) {
        incidents->second = floor(event->start);
        incidents->second_total = 0;
    }
    const double within = event->span > 1 ? event->duration / event->span : event->duration;
    const bool is_late = event->start < incidents->second;
    incidents->second_total += is_late ? 0 : within;
    const double sum = is_late ? within : incidents->second_total;
    if (sum > incidents->burst) {
        incidents->burst = sum;
        incidents->burst_at = event_end(event);
    }
}

void incidents_add(struct incidents *incidents, const struct event *event, const char *culprit)
{
    const bool is_first = incidents->count == 0;
    const double length = incident_length(event);
    if (is_first || length > incidents->longest ||
        (incidents->longest == 0 && event->duration > incidents->worst.duration)) {
        incidents->worst = *event;
        incidents->longest = fmax(length, 0);
    }
    follow_burst(incidents, event);
    incidents->first = is_first ? event->start : fmin(incidents->first, event->start);
    incidents->last = is_first ? event_end(event) : fmax(incidents->last, event_end(event));
    incidents->count += incident_count(event);
    incidents->total += event->duration;
    incidents->summed |= event->kind == EVENT_PAUSE_SUM;
    incidents->polled |= !event->exact;
    culprits_add(&incidents->culprits, culprit, event->duration);
}
