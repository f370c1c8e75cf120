#include "export/format.h"

#include "base/published_format.h"

static const struct export_format *const formats[] = {
    &jsonl_format, &csv_format,       &openmetrics_format,    &prometheus_format,
    &trace_format, &collapsed_format, &collapsed_live_format,
};

const struct export_format *export_format_at(size_t index)
{
    return formats[index];
}

bool export_shows_counter(const struct frame *frame, const struct scalar *counter)
{
    return frame_text(frame, "jvm.name") == NULL &&
           scalars_find(&frame->metrics, counter->name) == NULL &&
           !text_starts_with(counter->name, PUBLISHED_PREFIX) &&
           !text_starts_with(counter->name, "sun.");
}
