/* A grid of cells in memory. Widgets draw here; the terminal, text, ANSI and SVG only read it. */
#pragma once

#include "base/error.h"
#include "ui/canvas/rect.h"
#include "view/theme.h"

#include <stdbool.h>
#include <stdint.h>

enum { CANVAS_MAX_WIDTH = 1000, CANVAS_MAX_HEIGHT = 500 };

/* Roles, not colours: an output looks them up in its theme with pen_resolve. */
struct pen {
    uint8_t ink;      /* an enum role */
    uint8_t paper;    /* an enum role whose colour fills the cell; ROLE_TEXT for none */
    uint8_t emphasis; /* enum attribute, added to the ink's own */
    uint8_t unused;   /* so that a cell has no padding, and rows can be compared as bytes */
};

static inline struct pen pen_of(enum role ink)
{
    return (struct pen){.ink = (uint8_t)ink, .paper = ROLE_TEXT};
}

static inline struct pen pen_bold(enum role ink)
{
    return (struct pen){.ink = (uint8_t)ink, .paper = ROLE_TEXT, .emphasis = ATTRIBUTE_BOLD};
}

static inline struct pen pen_on(enum role ink, enum role paper)
{
    return (struct pen){.ink = (uint8_t)ink, .paper = (uint8_t)paper};
}

static inline bool pen_equal(struct pen a, struct pen b)
{
    return a.ink == b.ink && a.paper == b.paper && a.emphasis == b.emphasis;
}

/* The glyph of the cell that a wide character's right half covers. */
enum { GLYPH_CONTINUED = 0 };

struct cell {
    uint32_t glyph;
    uint32_t mark; /* one combining character, or 0 */
    struct pen pen;
};

/* Zero-initialised, a canvas has no cells. */
struct canvas {
    int width;
    int height;
    bool ascii;       /* every glyph is replaced by its ASCII stand-in as it is drawn */
    bool colorless;   /* the output will show no colour, so shapes and letters must tell all */
    bool letters;     /* it has colours, but its reader may not tell them apart */
    struct rect clip; /* nothing is drawn outside it */
    struct cell *cells;
    size_t capacity;
};

static inline bool canvas_needs_letters(const struct canvas *canvas)
{
    return canvas->colorless || canvas->letters;
}

/* Makes it blank and unclipped. The size is held to the maximum above. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);
struct rect canvas_bounds(const struct canvas *canvas);
/* Narrows the clip, and returns the old one for the caller to assign back. */
struct rect canvas_clip(struct canvas *canvas, struct rect area);

static inline const struct cell *canvas_cell(const struct canvas *canvas, int x, int y)
{
    return &canvas->cells[y * canvas->width + x];
}

/* One glyph that is one column wide. */
void canvas_put(struct canvas *canvas, int x, int y, uint32_t glyph, struct pen pen);
void canvas_fill(struct canvas *canvas, struct rect area, uint32_t glyph, struct pen pen);
/* Any character: wide ones take two cells, combining ones join the last. Returns the next x. */
int canvas_character(struct canvas *canvas, int x, int y, uint32_t character, struct pen pen);
/* Lays `paper` under what is already drawn, as for a selected row. */
void canvas_highlight(struct canvas *canvas, struct rect area, enum role paper);

enum align { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

/* Text may come from anywhere: controls and invalid bytes are drawn as '?'. */

/* Columns that `text` takes. */
int canvas_measure(const char *text);
/* Returns the x after the text. */
int canvas_text(struct canvas *canvas, int x, int y, const char *text, struct pen pen);
int canvas_printf(struct canvas *canvas, int x, int y, struct pen pen, const char *format, ...)
    PRINTF_LIKE(5, 6);
/* In the first row of `area`, ending in an ellipsis when cut. Returns the columns drawn. */
int canvas_label(struct canvas *canvas, struct rect area, const char *text, enum align align,
                 struct pen pen);
/* Wraps at spaces and newlines. Returns the rows that the whole text needs; a NULL canvas only
 * measures. */
int canvas_paragraph(struct canvas *canvas, struct rect area, const char *text, enum align align,
                     struct pen pen);

/* A rounded line on the edge of `area`. */
void canvas_border(struct canvas *canvas, struct rect area, struct pen pen);
/* Text set into a border, with a space on each side. Returns the columns drawn. */
int canvas_caption(struct canvas *canvas, struct rect row, const char *text, enum align align,
                   struct pen pen);
/* Blanks `area`, and draws a border. `title` may be NULL. */
void canvas_box(struct canvas *canvas, struct rect area, const char *title, struct pen border,
                struct pen title_pen);
