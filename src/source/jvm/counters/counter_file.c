#include "source/jvm/counters/counter_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/published_format.h"
#include "process/maps.h"
#include "process/target_file.h"
#include "source/jvm/counters/perfdata.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX "/hsperfdata_"
#define LOG_INSTEAD "or give heaptop its GC log as the target"

struct search {
    char file_name[16]; /* "/" and the pid that the process knows itself by */
    struct counter_file_place *place;
};

static bool visit_mapping(const struct mapping *mapping, void *context)
{
    const struct search *search = context;
    struct counter_file_place *place = search->place;
    place->has_libjvm = place->has_libjvm || mapping_is_libjvm(mapping);
    place->maps_mmv = place->maps_mmv || mapping_is_mmv(mapping);
    const bool in_folder = strstr(mapping->path, FOLDER_PREFIX) != NULL ||
                           (!place->mapped && strstr(mapping->path, PUBLISHED_FOLDER) != NULL);
    /* Readers such as jstat map other JVMs' files, but never for writing. */
    if (text_equals(mapping->access, "rw-s") && in_folder &&
        text_ends_with(mapping->path, search->file_name)) {
        place->mapped = true;
        place->deleted = mapping->deleted;
        place->inode = mapping->inode;
        snprintf(place->path, sizeof place->path, "%s", mapping->path);
    }
    return !(place->has_libjvm && place->mapped);
}

static bool refuse_for_permission(const struct process *process, struct error *err)
{
    char user[64];
    process_user_name(process, user, sizeof user);
    error_set(err, "permission denied: process %d belongs to %s", process->pid, user);
    return rights_advise(err, user, "CAP_SYS_PTRACE, CAP_SETUID and CAP_SETGID");
}

bool counter_file_locate(const struct process *process, struct counter_file_place *place,
                         struct error *err)
{
    *place = (struct counter_file_place){0};
    struct search search = {.place = place};
    snprintf(search.file_name, sizeof search.file_name, "/%d", process->inner_pid);
    if (maps_walk(process, visit_mapping, &search)) {
        return true;
    }
    /* Root in a container often lacks CAP_SYS_PTRACE, but may still act as the owner. */
    struct borrowed_rights rights;
    if (errno == EACCES && geteuid() == 0 && process_rights_borrow(process, &rights)) {
        const bool walked = maps_walk(process, visit_mapping, &search);
        process_rights_return(&rights);
        if (walked) {
            return true;
        }
    }
    return errno == EACCES || errno == EPERM
               ? refuse_for_permission(process, err)
               : error_set_errno(err, "cannot read the mappings of process %d", process->pid);
}

static void explain_no_file(const struct process *process, const struct counter_file_place *place,
                            struct error *err)
{
    if (place->deleted) {
        error_set(err, "the counter file of process %d was deleted", process->pid);
        error_advise(err, "keep cleaners of temporary files away from hsperfdata_*, " LOG_INSTEAD);
    } else if (place->has_libjvm) {
        error_set(err,
                  "JVM %d publishes no counter file (-XX:+PerfDisableSharedMem, -XX:-UsePerfData, "
                  "or a user with no name)",
                  process->pid);
        error_advise(err, "start it without those flags, " LOG_INSTEAD);
    } else {
        error_set(err, "process %d is not a HotSpot JVM, and publishes no counters", process->pid);
        error_advise(err, "'heaptop list' shows those that do; --any shows what the kernel knows");
    }
}

int counter_file_open(const struct process *process, const struct counter_file_place *place,
                      struct error *err)
{
    if (!place->mapped || place->deleted) {
        explain_no_file(process, place, err);
        return -1;
    }
    int fd = process_file_open(process, process_inner_path(process, place->path));
    struct stat status;
    if (fd < 0 && (errno == EACCES || errno == EPERM)) {
        refuse_for_permission(process, err);
    } else if (fd < 0 || fstat(fd, &status) != 0) {
        error_set_errno(err, "cannot open the counter file %s", place->path);
        file_close(&fd);
    } else if ((uint32_t)status.st_ino != (uint32_t)place->inode) {
        /* Only the low half: overlayfs puts the layer into the high one. */
        error_set(err, "%s is not the file that JVM %d writes", place->path, process->pid);
        file_close(&fd);
    }
    return fd;
}

struct counter_file {
    int fd;
    size_t wanted; /* bytes to read: what was in use last time */
    struct buffer image;
    struct perfdata_index index;
};

static void *open_source(const struct source_context *context, struct error *err)
{
    struct counter_file_place found;
    const struct counter_file_place *known = context->traits->counter_file;
    if (known == NULL && !counter_file_locate(context->process, &found, err)) {
        return NULL;
    }
    const int fd = counter_file_open(context->process, known != NULL ? known : &found, err);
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

static void close_source(void *state)
{
    struct counter_file *file = state;
    file_close(&file->fd);
    buffer_free(&file->image);
    perfdata_index_free(&file->index);
    free(file);
}

bool counter_file_was_left_behind(const void *state)
{
    const struct counter_file *file = state;
    struct stat status;
    return fstat(file->fd, &status) == 0 && status.st_nlink > 0;
}

static bool applies(const struct source_context *context)
{
    return context->traits->is_jvm || !context->traits->maps_mmv;
}

const struct source_ops counter_file_source = {
    .name = "counters",
    .reads = "the counter file in /tmp",
    .light = true,
    .applies = applies,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
