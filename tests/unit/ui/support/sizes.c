#include "unit/ui/support/sizes.h"

#include "ui/canvas/glyph.h"
#include "unit/ui/support/render.h"

#include <glob.h>

enum { WIDEST = 300, TALLEST = 100 };

extern const struct embedded_file built_in_views[];

static const char every_widget[] =
    "rows:\n"
    "  - panels:\n"
    "      - {type: chart, style: stacked, series: [{value: heap.used}, {value: heap.live}]}\n"
    "      - {type: chart, scale: log, value: alloc.rate, thresholds: [{above: 1MiB/s}]}\n"
    "      - {type: sparkline, title: ワイド, series: [{value: heap.used}, {value: process.cpu}]}\n"
    "  - panels:\n"
    "      - {type: histogram, value: heap.used, min_width: 5}\n"
    "      - {type: histogram, table: threads, row_label: name, value: cpu, min_width: 5}\n"
    "      - {type: histogram, kinds: [pause], scale: log, min_width: 5}\n"
    "      - {type: value, value: jvm.name, min_width: 1}\n"
    "  - min_height: 1\n"
    "    panels:\n"
    "      - {type: heatmap, value: heap.used, min_width: 1}\n"
    "      - {type: heatmap, table: threads, row_label: name, value: cpu, min_width: 5}\n"
    "      - {type: heatmap, kinds: [pause], min_width: 5}\n"
    "      - {type: gauge, value: process.cpu, min_width: 1}\n"
    "      - {type: text, text: \"{jvm.name} uses {heap.used}\", border: false, min_width: 1}\n";

static uint32_t glyph_at(const struct canvas *canvas, int x, int y)
{
    return x < canvas->width && y < canvas->height ? canvas_cell(canvas, x, y)->glyph : 0;
}

/* Whatever overlapped a panel would break its border, or put another corner inside it. */
static bool box_is_whole(const struct canvas *canvas, int left, int top)
{
    int right = left + 1;
    int bottom = top + 1;
    while (right < canvas->width && glyph_at(canvas, right, top) != U'╮') {
        if (glyph_at(canvas, right++, top) == U'╭') {
            return false;
        }
    }
    for (; glyph_at(canvas, left, bottom) == GLYPH_VERTICAL; bottom++) {
        if (glyph_at(canvas, right, bottom) != GLYPH_VERTICAL) {
            return false;
        }
        for (int x = left + 1; x < right; x++) {
            if (glyph_at(canvas, x, bottom) == U'╭') {
                return false;
            }
        }
    }
    return glyph_at(canvas, left, bottom) == U'╰' && glyph_at(canvas, right, bottom) == U'╯';
}

static const char *fault_in(const struct canvas *canvas)
{
    int opened = 0;
    int closed = 0;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const uint32_t glyph = canvas_cell(canvas, x, y)->glyph;
            const int width = glyph_width(glyph);
            if (width < 1 || (canvas->ascii && glyph > '~')) {
                return "a character that cannot be shown";
            }
            if (width == 2 && (++x == canvas->width || glyph_at(canvas, x, y) != GLYPH_CONTINUED)) {
                return "half of a wide character";
            }
            if (glyph == U'╭' && !box_is_whole(canvas, x, y)) {
                return "a broken border";
            }
            opened += glyph == U'╭';
            closed += glyph == U'╯';
        }
    }
    const bool has_room = canvas->width >= SCREEN_MIN_WIDTH && canvas->height >= SCREEN_MIN_HEIGHT;
    return opened != closed                            ? "a border with no start"
           : has_room && opened == 0 && !canvas->ascii ? "no panel"
                                                       : NULL;
}

static void check_size(struct stage *stage, int width, int height, uint64_t *seed)
{
    stage->canvas.ascii = random_below(seed, 8) == 0;
    stage->canvas.colorless = random_below(seed, 2) == 0;
    stage_draw(stage, width, height);
    const char *fault = fault_in(&stage->canvas);
    if (fault != NULL) {
        fail_with("%s at %dx%d:\n%s", fault, width, height, text_of_canvas(&stage->canvas));
    }
    screen_click(stage->screen, stage->session, (int)random_below(seed, (size_t)width),
                 (int)random_below(seed, (size_t)height));
    const enum action action = (enum action)random_below(seed, ACTION_LIMIT);
    screen_act(stage->screen, stage->session,
               screen_is_zoomed(stage->screen) ? ACTION_ZOOM_PANEL : action);
}

static void check_view(const char *yaml, size_t count)
{
    static const struct screen_hint hints[] = {{"?", "help"}, {"q", "quit"}};
    struct stage *stage = stage_open(yaml);
    uint64_t seed = 6;
    stage->scene.hints = hints;
    stage->scene.hint_count = COUNT_OF(hints);
    check_size(stage, 80, 24, &seed);
    stage_feed_everything(stage, 10, seed);
    for (size_t i = 0; i < (count > 0 ? count : WIDEST * TALLEST); i++) {
        if (count == 0) {
            check_size(stage, 1 + (int)(i / TALLEST), 1 + (int)(i % TALLEST), &seed);
            continue;
        }
        /* Small screens are where panels collide, so two in three are small. */
        const size_t shrink = i % 3 == 0 ? 1 : 3;
        session_set_paused(stage->session, i % 4 == 0);
        check_size(stage, 1 + (int)random_below(&seed, WIDEST / shrink),
                   1 + (int)random_below(&seed, TALLEST / shrink), &seed);
    }
    stage_close(stage);
}

void check_views_at_sizes(size_t count)
{
    check_view(every_widget, count);
    for (const struct embedded_file *file = built_in_views; file->name != NULL; file++) {
        check_view(file->bytes, count);
    }
    glob_t released;
    require(glob(SOURCE_ROOT "/tests/data/views/version-1-built-in/*.yaml", 0, NULL, &released) ==
            0);
    for (size_t i = 0; i < released.gl_pathc; i++) {
        check_view(read_file(released.gl_pathv[i], NULL), count > 0 ? count / 4 : 500);
    }
    globfree(&released);
}
