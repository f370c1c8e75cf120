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

bool layout_prepare(struct checker *checker, struct item *parent);
bool view_begin(struct checker *checker, struct item *view);
bool panel_begin(struct checker *checker, struct item *panel);
bool panel_prepare(struct checker *checker, struct item *panel);
/* For a series or a column, whose bounds go by its own value. */
bool measure_begin(struct checker *checker, struct item *measure);
bool threshold_prepare(struct checker *checker, struct item *threshold);
