#include "ui/widgets/regions/palette.h"

#include "ui/canvas/glyph.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The classes of occupied regions under any colouring but state; the last is for "unknown". */
enum { BANDS = 5, AGES_PER_BAND = 3, UNKNOWN_BAND = BANDS + 1, BAND_LIMIT };
enum { SWATCH_WIDTH = 3, BYTES_WIDTH = 10 };

const char *colouring_name(enum region_colouring colouring)
{
    static const char *const names[] = {
        [REGIONS_BY_STATE] = "state",           [REGIONS_BY_FILL] = "fill",
        [REGIONS_BY_LIVE] = "liveness",         [REGIONS_BY_AGE] = "age",
        [REGIONS_BY_GENERATION] = "generation",
    };
    return names[colouring];
}

static int band_of(const struct tile *tile, enum region_colouring colouring)
{
    if (colouring == REGIONS_BY_GENERATION) {
        return tile->generation == GENERATION_NONE ? UNKNOWN_BAND
                                                   : tile->generation == GENERATION_OLD;
    }
    const double place = colouring == REGIONS_BY_AGE    ? tile->age / AGES_PER_BAND
                         : colouring == REGIONS_BY_LIVE ? tile->live * BANDS
                                                        : tile->fill * BANDS;
    const int last = colouring == REGIONS_BY_AGE ? BANDS : BANDS - 1;
    return isnan(place) ? UNKNOWN_BAND : place >= last ? last : place > 0 ? (int)place : 0;
}

static struct face face_of_band(int band, enum region_colouring colouring)
{
    if (band == UNKNOWN_BAND) {
        return (struct face){.color = ROLE_MUTED, .letter = '?'};
    }
    if (colouring == REGIONS_BY_GENERATION) {
        const struct state_style *style = state_style(band > 0 ? STATE_OLD : STATE_YOUNG);
        return (struct face){.color = style->color, .letter = style->letter, .labelled = true};
    }
    const bool by_age = colouring == REGIONS_BY_AGE;
    return (struct face){.color = (enum role)(ROLE_HEAT1 + band),
                         .letter = (by_age ? "0369cf" : "024688")[band],
                         .labelled = by_age};
}

struct face face_of(const struct tile *tile, enum region_colouring colouring)
{
    const struct state_style *style = state_style(tile->state);
    if (state_is_vacant(tile->state)) {
        return (struct face){.color = style->color, .letter = style->letter};
    }
    struct face face = {.color = style->color, .letter = style->letter, .labelled = true};
    if (colouring != REGIONS_BY_STATE) {
        face = face_of_band(band_of(tile, colouring), colouring);
    }
    face.level = isnan(tile->fill) ? 1 : tile->fill;
    if (colouring == REGIONS_BY_LIVE && !isnan(tile->live) && face.level > 0) {
        face.level = fmax(tile->live, 0.01);
    }
    return face;
}

static struct tile tile_for(const struct shown_region *region)
{
    return (struct tile){.state = region->state,
                         .generation = region->generation,
                         .fill = region->used / region->size,
                         .live = region->live / region->used,
                         .age = region->age};
}

bool colouring_applies(const struct heap_map *heap, enum region_colouring colouring)
{
    for (size_t i = 0; i < heap->count && colouring != REGIONS_BY_STATE; i++) {
        const struct tile tile = tile_for(&heap->regions[i]);
        if (!state_is_vacant(tile.state) && band_of(&tile, colouring) != UNKNOWN_BAND) {
            return true;
        }
    }
    return colouring == REGIONS_BY_STATE;
}

static void name_band(struct legend_entry *entry, int band, enum region_colouring colouring)
{
    const int percent = 100 / BANDS;
    if (band == UNKNOWN_BAND) {
        text_copy(entry->name, sizeof entry->name, "unknown");
    } else if (colouring == REGIONS_BY_GENERATION) {
        text_copy(entry->name, sizeof entry->name, band > 0 ? "old" : "young");
    } else if (colouring != REGIONS_BY_AGE) {
        snprintf(entry->name, sizeof entry->name, "%d-%d%%", band * percent, (band + 1) * percent);
    } else if (band < BANDS) {
        snprintf(entry->name, sizeof entry->name, "age %d-%d", band * AGES_PER_BAND,
                 (band + 1) * AGES_PER_BAND - 1);
    } else {
        snprintf(entry->name, sizeof entry->name, "age %d+", band * AGES_PER_BAND);
    }
}

