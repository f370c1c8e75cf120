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

static void follow_burst(struct wait_stats *stats, const struct event *event)
{
    if (floor(event->start) > stats->second || stats->count == 0) {
        stats->second = floor(event->start);
        stats->second_total = 0;
    }
    const double within = event->span > 1 ? event->duration / event->span : event->duration;
    const bool is_late = event->start < stats->second;
    stats->second_total += is_late ? 0 : within;
    const double sum = is_late ? within : stats->second_total;
    if (sum > stats->burst) {
        stats->burst = sum;
        stats->burst_at = event_end(event);
    }
}

void wait_stats_add(struct wait_stats *stats, const struct event *event, const char *contributor)
{
    const bool is_first = stats->count == 0;
    const double length = incident_length(event);
    if (is_first || length > stats->longest ||
        (stats->longest == 0 && event->duration > stats->worst.duration)) {
        stats->worst = *event;
        stats->longest = fmax(length, 0);
    }
    follow_burst(stats, event);
    stats->first = is_first ? event->start : fmin(stats->first, event->start);
    stats->last = is_first ? event_end(event) : fmax(stats->last, event_end(event));
    stats->count += incident_count(event);
    stats->total += event->duration;
    stats->summed |= event->kind == EVENT_PAUSE_SUM;
    stats->polled |= !event->exact;
    top_contributors_add(&stats->contributors, contributor, event->duration);
    if (event->stack != NO_STACK) {
        top_contributors_add(&stats->sites, stack_site(event->stack), event->duration);
    }
    const bool is_top = stats->sites.count > 0 && event->stack != NO_STACK &&
                        strncmp(stats->sites.items[0].name, stack_site(event->stack),
                                CONTRIBUTOR_NAME_SIZE - 1) == 0;
    stats->stack = is_top ? event->stack : stats->stack;
    if (is_top || (stats->stack == NO_STACK && event->thread[0] != '\0')) {
        text_copy(stats->thread, sizeof stats->thread, event->thread);
    }
}
