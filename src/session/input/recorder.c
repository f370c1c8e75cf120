#include "session/input/recorder.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "recording/writer.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define POLL_SECONDS 0.05
/* The writer flushes as frames come. This is for when they are far apart, or stop. */
#define IDLE_FLUSH_SECONDS 0.5

struct recorder {
    char *path;
    struct history_cursor *cursor;
    struct writer *writer;
    pthread_t thread;
    atomic_bool finishing;
    atomic_bool failed; /* the writer remembers why */
    atomic_uint_fast64_t bytes;
};

static void *run(void *argument)
{
    struct recorder *recorder = argument;
    struct error err;
    double flush_at = INFINITY;
    bool ok = true;
    for (bool last = false; ok && !last;) {
        last = atomic_load(&recorder->finishing);
        while (ok && history_cursor_advance(recorder->cursor, INFINITY)) {
            ok = writer_add(recorder->writer, recorder->cursor->frame, &err);
            flush_at = clock_monotonic() + IDLE_FLUSH_SECONDS;
        }
        if (ok && clock_monotonic() >= flush_at) {
            ok = writer_flush(recorder->writer, &err);
            flush_at = INFINITY;
        }
        atomic_store(&recorder->bytes, writer_totals(recorder->writer).file_bytes);
        clock_sleep(last ? 0 : POLL_SECONDS);
    }
    atomic_store(&recorder->failed, !ok);
    return NULL;
}

static bool release(struct recorder *recorder, struct error *err)
{
    const bool closed = writer_close(recorder->writer, NULL, err);
    history_cursor_free(recorder->cursor);
    free(recorder->path);
    free(recorder);
    return closed;
}

struct recorder *recorder_start(struct history *history, const char *path, struct error *err)
{
    struct recorder *recorder = memory_alloc(1, sizeof *recorder);
    recorder->path = memory_copy_text(path);
    recorder->cursor = history_cursor_new(history);
    recorder->writer = writer_open(&(struct writer_options){.path = recorder->path}, err);
    if (recorder->writer == NULL || !thread_start(&recorder->thread, run, recorder, err)) {
        release(recorder, IGNORED_ERROR);
        return NULL;
    }
    return recorder;
}

bool recorder_finish(struct recorder *recorder, struct error *err)
{
    atomic_store(&recorder->finishing, true);
    pthread_join(recorder->thread, NULL);
    return release(recorder, err);
}

const char *recorder_path(const struct recorder *recorder)
{
    return recorder->path;
}

uint64_t recorder_bytes(const struct recorder *recorder)
{
    return atomic_load(&recorder->bytes);
}

bool recorder_has_failed(const struct recorder *recorder)
{
    return atomic_load(&recorder->failed);
}
