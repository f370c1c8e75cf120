#include "source/jvm/memory/thread_ids.h"

#include "base/file.h"
#include "base/memory.h"
#include "process/memory_reader.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

/* Sorted by `key`, which is the inner id except during a refresh. */
struct id_pair {
    uint64_t key;
    pid_t inner;
    pid_t host;
    bool alive;
};

static struct id_pair *find(const struct thread_ids *ids, size_t count, uint64_t key)
{
    return count > 0 ? bsearch(&key, ids->pairs, count, sizeof *ids->pairs, compare_addresses)
                     : NULL;
}

static void sort(struct thread_ids *ids)
{
    if (ids->count > 0) {
        qsort(ids->pairs, ids->count, sizeof *ids->pairs, compare_addresses);
    }
}

static void add_thread(struct thread_ids *ids, const struct process *process, pid_t host)
{
    char name[48];
    snprintf(name, sizeof name, "task/%d/status", host);
    if (process_read(process, name, &ids->status)) {
        const pid_t inner = process_status_inner_id(buffer_text(&ids->status));
        ids->pairs = memory_grow(ids->pairs, &ids->capacity, ids->count + 1, sizeof *ids->pairs);
        ids->pairs[ids->count++] = (struct id_pair){.inner = inner, .host = host, .alive = true};
    }
}

static void note_living(struct thread_ids *ids, const struct process *process, DIR *tasks)
{
    for (size_t i = 0; i < ids->count; i++) {
        ids->pairs[i].key = (uint64_t)ids->pairs[i].host;
        ids->pairs[i].alive = false;
    }
    sort(ids);
    const size_t known_count = ids->count;
    for (const struct dirent *task = readdir(tasks); task != NULL; task = readdir(tasks)) {
        const pid_t host = (pid_t)strtol(task->d_name, NULL, 10);
        struct id_pair *known = find(ids, known_count, (uint64_t)host);
        if (known != NULL) {
            known->alive = true;
        } else if (host > 0) {
            add_thread(ids, process, host);
        }
    }
}

void thread_ids_refresh(struct thread_ids *ids, const struct process *process)
{
    if (process->inner_pid == process->pid) {
        return;
    }
    DIR *tasks = file_list_at(process->directory, "task");
    if (tasks == NULL) {
        return;
    }
    note_living(ids, process, tasks);
    closedir(tasks);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        ids->pairs[i].key = (uint64_t)ids->pairs[i].inner;
        if (ids->pairs[i].alive) {
            ids->pairs[kept++] = ids->pairs[i];
        }
    }
    ids->count = kept;
    sort(ids);
}

pid_t thread_ids_on_host(const struct thread_ids *ids, const struct process *process, pid_t inner)
{
    if (process->inner_pid == process->pid) {
        return inner;
    }
    const struct id_pair *pair = find(ids, ids->count, (uint64_t)inner);
    return pair != NULL ? pair->host : 0;
}

void thread_ids_free(struct thread_ids *ids)
{
    free(ids->pairs);
    buffer_free(&ids->status);
}
