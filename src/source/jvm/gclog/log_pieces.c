#include "source/jvm/gclog/log_pieces.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Threads stamp their lines a little before they write them. */
#define DISORDER 0.5
/* The wall clock drifts against the uptime, and is stepped. */
#define WALL_DRIFT 120.0
#define CLOSE_SECONDS 1.0
/* A collection that is given up at once may take an id and log nothing. */
#define UNLOGGED_IDS 1

struct log_piece log_piece_at(struct member_place place, double modified, uint64_t offset)
{
    return (struct log_piece){.place = place,
                              .modified = modified,
                              .from = offset,
                              .start = NAN,
                              .end = NAN,
                              .wall_start = NAN,
                              .wall_origin = NAN,
                              .least_id = NAN,
                              .most_id = NAN};
}

double log_piece_time_of(const struct log_piece *piece, const struct log_sign *sign)
{
    const double uptime = isnan(sign->stamp.uptime) ? sign->stamp.nanos : sign->stamp.uptime;
    return piece->has_uptime || (isnan(piece->start) && !isnan(uptime)) ? uptime : sign->stamp.wall;
}

bool log_piece_is_broken_by(const struct log_piece *piece, const struct log_sign *sign)
{
    return log_piece_time_of(piece, sign) < piece->end - DISORDER ||
           (sign->kind == SIGN_BANNER && piece->has_collections);
}

static double length_of(const struct log_gap *gap)
{
    return gap->after - gap->before;
}

void log_piece_add_line(struct log_piece *piece, const struct log_sign *sign, uint64_t offset)
{
    const double time = log_piece_time_of(piece, sign);
    piece->lines++;
    piece->has_banner |= sign->kind == SIGN_BANNER;
    piece->has_collections |= sign->kind == SIGN_COLLECTION;
    if (!isnan(sign->id)) {
        piece->least_id = piece->least_id < sign->id ? piece->least_id : sign->id;
        piece->most_id = piece->most_id > sign->id ? piece->most_id : sign->id;
    }
    if (isnan(piece->start)) {
        piece->has_uptime = !isnan(sign->stamp.uptime) || !isnan(sign->stamp.nanos);
        piece->start = piece->end = time;
        piece->wall_start = sign->stamp.wall;
    }
    piece->wall_origin =
        isnan(sign->stamp.wall - time) ? piece->wall_origin : sign->stamp.wall - time;
    size_t rank = PIECE_GAPS;
    for (; rank > 0 && time - piece->end > length_of(&piece->gaps[rank - 1]); rank--) {
        if (rank < PIECE_GAPS) {
            piece->gaps[rank] = piece->gaps[rank - 1];
        }
    }
    if (rank < PIECE_GAPS) {
        piece->gaps[rank] = (struct log_gap){offset, piece->end, time};
    }
    piece->end = time > piece->end ? time : piece->end;
}

static bool is_same_member(const struct log_piece *a, const struct log_piece *b)
{
    return a->place.file == b->place.file && a->place.entry == b->place.entry;
}

void log_pieces_add(struct log_pieces *pieces, const struct log_piece *piece, const char *name)
{
    /* A folder may hold a file and its compressed copy. */
    for (const struct log_piece *other = pieces->items;
         other != NULL && other < pieces->items + pieces->count; other++) {
        if (other->start == piece->start && other->end == piece->end &&
            other->lines == piece->lines && !is_same_member(other, piece)) {
            pieces->had_copies = true;
            return;
        }
    }
    ARRAY_GROW(pieces->items, pieces->capacity, pieces->count + 1);
    pieces->items[pieces->count] = *piece;
    pieces->items[pieces->count++].name = string_pool_intern(&pieces->names, name);
}

/* A file of safepoints alone, say, tells of the same time as the GC log beside it. */
static void drop_side_logs(struct log_pieces *pieces)
{
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const struct log_piece *piece = &pieces->items[i];
        bool is_beside = false;
        for (size_t j = 0; j < pieces->count && !piece->has_collections; j++) {
            const struct log_piece *other = &pieces->items[j];
            is_beside |= other->has_collections && !is_same_member(piece, other) &&
                         !piece->has_banner && !(piece->start >= other->end) &&
                         !(piece->end <= other->start);
        }
        pieces->items[i].lines *= !is_beside;
    }
    for (size_t i = 0; i < pieces->count; i++) {
        pieces->items[kept] = pieces->items[i];
        kept += pieces->items[i].lines > 0;
    }
    pieces->count = kept;
}

static bool has_filling(const struct log_pieces *pieces, const struct log_piece *piece,
                        const struct log_gap *gap)
{
    for (const struct log_piece *other = pieces->items; other < pieces->items + pieces->count;
         other++) {
        if (other != piece && !other->has_banner && is_same_member(piece, other) &&
            other->start >= gap->before - DISORDER && other->end <= gap->after + DISORDER &&
            other->end - other->start > length_of(gap) / MOST_LOG_PIECES) {
            return true;
        }
    }
    return false;
}

static void split_at_gaps(struct log_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count && pieces->count < 2 * MOST_LOG_PIECES; i++) {
        for (size_t rank = 0; rank < PIECE_GAPS; rank++) {
            struct log_piece *piece = &pieces->items[i];
            const struct log_gap gap = piece->gaps[rank];
            if (gap.offset <= piece->from || gap.offset >= piece->to ||
                length_of(&gap) <= DISORDER || !has_filling(pieces, piece, &gap)) {
                continue;
            }
            piece->gaps[rank] = (struct log_gap){0};
            struct log_piece rest = *piece;
            rest.from = piece->to = gap.offset;
            rest.wall_start += gap.after - rest.start;
            rest.start = gap.after;
            rest.has_banner = false;
            piece->end = gap.before;
            piece->wall_origin = piece->wall_start - piece->start;
            ARRAY_GROW(pieces->items, pieces->capacity, pieces->count + 1);
            pieces->items[pieces->count++] = rest;
        }
    }
}

