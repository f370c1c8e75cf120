#include "source/file/file_source.h"

#include "base/memory.h"
#include "source/derived_metrics.h"
#include "source/masking/masker.h"
#include "source/stream/file_stream.h"

#include <stdlib.h>

static const struct file_source_ops *const kinds[] = {
    &counter_copy_source,
    &gclog_file_source,
};

struct file_source {
    struct file_set *set;
    const struct file_source_ops *ops;
    void *state;
    struct frame *frame;
    struct derived_metrics derived;
    struct masker masker;
    bool show_secrets;
};

/* What fails here fails again when it is read, and is told then. */
static struct string_view read_head(const struct file_set *set, char room[FILE_HEAD_SIZE])
{
    struct file_stream stream = {0};
    const ptrdiff_t length = set->paths == NULL && file_stream_open(&stream, set, 0, IGNORED_ERROR)
                                 ? file_stream_read(&stream, room, FILE_HEAD_SIZE, IGNORED_ERROR)
                                 : 0;
    file_stream_close(&stream);
    return (struct string_view){room, length > 0 ? (size_t)length : 0};
}

struct file_source *file_source_open(struct file_set *set, struct error *err)
{
    if (set == NULL) {
        return NULL;
    }
    struct file_source *source = memory_alloc(1, sizeof *source);
    char room[FILE_HEAD_SIZE];
    const struct string_view head = read_head(set, room);
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(kinds) && !kinds[kind]->recognises(head)) {
        kind++;
    }
    source->set = set;
    source->frame = frame_new();
    source->ops = kinds[kind];
    source->state = source->ops->open(set, head, err);
    if (source->state == NULL) {
        file_source_close(source);
        return NULL;
    }
    return source;
}

struct file_status file_source_status(const struct file_source *source)
{
    return source->ops->status != NULL ? source->ops->status(source->state)
                                       : (struct file_status){0};
}

void file_source_show_secrets(struct file_source *source)
{
    source->show_secrets = true;
}

enum file_step file_source_next(struct file_source *source, struct frame **frame, struct error *err)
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
    file_set_free(source->set);
    derived_metrics_free(&source->derived);
    masker_free(&source->masker);
    frame_free(source->frame);
    free(source);
}
