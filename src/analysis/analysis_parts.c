#include "analysis/analysis_parts.h"

#include <math.h>

void analysis_add_amount(struct analysis *analysis, enum track track, double from, double to,
                         double amount)
{
    time_slices_add_amount(&analysis->over_time, track, from, to, amount);
    if (analysis->last_minutes != NULL) {
        time_slices_add_amount(analysis->last_minutes, track, from, to, amount);
    }
}

void analysis_add_level(struct analysis *analysis, enum track track, double time, double value)
{
    time_slices_add_level(&analysis->over_time, track, time, value);
    if (analysis->last_minutes != NULL) {
        time_slices_add_level(analysis->last_minutes, track, time, value);
    }
}

void analysis_add_watched(struct analysis *analysis, enum track first, enum track last, double from,
                          double to)
{
    time_slices_add_watched(&analysis->over_time, first, last, from, to);
    if (analysis->last_minutes != NULL) {
        time_slices_add_watched(analysis->last_minutes, first, last, from, to);
    }
}

void analysis_look_back(struct analysis *analysis, enum track track)
{
    const double seconds = analysis->start - analysis->earliest;
    if (analysis->looks_back && seconds > analysis->looked_back[track]) {
        analysis_add_watched(analysis, track, track, analysis->earliest,
                             analysis->start - analysis->looked_back[track]);
        analysis->looked_back[track] = seconds;
    }
}

/* It is drawn as it is found, so that the slices have the latest one too. */
void analysis_follow_floor(struct analysis *analysis, double live)
{
    struct heap_floor *floor = &analysis->floor;
    floor->moved = true;
    if (floor->open && !(live >= floor->value)) {
        floor->value = live;
        analysis_add_level(analysis, TRACK_FLOOR, floor->time, live);
    }
}

void analysis_open_floor(struct analysis *analysis)
{
    struct heap_floor *floor = &analysis->floor;
    if (!floor->open || floor->moved) {
        floor->open = true;
        floor->time = analysis->end;
        floor->value = NAN;
        analysis_follow_floor(analysis, analysis->gauges[GAUGE_HEAP_LIVE].last);
        floor->moved = false;
    }
}
