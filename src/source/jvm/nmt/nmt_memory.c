#include "source/jvm/nmt/nmt_memory.h"

#include "source/jvm/vm/vm_flags.h"

#include <math.h>
#include <string.h>

enum { MAX_COUNTER_WORDS = 4, MAX_RESERVATION_WORDS = 3, MALLOC_HEADER_SIZE = 16 };
enum { COUNTER_COUNT, COUNTER_SIZE };
enum { RESERVED, COMMITTED };
/* A region's node has its start and size, and a few words later its category and the next node. */
enum { FIRST_CATEGORY_WORD = 8, LAST_CATEGORY_WORD = 10, NODE_WORDS = LAST_CATEGORY_WORD + 2 };
enum { LEVEL_SUMMARY = 2, LEVEL_DETAIL = 3 };
#define LARGEST_AMOUNT (UINT64_C(1) << 52)

static bool is_flagged_off(const struct vm *vm)
{
    char mode[NMT_NAME_SIZE];
    return flags_text(vm_flags(vm), vm_reader(vm), "NativeMemoryTracking", mode, sizeof mode) &&
           !text_equals(mode, "summary") && !text_equals(mode, "detail");
}

static bool read_names(struct nmt_layout *layout, const struct vm *vm)
{
    /* From JDK 21 each name comes after that of its constant. */
    const struct vm_symbol pairs = vm_symbol(vm, "NMTUtil::_strings");
    const struct vm_symbol names =
        pairs.address != 0 ? pairs : vm_symbol(vm, "NMTUtil::_memory_type_names");
    const size_t stride = pairs.address != 0 ? 2 * WORD_SIZE : WORD_SIZE;
    layout->count = names.size / stride;
    bool read = layout->count > 0 && layout->count <= NMT_MAX_CATEGORIES;
    for (size_t i = 0; read && i < layout->count; i++) {
        const uint64_t name =
            reader_pointer(vm_reader(vm), names.address + (i + 1) * stride - WORD_SIZE);
        read = reader_text(vm_reader(vm), name, layout->names[i], NMT_NAME_SIZE);
    }
    return read && text_equals(layout->names[0], "Java Heap");
}

static bool read_shapes(struct nmt_layout *layout, const struct vm *vm)
{
    const struct vm_symbol allocations = vm_symbol(vm, "MallocMemorySummary::_snapshot");
    const struct vm_symbol reservations = vm_symbol(vm, "VirtualMemorySummary::_snapshot");
    /* Two counters for each category, for malloc and for arenas, and one for them all. */
    const size_t counters_size = (2 * layout->count + 1) * WORD_SIZE;
    layout->allocations = allocations.address;
    layout->counter_words = allocations.size / counters_size;
    layout->reservations = reservations.address;
    layout->reservation_words = reservations.size / (layout->count * WORD_SIZE);
    return (layout->counter_words == 2 || layout->counter_words == MAX_COUNTER_WORDS) &&
           allocations.size % counters_size == 0 && layout->reservation_words > COMMITTED &&
           layout->reservation_words <= MAX_RESERVATION_WORDS &&
           reservations.size % (layout->count * WORD_SIZE) == 0;
}

bool nmt_memory_open(struct nmt_layout *layout, const struct vm *vm, struct error *err)
{
    if (is_flagged_off(vm)) {
        return nmt_explain_off(err);
    }
    const double level = reader_number(
        vm_reader(vm), vm_symbol(vm, "MemTracker::_tracking_level").address, sizeof(int32_t));
    if (level < LEVEL_SUMMARY) {
        return nmt_explain_off(err);
    }
    if (!(level <= LEVEL_DETAIL && read_names(layout, vm) && read_shapes(layout, vm))) {
        error_set(err, "this JVM's Native Memory Tracking cannot be read from its memory");
        return error_advise(err, "use --attach");
    }
    layout->regions = vm_symbol(vm, "VirtualMemoryTracker::_reserved_regions").address;
    const bool tracks_files = vm_symbol(vm, "MemoryFileTracker::Instance::_tracker").address != 0;
    layout->heap_is_a_file = tracks_files && vm_flag(vm, "UseZGC") == 1;
    /* The JDKs that track files also count the canary after each block. */
    layout->block_overhead = MALLOC_HEADER_SIZE + (tracks_files ? sizeof(uint16_t) : 0);
    return true;
}

static bool read_reservations(const struct nmt_layout *layout, const struct reader *reader,
                              uint64_t words[NMT_MAX_CATEGORIES * MAX_RESERVATION_WORDS])
{
    return reader_read(reader, layout->reservations, words,
                       layout->count * layout->reservation_words * WORD_SIZE);
}

/* Adds to the category of that name, if there is one. */
static void adjust(struct nmt_summary *summary, const char *name, struct nmt_category by)
{
    for (size_t i = 0; i < summary->count; i++) {
        struct nmt_category *category = &summary->categories[i];
        if (text_equals(category->name, name)) {
            category->reserved = fmax(category->reserved + by.reserved, 0);
            category->committed = fmax(category->committed + by.committed, 0);
            category->allocated = fmax(category->allocated + by.allocated, 0);
        }
    }
}

