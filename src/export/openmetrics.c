/* Prometheus's two text formats: OpenMetrics can hold a time series, the older one cannot. */
#include "export/format.h"

#include "base/memory.h"
#include "export/metrics.h"

#include <math.h>
#include <stdlib.h>

/* Prometheus has no use for points closer than this, and all must be held until the end. */
#define POINT_SPACING 1.0

struct gathering {
    bool selected;
    struct exposition *exposition;
    struct frame *latest;
    size_t frame_count;
    double due;
};

static void *open_gathering(const struct metric_filter *selection)
{
    struct gathering *gathering = memory_alloc(1, sizeof *gathering);
    gathering->selected = selection != NULL;
    gathering->exposition = exposition_new();
    gathering->latest = frame_new();
    return gathering;
}

static bool keep_latest(void *state, const struct frame *frame, struct buffer *out,
                        struct error *err)
{
    (void)out;
    (void)err;
    struct gathering *gathering = state;
    frame_copy(gathering->latest, frame);
    gathering->frame_count++;
    return true;
}

static bool keep_course(void *state, const struct frame *frame, struct buffer *out,
                        struct error *err)
{
    struct gathering *gathering = state;
    if (frame->time >= gathering->due) {
        metrics_add_frame(gathering->exposition, frame, gathering->selected);
        gathering->due = frame->time + POINT_SPACING * 0.99;
    }
    if (exposition_is_full(gathering->exposition)) {
        error_set(err, "the output stops at %d points", EXPOSITION_MAX_POINTS);
        return error_advise(err, "choose fewer series with --metrics");
    }
    return keep_latest(state, frame, out, err);
}

static void finish_in(struct gathering *gathering, enum dialect dialect, struct buffer *out)
{
    metrics_add_frame(gathering->exposition, gathering->latest, gathering->selected);
    const bool timestamps = dialect == DIALECT_OPENMETRICS && gathering->frame_count > 1 &&
                            !isnan(gathering->latest->time);
    exposition_write(gathering->exposition, dialect, timestamps, out);
    exposition_free(gathering->exposition);
    frame_free(gathering->latest);
    free(gathering);
}

static void finish_openmetrics(void *state, struct buffer *out)
{
    finish_in(state, DIALECT_OPENMETRICS, out);
}

static void finish_prometheus(void *state, struct buffer *out)
{
    finish_in(state, DIALECT_PROMETHEUS, out);
}

const struct export_format openmetrics_format = {
    .name = "openmetrics",
    .is_snapshot = true,
    .open = open_gathering,
    .add = keep_course,
    .finish = finish_openmetrics,
};

const struct export_format prometheus_format = {
    .name = "prometheus",
    .is_snapshot = true,
    .open = open_gathering,
    .add = keep_latest,
    .finish = finish_prometheus,
};
