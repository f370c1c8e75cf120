#include "ui/widgets/registry.h"

static const struct widget_ops *const widgets[WIDGET_LIMIT] = {
    [WIDGET_CHART] = &chart_widget, [WIDGET_GAUGE] = &gauge_widget,
    [WIDGET_VALUE] = &value_widget, [WIDGET_SPARKLINE] = &sparkline_widget,
    [WIDGET_TEXT] = &text_widget,
};

const struct widget_ops *widget_ops_for(enum widget_type type)
{
    return widgets[type];
}
