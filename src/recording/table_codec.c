#include "recording/table_codec.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cell is coded against its row in the frame before or, in a new row, against the row above. */
struct cell {
    struct number number; /* of a text, the encoder keeps the wire's id here */
    double plain;         /* as in the table */
};

struct column_slot {
    struct traits traits;
    uint32_t note;
    const struct column *column; /* in its slot's `table` */
    struct cell *cells;
    size_t cell_count; /* rows that the frame before had */
    size_t cell_capacity;
};

struct table_slot {
    const struct table *table; /* that was coded last; it may be gone */
    uint64_t stamp;
    enum quality quality;
    uint32_t note;
    size_t row_count;
    size_t claimed_cells;
    struct string_pool column_names; /* an id is a slot */
    struct column_slot columns[TABLE_MAX_COLUMNS];
};

static void free_slots(struct table_slot **slots)
{
    for (size_t i = 0; i < FRAME_MAX_TABLES && slots[i] != NULL; i++) {
        for (size_t column = 0; column < TABLE_MAX_COLUMNS; column++) {
            free(slots[i]->columns[column].cells);
        }
        string_pool_free(&slots[i]->column_names);
        free(slots[i]);
        slots[i] = NULL;
    }
}

static void make_room(struct column_slot *slot, size_t row_count)
{
    ARRAY_GROW(slot->cells, slot->cell_capacity, row_count);
}

static struct cell cell_above(const struct column_slot *slot, size_t row)
{
    return row > 0 ? slot->cells[row - 1] : (struct cell){.plain = NAN};
}

/* The table being coded. */
struct table_job {
    const struct table *table;
    struct table_slot *slot;
    struct row_span unsure; /* the others are as in the frame before */
    bool keeps_shape;       /* it is the same table as then, and only cells have changed */
    uint32_t *text_ids;
    struct wire_out *out;
};

/* A table's own ids change whenever it is filled anew, so texts are compared by the wire's. */
static bool holds_text(const struct table_job *job, const struct cell *cell, double id)
{
    if (isnan(id) || cell->number.form == FORM_ABSENT) {
        return isnan(id) && cell->number.form == FORM_ABSENT;
    }
    uint32_t *known = &job->text_ids[(uint32_t)id];
    const uint32_t held = (uint32_t)cell->number.word;
    if (*known == 0 &&
        wire_text_is(job->out, held, string_pool_get(&job->table->strings, (uint32_t)id))) {
        *known = held + 1;
    }
    return *known == held + 1;
}

/* In a list of cells, a change that is marked as described empties the cell. */
static void encode_cells(const struct table_job *job, const struct column *column,
                         struct column_slot *slot, struct change *change)
{
    const bool is_text = column->kind == KIND_TEXT;
    make_room(slot, job->table->row_count);
    const struct row_span rows = slot->cell_count == job->table->row_count
                                     ? job->unsure
                                     : (struct row_span){0, job->table->row_count};
    for (size_t row = rows.from; row < rows.to; row++) {
        struct cell *cell = &slot->cells[row];
        const double value = column->cells[row];
        if (row >= slot->cell_count) {
            *cell = cell_above(slot, row);
        }
        if (is_text ? holds_text(job, cell, value) : same_number(cell->plain, value)) {
            continue;
        }
        wire_put_change(job->out, change, row, isnan(value));
        cell->plain = value;
        if (isnan(value)) {
            cell->number = (struct number){0};
        } else if (is_text) {
            const uint32_t id = wire_put_text(job->out, table_text(job->table, column, row));
            cell->number = (struct number){id, FORM_INTEGER};
        } else {
            wire_put_double(job->out, &cell->number, value);
        }
    }
    wire_end_changes(job->out);
}

/* Like encode_table, it writes its entry first and takes it back if nothing turns out changed. */
static void encode_column(const struct table_job *job, size_t index, bool is_new,
                          struct change *change)
{
    static const struct column blank = {0};
    struct column_slot *slot = &job->slot->columns[index];
    const char *name = string_pool_get(&job->slot->column_names, (uint32_t)index);
    if (!job->keeps_shape) {
        const struct column *found = table_find(job->table, name);
        slot->column = found != NULL && !column_is_blank(found) ? found : &blank;
    }
    const struct column *column = slot->column;
    const struct traits traits = {column->unit, column->kind, column->quality};
    const char *note = text_get(&column->note);
    const bool described = is_new || !traits_equal(traits, slot->traits) ||
                           (!job->keeps_shape && !wire_text_is(job->out, slot->note, note));

