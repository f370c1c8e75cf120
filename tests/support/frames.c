#include "support/frames.h"

#include "source/file/file_source.h"

#include <fcntl.h>
#include <unistd.h>

static struct sampler *samplers[256];

struct file_source *source_from_file(const char *path, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    require(fd >= 0);
    struct file_set *set = file_set_of_fd(fd, path, NULL, 0, err);
    close(fd);
    return file_source_open(set, err);
}

const struct log_output *log_output_at(const char *path, int file_count)
{
    static struct log_output output;
    text_copy(output.path, sizeof output.path, path);
    output.file_count = file_count;
    return &output;
}

struct frame *frame_from_file(const char *path, struct error *err)
{
    struct file_source *source = source_from_file(path, err);
    struct frame *last = frame_new();
    struct frame *frame = NULL;
    enum file_step step = FILE_FAILED;
    while (source != NULL && (step = file_source_next(source, &frame, err)) == FILE_FRAME) {
        frame_copy(last, frame);
    }
    file_source_close(source);
    if (step == FILE_FAILED) {
        frame_free(last);
        return NULL;
    }
    return last;
}

static struct sampler **slot_of(const struct sampler *sampler)
{
    size_t slot = 0;
    while (samplers[slot] != sampler) {
        require(++slot < COUNT_OF(samplers));
    }
    return &samplers[slot];
}

static void end_all(void)
{
    for (size_t i = 0; i < COUNT_OF(samplers); i++) {
        watch_end(samplers[i]);
    }
}

struct sampler *watch(pid_t pid, uint32_t requests)
{
    struct error err;
    const struct source_options options = {.requests = requests, .patient = true};
    struct sampler *sampler = sampler_open(pid, &options, &err);
    assert_ok(sampler != NULL, &err);
    *slot_of(NULL) = sampler;
    atexit(end_all);
    return sampler;
}

void watch_end(struct sampler *sampler)
{
    *slot_of(sampler) = NULL;
    sampler_close(sampler);
}

const struct frame *watch_next(struct sampler *sampler)
{
    clock_sleep(0.09);
    const struct frame *frame = sampler_sample(sampler);
    require(frame != NULL);
    return frame;
}

enum quality metric_quality(const struct frame *frame, const char *name)
{
    const struct scalar *metric = scalars_find(&frame->metrics, name);
    return metric != NULL ? metric->quality : QUALITY_ABSENT;
}

const char *metric_note(const struct frame *frame, const char *name)
{
    const struct scalar *metric = scalars_find(&frame->metrics, name);
    return metric != NULL ? text_get(&metric->note) : "";
}

double cell_number(const struct frame *frame, const char *table, const char *row_name,
                   const char *column)
{
    const struct table *found = frame_table(frame, table);
    size_t row = 0;
    return table_find_row(found, "name", row_name, &row)
               ? table_number(table_find(found, column), row)
               : NAN;
}

const char *cell_text(const struct frame *frame, const char *table, const char *row_name,
                      const char *column)
{
    const struct table *found = frame_table(frame, table);
    size_t row = 0;
    return table_find_row(found, "name", row_name, &row)
               ? table_text(found, table_find(found, column), row)
               : NULL;
}

const struct event *event_of_kind(const struct frame *frame, enum event_kind kind)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        if (frame->events[i].kind == kind) {
            return &frame->events[i];
        }
    }
    return NULL;
}
