/* What drawing each built-in view costs at 160x50 and 10 Hz, and how many cells it changes. */
#include "unit/ui/support/render.h"

enum { WIDTH = 160, HEIGHT = 50, FRAMES = 300 };

extern const struct embedded_file built_in_views[];

static size_t cells_changed(const struct canvas *canvas, struct cell *before)
{
    size_t changed = 0;
    for (size_t i = 0; i < WIDTH * HEIGHT; i++) {
        const struct cell *cell = &canvas->cells[i];
        changed += cell->glyph != before[i].glyph || !pen_equal(cell->pen, before[i].pen);
        before[i] = *cell;
    }
    return changed;
}

/* The yardstick: formatting one number for every ten cells. */
static double format_screenful(void)
{
    const double start = clock_process_cpu();
    size_t length = 0;
    for (int i = 0; i < WIDTH * HEIGHT / 10; i++) {
        length += strlen(unit_format(i * 1e5, UNIT_BYTES).text);
    }
    require(length > 0);
    return clock_process_cpu() - start;
}

static void measure(const struct embedded_file *file, struct cell *before)
{
    struct stage *stage = stage_open(file->bytes);
    double drawing = 0;
    double yardstick = 0;
    size_t changed = 0;
    stage->canvas.colorless = false;
    stage_feed_everything(stage, 60, 1);
    stage_draw(stage, WIDTH, HEIGHT);
    cells_changed(&stage->canvas, before);
    for (int i = 1; i <= FRAMES; i++) {
        frame_set(stage->frame, "heap.used", (i % 30 + 10) * 4 * MIB);
        frame_set(stage->frame, "alloc.rate", (i % 7 + 40) * MIB);
        stage_feed(stage, 60 + i / 10.0);
        const double start = clock_process_cpu();
        stage_draw(stage, WIDTH, HEIGHT);
        drawing += clock_process_cpu() - start;
        yardstick += format_screenful();
        changed += cells_changed(&stage->canvas, before);
    }
    printf("%-18s %.3f ms a frame, %.2f times the yardstick, %zu cells changed\n", file->name,
           drawing / FRAMES * 1e3, drawing / yardstick, changed / FRAMES);
    stage_close(stage);
}

int main(void)
{
    struct cell *before = memory_alloc(WIDTH * HEIGHT, sizeof *before);
    for (const struct embedded_file *file = built_in_views; file->name != NULL; file++) {
        measure(file, before);
    }
    free(before);
    return 0;
}