static struct nmt_category from_malloc(double bytes)
{
    return (struct nmt_category){.reserved = bytes, .committed = bytes, .allocated = bytes};
}

/* From JDK 11 a report looks up which pages of each stack are in use. Till then they are 0. */
static void move_stacks_to_threads(struct nmt_summary *summary, double in_use)
{
    for (size_t i = 0; i < summary->count; i++) {
        struct nmt_category stacks = summary->categories[i];
        if (nmt_area(stacks.name) == AREA_STACKS) {
            summary->categories[i] = (struct nmt_category){0};
            stacks.committed = fmin(fmax(stacks.committed, in_use), stacks.reserved);
            adjust(summary, "Thread", stacks);
        }
    }
}

bool nmt_memory_summarise(const struct nmt_layout *layout, const struct reader *reader,
                          struct nmt_extras extras, struct nmt_summary *summary)
{
    uint64_t counters[(2 * NMT_MAX_CATEGORIES + 1) * MAX_COUNTER_WORDS];
    uint64_t reservations[NMT_MAX_CATEGORIES * MAX_RESERVATION_WORDS];
    const size_t step = layout->counter_words;
    if (!reader_read(reader, layout->allocations, counters,
                     (2 * layout->count + 1) * step * WORD_SIZE) ||
        !read_reservations(layout, reader, reservations)) {
        return false;
    }
    double in_arenas = 0;
    summary->count = layout->count;
    for (size_t i = 0; i < layout->count; i++) {
        const uint64_t *mapped = &reservations[i * layout->reservation_words];
        const uint64_t plain = counters[2 * i * step + COUNTER_SIZE];
        const uint64_t arenas = counters[(2 * i + 1) * step + COUNTER_SIZE];
        if ((plain | arenas | mapped[RESERVED] | mapped[COMMITTED]) >= LARGEST_AMOUNT) {
            return false;
        }
        struct nmt_category *category = &summary->categories[i];
        *category = from_malloc((double)(plain + arenas));
        category->reserved += (double)mapped[RESERVED];
        category->committed += (double)mapped[COMMITTED];
        memcpy(category->name, layout->names[i], NMT_NAME_SIZE);
        in_arenas += (double)arenas;
    }
    /* The last counter is of the headers themselves, or from JDK 17 of the blocks that have one. */
    const uint64_t *last = &counters[2 * layout->count * step];
    const double headers = step == MAX_COUNTER_WORDS
                               ? (double)last[COUNTER_COUNT] * (double)layout->block_overhead
                               : (double)last[COUNTER_SIZE];
    adjust(summary, "Native Memory Tracking", from_malloc(headers));
    adjust(summary, "Arena Chunk", from_malloc(-in_arenas));
    if (layout->heap_is_a_file) {
        adjust(summary, "Java Heap", (struct nmt_category){.committed = extras.heap_committed});
    }
    move_stacks_to_threads(summary, extras.stacks_in_use);
    return true;
}

static bool walk_regions(const struct nmt_layout *layout, const struct reader *reader,
                         size_t category_word, double reserved[], struct address_ranges *ranges)
{
    /* The list's head follows its vtable. */
    uint64_t node =
        reader_pointer(reader, vm_at(reader_pointer(reader, layout->regions), WORD_SIZE));
    for (uint64_t reached = 1; node != 0 && ranges->count < MAX_ADDRESS_RANGES;) {
        uint64_t words[NODE_WORDS];
        if (!reader_read(reader, node, words, (category_word + 2) * WORD_SIZE)) {
            return false;
        }
        const uint8_t category = (uint8_t)words[category_word];
        if (category >= layout->count || words[0] < reached || words[0] + words[1] <= words[0]) {
            return false;
        }
        const char *name = layout->names[category];
        address_ranges_add(ranges, words[0], words[1], nmt_area(name), name);
        reserved[category] += (double)words[1];
        reached = words[0] + words[1];
        node = words[category_word + 1];
    }
    return true;
}

bool nmt_memory_find(const struct nmt_layout *layout, const struct reader *reader,
                     struct address_ranges *ranges)
{
    uint64_t counted[NMT_MAX_CATEGORIES * MAX_RESERVATION_WORDS];
    for (size_t word = FIRST_CATEGORY_WORD; word <= LAST_CATEGORY_WORD; word++) {
        double reserved[NMT_MAX_CATEGORIES] = {0};
        bool agree = walk_regions(layout, reader, word, reserved, ranges) &&
                     read_reservations(layout, reader, counted);
        /* The JVM goes on meanwhile, so only the categories that hold still must agree. */
        for (size_t i = 0; agree && i < layout->count; i++) {
            const enum area area = nmt_area(layout->names[i]);
            agree = (area != AREA_HEAP && area != AREA_CODE) ||
                    reserved[i] == (double)counted[i * layout->reservation_words + RESERVED];
        }
        if (agree && ranges->count > 0) {
            return true;
        }
        ranges->count = 0;
    }
    return false;
}
