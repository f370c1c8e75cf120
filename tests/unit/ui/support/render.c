#include "unit/ui/support/render.h"

#include "base/text.h"
#include "frame/catalogue.h"
#include "ui/canvas/canvas_output.h"

#define NOON (20000 * 86400.0 + 12 * 3600)

struct stage *stage_open(const char *yaml)
{
    struct stage *stage = memory_alloc(1, sizeof *stage);
    stage->session = session_open_fed(&(struct session_options){0});
    stage->frame = frame_new();
    stage->screen = screen_new();
    stage->canvas.colorless = true;
    stage->scene.session = stage->session;
    if (yaml != NULL) {
        struct error err;
        stage->view = view_parse("test.yaml", yaml, strlen(yaml), &err);
        assert_ok(stage->view != NULL, &err);
        stage->scene.views = (const struct view *const *)&stage->view;
        stage->scene.view_count = 1;
    }
    return stage;
}

struct stage *stage_open_panel(const char *keys)
{
    return stage_open(textf("rows:\n  - {%s}\n", keys));
}

void stage_close(struct stage *stage)
{
    screen_free(stage->screen);
    canvas_free(&stage->canvas);
    session_close(stage->session);
    if (stage->view != NULL) {
        view_free(stage->view);
    }
    frame_free(stage->frame);
    free(stage);
}

void stage_feed(struct stage *stage, double uptime)
{
    stage->frame->pid = 4121;
    stage->frame->uptime = uptime;
    stage->frame->time = NOON + uptime;
    session_feed(stage->session, stage->frame);
    stage->frame->event_count = 0;
}

static double made_up_number(const struct definition *definition, double uptime, uint64_t *seed)
{
    static const double sizes[UNIT_LIMIT] = {
        [UNIT_NONE] = 16,      [UNIT_COUNT] = 500, [UNIT_BYTES] = 256 * MIB,
        [UNIT_SECONDS] = 0.05, [UNIT_RATIO] = 1,   [UNIT_BYTES_PER_SECOND] = 900 * MIB,
    };
    const double share = (double)random_below(seed, 1000) / 1000;
    const double number =
        sizes[definition->unit] * (definition->kind == KIND_COUNTER ? uptime : share);
    return number > 2 ? floor(number) : number;
}

static const char *made_up_text(const char *name, uint64_t *seed)
{
    static const char *const states[] = {"free", "eden", "old", "regular", "humongous", "cset"};
    static const char *const names[] = {
        "main",       "worker-1", "ワーカー-2",
        "cafe\u0301", "<&>",      "a-name-that-is-far-longer-than-any-column-could-be-made"};
    if (text_equals(name, "gc.collector")) {
        return "Shenandoah";
    }
    return (text_equals(name, "state") ? states : names)[random_below(seed, COUNT_OF(names))];
}

static void fill_table(struct frame *frame, const struct table_definition *definition,
                       double uptime, uint64_t *seed)
{
    struct table *table = frame_begin_table(frame, definition->name);
    table_resize(table, text_equals(definition->name, "regions") ? 256 : 12);
    for (const struct definition *field = definition->columns; field->name != NULL; field++) {
        struct column *column = table_column(table, field->name);
        const bool is_key = definition->key != NULL && text_equals(field->name, definition->key);
        for (size_t row = 0; row < table->row_count; row++) {
            column->cells[row] = field->kind == KIND_TEXT
                                     ? table_intern(table, made_up_text(field->name, seed))
                                 : is_key ? (double)row
                                          : made_up_number(field, uptime, seed);
        }
    }
}

static void fill_topic(struct frame *frame, const struct topic *topic, double uptime,
                       uint64_t *seed)
{
    for (const struct definition *metric = topic->metrics; metric->name != NULL; metric++) {
        if (metric->kind == KIND_TEXT) {
            frame_set_text(frame, metric->name, made_up_text(metric->name, seed));
        } else {
            frame_set(frame, metric->name, made_up_number(metric, uptime, seed));
        }
    }
    for (const struct table_definition *table = topic->tables; table->name != NULL; table++) {
        fill_table(frame, table, uptime, seed);
    }
}

void stage_feed_everything(struct stage *stage, double seconds, uint64_t seed)
{
    for (int step = 1; step <= 2 * seconds; step++) {
        const double uptime = step / 2.0;
        for (size_t i = 0; catalogue_topic(i) != NULL; i++) {
            fill_topic(stage->frame, catalogue_topic(i), uptime, &seed);
        }
        scalar_set_number(
            scalars_add(&stage->frame->counters, "sun.rt.safepoints", UNIT_COUNT, KIND_COUNTER),
            step);
        struct event event = event_make((enum event_kind)(step % EVENT_KIND_LIMIT), "Made up",
                                        uptime - 0.3, (double)random_below(&seed, 200) / 1000);
        event.cycle = floor(uptime / 5);
        frame_add_event(stage->frame, &event);
        stage_feed(stage, uptime);
    }
}

void stage_draw(struct stage *stage, int width, int height)
{
    canvas_reset(&stage->canvas, width, height);
    screen_draw(stage->screen, &stage->scene, &stage->canvas);
}

char *stage_text(struct stage *stage, int width, int height)
{
    stage_draw(stage, width, height);
    return text_of_canvas(&stage->canvas);
}

char *text_of_canvas(const struct canvas *canvas)
{
    struct buffer out = {0};
    canvas_output_text(canvas, &out);
    char *text = textf("%s", buffer_text(&out));
    buffer_free(&out);
    return text;
}

struct rect find_on_canvas(const struct canvas *canvas, const char *text)
{
    char *all = text_of_canvas(canvas);
    assert_contains(all, text);
    *strstr(all, text) = '\0';
    struct rect place = {.width = canvas_measure(text), .height = 1};
    const char *line = all;
    for (const char *end = NULL; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        place.y++;
    }
    place.x = canvas_measure(line);
    return place;
}
