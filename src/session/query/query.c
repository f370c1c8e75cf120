/* The queries that are about one moment: the frame, values and folds. */
#include "session/internal.h"

#include <math.h>

const struct frame *session_frame(struct session *session)
{
    const struct history_cursor *head = session->playhead.head;
    return head != NULL && head->frame != NULL
               ? baseline_compare(&session->baseline, head->frame, session->playhead.stamp)
               : session->no_frame;
}

bool session_set_baseline(struct session *session)
{
    const struct history_cursor *head = session->playhead.head;
    session->playhead.stamp++;
    return head != NULL && head->frame != NULL && baseline_set(&session->baseline, head->frame);
}

void session_clear_baseline(struct session *session)
{
    session->playhead.stamp++;
    baseline_clear(&session->baseline);
}

uint64_t session_frame_stamp(struct session *session)
{
    return session->playhead.stamp;
}

void session_extend_draw(struct session *session)
{
    session->playhead.round_over = false;
}

double session_wall_time(struct session *session, double time)
{
    const struct frame *frame = session_frame(session);
    return frame == session->no_frame ? (double)NAN
                                      : frame->time + (time - session->playhead.head->time);
}

static const char *cell_text(const struct table *table, const char *column, size_t row)
{
    const char *text = table_text_at(table, column, row);
    return text != NULL ? text : "";
}

bool session_alert(struct session *session, size_t index, struct event *alert)
{
    const struct table *table = frame_table(session_frame(session), "alerts");
    if (table == NULL || index >= table->row_count) {
        return false;
    }
    *alert = event_make(EVENT_ALERT, cell_text(table, "name", index),
                        table_number(table_find(table, "since"), index), NAN);
    text_copy(alert->cause, sizeof alert->cause, cell_text(table, "severity", index));
    text_copy(alert->detail, sizeof alert->detail, cell_text(table, "message", index));
    return true;
}

struct value {
    struct expression *expression;
    struct expression_state *state;
    struct reading reading;
};

static void value_init(void *state, const void *expression)
{
    struct value *value = state;
    value->expression = expression_copy(expression);
    value->state = expression_state_new(value->expression);
}

static void value_add(void *state, const struct frame *frame, double time)
{
    struct value *value = state;
    value->reading = expression_step(value->state, frame, time);
}

static void value_reset(void *state)
{
    expression_state_reset(((struct value *)state)->state);
}

static void value_release(void *state)
{
    struct value *value = state;
    expression_state_free(value->state);
    expression_free(value->expression);
}

struct reading session_value(struct session *session, const struct expression *expression)
{
    const enum expression_shape shape = expression_facts(expression)->shape;
    const struct frame *frame = session_frame(session);
    if (shape == EXPRESSION_PLAIN || shape == EXPRESSION_STATELESS || frame == session->no_frame) {
        return expression_evaluate(expression, frame);
    }
    static const struct fold_ops ops = {.state_size = sizeof(struct value),
                                        .init = value_init,
                                        .release = value_release,
                                        .add = value_add,
                                        .reset = value_reset,
                                        .is_urgent = true};
    const struct value *value = session_fold(session, &ops, expression_source(expression),
                                             expression, expression_lookback(expression));
    return value->reading;
}

void *session_fold(struct session *session, const struct fold_ops *ops, const char *key,
                   const void *argument, double lookback)
{
    return playhead_fold(&session->playhead, ops, key, argument, lookback)->state;
}
