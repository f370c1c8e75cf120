#include "source/jvm/stacks/stack_walker.h"

#include "base/memory.h"
#include "frame/stack.h"

#include <elf.h>
#include <sys/param.h>

/* Words from the frame pointer of an interpreted frame, and from the end of a compiled one. */
enum { SLOT_LINK = 0, SLOT_RETURN = 1, SLOT_SENDER_SP = -1, SLOT_METHOD = -3 };
enum { SLOT_BYTECODE_WITHOUT_MIRROR = -7, SAVED_PC = -1, SAVED_FP = -2 };
enum { MOST_COPIED = 256 << 10, ATTEMPTS = 3, MOST_REMEMBERED = 1 << 16 };
enum { RANGE_EPOCH, RANGE_BEFORE, RANGE_FIRST, RANGE_BETWEEN, RANGE_SECOND, RANGE_AFTER };

/* The slots that differ by machine. */
static const struct frame_layout {
    uint16_t machine;
    int64_t bytecode;
    int64_t call_wrapper; /* of an entry frame, where the JVM does not export it */
} frame_layouts[] = {{EM_X86_64, -8, 0}, {EM_AARCH64, -9, -8}};

struct stack_copy {
    uint64_t address;
    struct cursor bytes;
};

bool stack_walker_open(struct stack_walker *walker, struct roster *roster, struct error *err)
{
    const struct vm *vm = roster->vm;
    const struct reader *reader = vm_reader(vm);
    const uint64_t queue = reader_pointer(reader, vm_static(vm, "AbstractInterpreter::_code"));
    const struct frame_layout *layout = frame_layouts;
    walker->roster = roster;
    methods_open(&walker->methods, vm);
    while (layout->machine != vm_machine(vm)) {
        if (++layout == frame_layouts + COUNT_OF(frame_layouts)) {
            return error_set(err, "stacks can be read only on x86-64 and arm64");
        }
    }
    walker->interpreter =
        (struct range){vm_follow(vm, queue, "StubQueue::_stub_buffer"),
                       vm_follow(vm, queue, "StubQueue::_buffer_limit") & UINT32_MAX};
    walker->call_stub_return =
        reader_pointer(reader, vm_static(vm, "StubRoutines::_call_stub_return_address"));
    walker->wrapper_slot =
        (int32_t)vm_constant(vm, "frame::entry_frame_call_wrapper_offset", layout->call_wrapper);
    walker->wrapper_anchor = vm_offset(vm, "JavaCallWrapper::_anchor");
    /* Frames gained the mirror in the release that split the code cache. */
    walker->bytecode_slot =
        vm_static(vm, "CodeCache::_heaps") != 0 ? layout->bytecode : SLOT_BYTECODE_WITHOUT_MIRROR;
    return (code_cache_open(&walker->code, &walker->methods) && walker->interpreter.length > 0 &&
            walker->call_stub_return != 0 && walker->wrapper_slot != 0 &&
            walker->wrapper_anchor >= 0) ||
           error_set(err, "this JVM does not export the layout of its stacks");
}

void stack_walker_free(struct stack_walker *walker)
{
    code_cache_free(&walker->code);
    methods_free(&walker->methods);
    batch_free(&walker->copies);
    batch_free(&walker->checks);
}

static void forget(struct stack_walker *walker)
{
    code_cache_forget(&walker->code);
    methods_forget(&walker->methods);
}

void stack_walker_begin(struct stack_walker *walker)
{
    if (walker->methods.epoch_is_rough ||
        walker->methods.count + walker->methods.place_count + walker->code.site_count >
            MOST_REMEMBERED) {
        forget(walker);
    }
}

static bool same_bytes(const struct batch *batch, size_t one, size_t other)
{
    const struct cursor a = batch_bytes(batch, one);
    const struct cursor b = batch_bytes(batch, other);
    return !a.failed && !b.failed && memcmp(a.next, b.next, a.left) == 0;
}

/*
 * A thread can leave and come back to the same anchor by another path, so the stack is copied
 * twice, and must not differ. The word under sp matters only while the anchor lacks its pc.
 */
