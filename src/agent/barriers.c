#include "agent/barriers.h"

#include "agent/tally.h"
#include "agent/x86.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, SEARCH_STEP = 16 << 20, SEARCH_RANGE = 1 << 30 };

/* After the functions that enum wrapped lists. */
enum { TRY_EVACUATE = WRAPPED_LIMIT, CURRENT_THREAD, USE_SHENANDOAH, MODE, SYMBOL_LIMIT };

#define BARRIER(length, kind, slot)                                                                \
    "_ZN17ShenandoahRuntime" length "load_reference_barrier_" kind "EP7oopDescP" slot

static const char *const symbol_names[SYMBOL_LIMIT] = {
    [WRAPPED_STRONG] = BARRIER("29", "strong", "S1_"),
    [WRAPPED_STRONG_NARROW] = BARRIER("36", "strong_narrow", "9narrowOop"),
    [WRAPPED_WEAK] = BARRIER("27", "weak", "S1_"),
    [WRAPPED_WEAK_NARROW] = BARRIER("34", "weak_narrow", "9narrowOop"),
    [WRAPPED_PHANTOM] = BARRIER("30", "phantom", "S1_"),
    [WRAPPED_PHANTOM_NARROW] = BARRIER("37", "phantom_narrow", "9narrowOop"),
    [WRAPPED_UNDO] = "_ZN4PLAB15undo_allocationEPP12HeapWordImplm",
    [WRAPPED_ALLOCATE] = "_ZN14ShenandoahHeap15allocate_memoryER22ShenandoahAllocRequest",
    [TRY_EVACUATE] = ("_ZN14ShenandoahHeap19try_evacuate_objectEP7oopDescP6Thread"
                      "P20ShenandoahHeapRegion21ShenandoahAffiliation"),
    [CURRENT_THREAD] = CURRENT_THREAD_SYMBOL,
    [USE_SHENANDOAH] = "UseShenandoahGC",
    [MODE] = "ShenandoahGCMode",
};

static bool can_wrap(const struct libjvm_symbol *symbols, size_t first, size_t limit)
{
    for (size_t i = first; i < limit; i++) {
        if (x86_movable_start(symbols[i].address, symbols[i].size) == 0) {
            return false;
        }
    }
    return true;
}

/* Where a thread keeps its evacuation buffer: the code that copies hands it to the undo. */
static int find_buffer_field(const struct libjvm_symbol *symbols)
{
    const struct libjvm_symbol *undo = &symbols[WRAPPED_UNDO];
    const struct libjvm_symbol *copier =
        &symbols[symbols[TRY_EVACUATE].address != NULL ? TRY_EVACUATE : WRAPPED_STRONG];
    if (!can_wrap(symbols, WRAPPED_UNDO, WRAPPED_LIMIT) ||
        !x86_uses_field(undo, offsetof(struct evacuation_buffer, bottom)) ||
        !x86_uses_field(undo, offsetof(struct evacuation_buffer, top)) ||
        x86_find_call(copier, symbols[WRAPPED_ALLOCATE].address) == NULL) {
        return X86_NO_FIELD;
    }
    const uint8_t *call = x86_find_call(copier, undo->address);
    const int field = call != NULL ? x86_first_argument_field(copier, call) : X86_NO_FIELD;
    return field > 0 && field % (int)sizeof(void *) == 0 ? field : X86_NO_FIELD;
}

static uint8_t *map_page_near(const uint8_t *code)
{
    const uintptr_t middle = (uintptr_t)code / PAGE * PAGE;
    for (uintptr_t hint = middle - SEARCH_STEP; middle - hint < SEARCH_RANGE; hint -= SEARCH_STEP) {
        void *page =
            mmap((void *)hint, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED) {
            return NULL;
        }
        if ((uintptr_t)page - (middle - SEARCH_RANGE) < 2 * (uintptr_t)SEARCH_RANGE) {
            return page;
        }
        munmap(page, PAGE);
    }
    return NULL;
}

static bool protect(const uint8_t *code, int access)
{
    const uintptr_t start = (uintptr_t)code / PAGE * PAGE;
    return mprotect((void *)start, (uintptr_t)code - start + X86_DETOUR_SIZE, access) == 0;
}

/* Every right that is needed is had before the first byte changes. */
static bool divert(const struct libjvm_symbol *symbols, size_t count, struct tally_setup *setup)
{
    uint8_t *detours = map_page_near(symbols[0].address);
    if (detours == NULL) {
        return false;
    }
    bool writable = protect(detours, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (size_t i = 0; i < count && writable; i++) {
        writable = protect(symbols[i].address, PROT_READ | PROT_WRITE | PROT_EXEC);
    }
    for (size_t i = 0; i < count && writable; i++) {
        setup->originals[i] = x86_divert(symbols[i].address, symbols[i].size,
                                         detours + i * X86_DETOUR_SIZE, tally_wrapper(i));
    }
    for (size_t i = 0; i < count; i++) {
        protect(symbols[i].address, PROT_READ | PROT_EXEC);
    }
    protect(detours, PROT_READ | PROT_EXEC);
    return writable;
}

static enum barrier_state assess(const struct libjvm_symbol *symbols)
{
    if (symbols[USE_SHENANDOAH].address == NULL || *symbols[USE_SHENANDOAH].address == 0) {
        return BARRIERS_OTHER_COLLECTOR;
    }
    if (!can_wrap(symbols, 0, WRAPPED_UNDO) || symbols[CURRENT_THREAD].address == NULL ||
        symbols[MODE].address == NULL) {
        return BARRIERS_UNRECOGNISED;
    }
    const char *mode = *(const char *const *)(const void *)symbols[MODE].address;
    if (mode != NULL && strcmp(mode, "generational") == 0) {
        return BARRIERS_GENERATIONAL;
    }
    return find_buffer_field(symbols) != X86_NO_FIELD ? BARRIERS_COUNTED : BARRIERS_COPIES_UNKNOWN;
}

enum barrier_state barriers_wrap(JavaVM *vm, struct agent_barriers *shared)
{
    if (!X86_IS_THIS_MACHINE) {
        return BARRIERS_OTHER_MACHINE;
    }
    struct libjvm_symbol symbols[SYMBOL_LIMIT];
    if (!libjvm_find(vm, symbol_names, symbols, SYMBOL_LIMIT)) {
        return BARRIERS_NO_SYMBOLS;
    }
    const enum barrier_state state = assess(symbols);
    if (state == BARRIERS_OTHER_COLLECTOR || state == BARRIERS_UNRECOGNISED) {
        return state;
    }
    const bool counts_copies = state == BARRIERS_COUNTED;
    struct tally_setup setup = {
        .shared = shared,
        .current_thread = AS_FUNCTION(current_thread_function, symbols[CURRENT_THREAD].address),
        .buffer_field = counts_copies ? (size_t)find_buffer_field(symbols) : 0,
    };
    if (!tally_prepare() ||
        !divert(symbols, counts_copies ? WRAPPED_LIMIT : WRAPPED_UNDO, &setup)) {
        return BARRIERS_PROTECTED;
    }
    tally_begin(&setup);
    return state;
}
