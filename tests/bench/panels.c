/* What a draw of the rich panels costs at 160x50 and 10 Hz, on a busy JVM and on one ten times it.
 */
#include "unit/ui/support/panels.h"

enum { WIDTH = 160, HEIGHT = 50, WARM_FRAMES = 620, FRAMES = 200 };

static void fill_threads(struct frame *frame, int size, int step)
{
    char name[32];
    for (int i = 0; i < size && step == 0; i++) {
        snprintf(name, sizeof name, "pool%d-%d", i % 25, i);
        add_thread(frame, name, i + 1, 0);
    }
    struct table *table = frame_add_table(frame, "threads");
    for (int i = 0; i < size; i += 10) {
        table_column(table, "alloc_rate")->cells[i] = (i * 31 + step * 7) % 997 * KIB;
    }
    table_touch(table);
}

static void fill_counters(struct frame *frame, int size, int step)
{
    char name[48];
    for (int i = 0; i < size; i += step == 0 ? 1 : 20) {
        snprintf(name, sizeof name, "sun.gc.generation.%d.space.%d.used", i % 7, i);
        scalar_set_integer(scalars_add(&frame->counters, name, UNIT_BYTES, KIND_COUNTER), step * i);
    }
}

static void fill_regions(struct frame *frame, int size, int step)
{
    char *letters = memory_alloc((size_t)size + 1, 1);
    for (int i = 0; i < size; i++) {
        letters[i] = "OOOHEe_S"[(i / 16 + (i % 64 == 0 ? step : 0)) % 8];
    }
    set_regions(frame, letters);
    free(letters);
}

/* `size` collections a minute. */
static void fill_cycles(struct frame *frame, int size, int step)
{
    const double period = 60.0 / size;
    for (int id = step * size / 600; id < (step + 1) * size / 600; id++) {
        const double start = (id - 1) * period - 0.1;
        add_event(frame, EVENT_CYCLE, "Concurrent Cycle", start, period / 2)->cycle = id;
        for (int i = 0; i < 6; i++) {
            add_event(frame, i % 2 ? EVENT_PHASE : EVENT_PAUSE,
                      i % 2 ? "Concurrent marking" : "Init Mark", start + i * period / 12,
                      period / (i % 2 ? 13 : 500))
                ->cycle = id;
        }
    }
}

static const struct load {
    const char *view;
    const char *what;
    int size;
    void (*fill)(struct frame *frame, int size, int step);
} loads[] = {
    {"threads", "threads", 500, fill_threads},
    {"counters", "counters", 1000, fill_counters},
    {"regions", "regions", 2048, fill_regions},
    {"gc", "collections a minute", 120, fill_cycles},
};

static double seconds_a_draw(const struct load *load, int size)
{
    struct stage *stage =
        stage_open(read_file(textf(SOURCE_ROOT "/views/%s.yaml", load->view), NULL));
    stage->canvas.colorless = false;
    double drawing = 0;
    for (int step = 0; step < WARM_FRAMES + FRAMES; step++) {
        load->fill(stage->frame, size, step);
        /* Once a panel is on screen, taking in a frame also keeps its history up. */
        const double start = clock_process_cpu();
        stage_feed(stage, step / 10.0);
        const double fed = clock_process_cpu();
        if (step >= WARM_FRAMES - 1) {
            stage_draw(stage, WIDTH, HEIGHT);
        }
        if (step >= WARM_FRAMES) {
            drawing += clock_process_cpu() - start;
        } else if (step >= WARM_FRAMES - FRAMES) {
            drawing -= fed - start;
        }
    }
    stage_close(stage);
    return drawing / FRAMES;
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        const struct load *load = &loads[i];
        const double usual = seconds_a_draw(load, load->size);
        const double large = seconds_a_draw(load, 10 * load->size);
        printf("%5d %-22s %.3f ms a frame; ten times as many: %.3f ms, %.1f times the cost\n",
               load->size, load->what, usual * 1e3, large * 1e3, large / usual);
    }
    return 0;
}
