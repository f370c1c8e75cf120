/* What an expression costs beside a bare look-up of a metric, and what loading YAML costs. */
#include "base/buffer.h"
#include "support/testing.h"
#include "view/library.h"

enum { STEPS = 20000, THREADS = 100, LOADS = 50 };

extern const struct embedded_file built_in_views[];

static double time_look_up(const struct frame *frame)
{
    const double start = clock_process_cpu();
    double sum = 0;
    for (int i = 0; i < 50 * STEPS; i++) {
        sum += frame_number(frame, "heap.used");
    }
    require(sum > 0);
    return (clock_process_cpu() - start) / (50 * STEPS);
}

static void measure_expression(const char *source, struct frame *frame, double look_up)
{
    struct error err;
    struct expression *expression = expression_compile(source, NULL, NULL, &err);
    assert_ok(expression != NULL, &err);
    struct expression_state *state = expression_state_new(expression);
    struct scalar *used = frame_set(frame, "heap.used", 1);
    struct reading last = {0};
    const double start = clock_process_cpu();
    for (int i = 0; i < STEPS; i++) {
        used->number = 1 + i * 7919 % 1000;
        last = expression_step(state, frame, i * 0.1);
    }
    const double each = (clock_process_cpu() - start) / STEPS;
    require(last.quality != QUALITY_ABSENT);
    printf("%-42s %7.0f ns, %6.1f look-ups\n", source, each * 1e9, each / look_up);
    expression_state_free(state);
    expression_free(expression);
}

static double time_library(void)
{
    const double start = clock_process_cpu();
    for (int i = 0; i < LOADS; i++) {
        library_close(library_open(built_in_views, (const char *[]){NULL}));
    }
    return (clock_process_cpu() - start) / LOADS;
}

/* Nine aliases of nine aliases, twelve deep. */
static double time_refusing_aliases(void)
{
    struct buffer text = {0};
    struct error err;
    buffer_add_text(&text, "x-0: &a0 a\n");
    for (int level = 1; level <= 12; level++) {
        buffer_printf(&text, "x-%d: &a%d [", level, level);
        for (int i = 0; i < 9; i++) {
            buffer_printf(&text, "*a%d%s", level - 1, i < 8 ? ", " : "]\n");
        }
    }
    const double start = clock_process_cpu();
    for (int i = 0; i < LOADS; i++) {
        require(view_parse("aliases", buffer_text(&text), text.length, &err) == NULL);
    }
    buffer_free(&text);
    return (clock_process_cpu() - start) / LOADS;
}

int main(void)
{
    static const char *const sources[] = {
        "heap.used",
        "heap.used / heap.max > 90%",
        "rate(heap.used)",
        "avg(heap.used, 1m)",
        "slope(heap.used, 1h)",
        "percentile(heap.used, 99, 1m)",
        "sum(threads.cpu where role == 'gc')",
    };
    struct frame *frame = frame_new();
    frame_set(frame, "heap.used", 1);
    frame_set(frame, "heap.max", 1000);
    struct table *threads = frame_begin_table(frame, "threads");
    table_resize(threads, THREADS);
    for (size_t row = 0; row < THREADS; row++) {
        table_set_text(threads, table_column(threads, "role"), row, row % 4 == 0 ? "gc" : "app");
        table_column(threads, "cpu")->cells[row] = 0.01;
    }
    const double look_up = time_look_up(frame);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        measure_expression(sources[i], frame, look_up);
    }
    frame_free(frame);
    const double library = time_library();
    printf("loading the built-in views takes %.2f ms; refusing runaway aliases, %.2f times that\n",
           library * 1e3, time_refusing_aliases() / library);
    return 0;
}
