/*
 * libjvm as it is loaded in the target. It is read from memory, so it is still there after a
 * package upgrade has replaced the file.
 */
#pragma once

#include "base/error.h"
#include "process/memory_reader.h"
#include "source/jvm/vm/name_map.h"

enum { IMAGE_HEAD_SIZE = 4096 };

struct image {
    uint64_t base;
    uint64_t size;
    uint16_t machine;     /* as in the ELF header */
    uint64_t code_offset; /* of the executable segment, in the file */
    uint64_t code_size;
    uint8_t head[IMAGE_HEAD_SIZE]; /* headers and build id: what tells one build from another */
    struct name_map exports;       /* the addresses of gHotSpotVM* */
};

bool image_read(struct image *image, const struct reader *reader, uint64_t base, struct error *err);
void image_free(struct image *image);
