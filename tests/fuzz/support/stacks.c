/*
 * A made-up thread that waits for a monitor in a compiled frame, under an interpreted one. The
 * input is damage to its stack, code and methods: a place of two bytes, then a word. With the
 * place's top bit, the word is an address among them.
 */
#include "fuzz/support/promises.h"
#include "fuzz/support/targets.h"
#include "source/jvm/stacks/locks.h"
#include "source/jvm/stacks/stack_tables.h"
#include "support/testing.h"
#include "unit/source/support/fake_jvm.h"

#include <elf.h>

enum { WORLD = FAKE_BASE + 0x60000, WORLD_SIZE = 0x1000, IS_ADDRESS = 0x8000 };
enum { THREAD = WORLD, MONITOR = WORLD + 0x80, QUEUE = WORLD + 0xA0, HEAP = WORLD + 0xC0 };
enum { SEGMENTS = WORLD + 0x100, METHOD = WORLD + 0x120, BODY = WORLD + 0x140 };
enum { POOL = WORLD + 0x180, KLASS = WORLD + 0x1C0, SYMBOL = WORLD + 0x1E0, KIND = WORLD + 0x1F0 };
enum { CODE = WORLD + 0x200, BLOB = CODE + 16, INTERPRETER = WORLD + 0x400, STUB = WORLD + 0x480 };
enum { STACK = WORLD + 0x800, FP = STACK + 0x80, ENTRY_FP = STACK + 0x100 };

static const struct {
    const char *name;
    uint64_t offset;
} fields[] = {
    {"JavaThread::_anchor", 0},
    {"JavaFrameAnchor::_last_Java_sp", 0},
    {"JavaFrameAnchor::_last_Java_pc", 8},
    {"JavaFrameAnchor::_last_Java_fp", 16},
    {"JavaThread::_thread_state", 24},
    {"JavaThread::_stack_base", 32},
    {"JavaThread::_stack_size", 40},
    {"JavaThread::_current_pending_monitor", 48},
    {"JavaThread::_current_waiting_monitor", 112},
    {"JavaThread::_threadObj", 64},
    {"JavaThread::_lock_stack", 72},
    {"LockStack::_top", 0},
    {"LockStack::_base[0]", 8},
    {"ObjectMonitor::_object", 0},
    {"ObjectMonitor::_owner", 8},
    {"CollectedHeap::_is_gc_active", 0x100},
    {"JavaCallWrapper::_anchor", 0},
    {"StubQueue::_stub_buffer", 0},
    {"StubQueue::_buffer_limit", 8},
    {"CodeHeap::_memory", 0},
    {"CodeHeap::_segmap", 16},
    {"CodeHeap::_log2_segment_size", 40},
    {"VirtualSpace::_low_boundary", 0},
    {"VirtualSpace::_high_boundary", 8},
    {"VirtualSpace::_low", 16},
    {"HeapBlock::Header::_used", 8},
    {"CodeBlob::_name", 0},
    {"CodeBlob::_frame_size", 8},
    {"CodeBlob::_code_offset", 16},
    {"nmethod::_method", 24},
    {"nmethod::_compile_id", 32},
    {"nmethod::_stub_offset", 40},
    {"nmethod::_orig_pc_offset", 48},
    {"nmethod::_scopes_data_offset", 56},
    {"nmethod::_scopes_pcs_offset", 64},
    {"nmethod::_dependencies_offset", 72},
    {"nmethod::_metadata_offset", 80},
    {"PcDesc::_pc_offset", 0},
    {"PcDesc::_scope_decode_offset", 4},
    {"Method::_constMethod", 0},
    {"Method::_access_flags", 8},
    {"ConstMethod::_constants", 0},
    {"ConstMethod::_constMethod_size", 8},
    {"ConstMethod::_flags", 12},
    {"ConstMethod::_code_size", 16},
    {"ConstMethod::_name_index", 18},
    {"ConstantPool::_pool_holder", 0},
    {"Klass::_name", 0},
    {"Klass::_super", 8},
    {"Symbol::_length", 0},
    {"Symbol::_body", 2},
};