    const size_t mark = job->out->codes.length;
    const struct change before = *change;
    wire_put_change(job->out, change, index, described);
    if (is_new) {
        wire_put_name(job->out, name);
    }
    if (described) {
        wire_put_traits(job->out, traits);
        slot->traits = traits;
        slot->note = wire_put_text(job->out, note);
        slot->cell_count = 0;
    }
    struct change cells = {0};
    const size_t row_count = column->quality != QUALITY_ABSENT ? job->table->row_count : 0;
    if (column->quality != QUALITY_ABSENT) {
        encode_cells(job, column, slot, &cells);
    }
    if (!described && cells.next == 0 && slot->cell_count == row_count) {
        job->out->codes.length = mark;
        *change = before;
    }
    slot->cell_count = row_count;
}

static bool encode_columns(const struct table_job *job)
{
    struct string_pool *names = &job->slot->column_names;
    const size_t known = names->count;
    for (size_t i = 0; i < job->table->column_count && names->count < TABLE_MAX_COLUMNS; i++) {
        if (!job->keeps_shape && !column_is_blank(&job->table->columns[i])) {
            string_pool_intern(names, job->table->columns[i].name);
        }
    }
    struct change change = {0};
    for (size_t i = 0; i < names->count; i++) {
        encode_column(job, i, i >= known, &change);
    }
    wire_end_changes(job->out);
    return change.next > 0;
}

static void encode_table(const struct table_job *job, size_t index, bool is_new,
                         struct change *change)
{
    const struct table *table = job->table;
    struct table_slot *slot = job->slot;
    const char *note = text_get(&table->note);
    const bool described = is_new || table->quality != slot->quality ||
                           table->row_count != slot->row_count ||
                           !wire_text_is(job->out, slot->note, note);

    const size_t mark = job->out->codes.length;
    const struct change before = *change;
    wire_put_change(job->out, change, index, described);
    if (is_new) {
        wire_put_name(job->out, table->name);
        string_pool_clear(&slot->column_names);
    }
    if (described) {
        varint_put(&job->out->codes, table->quality);
        varint_put(&job->out->codes, table->row_count);
        slot->note = wire_put_text(job->out, note);
        slot->quality = table->quality;
        slot->row_count = table->row_count;
    }
    if (!encode_columns(job) && !described) {
        job->out->codes.length = mark;
        *change = before;
    }
    slot->table = table;
    slot->stamp = table->stamp;
}

static uint32_t *forget_text_ids(struct table_encoder *encoder, size_t count)
{
    ARRAY_GROW(encoder->text_ids, encoder->text_capacity, count + 1);
    return memset(encoder->text_ids, 0, count * sizeof *encoder->text_ids);
}

/* `slot` comes in as the likely one. False when the name is new and there is no room for it. */
static bool find_table_slot(struct table_encoder *encoder, const char *name, uint32_t *slot)
{
    struct string_pool *names = &encoder->names;
    if (*slot < names->count && text_equals(string_pool_get(names, *slot), name)) {
        return true;
    }
    if (names->count == FRAME_MAX_TABLES) {
        return string_pool_find(names, name, slot);
    }
    *slot = string_pool_intern(names, name);
    return true;
}

bool table_codec_encode(struct table_encoder *encoder, const struct frame *frame,
                        struct wire_out *out)
{
    static const struct table blank = {0};
    const size_t known = encoder->names.count;
    const struct table *tables[FRAME_MAX_TABLES] = {0}; /* by slot */
    for (size_t i = 0, likely = 0; i < frame->table_count; i++) {
        const struct table *table = frame->tables[i];
        uint32_t slot = (uint32_t)likely;
        if (!table_is_blank(table) && find_table_slot(encoder, table->name, &slot)) {
            tables[slot] = table;
            likely = slot + 1;
        }
    }
    struct change change = {0};
    for (uint32_t i = 0; i < encoder->names.count; i++) {
        struct table_job job = {.table = tables[i] != NULL ? tables[i] : &blank, .out = out};
        if (encoder->slots[i] == NULL) {
            encoder->slots[i] = memory_alloc(1, sizeof *job.slot);
        }
        job.slot = encoder->slots[i];
        if (i >= known || job.slot->stamp != job.table->stamp) {
            const bool follows = table_follows(job.table, job.slot->stamp);
            job.unsure = follows ? job.table->changed : (struct row_span){0, job.table->row_count};
            job.keeps_shape = follows && i < known && job.slot->table == job.table;
            job.text_ids = forget_text_ids(encoder, job.table->strings.count);
            encode_table(&job, i, i >= known, &change);
        }
    }
    if (change.next > 0) {
        wire_end_changes(out);
    }
    return change.next > 0;
}

void table_codec_reset_encoder(struct table_encoder *encoder)
{
    string_pool_clear(&encoder->names);
}

void table_codec_free_encoder(struct table_encoder *encoder)
{
    free_slots(encoder->slots);
    string_pool_free(&encoder->names);
    free(encoder->text_ids);
}

