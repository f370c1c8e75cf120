/* The last touches to a merged frame: figures that follow from others. */
#pragma once

#include "frame/frame.h"

/* Zero-initialised, it is ready. */
struct finisher {
    struct scalars peaks; /* of the metrics that never fall */
};

void finish_frame(struct finisher *finisher, struct frame *frame);
void finisher_free(struct finisher *finisher);

/* "worker-7" belongs to the pool "worker-*". */
void thread_pool_name(const char *name, char *pool, size_t size);
