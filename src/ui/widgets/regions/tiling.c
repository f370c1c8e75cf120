#include "ui/widgets/regions/tiling.h"

#include <math.h>

enum { TALLEST_TILE = 7 };

/* A cell is about twice as high as it is wide, so these tiles are square, or a little wider. */
static void enlarge(struct tiling *tiling, int width, int height)
{
    for (int high = 1; high <= TALLEST_TILE; high++) {
        for (int wide = 2 * high; wide <= 3 * high + (high == 1 ? 2 : 1); wide++) {
            const bool fits = (size_t)(width / wide) * (size_t)(height / high) >= tiling->count;
            if (fits && wide * high >= tiling->width * tiling->height) {
                tiling->columns = width / wide;
                tiling->width = wide;
                tiling->height = high;
            }
        }
    }
}

struct tiling tiling_choose(const struct heap_map *heap, int width, int height)
{
    if (heap->count == 0 || width < 1 || height < 1) {
        return (struct tiling){0};
    }
    const double cells = (double)width * height;
    struct tiling tiling = {.columns = width, .width = 1, .height = 1};
    if (heap->grain == 0) {
        tiling.bytes = heap->size / cells;
    } else {
        tiling.bytes = heap->grain * ceil(heap->size / heap->grain / cells);
    }
    tiling.count = (size_t)fmax(1, fmin(ceil(heap->size / tiling.bytes), cells));
    if (tiling.bytes == heap->grain) {
        enlarge(&tiling, width, height);
    }
    tiling.rows = (int)((tiling.count - 1) / (size_t)tiling.columns) + 1;
    return tiling;
}

struct tile_walk tiles_begin(const struct heap_map *heap, const struct tiling *tiling)
{
    return (struct tile_walk){.heap = heap, .bytes = tiling->bytes};
}

size_t regions_per_tile(const struct heap_map *heap, const struct tiling *tiling)
{
    const bool are_equal = heap->grain > 0 && heap->size == heap->grain * (double)heap->count;
    return are_equal ? (size_t)(tiling->bytes / heap->grain) : 0;
}

static double clamp(double number, double high)
{
    return number < 0 ? 0 : number > high ? high : number;
}

static struct tile tile_of_one(const struct tile_walk *walk)
{
    const struct shown_region *region = &walk->heap->regions[walk->region];
    /* A region fills from its start. */
    return (struct tile){
        .state = region->state,
        .generation = region->generation,
        .first = walk->region,
        .last = walk->region,
        .fill = clamp((region->used - walk->offset) / walk->bytes, 1),
        .live = clamp(region->live / region->used, 1),
        .age = region->age,
    };
}

static void advance(struct tile_walk *walk, double bytes)
{
    walk->offset += bytes;
    if (walk->offset >= walk->heap->regions[walk->region].size &&
        walk->region + 1 < walk->heap->count) {
        walk->region++;
        walk->offset = 0;
    }
}

struct mixture {
    double by_state[STATE_LIMIT];
    double size;
    double used;
    double marked; /* of `used`, where liveness is known */
    double live;
};

static void mix_in(struct mixture *mix, struct tile *tile, const struct shown_region *region,
                   double offset, double bytes)
{
    const double used = state_is_vacant(region->state) ? 0 : clamp(region->used - offset, bytes);
    mix->size += bytes;
    mix->used += used;
    if (used > 0 && !isnan(region->live)) {
        mix->marked += used;
        mix->live += used * clamp(region->live / region->used, 1);
    }
    mix->by_state[region->state] += bytes;
    const bool vacant = state_is_vacant(region->state);
    const bool same_sort = vacant == state_is_vacant(tile->state);
    if (same_sort ? mix->by_state[region->state] > mix->by_state[tile->state] : !vacant) {
        tile->state = region->state;
        tile->generation = region->generation;
    }
    tile->age = isnan(tile->age) || region->age > tile->age ? region->age : tile->age;
}

struct tile tiles_next(struct tile_walk *walk)
{
    const struct shown_region *regions = walk->heap->regions;
    struct tile tile = tile_of_one(walk);
    if (regions[walk->region].size - walk->offset >= walk->bytes) {
        advance(walk, walk->bytes);
        return tile;
    }
    struct mixture mix = {0};
    for (double left = walk->bytes; left > 0 && walk->offset < regions[walk->region].size;) {
        const double rest = regions[walk->region].size - walk->offset;
        mix_in(&mix, &tile, &regions[walk->region], walk->offset, rest < left ? rest : left);
        tile.last = walk->region;
        advance(walk, rest < left ? INFINITY : left);
        left -= rest;
    }
    tile.fill = mix.used / mix.size;
    tile.live = mix.live / mix.marked;
    return tile;
}

size_t tile_of_region(const struct heap_map *heap, const struct tiling *tiling, size_t region)
{
    double start = 0;
    for (size_t i = 0; i < region; i++) {
        start += heap->regions[i].size;
    }
    return (size_t)fmax(0, fmin(floor(start / tiling->bytes), (double)tiling->count - 1));
}

struct tile tile_at(const struct heap_map *heap, const struct tiling *tiling, size_t number)
{
    struct tile_walk walk = tiles_begin(heap, tiling);
    for (size_t i = 0; i < number; i++) {
        tiles_next(&walk);
    }
    return tiles_next(&walk);
}
