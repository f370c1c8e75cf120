#include "ui/widgets/table/sheet.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Those besides the columns: sort, filter and group. */
enum { HIDDEN_FIELDS = 3 };
enum { MOST_STATES = 16 };

static const struct expression_facts *facts_of(const struct sheet_column *field)
{
    return expression_facts(field->column.value);
}

static bool is_plain_column(const struct sheet_column *field)
{
    return facts_of(field)->shape == EXPRESSION_PLAIN && facts_of(field)->reads == READS_ROW;
}

static bool needs_history(const struct sheet_column *field)
{
    const enum expression_shape shape = facts_of(field)->shape;
    return shape == EXPRESSION_RATE || shape == EXPRESSION_WINDOWED;
}

static void name_field(struct sheet_column *field)
{
    const char *label = field->column.label;
    text_copy(field->label, sizeof field->label,
              label != NULL ? label : expression_source(field->column.value));
    for (char *c = field->label; label == NULL && is_plain_column(field) && *c != '\0'; c++) {
        *c = (char)(*c == '_' ? ' ' : toupper((unsigned char)*c));
    }
}

static struct sheet_column *add_field(struct sheet *sheet, struct view_column column)
{
    struct sheet_column *field = &sheet->fields[sheet->field_count++];
    field->column = column;
    field->is_text = facts_of(field)->is_text;
    field->note = "";
    name_field(field);
    const bool trail = column.style == COLUMN_SPARKLINE;
    field->track = !field->is_text && (trail || needs_history(field))
                       ? track_plan_add(&sheet->plan, column.value, trail)
                       : NO_TRACK;
    return field;
}

static void add_every_column(struct sheet *sheet, const struct table_definition *table)
{
    for (const struct definition *column = table->columns; column->name != NULL; column++) {
        struct error err;
        struct expression *value = expression_compile(column->name, table->name, NULL, &err);
        if (value != NULL && sheet->field_count < TABLE_MAX_COLUMNS) {
            const struct view_column listed = {
                .value = value, .unit = UNIT_LIMIT, .optional = true};
            add_field(sheet, listed)->own_value = value;
        } else {
            expression_free(value);
        }
    }
}

static int field_for(struct sheet *sheet, struct expression *expression)
{
    if (expression == NULL) {
        return NO_FIELD;
    }
    for (size_t i = 0; i < sheet->field_count; i++) {
        const struct view_column *column = &sheet->fields[i].column;
        if (column->when == NULL &&
            text_equals(expression_source(column->value), expression_source(expression))) {
            return (int)i;
        }
    }
    add_field(sheet, (struct view_column){.value = expression, .unit = UNIT_LIMIT});
    return (int)sheet->field_count - 1;
}

void sheet_init(struct sheet *sheet, const struct panel *panel)
{
    const size_t most = panel->column_count > 0 ? panel->column_count : TABLE_MAX_COLUMNS;
    *sheet = (struct sheet){
        .panel = panel,
        .fields = memory_alloc(most + HIDDEN_FIELDS, sizeof *sheet->fields),
        .plan = {.table = panel->table},
    };
    for (size_t i = 0; i < panel->column_count; i++) {
        add_field(sheet, panel->columns[i]);
    }
    if (panel->column_count == 0) {
        add_every_column(sheet, expression_table(panel->table));
    }
    sheet->column_count = sheet->field_count;
    sheet->sort_field = field_for(sheet, panel->sort);
    sheet->filter_field = field_for(sheet, panel->filter);
    sheet->group_field = field_for(sheet, panel->group);
}

void sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->field_count; i++) {
        expression_free(sheet->fields[i].own_value);
        free(sheet->fields[i].numbers);
        free(sheet->fields[i].texts);
    }
    free(sheet->fields);
    rows_free(&sheet->rows);
    track_plan_free(&sheet->plan);
}

static void reserve(struct sheet_column *field, size_t rows)
{
    size_t text_capacity = field->capacity;
    ARRAY_GROW(field->numbers, field->capacity, rows);
    if (field->is_text) {
        ARRAY_GROW(field->texts, text_capacity, rows);
    }
}

static void store(struct sheet_column *field, size_t row, double number, const char *text)
{
    field->numbers[row] = number;
    if (field->is_text) {
        field->texts[row] = text;
    }
    field->is_signed = field->is_signed || number < 0;
    field->present = field->present || text != NULL || !isnan(number);
}

static void copy_column(struct sheet_column *field, const struct rows *rows)
{
    const struct column *column = table_find(rows->table, facts_of(field)->subject);
    for (size_t row = 0; row < rows->count; row++) {
        if (field->is_text) {
            store(field, row, NAN, table_text(rows->table, column, row));
        } else {
            store(field, row, table_number(column, row), NULL);
        }
    }
}

