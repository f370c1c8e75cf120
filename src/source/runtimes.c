#include "source/runtimes.h"

#include "base/memory.h"

static const struct runtime_ops *const runtimes[] = {&jvm_runtime, &program_runtime};

struct runtime *runtime_open(const struct mapped_files *files, const struct source_options *options)
{
    size_t index = 0;
    while (index + 1 < COUNT_OF(runtimes) && !runtimes[index]->owns(files)) {
        index++;
    }
    struct runtime *runtime = runtimes[index]->open(options);
    runtime->ops = runtimes[index];
    runtime->files = *files;
    return runtime;
}

enum readiness runtime_detect(const struct process *process, struct mapped_files *files,
                              const struct runtime_ops **ops)
{
    struct process_stat stat;
    *files = (struct mapped_files){0};
    if (!process_stat_read(process, &stat) || stat.virtual_bytes == 0) {
        return READINESS_NONE;
    }
    mapped_files_read(process, files, IGNORED_ERROR);
    enum readiness readiness = READINESS_NONE;
    for (size_t i = 0; i < COUNT_OF(runtimes) && readiness == READINESS_NONE; i++) {
        readiness = runtimes[i]->readiness(process, &stat, files);
        if (ops != NULL) {
            *ops = runtimes[i];
        }
    }
    return readiness;
}

enum readiness runtime_detect_pid(pid_t pid)
{
    struct process process;
    if (!process_open(&process, pid, IGNORED_ERROR)) {
        return READINESS_NONE;
    }
    const enum readiness readiness = runtime_detect(&process, &(struct mapped_files){0}, NULL);
    process_close(&process);
    return readiness;
}
