/* Masks the secrets in a frame. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

/* Zero-initialised, it is ready. */
struct masker {
    struct buffer scratch;
    uint64_t clean_flags;    /* the stamp of a `flags` table that held no secret */
    uint64_t clean_texts[5]; /* and the hashes of such texts */
};

void masker_apply(struct masker *masker, struct frame *frame);
void masker_free(struct masker *masker);