static bool claim_cells(struct wire_in *in, struct table_slot *slot, size_t rows, size_t columns)
{
    const size_t cells = rows * columns;
    const size_t more = cells > slot->claimed_cells ? cells - slot->claimed_cells : 0;
    slot->claimed_cells += more;
    return wire_claim(in, more * (sizeof(struct cell) + sizeof(double)));
}

static void take_cell(struct wire_in *in, struct table *table, enum kind kind, struct cell *cell)
{
    if (kind == KIND_TEXT) {
        const size_t held = table->strings.chars.length;
        cell->plain = table_intern(table, wire_take_text(in));
        wire_claim(in, table->strings.chars.length - held);
    } else {
        cell->plain = wire_take_number(in, &cell->number);
    }
}

static void fill_new_rows(struct column *column, struct column_slot *slot, size_t up_to)
{
    for (; slot->cell_count < up_to; slot->cell_count++) {
        slot->cells[slot->cell_count] = cell_above(slot, slot->cell_count);
        column->cells[slot->cell_count] = slot->cells[slot->cell_count].plain;
    }
}

/* What a frame has done to a table. */
struct table_news {
    bool reshaped;
    struct row_span rows;
};

static void decode_cells(struct wire_in *in, struct table *table, struct column *column,
                         struct column_slot *slot, struct table_news *news)
{
    news->reshaped |= slot->cell_count != table->row_count;
    make_room(slot, table->row_count);
    for (struct change change = {0}; wire_take_change(in, &change, table->row_count);) {
        fill_new_rows(column, slot, change.next);
        struct cell *cell = &slot->cells[change.index];
        if (change.described) {
            *cell = (struct cell){.plain = NAN};
        } else {
            take_cell(in, table, column->kind, cell);
        }
        column->cells[change.index] = cell->plain;
        news->rows.from = change.index < news->rows.from ? change.index : news->rows.from;
        news->rows.to = change.next > news->rows.to ? change.next : news->rows.to;
    }
    fill_new_rows(column, slot, table->row_count);
    slot->cell_count = table->row_count;
}

static void describe_column(struct wire_in *in, struct table *table, struct column *column)
{
    const struct traits traits = wire_take_traits(in);
    column->unit = traits.unit;
    column->kind = traits.kind;
    column->quality = traits.quality;
    text_set(&column->note, wire_take_text(in));
    for (size_t row = 0; row < table->row_count; row++) {
        column->cells[row] = NAN;
    }
}

static void decode_columns(struct wire_in *in, struct table *table, struct table_slot *slot,
                           struct table_news *news)
{
    for (struct change change = {0}; wire_take_change(in, &change, table->column_count + 1);) {
        if (change.index == table->column_count &&
            claim_cells(in, slot, table->row_count, change.next)) {
            table_add_column(table, wire_take_name(in), UNIT_NONE, KIND_GAUGE);
            news->reshaped = true;
        }
        if (!wire_expect(in, change.index < table->column_count)) {
            return;
        }
        struct column *column = &table->columns[change.index];
        if (change.described) {
            describe_column(in, table, column);
            news->reshaped = true;
            slot->columns[change.index].cell_count = 0;
        }
        if (column->quality != QUALITY_ABSENT) {
            decode_cells(in, table, column, &slot->columns[change.index], news);
        }
    }
}

static void describe_table(struct wire_in *in, struct table *table, struct table_slot *slot)
{
    const uint64_t quality = varint_take(&in->codes);
    const uint64_t row_count = varint_take(&in->codes);
    const uint64_t most_rows = quality != QUALITY_ABSENT ? TABLE_MAX_ROWS : 0;
    if (wire_expect(in, quality < QUALITY_LIMIT && row_count <= most_rows) &&
        claim_cells(in, slot, (size_t)row_count, table->column_count)) {
        table->quality = (enum quality)quality;
        table_resize(table, (size_t)row_count);
        text_set(&table->note, wire_take_text(in));
    }
}

void table_codec_decode(struct table_decoder *decoder, struct wire_in *in, struct frame *frame)
{
    for (struct change change = {0}; wire_take_change(in, &change, frame->table_count + 1);) {
        if (change.index == frame->table_count) {
            frame_add_table(frame, wire_take_name(in));
            if (!wire_expect(in, change.index < frame->table_count)) {
                return;
            }
            decoder->slots[change.index] = memory_alloc(1, sizeof(struct table_slot));
        }
        struct table *table = frame->tables[change.index];
        struct table_news news = {.reshaped = change.described, .rows.from = table->row_count};
        if (change.described) {
            describe_table(in, table, decoder->slots[change.index]);
        }
        decode_columns(in, table, decoder->slots[change.index], &news);
        if (news.reshaped) {
            table_touch(table);
        } else {
            table_touch_rows(table, news.rows);
        }
    }
}

void table_codec_free_decoder(struct table_decoder *decoder)
{
    free_slots(decoder->slots);
}
