/* The glyphs that heaptop draws with, and what any character looks like on a grid. */
#pragma once

#include <stdint.h>

enum glyph {
    GLYPH_DOT = 0x00B7,            /* · */
    GLYPH_ELLIPSIS = 0x2026,       /* … */
    GLYPH_HORIZONTAL = 0x2500,     /* ─ */
    GLYPH_HEAVY = 0x2501,          /* ━ */
    GLYPH_VERTICAL = 0x2502,       /* │ */
    GLYPH_HEAVY_VERTICAL = 0x2503, /* ┃ */
    GLYPH_TICK_LEFT = 0x2524,      /* ┤ */
    GLYPH_DASHED = 0x254C,         /* ╌ */
    GLYPH_UPPER_HALF = 0x2580,     /* ▀ */
    GLYPH_FULL = 0x2588,           /* █ */
    GLYPH_LIGHT_SHADE = 0x2591,    /* ░ */
    GLYPH_MEDIUM_SHADE = 0x2592,   /* ▒ */
    GLYPH_DARK_SHADE = 0x2593,     /* ▓ */
    GLYPH_SQUARE = 0x25A0,         /* ■ */
    GLYPH_UP = 0x25B2,             /* ▲ */
    GLYPH_RIGHT = 0x25B6,          /* ▶ */
    GLYPH_POINTER = 0x25B8,        /* ▸ */
    GLYPH_DOWN = 0x25BC,           /* ▼ */
    GLYPH_DIAMOND = 0x25C6,        /* ◆ */
    GLYPH_CIRCLE = 0x25CF,         /* ● */
    GLYPH_BRAILLE = 0x2800,        /* plus a bit for each of its eight dots */
};

/* A block 0 to 8 eighths high, or wide; 0 is a space. */
uint32_t glyph_lower_block(int eighths);
uint32_t glyph_left_block(int eighths);
/* The bit of the braille dot in column 0 or 1 and row 0 (the top) to 3. */
uint8_t glyph_braille_bit(int column, int row);

/* Columns, whatever the locale: 0 for a combining character, 2 for a wide one, -1 for a control. */
int glyph_width(uint32_t character);
/* Printable ASCII that looks most like it; '?' for a character with no stand-in. */
char glyph_ascii(uint32_t character);
