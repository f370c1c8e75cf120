#include "source/jvm/stacks/native_frames.h"

#include "base/text.h"

#include <stdlib.h>

enum { MOST_WORDS = 2048 };

void native_frames_open(struct native_frames *frames, const struct vm *vm,
                        const struct process *process)
{
    *frames = (struct native_frames){.vm = vm, .process = process};
    frames->functions[WAIT_PACING] = vm_symbol(vm, "ShenandoahPacer::pace_for_alloc");
    frames->functions[WAIT_ALLOCATION_FAILURE] =
        vm_symbol(vm, "ShenandoahControlThread::handle_alloc_failure "
                      "ShenandoahController::handle_alloc_failure");
    frames->functions[WAIT_GC_LOCKER] =
        vm_symbol(vm, "GCLocker::stall_until_clear GC_locker::stall_until_clear GCLocker::block");
}

void native_frames_free(struct native_frames *frames)
{
    buffer_free(&frames->text);
    batch_free(&frames->batch);
}

/* The line ends in the stack pointer and the pc. */
uint64_t native_frames_sp(struct native_frames *frames, pid_t tid)
{
    char path[64];
    snprintf(path, sizeof path, "task/%d/syscall", tid);
    char *line =
        process_read(frames->process, path, &frames->text) ? buffer_text(&frames->text) : NULL;
    char *pc = line != NULL ? strrchr(line, ' ') : NULL;
    const char *sp = pc != NULL ? memrchr(line, ' ', (size_t)(pc - line)) : NULL;
    return sp != NULL ? strtoull(sp, NULL, 16) : 0;
}

static enum wait_reason reason_at(const struct native_frames *frames, uint64_t pc)
{
    for (enum wait_reason reason = WAIT_PACING; reason < WAIT_REASON_LIMIT; reason++) {
        if (pc - frames->functions[reason].address < frames->functions[reason].size) {
            return reason;
        }
    }
    return WAIT_NONE;
}

/*
 * The C library keeps no frame pointers, so the chain has no known start. The longest one that
 * leads up to the Java frames is the live one; shorter ones are left over from earlier calls.
 */
bool native_frames_reason(struct native_frames *frames, const struct code_cache *code,
                          const struct watched_thread *thread, enum wait_reason *reason)
{
    const uint64_t sp = native_frames_sp(frames, thread->tid);
    const uint64_t count = (thread->anchor.sp - sp) / WORD_SIZE;
    if (sp == 0 || count < 2 || count > MOST_WORDS) {
        return false;
    }
    const struct cursor words =
        batch_fetch(&frames->batch, vm_reader(frames->vm), sp, count * WORD_SIZE);
    uint16_t lengths[MOST_WORDS] = {0};
    uint8_t reasons[MOST_WORDS] = {0};
    size_t longest = count - 1;
    for (size_t i = count - 1; i-- > 0;) {
        struct cursor pair = cursor_slice(words, i * WORD_SIZE, 2 * WORD_SIZE);
        const uint64_t caller = (cursor_u64(&pair) - sp) / WORD_SIZE;
        const uint64_t pc = code_cache_plain_pc(cursor_u64(&pair));
        if (pc == thread->anchor.pc || code_cache_holds(code, pc)) {
            lengths[i] = 1;
        } else if (caller > i && caller < count && lengths[caller] > 0 &&
                   vm_in_library(frames->vm, pc)) {
            lengths[i] = lengths[caller] + 1;
            reasons[i] =
                reasons[caller] != WAIT_NONE ? reasons[caller] : (uint8_t)reason_at(frames, pc);
        }
        longest = lengths[i] > lengths[longest] ? i : longest;
    }
    *reason = reasons[longest];
    return !words.failed;
}