static bool copy_stack(struct stack_walker *walker, const struct watched_thread *thread,
                       struct stack_copy *copy)
{
    const struct roster_layout *layout = &walker->roster->layout;
    const struct range *stack = &thread->stack_range;
    const uint64_t from = thread->anchor.sp - (thread->anchor.pc == 0 ? WORD_SIZE : 0);
    if (from - stack->address >= stack->length) {
        return false;
    }
    const size_t length = MIN(stack->address + stack->length - from, MOST_COPIED);
    const uint64_t anchor = vm_at(thread->address, layout->anchor);
    const size_t anchor_size = VM_EXTENT(layout->sp, layout->pc, layout->fp);
    struct batch *batch = &walker->copies;
    batch_clear(batch);
    batch_add(batch, walker->methods.epoch_address, sizeof(uint32_t));
    for (int range = RANGE_BEFORE; range <= RANGE_AFTER; range++) {
        const bool is_stack = range == RANGE_FIRST || range == RANGE_SECOND;
        batch_add(batch, is_stack ? from : anchor, is_stack ? length : anchor_size);
    }
    batch_run(batch, vm_reader(walker->roster->vm));
    *copy = (struct stack_copy){from, batch_bytes(batch, RANGE_FIRST)};
    const struct anchor now = roster_anchor(layout, batch_bytes(batch, RANGE_BEFORE));
    return memcmp(&now, &thread->anchor, sizeof now) == 0 &&
           same_bytes(batch, RANGE_BEFORE, RANGE_BETWEEN) &&
           same_bytes(batch, RANGE_BEFORE, RANGE_AFTER) &&
           same_bytes(batch, RANGE_FIRST, RANGE_SECOND);
}

/* 0 outside the copy. */
static uint64_t slot(const struct stack_copy *copy, uint64_t base, int64_t index)
{
    struct cursor word =
        cursor_slice(copy->bytes, base + (uint64_t)index * WORD_SIZE - copy->address, WORD_SIZE);
    return cursor_u64(&word);
}

static bool add_place(struct stack_walker *walker, int32_t place)
{
    if (place == NO_PLACE || walker->count == MOST_FRAMES) {
        return false;
    }
    walker->places[walker->count++] = place;
    return true;
}

static bool step_interpreted(struct stack_walker *walker, const struct stack_copy *copy,
                             struct anchor *at)
{
    const uint64_t fp = at->fp;
    *at = (struct anchor){slot(copy, fp, SLOT_SENDER_SP), slot(copy, fp, SLOT_RETURN),
                          slot(copy, fp, SLOT_LINK)};
    return add_place(walker, methods_place_at(&walker->methods, slot(copy, fp, SLOT_METHOD),
                                              slot(copy, fp, walker->bytecode_slot)));
}

static bool step_compiled(struct stack_walker *walker, const struct stack_copy *copy,
                          struct anchor *at)
{
    struct code_cache *code = &walker->code;
    size_t index = code_cache_find(code, at->pc);
    if (index == KEY_MISSING || walker->compiled_count == MOST_FRAMES) {
        return false;
    }
    struct code_site site = code->sites[index];
    if (site.blob != 0) {
        walker->compiled[walker->compiled_count++] = index;
    }
    if (site.original_pc >= 0) {
        index = code_cache_find(
            code, code_cache_plain_pc(slot(copy, at->sp + (uint64_t)site.original_pc, 0)));
        if (index != KEY_MISSING && code->sites[index].compile_id == site.compile_id) {
            site = code->sites[index];
        }
    }
    for (uint32_t i = 0; i < site.place_count; i++) {
        if (!add_place(walker, code->places[site.first_place + i])) {
            return false;
        }
    }
    const uint64_t sp = at->sp + (uint64_t)site.frame_words * WORD_SIZE;
    *at = (struct anchor){sp, slot(copy, sp, SAVED_PC), slot(copy, sp, SAVED_FP)};
    return true;
}

/* Native code has called Java here, and noted where the thread had left Java before. */
static bool step_entry(const struct stack_walker *walker, const struct stack_copy *copy,
                       struct anchor *at)
{
    const uint64_t wrapper = slot(copy, at->fp, walker->wrapper_slot);
    struct cursor bytes = copy->bytes;
    cursor_take(&bytes, vm_at(wrapper, walker->wrapper_anchor) - copy->address);
    *at = roster_anchor(&walker->roster->layout, bytes);
    at->pc = at->pc != 0 ? at->pc : slot(copy, at->sp, SAVED_PC);
    return !bytes.failed;
}

static bool is_interpreted(const struct stack_walker *walker, uint64_t pc)
{
    return pc - walker->interpreter.address < walker->interpreter.length;
}

