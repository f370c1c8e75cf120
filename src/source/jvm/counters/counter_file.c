#include "source/jvm/counters/counter_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "process/target_file.h"
#include "source/jvm/counters/perfdata.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_INSTEAD "or give heaptop its GC log as the target"

static void explain_no_file(const struct process *process, const struct mapped_files *files,
                            struct error *err)
{
    if (files->deleted) {
        error_set(err, "the counter file of process %d was deleted", process->pid);
        error_advise(err, "keep cleaners of temporary files away from hsperfdata_*, " LOG_INSTEAD);
    } else if (files->has_libjvm) {
        error_set(err,
                  "JVM %d publishes no counter file (-XX:+PerfDisableSharedMem, -XX:-UsePerfData, "
                  "or a user with no name)",
                  process->pid);
        error_advise(err, "start it without those flags, " LOG_INSTEAD);
    } else {
        error_set(err, "process %d is not a HotSpot JVM, and publishes no counters", process->pid);
        error_advise(
            err,
            "'heaptop list' shows those that do; 'heaptop PID --any' shows what the kernel knows");
    }
}

/* A descriptor, or -1. */
static int counter_file_open(const struct process *process, const struct mapped_files *files,
                             struct error *err)
{
    if (!files->has_counters || files->deleted) {
        explain_no_file(process, files, err);
        return -1;
    }
    int fd = process_file_open(process, process_inner_path(process, files->path));
    struct stat status;
    if (fd < 0 && (errno == EACCES || errno == EPERM)) {
        rights_refuse(process, err);
    } else if (fd < 0 || fstat(fd, &status) != 0) {
        error_set_errno(err, "cannot open the counter file %s", files->path);
        file_close(&fd);
    } else if ((uint32_t)status.st_ino != (uint32_t)files->inode) {
        /* Only the low half: overlayfs puts the layer into the high one. */
        error_set(err, "%s is not the file that JVM %d writes", files->path, process->pid);
        file_close(&fd);
    }
    return fd;
}

enum readiness counter_file_readiness(const struct process *process,
                                      const struct mapped_files *files)
{
    int fd = counter_file_open(process, files, IGNORED_ERROR);
    uint8_t header[PERFDATA_HEADER_SIZE];
    const ssize_t length = fd >= 0 ? pread(fd, header, sizeof header, 0) : -1;
    file_close(&fd);
    return length < 0 || !perfdata_is_starting(header, (size_t)length) ? READINESS_READY
                                                                       : READINESS_STARTING;
}

struct counter_file {
    int fd;
    size_t wanted; /* bytes to read: what was in use last time */
    struct buffer image;
    struct perfdata_index index;
};

static void *open_source(const struct source_context *context, struct error *err)
{
    int fd = counter_file_open(context->process, &context->runtime->files, err);
    struct mapped_files files;
    if (fd < 0 && mapped_files_read(context->process, &files, err)) {
        fd = counter_file_open(context->process, &files, err);
    }
    if (fd < 0) {
        return NULL;
    }
    struct counter_file *file = memory_alloc(1, sizeof *file);
    *file = (struct counter_file){.fd = fd, .wanted = PERFDATA_HEADER_SIZE};
    return file;
}

/* pread, as a mapping would get SIGBUS from a file that shrinks. */
static bool read_image(struct counter_file *file, struct error *err)
{
    for (;;) {
        buffer_clear(&file->image);
        const ssize_t length =
            pread(file->fd, buffer_reserve(&file->image, file->wanted), file->wanted, 0);
        if (length < 0) {
            return error_set_errno(err, "cannot read the counter file");
        }
        file->image.length = (size_t)length;
        const size_t used = perfdata_used(file->image.bytes, file->image.length);
        if (used <= file->wanted || used > PERFDATA_MAX_SIZE) {
            return true;
        }
        file->wanted = used;
    }
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct counter_file *file = state;
    if (!read_image(file, err)) {
        return false;
    }
    const enum perfdata_state result =
        perfdata_decode(&file->index, file->image.bytes, file->image.length, &part->counters, err);
    if (result == PERFDATA_DAMAGED) {
        error_set(err, "the counter file of process %d is damaged: %s", context->process->pid,
                  err->cause);
        error_advise(err, "find what else writes to its hsperfdata_* folder, " LOG_INSTEAD);
    }
    return result == PERFDATA_READY;
}

static bool keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    struct counter_file *file = state;
    return read_image(file, IGNORED_ERROR) &&
           perfdata_keep_up(&file->index, file->image.bytes, file->image.length, context->is_idle,
                            patch);
}

static void close_source(void *state)
{
    struct counter_file *file = state;
    file_close(&file->fd);
    buffer_free(&file->image);
    perfdata_index_free(&file->index);
    free(file);
}

/* An orderly exit removes the file. */
static enum departure departure(const void *state)
{
    const struct counter_file *file = state;
    struct stat status;
    return fstat(file->fd, &status) == 0 && status.st_nlink > 0 ? DEPARTURE_ABRUPT
                                                                : DEPARTURE_ORDERLY;
}

static bool applies(const struct source_context *context)
{
    return context->runtime->files.has_libjvm || !context->runtime->files.maps_mmv;
}

const struct source_ops counter_file_source = {
    .name = "counters",
    .reads = "the counter file in /tmp",
    .light = true,
    .applies = applies,
    .open = open_source,
    .sample = sample_source,
    .keep_up = keep_up,
    .departure = departure,
    .close = close_source,
};
