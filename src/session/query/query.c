/* The queries that are about one moment: the frame, values and folds. */
#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>

/* A window is kept in buckets, the oldest of which may reach past it. */
#define WINDOW_MARGIN 1.25

const struct frame *session_frame(struct session *session)
{
    const struct tape *head = session->vantage.head;
    return head != NULL && head->frame != NULL
               ? baseline_compare(&session->baseline, head->frame, session->vantage.stamp)
               : session->no_frame;
}

bool session_set_baseline(struct session *session)
{
    const struct tape *head = session->vantage.head;
    session->vantage.stamp++;
    return head != NULL && head->frame != NULL && baseline_set(&session->baseline, head->frame);
}

void session_clear_baseline(struct session *session)
{
    session->vantage.stamp++;
    baseline_clear(&session->baseline);
}

uint64_t session_frame_stamp(struct session *session)
{
    return session->vantage.stamp;
}

void session_extend_draw(struct session *session)
{
    session->vantage.round_over = false;
}

double session_wall_time(struct session *session, double time)
{
    const struct frame *frame = session_frame(session);
    return frame == session->no_frame ? (double)NAN
                                      : frame->time + (time - session->vantage.head->time);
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

double expression_lookback(const struct expression *expression)
{
    return expression_facts(expression)->window * WINDOW_MARGIN;
}

struct value {
    struct follower follower;
    struct expression *expression;
    struct expression_state *state;
    struct reading reading;
};

static void value_add(struct follower *follower, const struct tape *tape, bool replayed)
{
    (void)replayed;
    struct value *value = (struct value *)follower;
    value->reading = expression_step(value->state, tape->frame, tape->time);
}

static void value_reset(struct follower *follower)
{
    expression_state_reset(((struct value *)follower)->state);
}

static void value_destroy(struct follower *follower)
{
    struct value *value = (struct value *)follower;
    expression_state_free(value->state);
    expression_free(value->expression);
    free(value);
}

static const struct follower_ops value_ops = {value_add, value_reset, value_destroy};

struct reading session_value(struct session *session, const struct expression *expression)
{
    const enum expression_shape shape = expression_facts(expression)->shape;
    const struct frame *frame = session_frame(session);
    if (shape == EXPRESSION_PLAIN || shape == EXPRESSION_STATELESS || frame == session->no_frame) {
        return expression_evaluate(expression, frame);
    }
    struct vantage *vantage = &session->vantage;
    const char *key = expression_source(expression);
    struct value *value = (struct value *)vantage_find(vantage, &value_ops, NULL, key);
    if (value == NULL) {
        value = memory_alloc(1, sizeof *value);
        value->follower =
            (struct follower){.ops = &value_ops, .lookback = expression_lookback(expression)};
        value->expression = expression_copy(expression);
        value->state = expression_state_new(value->expression);
        vantage_adopt(vantage, &value->follower, key);
    }
    vantage_use(vantage, &value->follower);
    return value->reading;
}

/* Its follower's `variant` is its struct fold_ops. */
struct fold {
    struct follower follower;
    void *state;
};

static void fold_add(struct follower *follower, const struct tape *tape, bool replayed)
{
    (void)replayed;
    const struct fold_ops *ops = follower->variant;
    ops->add(((struct fold *)follower)->state, tape->frame, tape->time);
}

static void fold_reset(struct follower *follower)
{
    const struct fold_ops *ops = follower->variant;
    ops->reset(((struct fold *)follower)->state);
}

static void fold_destroy(struct follower *follower)
{
    const struct fold_ops *ops = follower->variant;
    ops->destroy(((struct fold *)follower)->state);
    free(follower);
}

static const struct follower_ops fold_follower_ops = {fold_add, fold_reset, fold_destroy};

void *session_fold(struct session *session, const struct fold_ops *ops, const char *key,
                   const void *argument, double lookback)
{
    struct vantage *vantage = &session->vantage;
    struct fold *fold = (struct fold *)vantage_find(vantage, &fold_follower_ops, ops, key);
    if (fold == NULL) {
        fold = memory_alloc(1, sizeof *fold);
        fold->follower =
            (struct follower){.ops = &fold_follower_ops, .variant = ops, .may_lag = true};
        fold->state = ops->create(argument);
        vantage_adopt(vantage, &fold->follower, key);
    }
    /* What it has not seen yet is older than what it has, so it must start again. */
    if (lookback > fold->follower.lookback) {
        follower_start_again(&fold->follower);
    }
    if (fold->follower.stale && fold->follower.lagging == NULL) {
        fold->follower.lookback = lookback;
    }
    vantage_use(vantage, &fold->follower);
    return fold->state;
}
