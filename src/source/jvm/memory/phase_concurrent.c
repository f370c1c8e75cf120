/* The concurrent phase of each collector that has any. */
#include "source/jvm/memory/phase_reader.h"

#include "base/memory.h"
#include "source/jvm/vm/code.h"
#include "source/jvm/vm/zgc.h"

#include <string.h>

static const char idle[] = "idle";

static double read_int(const struct reader *reader, uint64_t address)
{
    return reader_number(reader, address, sizeof(int32_t));
}

static bool cms_open(const struct vm *vm, struct phase_layout *layout)
{
    layout->addresses[0] = vm_static(vm, "CMSCollector::_collectorState");
    return layout->addresses[0] != 0;
}

static const char *cms_read(const struct reader *reader, const struct phase_layout *layout,
                            const struct frame *upstream)
{
    static const char *const words[] = {"reset",    "reset",    idle,   "mark", "mark",
                                        "preclean", "preclean", "mark", "sweep"};
    (void)upstream;
    const double state = read_int(reader, layout->addresses[0]);
    const size_t count = COUNT_OF(words);
    return state < (double)count ? words[(size_t)state] : NULL;
}

const struct phase_reader cms_phase_reader = {.open = cms_open, .read = cms_read};

/* G1 counts the markings that it has started, and right after them those it has completed. */
static bool g1_open(const struct vm *vm, struct phase_layout *layout)
{
    const int64_t completed =
        code_updated_field(vm, "G1CollectedHeap::increment_old_marking_cycles_completed");
    layout->addresses[0] = vm_at(vm_heap(vm), completed - (int64_t)sizeof(uint32_t));
    return layout->addresses[0] != 0;
}

static const char *g1_read(const struct reader *reader, const struct phase_layout *layout,
                           const struct frame *upstream)
{
    (void)upstream;
    uint32_t counts[2];
    /* A full collection that cuts a marking short makes two. */
    if (!reader_read(reader, layout->addresses[0], counts, sizeof counts) ||
        counts[0] - counts[1] > 2) {
        return NULL;
    }
    return counts[0] == counts[1] ? idle : "mark";
}

const struct phase_reader g1_phase_reader = {.open = g1_open, .read = g1_read};

enum { SHENANDOAH_MARKING = 2, SHENANDOAH_EVACUATING = 4, SHENANDOAH_UPDATING = 8 };
enum { PHASE_NAME_SIZE = 64 };

const char *shenandoah_phase_word(const char *name)
{
    /* The first that matches wins. */
    static const char *const words[][2] = {
        {"Degenerated", "degenerated"}, {"Full GC", "full"},
        {"Update", "update-refs"},      {"Mark", "mark"},
        {"Remembered Set", "mark"},     {"Reset", "reset"},
        {"Evacuation", "evacuate"},     {"Roots", "roots"},
        {"References", "roots"},        {"Unloading", "unload"},
        {"Cleanup", "cleanup"},         {"Coalesce", "cleanup"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strstr(name, words[i][0]) != NULL) {
            return words[i][1];
        }
    }
    return NULL;
}

static void read_phase_words(const struct vm *vm, struct phase_layout *layout)
{
    const struct vm_symbol names = vm_symbol(vm, "ShenandoahPhaseTimings::_phase_names");
    const char *word = NULL;
    for (size_t i = 0; i < names.size / WORD_SIZE && i < MAX_PHASE_NAMES; i++) {
        char name[PHASE_NAME_SIZE];
        reader_text(vm_reader(vm), reader_pointer(vm_reader(vm), names.address + i * WORD_SIZE),
                    name, sizeof name);
        /* The steps of a phase follow it, indented. */
        word = name[0] == ' ' ? word : shenandoah_phase_word(name);
        layout->words[i] = word;
    }
}

static bool shenandoah_open(const struct vm *vm, struct phase_layout *layout)
{
    read_phase_words(vm, layout);
    layout->addresses[0] = vm_static(vm, "ShenandoahTimingsTracker::_current_phase");
    layout->addresses[1] = vm_at(vm_heap(vm), code_first_field(vm, "ShenandoahHeap::gc_state"));
    return layout->addresses[0] != 0;
}

/* Between two timed phases, the heap's state still tells where the cycle is. */
static const char *shenandoah_read(const struct reader *reader, const struct phase_layout *layout,
                                   const struct frame *upstream)
{
    (void)upstream;
    const double index = read_int(reader, layout->addresses[0]);
    if (index < MAX_PHASE_NAMES && layout->words[(size_t)index] != NULL) {
        return layout->words[(size_t)index];
    }
    uint8_t state = 0;
    reader_read(reader, layout->addresses[1], &state, sizeof state);
    if ((state & (SHENANDOAH_EVACUATING | SHENANDOAH_UPDATING)) != 0) {
        return (state & SHENANDOAH_UPDATING) != 0 ? "update-refs" : "evacuate";
    }
    return (state & SHENANDOAH_MARKING) != 0 ? "mark" : idle;
}

const struct phase_reader shenandoah_phase_reader = {
    .open = shenandoah_open, .read = shenandoah_read, .covers_pauses = true};

enum { ZGC_RELOCATE = 2 };

static bool zgc_open(const struct vm *vm, struct phase_layout *layout)
{
    const struct reader *reader = vm_reader(vm);
    if (zgc_is_generational(vm)) {
        const int64_t offset = code_first_field(vm, "ZGeneration::phase_to_string");
        layout->addresses[0] =
            vm_at(reader_pointer(reader, vm_static(vm, "ZGeneration::_young")), offset);
        layout->addresses[1] =
            vm_at(reader_pointer(reader, vm_static(vm, "ZGeneration::_old")), offset);
    } else {
        layout->addresses[0] = reader_pointer(
            reader, vm_at(zgc_globals(vm), zgc_offset(vm, "ZGlobalsForVMStructs::_ZGlobalPhase")));
        layout->addresses[1] = layout->addresses[0];
    }
    return layout->addresses[0] != 0 && layout->addresses[1] != 0;
}

/* ZGC stays in its relocation phase until the next cycle: the cause tells when that has ended. */
static const char *zgc_read(const struct reader *reader, const struct phase_layout *layout,
                            const struct frame *upstream)
{
    const double young = read_int(reader, layout->addresses[0]);
    const double old = read_int(reader, layout->addresses[1]);
    if (!(young <= ZGC_RELOCATE && old <= ZGC_RELOCATE)) {
        return NULL;
    }
    if (young < ZGC_RELOCATE || old < ZGC_RELOCATE) {
        return "mark";
    }
    const char *cause = scalars_text(&upstream->counters, "sun.gc.cause");
    if (cause == NULL) {
        return NULL;
    }
    return cause[0] == '\0' || text_equals(cause, "No GC") ? idle : "relocate";
}

const struct phase_reader zgc_phase_reader = {
    .open = zgc_open, .read = zgc_read, .covers_pauses = true};