static int compare_numbers(double a, double b)
{
    return a < b ? -1 : a > b;
}

/* As they were written, for all that their files tell. */
static int compare_as_found(const struct log_piece *a, const struct log_piece *b)
{
    const int orders[] = {
        compare_numbers(a->modified, b->modified),
        compare_numbers(a->place.file, b->place.file),
        compare_numbers(a->place.entry, b->place.entry),
        compare_numbers((double)a->from, (double)b->from),
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(orders) && orders[i] == 0) {
        i++;
    }
    return orders[i];
}

static int compare_starts(const void *left, const void *right)
{
    const struct log_piece *a = left;
    const struct log_piece *b = right;
    const double never = INFINITY;
    const int order = compare_numbers(fmin(a->start, a->has_banner && isnan(a->start) ? 0 : never),
                                      fmin(b->start, b->has_banner && isnan(b->start) ? 0 : never));
    return order != 0 ? order : compare_as_found(a, b);
}

static double longest_gap(const struct log_piece *piece)
{
    double longest = 0;
    for (size_t i = 0; i < PIECE_GAPS; i++) {
        longest = fmax(longest, length_of(&piece->gaps[i]));
    }
    return longest;
}

static bool is_close(const struct log_piece *last, const struct log_piece *piece)
{
    return piece->start - last->end <=
           CLOSE_SECONDS + 2 * fmax(longest_gap(last), longest_gap(piece));
}

static bool may_follow(const struct log_piece *last, const struct log_piece *piece)
{
    const double drift = piece->wall_start - piece->start - last->wall_origin;
    /* Two runs began at least as far apart as the first of them lasted. */
    if (piece->has_banner || fabs(drift) > fmax(last->end / 2, CLOSE_SECONDS) ||
        piece->has_uptime != last->has_uptime || isnan(piece->start) != isnan(last->start) ||
        piece->start < last->end - DISORDER) {
        return false;
    }
    return isnan(piece->start) || is_close(last, piece) ||
           (isnan(drift) ? compare_as_found(last, piece) < 0 : fabs(drift) < WALL_DRIFT);
}

/* Each piece goes after the run that ends nearest before it. Returns the first of each run. */
static struct log_piece *join_runs(struct log_pieces *pieces)
{
    struct log_piece *firsts = memory_alloc(pieces->count, sizeof *firsts);
    size_t *lasts = memory_alloc(pieces->count, sizeof *lasts);
    size_t runs = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        struct log_piece *piece = &pieces->items[i];
        const struct log_piece *best = NULL;
        for (size_t run = 0; run < runs; run++) {
            const struct log_piece *last = &pieces->items[lasts[run]];
            best =
                may_follow(last, piece) && (best == NULL || !(last->end < best->end)) ? last : best;
        }
        piece->begins_run = best == NULL;
        piece->follows_closely = best != NULL && is_close(best, piece);
        piece->run = best != NULL ? best->run : runs++;
        piece->follows_a_loss = best != NULL && !is_same_member(best, piece) &&
                                piece->least_id > best->most_id + 1 + UNLOGGED_IDS;
        firsts[piece->run] = best != NULL ? firsts[piece->run] : *piece;
        lasts[piece->run] = i;
    }
    free(lasts);
    return firsts;
}

struct run_order {
    const struct log_piece *firsts;
    bool by_wall;
};

static int compare_runs(const void *left, const void *right, void *context)
{
    const struct run_order *order = context;
    const struct log_piece *a = left;
    const struct log_piece *b = right;
    if (a->run == b->run) {
        return compare_starts(a, b);
    }
    a = &order->firsts[a->run];
    b = &order->firsts[b->run];
    const int by_wall = order->by_wall ? compare_numbers(a->wall_start, b->wall_start) : 0;
    return by_wall != 0 ? by_wall : compare_as_found(a, b);
}

bool log_pieces_order(struct log_pieces *pieces, struct error *err)
{
    if (pieces->count == 0) {
        return true;
    }
    drop_side_logs(pieces);
    split_at_gaps(pieces);
    qsort(pieces->items, pieces->count, sizeof *pieces->items, compare_starts);
    struct log_piece *firsts = join_runs(pieces);
    struct run_order order = {firsts, true};
    /* One file is in the order of its writing, even if the clock was set back. */
    bool is_one_member = true;
    for (size_t i = 0; i < pieces->count; i++) {
        order.by_wall &= !isnan(pieces->items[i].wall_start);
        is_one_member &= is_same_member(&pieces->items[i], pieces->items);
    }
    order.by_wall &= !is_one_member || pieces->items[0].has_uptime;
    qsort_r(pieces->items, pieces->count, sizeof *pieces->items, compare_runs, &order);
    free(firsts);
    for (size_t i = 1; i < pieces->count; i++) {
        const struct log_piece *last = &pieces->items[i - 1];
        const struct log_piece *piece = &pieces->items[i];
        if (piece->begins_run && !is_same_member(last, piece) &&
            piece->wall_start < last->wall_start + (last->end - last->start) - CLOSE_SECONDS) {
            error_set(err, "%s and %s are of JVMs that ran at the same time, and would be mixed",
                      string_pool_get(&pieces->names, last->name),
                      string_pool_get(&pieces->names, piece->name));
            return error_advise(err, "name the files of one");
        }
    }
    return true;
}

void log_pieces_free(struct log_pieces *pieces)
{
    free(pieces->items);
    string_pool_free(&pieces->names);
}