static const uint64_t words[][2] = {
    {THREAD, STACK + 8},
    {THREAD + 24, 10},
    {THREAD + 32, STACK + 0x200},
    {THREAD + 40, 0x200},
    {THREAD + 48, MONITOR},
    {THREAD + FAKE_THREAD_OS_THREAD, THREAD + 120},
    {THREAD + 120, 1},
    {QUEUE, INTERPRETER},
    {QUEUE + 8, 0x40},
    {HEAP, CODE},
    {HEAP + 8, CODE + 0x200},
    {HEAP + 32, SEGMENTS},
    {HEAP + 40, 7},
    {SEGMENTS, 0xFF020100},
    {METHOD, BODY},
    {BODY, POOL},
    {BODY + 8, UINT64_C(1) << 32 | 6},
    {BODY + 16, 1 << 16 | 8},
    {BODY + 32, 0x1205}, /* line 5 from the start, and line 7 from bytecode 2 */
    {POOL, KLASS},
    {POOL + 16, SYMBOL},
    {KLASS, SYMBOL},
    {SYMBOL, 'a' << 16 | 1},
    {KIND, 0x646F6874656D6E}, /* "nmethod" */
    {CODE + 8, 1},
    {BLOB, KIND},
    {BLOB + 8, 4},
    {BLOB + 16, 0x100},
    {BLOB + 24, METHOD},
    {BLOB + 40, 0x140},
    {BLOB + 56, 0x70},
    {BLOB + 64, 0x60},
    {BLOB + 72, 0x70},
    {BLOB + 80, 0x80},
    {BLOB + 0x60, UINT64_C(1) << 32 | 4},
    {BLOB + 0x70, 0x04010000},
    {BLOB + 0x80, METHOD},
    {STACK, BLOB + 0x104},
    {STACK + 24, FP},
    {STACK + 32, INTERPRETER},
    {FP - 56, BODY + 24},
    {FP - 24, METHOD},
    {FP - 8, FP + 16},
    {FP, ENTRY_FP},
    {FP + 8, STUB},
    {ENTRY_FP - 48, ENTRY_FP + 32},
};

static void build(struct fake_jvm *jvm)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        fake_export(jvm, FAKE_FIELDS, fields[i].name, fields[i].offset);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        fake_put(jvm, words[i][0], words[i][1]);
    }
    fake_export(jvm, FAKE_TYPES, "nmethod", 88);
    fake_export(jvm, FAKE_TYPES, "PcDesc", 16);
    fake_export(jvm, FAKE_TYPES, "HeapBlock", 16);
    fake_export(jvm, FAKE_TYPES, "ConstMethod", 24);
    fake_export(jvm, FAKE_TYPES, "ConstantPool", 8);
    fake_export(jvm, FAKE_CONSTANTS, "_thread_blocked", 10);
    fake_export(jvm, FAKE_CONSTANTS, "frame::entry_frame_call_wrapper_offset", (uint32_t)-6);
    fake_export_static(jvm, "AbstractInterpreter::_code", QUEUE);
    fake_export_static(jvm, "StubRoutines::_call_stub_return_address", STUB);
    fake_export_static(jvm, "CodeCache::_heap", HEAP);
    memcpy(jvm->memory + offsetof(Elf64_Ehdr, e_machine), &(uint16_t){EM_X86_64}, sizeof(uint16_t));
}

static const char *look(struct wait_watch *watch, struct locks *locks, char room[TEXT_MAX_SIZE])
{
    struct watched_thread *thread = watch->roster.items;
    struct stack_tables tables = {0};
    struct frame *frame = frame_new();
    locks_look(locks);
    const enum walk_result result = stack_walker_walk(&watch->walker, thread);
    thread->stack = stack_walker_intern(&watch->walker, result);
    stack_tables_add_frames(&watch->walker, 1, result, frame_begin_table(frame, "frames"));
    stack_tables_write_threads(&tables, &watch->roster, true, 0, frame);
    stack_tables_write_locks(&tables, &watch->roster, 0, frame);
    stack_walker_guess_top(&watch->walker, &thread->anchor, METHOD);
    check_frame(frame);
    frame_free(frame);
    stack_tables_free(&tables);
    return stack_text(thread->stack, room);
}

void fuzz_stacks(const uint8_t *bytes, size_t length)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    struct error err;
    build(jvm);
    assert_ok(fake_open(jvm, &err), &err);
    struct wait_watch *watch = wait_watch_open(jvm->described.vm, &jvm->process, &err);
    assert_ok(watch != NULL, &err);
    struct tracked_thread tracked = {
        .known = {.address = THREAD, .tid = 1}, .os_thread = THREAD + 120, .inner_tid = 1};
    roster_follow(&watch->roster, &(struct threads){.items = &tracked, .count = 1});
    struct locks locks;
    locks_open(&locks, &watch->roster, jvm->described.objects);
    char room[TEXT_MAX_SIZE];
    assert_string_equal(look(watch, &locks, room), "a.a:5;a.a:7");

    for (struct cursor patches = cursor_over(bytes, length); patches.left >= 2 + WORD_SIZE;) {
        const uint16_t place = cursor_u16(&patches);
        const uint64_t word = cursor_u64(&patches);
        fake_put(jvm, WORLD + place % WORLD_SIZE,
                 (place & IS_ADDRESS) != 0 ? WORLD + word % WORLD_SIZE : word);
    }
    /* Once with what it remembers, and once without. */
    look(watch, &locks, room);
    watch->walker.methods.epoch_is_rough = true;
    stack_walker_begin(&watch->walker);
    look(watch, &locks, room);
    locks_free(&locks);
    wait_watch_close(watch);
    fake_jvm_free(jvm);
}
