/* The last touches to a merged frame: figures that follow from others. */
#pragma once

#include "source/promotion.h"

/* Zero-initialised, it is ready. */
struct derived_metrics {
    struct scalars peaks; /* of the metrics that never fall */
    struct promotion promotion;
    uint32_t own_figures; /* of the regions, that no source gave in this frame */
};

void derived_metrics_add(struct derived_metrics *derived, struct frame *frame);
/* For the same frame again, once it has been brought up to date with what was allocated. */
void derived_metrics_renew(struct derived_metrics *derived, struct frame *frame);
void derived_metrics_free(struct derived_metrics *derived);

/* "worker-7" belongs to the pool "worker-*". */
void derived_metrics_pool_name(const char *name, char *pool, size_t size);
