#include "session/input/converter.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/thread.h"
#include "recording/writer.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct converter {
    struct frame_input *input;
    struct writer *writer;
    pthread_t thread;
    atomic_bool has_failed;
    struct error failure;
};

static void *run(void *argument)
{
    struct converter *converter = argument;
    struct frame *placed = frame_new();
    const struct frame *frame = NULL;
    enum session_step step = SESSION_FRAME;
    double time = NAN;
    while ((step = frame_input_next(converter->input, &frame, &converter->failure)) ==
           SESSION_FRAME) {
        /* A recording places its frames by their uptime alone. */
        time = history_axis_time(frame, time);
        if (isnan(frame->uptime)) {
            frame_copy(placed, frame);
            placed->uptime = time;
            frame = placed;
        }
        if (!writer_add(converter->writer, frame, &converter->failure)) {
            error_advise(&converter->failure, "set TMPDIR to a folder with room");
            break;
        }
    }
    frame_free(placed);
    atomic_store(&converter->has_failed, step != SESSION_END);
    writer_close(converter->writer, NULL, IGNORED_ERROR);
    return NULL;
}

struct converter *converter_start(struct frame_input *input, const char *name,
                                  struct recording **recording, struct error *err)
{
    struct converter *converter = memory_alloc(1, sizeof *converter);
    char path[32];
    int fd = file_open_unnamed();
    /* Opened anew, as the writer's lock is what tells a reader that more will come. */
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    int reading = open(path, O_RDONLY | O_CLOEXEC);
    converter->input = input;
    converter->writer = reading >= 0 ? writer_open_bulk(fd, file_temporary_folder(), err) : NULL;
    if (reading < 0) {
        error_set_errno(err, "cannot hold %s in %s", name, file_temporary_folder());
    }
    *recording =
        converter->writer != NULL ? recording_open_stream(reading, NULL, 0, name, err) : NULL;
    file_close(&fd);
    file_close(&reading);
    if (*recording != NULL && thread_start(&converter->thread, run, converter, err)) {
        return converter;
    }
    recording_close(*recording);
    *recording = NULL;
    writer_close(converter->writer, NULL, IGNORED_ERROR);
    free(converter);
    return NULL;
}

void converter_free(struct converter *converter)
{
    if (converter != NULL) {
        frame_input_stop(converter->input);
        pthread_join(converter->thread, NULL);
        free(converter);
    }
}

bool converter_has_failed(const struct converter *converter, struct error *err)
{
    const bool has_failed = atomic_load(&converter->has_failed);
    if (has_failed) {
        *err = converter->failure;
    }
    return has_failed;
}
