#include "source/jvm/objects/class_table.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Without an eden, what came after the marking counts as live. This much of it is borne. */
#define NEWER_SHARE 0.2
#define NEWER_BYTES (8.0 * MIB)

enum figure { OBJECTS, BYTES, LIVE, CHANGE, LIVE_CHANGE, RATE, FIGURES };

static const char *const columns[FIGURES] = {
    "objects", "bytes", "live_bytes", "bytes_change", "live_bytes_change", "alloc_rate"};

struct class_row {
    const char *name;
    double figures[FIGURES];
    double weight; /* its greatest share of any figure */
};

static struct class_count count_in(const struct tally *tally, size_t name)
{
    return tally == NULL            ? (struct class_count){NAN, NAN, NAN}
           : name < tally->capacity ? tally->items[name]
                                    : (struct class_count){0};
}

static int heaviest_first(const void *left, const void *right)
{
    const struct class_row *a = left;
    const struct class_row *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : strcmp(a->name, b->name);
}

static void weigh(struct class_row *rows, size_t count, double rate)
{
    double totals[FIGURES] = {0};
    for (size_t i = 0; i < count * FIGURES; i++) {
        totals[i % FIGURES] += fabs(rows[i / FIGURES].figures[i % FIGURES]);
    }
    for (size_t i = 0; i < count; i++) {
        double *figures = rows[i].figures;
        const double share = totals[RATE] > 0 ? figures[RATE] / totals[RATE] : figures[RATE];
        figures[RATE] = round_rate(share * rate);
        /* A class that no window met may still be allocated. */
        figures[RATE] = rate > 0 && figures[RATE] < 1 ? (double)NAN : figures[RATE];
        rows[i].weight = fmax(fmax(figures[BYTES] / totals[BYTES], figures[LIVE] / totals[LIVE]),
                              fmax(share, 0));
    }
}

static size_t list_rows(struct class_row *rows, const struct class_book *book,
                        const struct tally *tally, const struct class_extras *extras)
{
    size_t count = 0;
    for (uint32_t id = 0; id < book->names.count; id++) {
        const struct class_count now = count_in(tally, id);
        const double live = count_in(extras->live, id).live_bytes;
        const struct class_row row = {
            .name = string_pool_get(&book->names, id),
            .figures = {now.objects, now.bytes, live, now.bytes - count_in(extras->first, id).bytes,
                        live - count_in(extras->first_live, id).live_bytes,
                        count_in(extras->allocated, id).bytes},
        };
        const bool counts =
            now.bytes > 0 || live > 0 || row.figures[CHANGE] < 0 || row.figures[RATE] > 0;
        if (counts && !class_book_is_filler(row.name)) {
            rows[count++] = row;
        }
    }
    return count;
}

static void put_row(struct table *table, const struct class_row *row)
{
    const size_t index = table_add_row(table);
    table_put_text(table, "class", index, row->name);
    for (size_t i = 0; i < FIGURES; i++) {
        if (!isnan(row->figures[i])) {
            table_put(table, columns[i], index, round(row->figures[i]));
        }
    }
}

static double add_known(double sum, double figure)
{
    return isnan(sum) ? figure : isnan(figure) ? sum : sum + figure;
}

void class_table_fill(struct table *table, const struct class_book *book, const struct tally *tally,
                      const struct class_extras *extras, size_t most)
{
    struct class_row *rows = memory_alloc(book->names.count, sizeof *rows);
    const size_t count = list_rows(rows, book, tally, extras);
    weigh(rows, count, extras->rate);
    qsort(rows, count, sizeof *rows, heaviest_first);
    struct class_row others = {.name = "[others]", .figures = {NAN, NAN, NAN, NAN, NAN, NAN}};
    for (size_t i = 0; i < count; i++) {
        rows[i].weight = rows[i].figures[BYTES];
        for (size_t figure = 0; figure < FIGURES && i >= most; figure++) {
            others.figures[figure] = add_known(others.figures[figure], rows[i].figures[figure]);
        }
    }
    qsort(rows, count < most ? count : most, sizeof *rows, heaviest_first);
    for (size_t i = 0; i < count && i < most; i++) {
        put_row(table, &rows[i]);
    }
    if (count > most) {
        put_row(table, &others);
    }
    free(rows);
}

bool class_table_knows_live(const struct heap_probe *probe, const struct tally *tally, double used,
                            double live)
{
    return !tally->lacks_marks &&
           (probe->has_eden || used - live <= fmax(NEWER_SHARE * live, NEWER_BYTES));
}
