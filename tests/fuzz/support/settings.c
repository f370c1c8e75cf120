/* What a user writes, or is sent: views, the configuration, themes and expressions. */
#include "export/metric_filter.h"
#include "fuzz/support/promises.h"
#include "session/position.h"
#include "unit/ui/support/render.h"
#include "view/alerts.h"

/* Two seconds of a made-up JVM that has everything. */
static struct stage *example(void)
{
    static struct stage *stage;
    if (stage == NULL) {
        stage = stage_open(NULL);
        stage_feed_everything(stage, 2, 1);
    }
    return stage;
}

void fuzz_view(const uint8_t *bytes, size_t length)
{
    struct error err;
    struct view *view = view_parse("input.yaml", (const char *)bytes, length, &err);
    if (view == NULL) {
        check_error(&err);
        return;
    }
    struct session *session = session_open_fed(&(struct session_options){0});
    struct frame *frame = example()->frame;
    for (int second = 1; second <= 2; second++) {
        frame->uptime = second;
        session_feed(session, frame);
    }
    check_drawing(session, view, fuzz_choice(bytes, length));
    session_close(session);
    view_free(view);
}

static void follow_alerts(const struct config *config)
{
    struct alerts *alerts = alerts_new(config->alerts, config->alert_count);
    struct frame *frame = frame_new();
    frame_copy(frame, example()->frame);
    for (int minute = 0; minute < 3; minute++) {
        alerts_step(alerts, frame, minute * 60);
    }
    for (size_t i = 0; i < frame->event_count; i++) {
        check_text(frame->events[i].name);
        check_text(frame->events[i].detail);
    }
    frame_free(frame);
    alerts_free(alerts);
}

void fuzz_config(const uint8_t *bytes, size_t length)
{
    struct error err;
    struct theme theme;
    if (!theme_parse("input.yaml", (const char *)bytes, length, &theme, &err)) {
        check_error(&err);
    }
    struct config *config = config_new();
    if (config_add_text(config, "input.yaml", (const char *)bytes, length, &err)) {
        require(config->interval > 0 && config->window > 0);
        follow_alerts(config);
    } else {
        check_error(&err);
    }
    config_free(config);
}

static void evaluate(const char *text, const char *table_name)
{
    struct error err;
    size_t offset = 0;
    struct expression *expression = expression_compile(text, table_name, &offset, &err);
    if (expression == NULL) {
        check_error(&err);
        require(offset <= strlen(text));
        return;
    }
    const struct frame *frame = example()->frame;
    struct expression_state *state = expression_state_new(expression);
    for (int second = 0; second < 3; second++) {
        const struct reading reading =
            table_name == NULL
                ? expression_step(state, frame, second)
                : expression_step_row(state, frame, second, frame_table(frame, table_name), 0);
        require(!isinf(reading.number));
        check_text(reading.note);
    }
    expression_state_free(state);
    expression_free(expression);
}

/* Also the other things that are typed on one line: a template, --metrics and a time. */
void fuzz_expression(const uint8_t *bytes, size_t length)
{
    char *text = fuzz_text(bytes, length);
    evaluate(text, NULL);
    evaluate(text, "threads");
    struct error err;
    size_t offset = 0;
    struct text_template *message = template_compile(text, &offset, &err);
    if (message != NULL) {
        template_free(message);
    }
    struct metric_filter *selection = metric_filter_new();
    if (!metric_filter_add(selection, text, &err) ||
        metric_filter_apply(selection, example()->frame, &err) == NULL) {
        check_error(&err);
    }
    metric_filter_free(selection);
    double time = 0;
    require(!session_parse_time(example()->session, text, &time, &err) || !isnan(time));
    free(text);
}
