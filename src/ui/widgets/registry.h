/* Every widget, for the table in registry.c. */
#pragma once

#include "ui/widgets/widget.h"

extern const struct widget_ops chart_widget;
extern const struct widget_ops gauge_widget;
extern const struct widget_ops value_widget;
extern const struct widget_ops sparkline_widget;
extern const struct widget_ops histogram_widget;
extern const struct widget_ops heatmap_widget;
extern const struct widget_ops text_widget;
extern const struct widget_ops table_widget;
extern const struct widget_ops regions_widget;
extern const struct widget_ops region_totals_widget;
extern const struct widget_ops timeline_widget;
extern const struct widget_ops events_widget;
extern const struct widget_ops cycles_widget;
extern const struct widget_ops pauses_widget;
extern const struct widget_ops address_map_widget;
extern const struct widget_ops flame_widget;
extern const struct widget_ops findings_widget;
extern const struct widget_ops holders_widget;
extern const struct widget_ops stacks_widget;
