#include "ui/canvas/canvas_output.h"

#include <limits.h>

enum { FIRST_CUBE = 16, FIRST_GREY = 232, PALETTE_SIZE = 256 };

static uint32_t cube_level(int32_t step)
{
    return step == 0 ? 0 : (uint32_t)(55 + 40 * step);
}

uint32_t colour_to_rgb(int32_t colour)
{
    static const uint32_t named[FIRST_CUBE] = {
        0x000000, 0xCD3131, 0x0DBC79, 0xC9A50B, 0x2472C8, 0xBC3FBC, 0x11A8CD, 0xE5E5E5,
        0x666666, 0xF14C4C, 0x23D18B, 0xF5F543, 0x3B8EEA, 0xD670D6, 0x29B8DB, 0xFFFFFF};
    if (colour >= COLOUR_RGB) {
        return (uint32_t)colour & 0xFFFFFFU;
    }
    if (colour >= FIRST_GREY) {
        return (uint32_t)(8 + 10 * (colour - FIRST_GREY)) * 0x010101U;
    }
    if (colour < FIRST_CUBE) {
        return named[int_max(colour, 0)];
    }
    colour -= FIRST_CUBE;
    return cube_level(colour / 36) << 16 | cube_level(colour / 6 % 6) << 8 | cube_level(colour % 6);
}

static int distance_between(uint32_t a, uint32_t b)
{
    int sum = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const int difference = (int)(a >> shift & 0xFF) - (int)(b >> shift & 0xFF);
        sum += difference * difference;
    }
    return sum;
}

/* The first sixteen are never chosen: each terminal has its own. */
int colour_to_palette(int32_t colour)
{
    int nearest = colour;
    int least = INT_MAX;
    for (int index = FIRST_CUBE; colour >= COLOUR_RGB && index < PALETTE_SIZE; index++) {
        const int distance = distance_between(colour_to_rgb(colour), colour_to_rgb(index));
        if (distance < least) {
            least = distance;
            nearest = index;
        }
    }
    return nearest;
}

/* A role with a background of its own is a surface; any other lends its ink as paper. */
static void lay_paper(struct look *look, const struct look *paper, enum role role, bool plain_ink)
{
    const bool reversed = (paper->attributes & ATTRIBUTE_REVERSE) != 0;
    const bool surface = reversed || paper->background != COLOUR_DEFAULT || role == ROLE_BAR ||
                         role == ROLE_SELECTED;
    if (!surface) {
        look->background = paper->foreground;
        look->basic_background = paper->basic_foreground;
        return;
    }
    look->background = paper->background;
    look->basic_background = paper->basic_background;
    look->attributes |= paper->attributes;
    if (reversed || plain_ink) {
        look->foreground = paper->foreground;
    }
    /* Among eight colours, few inks can be read on any paper. */
    if (reversed || plain_ink || paper->basic_background != COLOUR_DEFAULT) {
        look->basic_foreground = paper->basic_foreground;
    }
    if (reversed) {
        look->attributes &= ~(uint32_t)ATTRIBUTE_DIM;
    }
}

struct look pen_resolve(struct pen pen, const struct theme *theme)
{
    struct look look = theme->looks[pen.ink < ROLE_LIMIT ? pen.ink : ROLE_TEXT];
    const bool has_own_paper =
        look.background != COLOUR_DEFAULT || (look.attributes & ATTRIBUTE_REVERSE) != 0;
    if (pen.paper != ROLE_TEXT && pen.paper < ROLE_LIMIT &&
        !(has_own_paper && pen.paper == ROLE_BAR)) {
        lay_paper(&look, &theme->looks[pen.paper], pen.paper, pen.ink == ROLE_TEXT);
    }
    look.attributes |= pen.emphasis;
    return look;
}

bool canvas_is_colorless_in(const struct theme *theme)
{
    return theme->looks[ROLE_SERIES1].foreground == theme->looks[ROLE_SERIES2].foreground;
}
