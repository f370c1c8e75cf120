#include "process/mapped_files.h"

#include "base/published_format.h"
#include "base/text.h"
#include "process/maps.h"
#include "process/rights.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_PREFIX "/hsperfdata_"

struct search {
    char file_name[16]; /* "/" and the pid that the process knows itself by */
    struct mapped_files *files;
};

static bool visit_mapping(const struct mapping *mapping, void *context)
{
    const struct search *search = context;
    struct mapped_files *files = search->files;
    files->has_libjvm = files->has_libjvm || mapping_is_libjvm(mapping);
    files->maps_mmv = files->maps_mmv || mapping_is_mmv(mapping);
    const bool in_folder =
        strstr(mapping->path, FOLDER_PREFIX) != NULL ||
        (!files->has_counters && strstr(mapping->path, PUBLISHED_FOLDER) != NULL);
    /* Readers such as jstat map other JVMs' files, but never for writing. */
    if (text_equals(mapping->access, "rw-s") && in_folder &&
        text_ends_with(mapping->path, search->file_name)) {
        files->has_counters = true;
        files->deleted = mapping->deleted;
        files->inode = mapping->inode;
        snprintf(files->path, sizeof files->path, "%s", mapping->path);
    }
    return !(files->has_libjvm && files->has_counters);
}

bool mapped_files_read(const struct process *process, struct mapped_files *files, struct error *err)
{
    *files = (struct mapped_files){0};
    struct search search = {.files = files};
    snprintf(search.file_name, sizeof search.file_name, "/%d", process->inner_pid);
    files->is_known = maps_walk(process, visit_mapping, &search);
    /* Root in a container often lacks CAP_SYS_PTRACE, but may still act as the owner. */
    struct borrowed_rights rights;
    if (!files->is_known && errno == EACCES && geteuid() == 0 && rights_borrow(process, &rights)) {
        files->is_known = maps_walk(process, visit_mapping, &search);
        rights_return(&rights);
    }
    if (files->is_known) {
        return true;
    }
    return errno == EACCES || errno == EPERM
               ? rights_refuse(process, err)
               : error_set_errno(err, "cannot read the mappings of process %d", process->pid);
}
