#include "ui/widgets/registry.h"

static const struct widget_ops *const widgets[WIDGET_LIMIT] = {
    [WIDGET_CHART] = &chart_widget,
    [WIDGET_GAUGE] = &gauge_widget,
    [WIDGET_VALUE] = &value_widget,
    [WIDGET_SPARKLINE] = &sparkline_widget,
    [WIDGET_TEXT] = &text_widget,
    [WIDGET_HISTOGRAM] = &histogram_widget,
    [WIDGET_HEATMAP] = &heatmap_widget,
    [WIDGET_TABLE] = &table_widget,
    [WIDGET_REGIONS] = &regions_widget,
    [WIDGET_REGION_TOTALS] = &region_totals_widget,
    [WIDGET_TIMELINE] = &timeline_widget,
    [WIDGET_EVENTS] = &events_widget,
    [WIDGET_CYCLES] = &cycles_widget,
    [WIDGET_PAUSES] = &pauses_widget,
    [WIDGET_ADDRESS_MAP] = &address_map_widget,
    [WIDGET_FLAME] = &flame_widget,
    [WIDGET_FINDINGS] = &findings_widget,
    [WIDGET_HOLDERS] = &holders_widget,
    [WIDGET_STACKS] = &stacks_widget,
};

const struct widget_ops *widget_ops_for(enum widget_type type)
{
    return widgets[type];
}
