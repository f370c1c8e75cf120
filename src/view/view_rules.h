/* What a view's table of keys cannot say: short forms, and keys that depend on each other. */
#pragma once

#include "view/loader/checker.h"
#include "view/view.h"

#define ONLY(type) (1U << (type))

/* Sets of widgets that share keys. */
enum {
    DISTRIBUTIONS = ONLY(WIDGET_HISTOGRAM) | ONLY(WIDGET_HEATMAP),
    WITH_SCALE = ONLY(WIDGET_CHART) | ONLY(WIDGET_SPARKLINE) | DISTRIBUTIONS,
    WITH_BOUNDS =
        ONLY(WIDGET_CHART) | ONLY(WIDGET_SPARKLINE) | ONLY(WIDGET_GAUGE) | ONLY(WIDGET_HEATMAP),
    WITH_VALUES = WITH_SCALE | WITH_BOUNDS | ONLY(WIDGET_VALUE),
    WITH_SERIES = WITH_VALUES | ONLY(WIDGET_TIMELINE) | ONLY(WIDGET_FLAME),
};

bool rules_prepare_layout(struct checker *checker, struct item *parent);
bool rules_begin_view(struct checker *checker, struct item *view);
bool rules_begin_panel(struct checker *checker, struct item *panel);
bool rules_prepare_panel(struct checker *checker, struct item *panel);
void rules_enter_panel(struct checker *checker, const void *record);
/* For a series or a column, whose bounds go by its own value. */
void rules_enter_measure(struct checker *checker, const void *record);
bool rules_prepare_threshold(struct checker *checker, struct item *threshold);
bool rules_check_table(const char *name, struct error *err);
