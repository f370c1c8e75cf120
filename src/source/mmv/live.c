#include "source/mmv/mmv.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/maps.h"
#include "process/target_file.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_FILES = 16 };

struct mmv_files {
    const struct process *process;
    int fds[MAX_FILES];
    size_t count;
    struct buffer bytes;
};

static bool visit_mapping(const struct mapping *mapping, void *context)
{
    struct mmv_files *files = context;
    const int fd = mapping_is_mmv(mapping) ? process_file_open(files->process, mapping->path) : -1;
    if (fd >= 0) {
        files->fds[files->count++] = fd;
    }
    return files->count < MAX_FILES;
}

static void close_files(struct mmv_files *files)
{
    while (files->count > 0) {
        file_close(&files->fds[--files->count]);
    }
}

static bool find_files(struct mmv_files *files, struct error *err)
{
    close_files(files);
    maps_walk(files->process, visit_mapping, files);
    return files->count > 0 || error_set(err, "the process maps no MMV file");
}

static void close_source(void *state)
{
    struct mmv_files *files = state;
    close_files(files);
    buffer_free(&files->bytes);
    free(files);
}

static void *open_source(const struct source_context *context, struct error *err)
{
    struct mmv_files *files = memory_alloc(1, sizeof *files);
    files->process = context->process;
    if (!find_files(files, err)) {
        close_source(files);
        return NULL;
    }
    return files;
}

/* A program that registers its metrics anew replaces the file. */
static bool any_replaced(const struct mmv_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        struct stat status;
        if (fstat(files->fds[i], &status) != 0 || status.st_nlink == 0) {
            return true;
        }
    }
    return files->count == 0;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct mmv_files *files = state;
    if (!context->last && any_replaced(files) && !find_files(files, err)) {
        return false;
    }
    scalars_clear(&part->counters);
    for (size_t i = 0, room = MMV_MAX_SIZE; i < files->count; i++, room -= files->bytes.length) {
        if (!file_read_fd(files->fds[i], room, &files->bytes)) {
            return error_set_errno(err, "cannot read the process's MMV file");
        }
        if (!mmv_decode(files->bytes.bytes, files->bytes.length, clock_wall(), &part->counters,
                        err)) {
            return error_set(err, "the process's MMV file cannot be read: %s", err->cause);
        }
    }
    return true;
}

static bool applies(const struct source_context *context)
{
    return context->runtime->files.maps_mmv;
}

/* Any process may write to the file. */
static bool keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    (void)state, (void)context, (void)patch;
    return false;
}

const struct source_ops mmv_source = {
    .name = "mmv",
    .reads = "Performance Co-Pilot's memory-mapped values",
    .light = true,
    .applies = applies,
    .open = open_source,
    .sample = sample_source,
    .keep_up = keep_up,
    .close = close_source,
};