static void add_bands(struct legend *legend, const struct heap_map *heap,
                      enum region_colouring colouring)
{
    struct legend_entry bands[BAND_LIMIT] = {0};
    for (size_t i = 0; i < heap->count; i++) {
        const struct tile tile = tile_for(&heap->regions[i]);
        if (!state_is_vacant(tile.state)) {
            struct legend_entry *entry = &bands[band_of(&tile, colouring)];
            entry->regions++;
            entry->bytes += heap->regions[i].used;
        }
    }
    const int listed = colouring == REGIONS_BY_GENERATION ? 2 : BANDS;
    for (int band = 0; band < BAND_LIMIT; band++) {
        if (band < listed || bands[band].regions > 0) {
            bands[band].face = face_of_band(band, colouring);
            bands[band].face.level = bands[band].face.labelled ? 1 : (band + 1.0) / BANDS;
            name_band(&bands[band], band, colouring);
            legend->entries[legend->count++] = bands[band];
        }
    }
}

void legend_make(struct legend *legend, const struct heap_map *heap,
                 enum region_colouring colouring, uint32_t *states_seen)
{
    legend->count = 0;
    legend->names_only = false;
    if (colouring != REGIONS_BY_STATE) {
        add_bands(legend, heap, colouring);
    }
    for (enum map_state state = legend->count > 0 ? STATE_FREE : 0; state < STATE_LIMIT; state++) {
        const struct state_total *total = &heap->totals[state];
        *states_seen |= total->count > 0 && !heap->of_spaces ? 1U << state : 0;
        if (total->count == 0 && (*states_seen & 1U << state) == 0) {
            continue;
        }
        struct legend_entry *entry = &legend->entries[legend->count++];
        entry->face = face_of(&(struct tile){.state = state, .fill = 1}, REGIONS_BY_STATE);
        entry->regions = total->count;
        entry->bytes = state_is_vacant(state) ? total->size : total->used;
        text_copy(entry->name, sizeof entry->name, state_style(state)->name);
    }
    for (size_t i = 0; i < legend->count; i++) {
        legend->entries[i].bytes = heap->has_sizes ? legend->entries[i].bytes : (double)NAN;
    }
    legend->has_counts = heap->grain > 0;
}

static void draw_swatch(struct canvas *canvas, int x, int y, struct face face)
{
    tile_draw(canvas, (struct rect){x, y, SWATCH_WIDTH - 1, 1}, face, false);
    if (face.labelled && (canvas_needs_letters(canvas) || canvas->ascii)) {
        canvas_put(canvas, x, y, (uint32_t)face.letter, pen_of(face.color));
    }
}

void legend_draw_list(const struct legend *legend, struct canvas *canvas, struct rect area)
{
    for (size_t i = 0; i < legend->count && (int)i < area.height; i++) {
        const struct legend_entry *entry = &legend->entries[i];
        const struct pen pen = pen_of(entry->regions > 0 ? ROLE_TEXT : ROLE_MUTED);
        struct rect row = rect_row(area, (int)i);
        draw_swatch(canvas, row.x, row.y, entry->face);
        rect_cut_left(&row, SWATCH_WIDTH);
        canvas_label(canvas, rect_cut_right(&row, BYTES_WIDTH),
                     unit_format(entry->bytes, UNIT_BYTES).text, ALIGN_RIGHT, pen_of(ROLE_MUTED));
        canvas_label(canvas, row, entry->name, ALIGN_LEFT, pen);
        if (legend->has_counts) {
            canvas_label(canvas, row, unit_format((double)entry->regions, UNIT_COUNT).text,
                         ALIGN_RIGHT, pen);
        }
    }
}

