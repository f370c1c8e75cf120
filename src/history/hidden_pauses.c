#include "history/hidden_pauses.h"

#include "recording/summary.h"

void summed_pauses_add(struct summed_pauses *sums, const struct event *sum)
{
    const double seconds = fmax(sum->duration, 0);
    sums->count += (double)summary_weight(sum);
    sums->total += sum->duration;
    sums->at_least = fmax(sums->at_least, sum->count >= 1 ? seconds / sum->count : 0);
    sums->at_most = fmax(sums->at_most, isnan(sum->duration) ? (double)INFINITY : seconds);
}

void pause_sight_add(struct pause_sight *sight, const struct frame *frame, double time)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        sight->told |= event_is_pause_time(&frame->events[i]);
    }
    const struct scalar *count = scalars_find(&frame->metrics, "gc.pause.count");
    if (count != NULL && count->quality != QUALITY_ABSENT) {
        /* A total jumps when a better source takes over. */
        if (!sight->rose && count->quality == sight->quality && count->number > sight->count) {
            sight->rose = true;
            sight->rose_at = time;
        }
        sight->count = count->number;
        sight->quality = count->quality;
    }
    const struct scalar *max = scalars_find(&frame->metrics, "gc.pause.max");
    const bool is_absent = max != NULL && max->quality == QUALITY_ABSENT;
    text_copy(sight->note, sizeof sight->note, is_absent ? text_get(&max->note) : "");
}

const char *pause_sight_why_not(const struct pause_sight *sight, double by)
{
    if (sight->note[0] != '\0') {
        return sight->note;
    }
    return sight->rose && sight->rose_at <= by && !sight->told
               ? "the JVM counts pauses, but no source times them; " SUMS_REMEDY
               : NULL;
}
