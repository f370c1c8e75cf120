#include "source/jvm/objects/marking.h"

#include "source/jvm/vm/zgc.h"

#include <sys/param.h>

enum {
    WORD_SHIFT = 3,
    WORD_BITS = 64,
    MOST_HEAP_SIZE = 8192,
    RECORD_WORDS = 64,
    PROVING_REGIONS = 32
};
enum { MOST_LOADED_WORDS = 1 << 20 };
/* In Shenandoah's marking context. */
enum { CONTEXT_START = 1, CONTEXT_WORDS, CONTEXT_MAP, CONTEXT_BITS, CONTEXT_TOPS = 6 };
/* In a ZGC page, and then in its live map. */
enum { PAGE_SERIAL = 4, LIVE_SEGMENTS = 2, LIVE_MAP = 4, LIVE_BITS, LIVE_WORDS };
enum { MEDIUM_SLOTS = 8192, SMALL_PAGE = 2 << 20 };

static uint64_t word_at(const struct marking *marking, uint64_t base, int64_t offset)
{
    return reader_pointer(marking->probe->reader, vm_at(base, offset));
}

static bool locate_g1(struct marking *marking, const struct region *region)
{
    marking->map = word_at(marking, word_at(marking, marking->home, 0), marking->map_offset);
    marking->origin = marking->probe->objects.heap.address;
    marking->top = word_at(marking, region->descriptor, marking->top_offset);
    return true;
}

static bool locate_shenandoah(struct marking *marking, const struct region *region)
{
    marking->map = word_at(marking, marking->home, CONTEXT_MAP * WORD_SIZE);
    marking->origin = marking->probe->objects.heap.address;
    marking->wide = 1;
    marking->top =
        word_at(marking, word_at(marking, marking->home, CONTEXT_TOPS * WORD_SIZE),
                (int64_t)((region->address - marking->origin) / region->size * WORD_SIZE));
    return true;
}

/* A large page holds one object, and would be gone if that had been dead. */
static bool locate_zgc(struct marking *marking, const struct region *region)
{
    const struct heap_probe *probe = marking->probe;
    uint64_t live[LIVE_WORDS];
    const uint32_t serial = (uint32_t)word_at(marking, region->descriptor, PAGE_SERIAL);
    marking->top = region->address;
    if (!reader_read(probe->reader, vm_at(region->descriptor, marking->map_offset), live,
                     sizeof live)) {
        return false;
    }
    if (region->state == REGION_HUMONGOUS || (uint32_t)live[0] <= serial) {
        return true;
    }
    const uint64_t slots = live[LIVE_BITS] / 2;
    const uint64_t slot_size = slots > 0 ? region->size / slots : 0;
    marking->map = live[LIVE_MAP];
    marking->origin = region->address;
    marking->top = region->address + region->used;
    marking->wide = 1;
    marking->slot_shift = (unsigned)__builtin_ctzll(slot_size | SMALL_PAGE);
    marking->fresh_segments = live[LIVE_SEGMENTS];
    marking->segment_words = live[LIVE_BITS] / WORD_BITS / WORD_BITS;
    return marking->segment_words > 0 && slots << marking->slot_shift == region->size;
}

/* Two bitmaps, each of which states the heap's bounds, and then pointers to the last and the next.
 */
static void find_g1_in(struct marking *marking, uint64_t address, const uint64_t *words)
{
    const struct range heap = marking->probe->objects.heap;
    for (size_t i = 2; i + 2 < RECORD_WORDS && marking->home == 0; i++) {
        /* The second bitmap may end in a pointer to itself. */
        const uint64_t last = (words[i] - address) / WORD_SIZE;
        if (last >= i || (words[i + 1] - address) / WORD_SIZE >= i || words[i] == words[i + 1] ||
            (words[i + 2] - address) / WORD_SIZE < i) {
            continue;
        }
        bool has_bounds = false;
        for (size_t at = last + 1; at < i && marking->home == 0; at++) {
            if (words[at] == heap.length / WORD_SIZE && has_bounds) {
                marking->home = address + i * WORD_SIZE;
                marking->map_offset = (int64_t)(at - 1 - last) * WORD_SIZE;
            }
            has_bounds |= words[at] == heap.length / WORD_SIZE && words[at - 1] == heap.address;
        }
    }
}

static void find_shenandoah_in(struct marking *marking, uint64_t address, const uint64_t *words)
{
    const struct range heap = marking->probe->objects.heap;
    if (words[CONTEXT_START] == heap.address && words[CONTEXT_WORDS] == heap.length / WORD_SIZE &&
        words[CONTEXT_BITS] == 2 * words[CONTEXT_WORDS]) {
        marking->home = address;
    }
}

static void search_heap(struct marking *marking,
                        void (*find_in)(struct marking *marking, uint64_t address,
                                        const uint64_t *words))
{
    const struct heap_probe *probe = marking->probe;
    for (int64_t offset = 0; offset < MOST_HEAP_SIZE && marking->home == 0; offset += WORD_SIZE) {
        const uint64_t address = word_at(marking, vm_heap(probe->vm), offset);
        uint64_t words[RECORD_WORDS];
        if (address - probe->objects.heap.address >= probe->objects.heap.length &&
            address % WORD_SIZE == 0 && reader_read(probe->reader, address, words, sizeof words)) {
            find_in(marking, address, words);
        }
    }
}

