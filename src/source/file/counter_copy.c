/* A counter file at rest, a JVM's, libheaptop's or an MMV, as a target of one frame. */
#include "base/memory.h"
#include "source/file_format.h"
#include "source/jvm/counters/interpreter.h"
#include "source/jvm/counters/perfdata.h"
#include "source/mmv/mmv.h"
#include "source/published/published.h"
#include "source/stream/file_stream.h"

#include <math.h>
#include <stdlib.h>

enum { READ_STEP = 32 * 1024 };

struct counter_copy {
    const struct file_set *set;
    bool delivered;
};

static bool recognises(struct string_view head)
{
    const uint8_t *bytes = (const uint8_t *)head.at;
    return perfdata_has_magic(bytes, head.length) || mmv_has_magic(bytes, head.length);
}

static void *open_copy(struct file_set *set, struct string_view head, struct error *err)
{
    (void)head, (void)err;
    struct counter_copy *copy = memory_alloc(1, sizeof *copy);
    copy->set = set;
    return copy;
}

static bool read_whole(const struct file_set *set, struct buffer *image, struct error *err)
{
    struct file_stream stream = {0};
    ptrdiff_t count = file_stream_open(&stream, set, 0, err) ? READ_STEP : -1;
    while (count > 0 && image->length < PERFDATA_MAX_SIZE) {
        count = file_stream_read(&stream, buffer_reserve(image, READ_STEP), READ_STEP, err);
        image->length += count > 0 ? (size_t)count : 0;
    }
    file_stream_close(&stream);
    return count >= 0;
}

static bool decode(const struct buffer *image, const char *name, struct scalars *counters,
                   struct error *err)
{
    struct perfdata_index index = {0};
    const bool decoded =
        mmv_has_magic(image->bytes, image->length)
            ? mmv_decode(image->bytes, image->length, NAN, counters, err)
            : perfdata_decode(&index, image->bytes, image->length, counters, err) == PERFDATA_READY;
    perfdata_index_free(&index);
    if (!decoded) {
        error_set(err, "%s is a damaged counter file: %s", name, err->cause);
        error_advise(err, "copy it again, or watch the process by its pid");
    }
    return decoded;
}

static enum file_step next_frame(void *state, struct frame *frame, struct error *err)
{
    struct counter_copy *copy = state;
    if (copy->delivered) {
        return FILE_END;
    }
    copy->delivered = true;
    struct buffer image = {0};
    const bool decoded = read_whole(copy->set, &image, err) &&
                         decode(&image, copy->set->name, &frame->counters, err);
    buffer_free(&image);
    if (!decoded) {
        return FILE_FAILED;
    }
    if (published_by_a_jvm(&frame->counters)) {
        interpreter_interpret_once(frame);
    } else {
        published_interpret_once(frame);
    }
    frame_set_absent(frame, "alloc.rate", "a counter file is one instant; watch the process's pid");
    return FILE_FRAME;
}

const struct file_source_ops counter_copy_source = {
    .name = "counter file",
    .recognises = recognises,
    .open = open_copy,
    .next = next_frame,
    .close = free,
};