struct size legend_draw_flow(const struct legend *legend, struct canvas *canvas, struct rect area)
{
    /* Each takes the room of its greatest figure, so that none jumps as the figures change. */
    size_t regions = 0;
    for (size_t i = 0; i < legend->count; i++) {
        regions += legend->entries[i].regions;
    }
    const int figure = legend->names_only   ? 0
                       : legend->has_counts ? snprintf(NULL, 0, " %zu", regions)
                                            : BYTES_WIDTH;
    int x = 0;
    int row = 0;
    int last_shown_width = 0;
    for (size_t i = 0; i < legend->count; i++) {
        const struct legend_entry *entry = &legend->entries[i];
        const int width = SWATCH_WIDTH + (int)strlen(entry->name) + figure;
        if (x > 0 && x + width > area.width) {
            x = 0;
            row++;
        }
        if (canvas != NULL && row < area.height) {
            const struct formatted number = legend->has_counts
                                                ? unit_format((double)entry->regions, UNIT_COUNT)
                                                : unit_format(entry->bytes, UNIT_BYTES);
            const int y = area.y + row;
            draw_swatch(canvas, area.x + x, y, entry->face);
            const int end =
                canvas_text(canvas, area.x + x + SWATCH_WIDTH, y, entry->name, pen_of(ROLE_MUTED));
            canvas_text(canvas, end + 1, y, legend->names_only ? "" : number.text,
                        pen_of(ROLE_TEXT));
        }
        x += width + 2;
        last_shown_width = row < area.height ? x : last_shown_width;
    }
    return (struct size){last_shown_width, row + 1};
}

/* An empty tile needs no legend to be understood. */
static size_t importance(const struct legend_entry *entry)
{
    return entry->face.level > 0 ? entry->regions : 0;
}

void legend_shorten(struct legend *legend, struct rect area)
{
    while (legend->count > 1 && legend_draw_flow(legend, NULL, area).height > area.height) {
        size_t least = 0;
        for (size_t i = 1; i < legend->count; i++) {
            least =
                importance(&legend->entries[i]) <= importance(&legend->entries[least]) ? i : least;
        }
        if (importance(&legend->entries[least]) > 0 && !legend->names_only) {
            legend->names_only = true;
            continue;
        }
        legend->count--;
        memmove(&legend->entries[least], &legend->entries[least + 1],
                (legend->count - least) * sizeof *legend->entries);
    }
}

static void draw_in_letters(struct canvas *canvas, struct rect area, struct face face)
{
    const bool vacant = face.letter == '_' || face.letter == '.';
    const char letter = (char)(face.level < 0.5 ? tolower(face.letter) : face.letter);
    canvas_fill(canvas, area, (uint32_t)(face.level > 0 || vacant ? letter : '-'),
                pen_of(face.color));
}

void tile_draw(struct canvas *canvas, struct rect area, struct face face, bool with_letter)
{
    if (tiles_are_letters(canvas)) {
        draw_in_letters(canvas, area, face);
        return;
    }
    if (face.level == 0 || (face.letter == '?' && !face.labelled)) {
        rect_cut_top(&area, area.height > 1 ? 1 : 0);
        const uint32_t shade = face.level > 0 ? GLYPH_MEDIUM_SHADE : GLYPH_LIGHT_SHADE;
        const uint32_t glyph = face.letter == '.' ? GLYPH_DOT : shade;
        if (area.width == 1 && area.height == 1) {
            canvas_put(canvas, area.x, area.y, glyph, pen_of(face.color));
        } else {
            canvas_fill(canvas, area, glyph, pen_of(face.color));
        }
        return;
    }
    /* Never quite to the top, which keeps the rows apart. */
    const int most = area.height * 8 - (area.height > 1 ? 4 : 1);
    int eighths = (int)ceil(face.level * most);
    const bool holds_letter = eighths >= 7;
    for (int y = area.y + area.height - 1; eighths > 0; y--, eighths -= 8) {
        const uint32_t block = glyph_lower_block(eighths < 8 ? eighths : 8);
        for (int x = area.x; x < area.x + area.width; x++) {
            canvas_put(canvas, x, y, block, pen_of(face.color));
        }
    }
    if (with_letter && face.labelled && canvas_needs_letters(canvas)) {
        struct pen pen = pen_of(face.color);
        pen.emphasis = holds_letter ? ATTRIBUTE_REVERSE : 0;
        canvas_put(canvas, area.x + (area.width - 1) / 2, area.y + area.height - 1,
                   (uint32_t)face.letter, pen);
    }
}
