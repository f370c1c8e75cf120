/* What a tile looks like under each colouring, and the legend that explains it. */
#pragma once

#include "ui/widgets/regions/tiling.h"
#include "ui/widgets/widget.h"

struct face {
    enum role color;
    char letter;
    bool labelled; /* its height does not say what its colour does, so it needs its letter */
    double level;  /* how high it is filled, 0 to 1 */
};

struct face face_of(const struct tile *tile, enum region_colouring colouring);
static inline bool tiles_are_letters(const struct canvas *canvas)
{
    return canvas->colorless || canvas->ascii;
}

/* Blocks as high as its level; or its letter alone, small when under half full. */
void tile_draw(struct canvas *canvas, struct rect area, struct face face, bool with_letter);
const char *colouring_name(enum region_colouring colouring);
/* False where the heap lacks what that colouring goes by. */
bool colouring_applies(const struct heap_map *heap, enum region_colouring colouring);

enum { LEGEND_MAX_ENTRIES = 16, LEGEND_WIDTH = 30 };

struct legend {
    size_t count;
    bool has_counts; /* false for a few spaces, where bytes say all */
    bool names_only;
    struct legend_entry {
        struct face face;
        char name[16];
        size_t regions;
        double bytes;
    } entries[LEGEND_MAX_ENTRIES];
};

/*
 * Counts are of regions, however they are folded. A state that was ever seen stays listed, so that
 * the legend stands still; `*states_seen` starts at 0.
 */
void legend_make(struct legend *legend, const struct heap_map *heap,
                 enum region_colouring colouring, uint32_t *states_seen);
/* One entry a row, with its count and bytes. */
void legend_draw_list(const struct legend *legend, struct canvas *canvas, struct rect area);
/* Fits the flow to `area`: vacant states go first, then the figures, then the rarest states. */
void legend_shorten(struct legend *legend, struct rect area);
/* Entries side by side. Returns their rows, and the width of the last. NULL only measures. */
struct size legend_draw_flow(const struct legend *legend, struct canvas *canvas, struct rect area);
