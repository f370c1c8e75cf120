#include "source/source_set.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define SETTLING_TIME 1.0

void source_set_open(struct source_set *set, const struct runtime_ops *ops,
                     const struct frame *merged)
{
    *set = (struct source_set){
        .entries = ops->sources,
        .count = ops->source_count,
        .runners = memory_alloc(ops->source_count, sizeof(struct runner *)),
        .merged = merged,
        .nothing = frame_new(),
        .status = frame_new(),
    };
    for (size_t i = 0; i < set->count; i++) {
        set->runners[i] = runner_new(set->entries[i].ops);
    }
}

void source_set_close(struct source_set *set)
{
    /* Backwards, as later sources build on earlier ones. */
    for (size_t i = set->count; i-- > 0;) {
        runner_free(set->runners[i]);
    }
    free(set->runners);
    frame_free(set->nothing);
    frame_free(set->status);
}

bool source_set_applies(const struct source_set *set, size_t index, struct source_context *context)
{
    const struct source_entry *entry = &set->entries[index];
    context->upstream = entry->uses[0] != NULL ? set->merged : set->nothing;
    return runner_source_state(set->runners[index]) != NULL || entry->ops->applies == NULL ||
           entry->ops->applies(context);
}

static void find_keepers(struct source_set *set)
{
    set->keepers = set->awaited = 0;
    for (size_t i = 0; i < set->count; i++) {
        const uint64_t bit = (uint64_t)runner_keeps_up(set->runners[i]) << i;
        set->keepers |= bit;
        set->awaited |= set->entries[i].ops->pace == PACE_BACKGROUND ? bit : 0;
    }
}

double source_set_rests_until(struct source_set *set, const struct source_context *context)
{
    double until = INFINITY;
    for (size_t i = 0; i < set->count; i++) {
        until = fmin(until, runner_rests_until(set->runners[i], context));
    }
    find_keepers(set);
    return until;
}

bool source_set_keep_up(const struct source_set *set, const struct source_context *context,
                        struct patch *patch)
{
    bool holds = true;
    for (uint64_t left = set->keepers; left != 0 && holds; left &= left - 1) {
        holds = runner_keep_up(set->runners[__builtin_ctzll(left)], context, patch);
    }
    return holds;
}

void source_set_tend(struct source_set *set, struct source_context *context)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->entries[i].ops->pace == PACE_BACKGROUND && source_set_applies(set, i, context)) {
            runner_tend(set->runners[i], context);
        }
    }
    find_keepers(set);
}

static const char *remedy_for(const struct source_set *set, size_t index)
{
    const struct source_report *report = runner_report(set->runners[index]);
    for (size_t i = index; i < set->count && report->state == SOURCE_UNAVAILABLE; i++) {
        const struct source_entry *entry = &set->entries[i];
        if (entry->stands_in != NULL && entry->uses[0] == set->entries[index].ops &&
            runner_report(set->runners[i])->state == SOURCE_OK) {
            return entry->stands_in;
        }
    }
    return report->problem.remedy;
}

static void fill_sources(const struct source_set *set, struct source_context *context,
                         struct table *table)
{
    struct column *names = table_column(table, "name");
    struct column *states = table_column(table, "state");
    struct column *details = table_column(table, "detail");
    struct column *remedies = table_column(table, "remedy");
    for (size_t i = 0; i < set->count; i++) {
        if (!source_set_applies(set, i, context)) {
            continue;
        }
        const size_t row = table_add_row(table);
        const struct source_ops *ops = set->entries[i].ops;
        const struct source_report *report = runner_report(set->runners[i]);
        const bool explained = report->problem.cause[0] != '\0' && report->state != SOURCE_OFF;
        table_set_text(table, names, row, ops->name);
        table_set_text(table, states, row, source_state_name(report->state));
        table_set_text(table, details, row, explained ? report->problem.cause : ops->reads);
        table_set_text(table, remedies, row, remedy_for(set, i));
    }
}

/* It seldom changes, and a table that keeps its stamp costs nothing downstream. */
const struct frame *source_set_list(struct source_set *set, struct source_context *context)
{
    uint64_t digest = 1;
    for (size_t i = 0; i < set->count; i++) {
        const struct source_report *report = runner_report(set->runners[i]);
        const bool listed = source_set_applies(set, i, context);
        digest = digest * 31 + (listed ? report->state + text_hash(report->problem.cause) : 0);
    }
    if (digest != set->status_digest) {
        set->status_digest = digest;
        fill_sources(set, context, frame_begin_table(set->status, "sources"));
    }
    return set->status;
}

bool source_set_take_notice(struct source_set *set, struct error *notice)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct source_report *report = runner_report(set->runners[i]);
        const uint64_t bit = UINT64_C(1) << i;
        /* In a JVM's first moments its memory is not yet in order, and that is no news. */
        const bool is_early = set->entries[i].ops->needs == REQUEST_READ_MEMORY &&
                              set->merged->uptime < SETTLING_TIME;
        if (report->state == SOURCE_OFF) {
            set->announced &= ~bit;
        } else if (set->entries[i].announces && report->state == SOURCE_UNAVAILABLE &&
                   (set->announced & bit) == 0 && !is_early) {
            set->announced |= bit;
            *notice = report->problem;
            return true;
        }
    }
    return false;
}

enum departure source_set_departure(const struct source_set *set)
{
    enum departure departure = DEPARTURE_UNKNOWN;
    for (size_t i = 0; i < set->count; i++) {
        const void *state = runner_source_state(set->runners[i]);
        if (state != NULL && set->entries[i].ops->departure != NULL) {
            departure = set->entries[i].ops->departure(state);
        }
    }
    return departure;
}
