#include "ui/widgets/table/tracks.h"

#include "base/memory.h"
#include "ui/widgets/table/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Twice a second is as fast as rates can be read, and spares four frames in five. */
#define TICKS_PER_SECOND 2.0
/* Frames further apart than this leave a gap in the trails. */
#define LONGEST_BRIDGE 10.0

struct entry {
    uint64_t key;
    bool seen;
    struct row_values *tracks;
};

struct track_set {
    char *table;
    struct expression *expressions[HISTORY_MAX_TRACKS];
    struct text notes[HISTORY_MAX_TRACKS]; /* of the first row */
    size_t track_count;
    struct rows rows;
    double time; /* of the last tick; NaN before the first */
    uint64_t stamp;
    double stood_at; /* the last frame in which the table kept its stamp */
    size_t head;     /* where its second is in the trails */

    struct entry *entries; /* those past `count` keep their memory for the next new rows */
    size_t count;
    size_t capacity;
    struct key_map index;
};

int track_plan_add(struct track_plan *plan, const struct expression *expression, bool trail)
{
    const char *source = expression_source(expression);
    size_t track = 0;
    while (track < plan->track_count &&
           !text_equals(expression_source(plan->tracks[track]), source)) {
        track++;
    }
    if (track == HISTORY_MAX_TRACKS) {
        return -1;
    }
    plan->tracks[track] = expression;
    plan->track_count += track == plan->track_count ? 1 : 0;
    plan->lookback =
        fmax(plan->lookback, expression_facts(expression)->window + 1 + (trail ? TRAIL_LENGTH : 0));
    buffer_printf(&plan->key, "%s\n%s\n", plan->table, source);
    return (int)track;
}

void track_plan_free(struct track_plan *plan)
{
    buffer_free(&plan->key);
}

static struct entry *add_entry(struct track_set *history, uint64_t key)
{
    struct entry *entry = ARRAY_ADD(history->entries, history->count, history->capacity);
    if (entry->tracks == NULL) {
        entry->tracks = memory_alloc(history->track_count, sizeof *entry->tracks);
    }
    for (size_t i = 0; i < history->track_count; i++) {
        struct row_values *track = &entry->tracks[i];
        if (track->state == NULL) {
            track->state = expression_state_new(history->expressions[i]);
        }
        expression_state_reset(track->state);
        for (size_t point = 0; point < TRAIL_LENGTH; point++) {
            track->trail[point] = NAN;
        }
    }
    entry->key = key;
    entry->seen = false;
    key_map_set(&history->index, key, history->count - 1);
    return entry;
}

static void drop_unseen(struct track_set *history)
{
    for (size_t i = history->count; i-- > 0;) {
        if (!history->entries[i].seen) {
            const struct entry spare = history->entries[i];
            history->entries[i] = history->entries[--history->count];
            history->entries[history->count] = spare;
        }
        history->entries[i].seen = false;
    }
    key_map_clear(&history->index);
    for (size_t i = 0; i < history->count; i++) {
        key_map_set(&history->index, history->entries[i].key, i);
    }
}

/* A second's point is the greatest of its ticks. */
static void record(struct row_values *track, struct reading reading, size_t head,
                   size_t new_seconds)
{
    track->number = reading.number;
    track->quality = reading.quality;
    const float point = (float)reading.number;
    for (size_t back = 1; back < new_seconds; back++) {
        track->trail[(head + TRAIL_LENGTH - back) % TRAIL_LENGTH] =
            (double)new_seconds <= LONGEST_BRIDGE ? point : NAN;
    }
    track->trail[head] = new_seconds > 0 ? point : fmaxf(point, track->trail[head]);
}

/* A table that seldom changes does so in leaps, and what follows from it must leap with it. */
static bool has_leapt(struct track_set *history, const struct table *table, double time)
{
    if (table == NULL || table->stamp == history->stamp) {
        history->stood_at = time;
        return false;
    }
    history->stamp = table->stamp;
    return time - history->stood_at < 1 / TICKS_PER_SECOND;
}

