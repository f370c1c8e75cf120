#include "source/file/file_source.h"

#include "base/memory.h"
#include "source/derived_metrics.h"
#include "source/masking/masker.h"

#include <stdlib.h>

static const struct file_source_ops *const kinds[] = {
    &counter_copy_source,
    &gclog_file_source,
};

struct file_source {
    struct file_stream *stream;
    const struct file_source_ops *ops;
    void *state;
    struct frame *frame;
    struct derived_metrics derived;
    struct masker masker;
    bool show_secrets;
};

static const struct file_source_ops *recognise(struct file_stream *stream, struct error *err)
{
    const uint8_t *head = NULL;
    const ptrdiff_t length = file_stream_peek(stream, &head, err);
    if (length < 0) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i]->recognises(head, (size_t)length)) {
            return kinds[i];
        }
    }
    error_set(err, "%s is %s", file_stream_name(stream),
              length == 0 ? "empty" : "no kind of file that heaptop knows");
    error_advise(err, "give a recording, a counter file or a GC log");
    return NULL;
}

struct file_source *file_source_open(int fd, const char *name, const void *taken,
                                     size_t taken_length, struct error *err)
{
    struct file_source *source = memory_alloc(1, sizeof *source);
    source->stream = file_stream_open(fd, name, taken, taken_length);
    source->frame = frame_new();
    source->ops = recognise(source->stream, err);
    source->state = source->ops != NULL ? source->ops->open(source->stream, err) : NULL;
    if (source->state == NULL) {
        file_source_close(source);
        return NULL;
    }
    return source;
}

void file_source_show_secrets(struct file_source *source)
{
    source->show_secrets = true;
}

enum file_step file_source_next(struct file_source *source, const struct frame **frame,
                                struct error *err)
{
    source->frame->event_count = 0;
    const enum file_step step = source->ops->next(source->state, source->frame, err);
    if (step == FILE_FRAME) {
        derived_metrics_add(&source->derived, source->frame);
        if (!source->show_secrets) {
            masker_apply(&source->masker, source->frame);
        }
        *frame = source->frame;
    }
    return step;
}

void file_source_close(struct file_source *source)
{
    if (source == NULL) {
        return;
    }
    if (source->state != NULL) {
        source->ops->close(source->state);
    }
    file_stream_close(source->stream);
    derived_metrics_free(&source->derived);
    masker_free(&source->masker);
    frame_free(source->frame);
    free(source);
}