static void note_quality(struct sheet_column *field, enum quality quality)
{
    if (quality != QUALITY_ABSENT &&
        (field->quality == QUALITY_ABSENT || quality < field->quality)) {
        field->quality = quality;
    }
}

static void copy_track(struct sheet_column *field, const struct sheet *sheet)
{
    for (size_t row = 0; row < sheet->rows.count; row++) {
        const struct row_values *tracks = track_set_find(sheet->history, sheet->rows.keys[row]);
        store(field, row, tracks != NULL ? tracks[field->track].number : (double)NAN, NULL);
        note_quality(field, tracks != NULL ? tracks[field->track].quality : QUALITY_ABSENT);
    }
}

static bool same_as_row_before(const struct column *const *columns, size_t count, size_t row)
{
    for (size_t i = 0; i < count && row > 0; i++) {
        if (!same_number(table_number(columns[i], row - 1), table_number(columns[i], row))) {
            return false;
        }
    }
    return row > 0;
}

/* A result can depend only on columns named in its source; in a filter these seldom vary. */
static void evaluate(struct sheet_column *field, const struct rows *rows, const struct frame *frame)
{
    const struct column *named[TABLE_MAX_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < rows->table->column_count; i++) {
        if (strstr(expression_source(field->column.value), rows->table->columns[i].name) != NULL) {
            named[count++] = &rows->table->columns[i];
        }
    }
    struct reading reading = {0};
    for (size_t row = 0; row < rows->count; row++) {
        if (!same_as_row_before(named, count, row)) {
            reading = expression_evaluate_row(field->column.value, frame, rows->table, row);
            note_quality(field, reading.quality);
        }
        store(field, row, reading.number, reading.text);
    }
}

static void update_field(struct sheet_column *field, const struct sheet *sheet,
                         const struct frame *frame)
{
    const struct rows *rows = &sheet->rows;
    reserve(field, rows->count);
    field->present = false;
    field->quality = QUALITY_ABSENT;
    field->note = "";
    if (rows->count == 0) {
        return;
    }
    if (is_plain_column(field)) {
        copy_column(field, rows);
    } else if (needs_history(field) && field->track != NO_TRACK) {
        copy_track(field, sheet);
    } else {
        evaluate(field, rows, frame);
    }

    /* One row that has a value, or else any row, speaks for the column. */
    size_t row = 0;
    while (row + 1 < rows->count && isnan(field->numbers[row]) &&
           !(field->is_text && field->texts[row] != NULL)) {
        row++;
    }
    const struct reading sample =
        expression_evaluate_row(field->column.value, frame, rows->table, row);
    note_quality(field, sample.quality);
    field->note = field->present && sample.quality == QUALITY_ABSENT ? "" : sample.note;
    if (!field->present && needs_history(field) && field->track != NO_TRACK) {
        field->note = track_set_note(sheet->history, field->track);
    }
    field->unit = sample.unit != UNIT_NONE ? sample.unit : facts_of(field)->unit;
    if (field->column.unit != UNIT_LIMIT) {
        field->unit = field->column.unit;
    }
}

void sheet_update(struct sheet *sheet, const struct frame *frame)
{
    rows_load(&sheet->rows, frame, sheet->panel->table);
    sheet->row_count = sheet->rows.count;
    for (size_t i = 0; i < sheet->field_count; i++) {
        struct sheet_column *field = &sheet->fields[i];
        const struct expression *when = field->column.when;
        field->wanted = when == NULL || reading_is_true(expression_evaluate(when, frame));
        update_field(field, sheet, frame);
    }
}

/* How the field is summed up; never AGGREGATE_AUTO. */
static enum aggregate sheet_aggregate(const struct sheet *sheet, const struct sheet_column *field)
{
    if (field->column.aggregate != AGGREGATE_AUTO) {
        return field->column.aggregate;
    }
    const bool is_id = field->unit == UNIT_NONE || field->unit == UNIT_ADDRESS;
    return is_id || sheet_mixes_units(sheet, field) ? AGGREGATE_NONE : AGGREGATE_SUM;
}

static double combine(const struct sheet_column *field, enum aggregate aggregate,
                      const uint32_t *members, size_t count)
{
    double result = NAN;
    size_t known = 0;
    for (size_t i = 0; i < count && aggregate != AGGREGATE_NONE; i++) {
        const double number = field->numbers[members[i]];
        if (isnan(number)) {
            continue;
        }
        if (known++ == 0) {
            result = number;
        } else if (aggregate == AGGREGATE_MIN) {
            result = fmin(result, number);
        } else if (aggregate == AGGREGATE_MAX) {
            result = fmax(result, number);
        } else {
            result += number;
        }
    }
    return aggregate == AGGREGATE_AVG && known > 0 ? result / (double)known : result;
}