/* The tops at the start of the last marking and of the next are the last two pointers into a
 * region. */
static int64_t find_g1_top(const struct marking *marking)
{
    const struct heap_probe *probe = marking->probe;
    const int64_t size =
        (int64_t)MIN(vm_type_size(probe->vm, "HeapRegion"), MAX_REGION_STRUCT_SIZE);
    bool follows = false;
    for (int64_t offset = size - WORD_SIZE; offset > probe->heap.top_offset; offset -= WORD_SIZE) {
        bool points_in = probe->region_count > 0;
        for (size_t i = 0; i < PROVING_REGIONS && points_in; i++) {
            const struct region *region =
                &probe->regions[i * probe->region_count / PROVING_REGIONS];
            const uint64_t used = word_at(marking, region->descriptor, offset) - region->address;
            points_in = used <= region->size ||
                        (region->state == REGION_HUMONGOUS && used <= probe->objects.heap.length);
        }
        if (points_in && follows) {
            return offset;
        }
        follows = points_in;
    }
    return VM_NO_OFFSET;
}

void marking_open(struct marking *marking, const struct heap_probe *probe)
{
    const struct heap_reader *reader = probe->collector->heap;
    const struct vm *vm = probe->vm;
    *marking = (struct marking){.probe = probe};
    if (reader == &zgc_reader) {
        /* Where pages have no fixed size, the map begins with the size of its segments. */
        const bool has_sizes = zgc_offset(vm, "ZVirtualMemory::_size") >= 0;
        marking->map_offset = probe->heap.top_offset + (has_sizes ? 2 : 1) * WORD_SIZE;
        marking->locate = locate_zgc;
    } else if (reader == &g1_reader) {
        search_heap(marking, find_g1_in);
        marking->top_offset = marking->home != 0 ? find_g1_top(marking) : VM_NO_OFFSET;
        marking->locate = marking->top_offset >= 0 ? locate_g1 : NULL;
    } else if (reader == &shenandoah_reader &&
               vm_offset(vm, "ShenandoahHeap::_global_generation") < 0) {
        /* Since it has had generations, it clears the marks when a cycle ends. */
        search_heap(marking, find_shenandoah_in);
        marking->locate = marking->home != 0 ? locate_shenandoah : NULL;
    }
}

void marking_close(struct marking *marking)
{
    buffer_free(&marking->words);
}

static uint64_t bit_of(const struct marking *marking, uint64_t address)
{
    const uint64_t slot_size = UINT64_C(1) << marking->slot_shift;
    return (address - marking->origin + slot_size - 1) >> marking->slot_shift << marking->wide;
}

static bool load_words(struct marking *marking, uint64_t from, uint64_t to)
{
    marking->first_word = bit_of(marking, from) / WORD_BITS;
    const uint64_t count = bit_of(marking, to) / WORD_BITS + (bit_of(marking, to) % WORD_BITS > 0) -
                           marking->first_word;
    if (count > MOST_LOADED_WORDS) {
        return false;
    }
    uint8_t *words = buffer_reserve(&marking->words, count * WORD_SIZE);
    if (count > 0 &&
        !reader_read(marking->probe->reader, marking->map + marking->first_word * WORD_SIZE, words,
                     count * WORD_SIZE)) {
        return false;
    }
    for (uint64_t i = 0; i < count && marking->segment_words > 0; i++) {
        if ((marking->fresh_segments >>
                 ((marking->first_word + i) / marking->segment_words % WORD_BITS) &
             1) == 0) {
            memset(words + i * WORD_SIZE, 0, WORD_SIZE);
        }
    }
    marking->words.length = count * WORD_SIZE;
    return true;
}

void marking_enter(struct marking *marking, const struct region *region)
{
    marking->region = region;
    marking->has_looked = false;
}

bool marking_load(struct marking *marking, uint64_t from, uint64_t to)
{
    const struct region *region = marking->region;
    if (!marking->has_looked) {
        marking->has_looked = true;
        marking->slot_shift = WORD_SHIFT + (marking->wide = 0);
        marking->segment_words = 0;
        marking->top = region->address;
        marking->is_located = marking->locate == NULL ||
                              (marking->locate(marking, region) && marking->top >= region->address);
    }
    buffer_clear(&marking->words);
    const uint64_t until = MIN(marking->top, to);
    const bool is_loaded =
        marking->is_located && (until <= from || load_words(marking, from, until));
    marking->until = is_loaded ? until : region->address;
    return is_loaded;
}

uint64_t marking_next(const struct marking *marking, uint64_t address)
{
    if (address >= marking->until) {
        return marking->until;
    }
    const uint64_t bit = bit_of(marking, address);
    uint64_t wanted = UINT64_MAX << bit % WORD_BITS;
    for (uint64_t word = bit / WORD_BITS - marking->first_word;
         word < marking->words.length / WORD_SIZE; word++) {
        const uint64_t bits =
            class_book_word(marking->words.bytes, (int64_t)(word * WORD_SIZE), WORD_SIZE) & wanted;
        if (bits != 0) {
            const uint64_t found =
                (marking->first_word + word) * WORD_BITS + (uint64_t)__builtin_ctzll(bits);
            return MIN(marking->origin + (found >> marking->wide << marking->slot_shift),
                       marking->until);
        }
        wanted = UINT64_MAX;
    }
    return marking->until;
}
