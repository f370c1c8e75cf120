/* A table panel's expressions, worked out for every row of one frame. */
#pragma once

#include "ui/widgets/table/rows.h"
#include "ui/widgets/table/tracks.h"
#include "view/view.h"

enum { NO_FIELD = -1, NO_TRACK = -1 };

/* A column, or the panel's own sort, filter or group. */
struct sheet_column {
    struct view_column column;
    struct expression *own_value; /* for a column that the panel did not list */
    char label[64];
    bool is_text;
    int track;

    /* As of the last sheet_update. */
    bool wanted;    /* its `when` holds */
    bool present;   /* some row has a value */
    bool is_signed; /* a value was negative, now or earlier */
    enum unit unit;
    enum quality quality;
    const char *note;
    double *numbers;
    const char **texts; /* only where `is_text` */
    size_t capacity;
};

struct sheet {
    const struct panel *panel;
    struct sheet_column *fields; /* the columns first */
    size_t field_count;
    size_t column_count;
    int sort_field;
    int filter_field;
    int group_field;

    struct rows rows;
    size_t row_count; /* those of `rows`, and then the summaries */
    struct track_plan plan;
    const struct track_set *history;
};

void sheet_init(struct sheet *sheet, const struct panel *panel);
void sheet_free(struct sheet *sheet);

/* The cells last until the frame changes. Set `history` first, as `plan` asks. */
void sheet_update(struct sheet *sheet, const struct frame *frame);

/* Appends a row that sums up `count` others, each field in its own way, and returns it. */
size_t sheet_add_summary(struct sheet *sheet, const uint32_t *members, size_t count);

/* "3 blocked, 7 parked", if the field is a state in which these rows differ; else empty. */
void sheet_count_states(const struct sheet_column *field, const uint32_t *members, size_t count,
                        char *text, size_t size);

/* True where each row has a unit of its own, as the values of raw counters do. */
bool sheet_mixes_units(const struct sheet *sheet, const struct sheet_column *field);
struct reading sheet_cell(const struct sheet *sheet, const struct sheet_column *field, size_t row);
/* The field's last `seconds`, oldest first, over `count` rows taken together. */
void sheet_trail(const struct sheet *sheet, const struct sheet_column *field,
                 const uint32_t *members, size_t count, double *trail, size_t seconds);