static enum walk_result walk_copy(struct stack_walker *walker, const struct stack_copy *copy,
                                  struct anchor at)
{
    walker->count = walker->compiled_count = 0;
    at.pc = at.pc != 0 ? at.pc : slot(copy, at.sp, SAVED_PC);
    for (;;) {
        const uint64_t sp = at.sp;
        at.pc = code_cache_plain_pc(at.pc);
        const bool is_entry = at.pc == walker->call_stub_return;
        const bool stepped = is_entry                        ? step_entry(walker, copy, &at)
                             : is_interpreted(walker, at.pc) ? step_interpreted(walker, copy, &at)
                                                             : step_compiled(walker, copy, &at);
        if (!stepped || at.sp <= sp) {
            return stepped && is_entry && at.sp == 0 ? WALK_WHOLE : WALK_CUT;
        }
    }
}

/* Whether the thread, and each class and compiled method that the walk has named, is still there.
 */
static bool names_hold(struct stack_walker *walker, const struct watched_thread *thread)
{
    const struct code_cache *code = &walker->code;
    struct batch *batch = &walker->checks;
    size_t distinct = 0;
    batch_clear(batch);
    for (size_t i = 0; i < walker->compiled_count; i++) {
        const struct code_site *site = &code->sites[walker->compiled[i]];
        if (distinct == 0 || walker->compiled[distinct - 1] != walker->compiled[i]) {
            const struct range witness = code_cache_witness(code, site);
            walker->compiled[distinct++] = walker->compiled[i];
            batch_add(batch, witness.address, witness.length);
        }
    }
    batch_add(batch, walker->methods.epoch_address, sizeof(uint32_t));
    batch_add(batch, thread->tid_address, sizeof(pid_t));
    batch_run(batch, vm_reader(walker->roster->vm));
    for (size_t i = 0; i < distinct; i++) {
        if (!code_cache_is_current(code, &code->sites[walker->compiled[i]],
                                   batch_bytes(batch, i))) {
            return false;
        }
    }
    return batch_word(batch, distinct) == walker->epoch &&
           batch_word(batch, distinct + 1) == (uint64_t)thread->inner_tid;
}

enum walk_result stack_walker_walk(struct stack_walker *walker, struct watched_thread *thread)
{
    for (int attempt = 0; attempt < ATTEMPTS && thread->is_read; attempt++) {
        struct stack_copy copy;
        if (thread->anchor.sp == 0 && thread->mode != THREAD_RUNS) {
            walker->count = 0;
            return WALK_WHOLE;
        }
        if (copy_stack(walker, thread, &copy)) {
            if (batch_word(&walker->copies, RANGE_EPOCH) != walker->epoch) {
                walker->epoch = batch_word(&walker->copies, RANGE_EPOCH);
                forget(walker);
            }
            const enum walk_result result = walk_copy(walker, &copy, thread->anchor);
            if (names_hold(walker, thread)) {
                return result;
            }
            forget(walker);
        }
        roster_read(walker->roster, thread, 1);
    }
    walker->count = 0;
    return WALK_RUNNING;
}

uint32_t stack_walker_intern(const struct stack_walker *walker, enum walk_result result)
{
    uint32_t frames[MOST_FRAMES + 1];
    size_t count = 0;
    for (; count < walker->count; count++) {
        frames[count] = walker->methods.places[walker->places[count]].frame;
    }
    if (result == WALK_CUT) {
        frames[count++] = stack_name_frame(FRAME_CUT);
    }
    return stack_of_frames(frames, count);
}

uint32_t stack_walker_read(struct stack_walker *walker, struct watched_thread *thread)
{
    return stack_walker_intern(walker, stack_walker_walk(walker, thread));
}

uint64_t stack_walker_method_slot(const struct stack_walker *walker, const struct anchor *anchor)
{
    return is_interpreted(walker, anchor->pc) ? anchor->fp + (uint64_t)SLOT_METHOD * WORD_SIZE : 0;
}

enum method_kind stack_walker_guess_top(struct stack_walker *walker, const struct anchor *anchor,
                                        uint64_t method)
{
    struct methods *methods = &walker->methods;
    if (is_interpreted(walker, anchor->pc)) {
        const struct java_method *found = methods_find(methods, method);
        return found != NULL ? found->kind : METHOD_JAVA;
    }
    const size_t index = code_cache_find(&walker->code, anchor->pc);
    if (index == KEY_MISSING || walker->code.sites[index].place_count == 0) {
        return METHOD_JAVA;
    }
    const int32_t place = walker->code.places[walker->code.sites[index].first_place];
    return methods->items[methods->places[place].method].kind;
}