static void history_add(void *state, const struct frame *frame, double time)
{
    struct track_set *history = state;
    if (!has_leapt(history, frame_table(frame, history->table), time) &&
        floor(time * TICKS_PER_SECOND) == floor(history->time * TICKS_PER_SECOND)) {
        return;
    }
    const size_t new_seconds =
        (size_t)fmax(0, fmin(floor(time) - floor(history->time), TRAIL_LENGTH));
    history->time = time;
    history->head = (history->head + new_seconds) % TRAIL_LENGTH;

    struct rows *rows = &history->rows;
    rows_load(rows, frame, history->table);
    const size_t count = rows->count < HISTORY_MAX_ROWS ? rows->count : HISTORY_MAX_ROWS;
    for (size_t row = 0; row < count; row++) {
        const size_t place = key_map_get(&history->index, rows->keys[row]);
        struct entry *entry =
            place != KEY_MISSING ? &history->entries[place] : add_entry(history, rows->keys[row]);
        for (size_t i = 0; i < history->track_count && !entry->seen; i++) {
            struct row_values *track = &entry->tracks[i];
            const struct reading reading =
                expression_step_row(track->state, frame, time, rows->table, row);
            record(track, reading, history->head, new_seconds);
            if (row == 0) {
                text_set(&history->notes[i], reading.note);
            }
        }
        entry->seen = true;
    }
    drop_unseen(history);
}

static void history_reset(void *state)
{
    struct track_set *history = state;
    history->time = history->stood_at = NAN;
    history->count = 0;
    key_map_clear(&history->index);
}

static void history_init(void *state, const void *argument)
{
    const struct track_plan *plan = argument;
    struct track_set *history = state;
    history->table = memory_copy_text(plan->table);
    history->track_count = plan->track_count;
    for (size_t i = 0; i < plan->track_count; i++) {
        history->expressions[i] = expression_copy(plan->tracks[i]);
    }
}

static void history_release(void *state)
{
    struct track_set *history = state;
    for (size_t i = 0; i < history->capacity && history->entries[i].tracks != NULL; i++) {
        for (size_t track = 0; track < history->track_count; track++) {
            expression_state_free(history->entries[i].tracks[track].state);
        }
        free(history->entries[i].tracks);
    }
    for (size_t i = 0; i < history->track_count; i++) {
        expression_free(history->expressions[i]);
        text_free(&history->notes[i]);
    }
    rows_free(&history->rows);
    free(history->entries);
    key_map_free(&history->index);
    free(history->table);
}

const struct track_set *track_set_get(struct session *session, struct track_plan *plan)
{
    static const struct fold_ops ops = {.state_size = sizeof(struct track_set),
                                        .init = history_init,
                                        .release = history_release,
                                        .add = history_add,
                                        .reset = history_reset};
    if (plan->track_count == 0) {
        return NULL;
    }
    return session_fold(session, &ops, buffer_text(&plan->key), plan, plan->lookback);
}

double track_set_time(const struct track_set *history)
{
    return history != NULL && !isnan(history->time) ? history->time : -1;
}

const char *track_set_note(const struct track_set *history, int track)
{
    return text_get(&history->notes[track]);
}

const struct row_values *track_set_find(const struct track_set *history, uint64_t key)
{
    const size_t place = history != NULL ? key_map_get(&history->index, key) : KEY_MISSING;
    return place != KEY_MISSING ? history->entries[place].tracks : NULL;
}

void track_set_add_trail(const struct track_set *history, const struct row_values *track,
                         double *sums, size_t count)
{
    for (size_t at = history->head; count-- > 0; at = at > 0 ? at - 1 : TRAIL_LENGTH - 1) {
        const double point = track->trail[at];
        if (!isnan(point)) {
            sums[count] = isnan(sums[count]) ? point : sums[count] + point;
        }
    }
}
