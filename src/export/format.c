#include "export/format.h"

static const struct export_format *const formats[] = {
    &jsonl_format, &csv_format,       &openmetrics_format,    &prometheus_format,
    &trace_format, &collapsed_format, &collapsed_live_format,
};

const struct export_format *export_format_at(size_t index)
{
    return formats[index];
}