static const char *common_text(const struct sheet_column *field, const uint32_t *members,
                               size_t count)
{
    const char *first = count > 0 ? field->texts[members[0]] : NULL;
    for (size_t i = 1; i < count && first != NULL; i++) {
        const char *text = field->texts[members[i]];
        if (text != first && (text == NULL || strcmp(text, first) != 0)) {
            return NULL;
        }
    }
    return first;
}

struct state_count {
    const char *state;
    size_t count;
};

/* The blocked come first, as the end may be cut. */
static int compare_states(const void *left, const void *right)
{
    const struct state_count *a = left;
    const struct state_count *b = right;
    const int blocked = text_equals(b->state, "blocked") - text_equals(a->state, "blocked");
    return blocked != 0           ? blocked
           : a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                  : strcmp(a->state, b->state);
}

void sheet_count_states(const struct sheet_column *field, const uint32_t *members, size_t count,
                        char *text, size_t size)
{
    struct state_count states[MOST_STATES];
    size_t known = 0;
    const bool is_state =
        field->is_text && is_plain_column(field) && text_equals(facts_of(field)->subject, "state");
    for (size_t i = 0; is_state && i < count; i++) {
        const char *state = field->texts[members[i]];
        size_t at = 0;
        while (state != NULL && at < known && !text_equals(states[at].state, state)) {
            at++;
        }
        if (state != NULL && at < MOST_STATES) {
            states[at] = (struct state_count){state, at < known ? states[at].count + 1 : 1};
            known += at == known;
        }
    }
    qsort(states, known, sizeof *states, compare_states);
    text[0] = '\0';
    for (size_t i = 0, length = 0; i < known && states[0].count < count && length < size; i++) {
        length += (size_t)snprintf(text + length, size - length, "%s%zu %s", i > 0 ? ", " : "",
                                   states[i].count, states[i].state);
    }
}

size_t sheet_add_summary(struct sheet *sheet, const uint32_t *members, size_t count)
{
    const size_t row = sheet->row_count++;
    for (size_t i = 0; i < sheet->field_count; i++) {
        struct sheet_column *field = &sheet->fields[i];
        reserve(field, sheet->row_count);
        if (field->is_text) {
            store(field, row, NAN, common_text(field, members, count));
        } else {
            store(field, row, combine(field, sheet_aggregate(sheet, field), members, count), NULL);
        }
    }
    return row;
}

bool sheet_mixes_units(const struct sheet *sheet, const struct sheet_column *field)
{
    return sheet->rows.units != NULL && !field->is_text && field->column.unit == UNIT_LIMIT;
}

struct reading sheet_cell(const struct sheet *sheet, const struct sheet_column *field, size_t row)
{
    struct reading cell = {
        .number = field->numbers[row],
        .text = field->is_text ? field->texts[row] : NULL,
        .unit = field->unit,
        .quality = field->quality,
        .note = field->note,
    };
    const struct expression_facts *facts = facts_of(field);
    if (sheet_mixes_units(sheet, field) && row < sheet->rows.count && facts->subject != NULL &&
        facts->reads == READS_ROW) {
        const enum unit unit = sheet->rows.units[row];
        cell.unit = facts->shape == EXPRESSION_RATE ? unit_per_second(unit) : unit;
        if (facts->shape == EXPRESSION_RATE && unit == UNIT_NANOSECONDS) {
            cell.number /= 1e9;
            cell.unit = UNIT_RATIO;
        } else if (facts->shape == EXPRESSION_PLAIN) {
            cell.text = table_text(sheet->rows.table, table_find(sheet->rows.table, "text"), row);
        }
    }
    if (cell.text == NULL && isnan(cell.number)) {
        cell.quality = QUALITY_ABSENT;
    }
    return cell;
}

void sheet_trail(const struct sheet *sheet, const struct sheet_column *field,
                 const uint32_t *members, size_t count, double *trail, size_t seconds)
{
    for (size_t i = 0; i < seconds; i++) {
        trail[i] = NAN;
    }
    const enum aggregate aggregate = sheet_aggregate(sheet, field);
    if (field->track == NO_TRACK || (count > 1 && aggregate != AGGREGATE_SUM)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct row_values *tracks =
            track_set_find(sheet->history, sheet->rows.keys[members[i]]);
        if (tracks != NULL) {
            track_set_add_trail(sheet->history, &tracks[field->track], trail, seconds);
        }
    }
}
