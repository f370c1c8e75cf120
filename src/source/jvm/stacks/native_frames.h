/* The JVM's own frames under a sleeping thread's Java frames, which say what it waits for. */
#pragma once

#include "source/jvm/stacks/code_cache.h"
#include "source/jvm/stacks/roster.h"

struct native_frames {
    const struct vm *vm;
    const struct process *process;
    struct vm_symbol functions[WAIT_REASON_LIMIT];
    struct buffer text;
    struct batch batch;
};

void native_frames_open(struct native_frames *frames, const struct vm *vm,
                        const struct process *process);
void native_frames_free(struct native_frames *frames);

/* The kernel's word for the stack pointer of a thread in a system call; 0 for one that runs. */
uint64_t native_frames_sp(struct native_frames *frames, pid_t tid);
/* False when it cannot be told now, as when the thread waits for a CPU. */
bool native_frames_reason(struct native_frames *frames, const struct code_cache *code,
                          const struct watched_thread *thread, enum wait_reason *reason);
