/* The last touches to a merged frame: figures that follow from others, and masked secrets. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

/* Zero-initialised, it is ready. */
struct finisher {
    struct scalars peaks; /* of the metrics that never fall */
    struct buffer scratch;
    uint64_t clean_flags;    /* the stamp of a `flags` table that held no secret */
    uint64_t clean_texts[5]; /* and the hashes of such texts */
};

void finish_frame(struct finisher *finisher, struct frame *frame);
void finish_mask_secrets(struct finisher *finisher, struct frame *frame);
void finisher_free(struct finisher *finisher);

/* "worker-7" belongs to the pool "worker-*". */
void thread_pool_name(const char *name, char *pool, size_t size);
