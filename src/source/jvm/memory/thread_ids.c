#include "source/jvm/memory/thread_ids.h"

#include "base/file.h"

#include <dirent.h>
#include <stdio.h>

static size_t read_inner_id(struct thread_ids *ids, const struct process *process, pid_t host)
{
    char name[48];
    snprintf(name, sizeof name, "task/%d/status", host);
    return process_read(process, name, &ids->status)
               ? (size_t)process_status_inner_id(buffer_text(&ids->status))
               : KEY_MISSING;
}

void thread_ids_refresh(struct thread_ids *ids, const struct process *process)
{
    DIR *tasks =
        process->inner_pid != process->pid ? file_list_at(process->directory, "task") : NULL;
    if (tasks == NULL) {
        return;
    }
    key_map_turn(&ids->inner_by_host, &ids->known);
    key_map_clear(&ids->host_by_inner);
    for (pid_t host = 0; proc_next_id(&tasks, &host);) {
        size_t inner = key_map_get(&ids->known, (uint64_t)host);
        inner = inner != KEY_MISSING ? inner : read_inner_id(ids, process, host);
        if (inner != KEY_MISSING) {
            key_map_set(&ids->inner_by_host, (uint64_t)host, inner);
            key_map_set(&ids->host_by_inner, inner, (size_t)host);
        }
    }
}

pid_t thread_ids_on_host(const struct thread_ids *ids, const struct process *process, pid_t inner)
{
    const size_t host = key_map_get(&ids->host_by_inner, (uint64_t)inner);
    return process->inner_pid == process->pid ? inner : host != KEY_MISSING ? (pid_t)host : 0;
}

void thread_ids_free(struct thread_ids *ids)
{
    key_map_free(&ids->host_by_inner);
    key_map_free(&ids->inner_by_host);
    key_map_free(&ids->known);
    buffer_free(&ids->status);
}
