/* The last touches to a merged frame: figures that follow from others, and masked secrets. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

/* Zero-initialised, it is ready. */
struct finisher {
    struct scalars peaks; /* of the metrics that never fall */
    struct buffer scratch;
};

void finish_frame(struct finisher *finisher, struct frame *frame);
void finish_mask_secrets(struct finisher *finisher, struct frame *frame);
void finisher_free(struct finisher *finisher);
