#include "source/jvm/vm/forwarding.h"

#include "source/jvm/vm/zgc.h"

/* An entry holds an object's new offset and, above that, its index in its old page. */
struct entry_format {
    unsigned offset_shift;
    unsigned index_shift;
    uint64_t empty;
};

static const struct entry_format first_format = {0, 42, UINT64_MAX};
static const struct entry_format later_format = {1, 46, 0};

/* The first ZGC keeps the entries in the old page, and flags that in the page table. */
enum { PAGE_RELOCATING = 1, MAX_PROBES = 64 };
/* With generations, one of four low bits is set; its number is a bit for young and one for old. */
enum { REMAP_SHIFT = 12, REMAP_BITS = 4, REMAP_MASK = (1 << REMAP_BITS) - 1 };
/* Both of these are set in a reference from an old object to another. */
enum { REMEMBERED_BITS = 3 << 4 };
enum { OUTDATED_OLD = 2, OUTDATED_BOTH = 3 };
/* On x86 the address begins just above that bit. Elsewhere the four are inverted, and apart. */
#ifdef __x86_64__
#define OVERLAPPING_COLOURS true
#else
#define OVERLAPPING_COLOURS false
#endif
/* Without generations, two marking bits lie just above the offset. */
enum { MARKED_BITS = 3 };
enum { MAX_HEAP_STRUCT_SIZE = 64 << 10 };

/*
 * No table exports the generations, but each lies in the ZHeap, old before young, and holds a
 * pointer to the page table and then a forwarding table with no more slots than that.
 */
static void find_generation_tables(struct forwarding *forwarding, const struct vm *vm)
{
    const uint64_t heap = vm_member(vm, vm_heap(vm), "ZCollectedHeap::_heap");
    const uint64_t page_table = vm_member(vm, heap, "ZHeap::_page_table");
    const uint64_t slots = reader_pointer(forwarding->reader, page_table);
    const size_t size = vm_type_size(vm, "ZHeap");
    struct batch batch = {0};
    struct cursor words =
        batch_fetch(&batch, forwarding->reader, heap, size <= MAX_HEAP_STRUCT_SIZE ? size : 0);
    size_t found = 0;
    while (words.left >= WORD_SIZE) {
        const bool points_to_pages = cursor_u64(&words) == page_table;
        struct cursor table = words;
        const uint64_t table_slots = cursor_u64(&table);
        if (points_to_pages && table_slots > 0 && table_slots <= slots &&
            found++ < FORWARDING_TABLES) {
            forwarding->tables[FORWARDING_TABLES - found] = cursor_u64(&table);
        }
    }
    batch_free(&batch);
    if (found != FORWARDING_TABLES) {
        forwarding->tables[0] = forwarding->tables[1] = 0;
    }
}

static void open_first_zgc(struct forwarding *forwarding, const struct vm *vm)
{
    const uint64_t heap = vm_member(vm, vm_heap(vm), "ZCollectedHeap::_heap");
    const int64_t table = vm_offset(vm, "ZPage::_forwarding");
    forwarding->tables[0] = vm_follow(vm, heap, "ZHeap::_pagetable");
    forwarding->offset_mask = (uint64_t)vm_constant(vm, "ZAddressOffsetMask", 0);
    forwarding->start = vm_offset(vm, "ZPage::_virtual");
    forwarding->entry_count = vm_nested(table, vm_offset(vm, "ZForwardingTable::_size"));
    forwarding->entries_pointer = vm_nested(table, vm_offset(vm, "ZForwardingTable::_table"));
    forwarding->small_shift_address =
        vm_follow(vm, zgc_globals(vm), "ZGlobalsForVMStructs::_ZObjectAlignmentSmallShift");
}

void forwarding_open(struct forwarding *forwarding, const struct vm *vm)
{
    *forwarding = (struct forwarding){0};
    if (vm_flag(vm, "UseZGC") != 1) {
        return;
    }
    const struct reader *reader = vm_reader(vm);
    const uint64_t globals = zgc_globals(vm);
    char type[ZGC_NAMES_SIZE];
    *forwarding = (struct forwarding){
        .reader = reader,
        .generational = zgc_is_generational(vm),
        .good_mask_address = reader_pointer(
            reader, vm_at(globals, zgc_offset(vm, "ZGlobalsForVMStructs::_ZPointerLoadGoodMask "
                                                  "ZGlobalsForVMStructs::_ZAddressGoodMask"))),
        .granule_shift = (unsigned)zgc_constant(vm, "ZGranuleSizeShift ZPageSizeMinShift") & 63,
        .start = vm_nested(zgc_offset(vm, "ZForwarding::_virtual"),
                           zgc_offset(vm, "ZVirtualMemory::_start")),
        .alignment_shift = zgc_offset(vm, "ZForwarding::_object_alignment_shift"),
        .entry_count = zgc_offset(vm, "ZForwarding::_entries"),
        .header_size = vm_type_size(vm, zgc_names(vm, "ZForwarding", type)),
    };
    if (vm_offset(vm, "ZPage::_forwarding") >= 0) {
        open_first_zgc(forwarding, vm);
        return;
    }
    const uint64_t mask =
        vm_at(globals, zgc_offset(vm, "ZGlobalsForVMStructs::_ZAddressOffsetMask"));
    forwarding->offset_mask = reader_pointer(reader, reader_pointer(reader, mask));
    if (forwarding->generational) {
        find_generation_tables(forwarding, vm);
        return;
    }
    const uint64_t heap = vm_at(vm_heap(vm), zgc_offset(vm, "ZCollectedHeap::_heap"));
    const uint64_t table = vm_at(heap, zgc_offset(vm, "ZHeap::_forwarding_table"));
    forwarding->tables[0] =
        reader_pointer(reader, vm_at(table, zgc_offset(vm, "ZGranuleMapForForwarding::_map")));
}

/* Thomas Wang's 32-bit mix. If ZGC used another, objects would be missed, never misplaced. */
static uint32_t mix(uint32_t key)
{
    key = ~key + (key << 15);
    key ^= key >> 12;
    key += key << 2;
    key ^= key >> 4;
    key *= 2057;
    return key ^ (key >> 16);
}

/* `page` describes the moves out of the page that held `address`. */
static uint64_t look_up(const struct forwarding *forwarding, uint64_t page, uint64_t address)
{
    const struct reader *reader = forwarding->reader;
    const uint64_t start = reader_pointer(reader, vm_at(page, forwarding->start));
    const uint64_t count = reader_pointer(reader, vm_at(page, forwarding->entry_count));
    const bool first = forwarding->small_shift_address != 0;
    const struct entry_format *format = first ? &first_format : &later_format;
    const uint64_t entries = first
                                 ? reader_pointer(reader, vm_at(page, forwarding->entries_pointer))
                                 : page + forwarding->header_size;
    const uint64_t shift = reader_pointer(reader, first ? forwarding->small_shift_address
                                                        : vm_at(page, forwarding->alignment_shift));
    const uint64_t index = ((address & forwarding->offset_mask) - start) >> (shift & 63);
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        const uint64_t slot = (mix((uint32_t)index) + probe) & (count - 1);
        uint64_t entry = 0;
        if (!reader_read(reader, entries + slot * WORD_SIZE, &entry, sizeof entry) ||
            entry == format->empty) {
            break;
        }
        if (entry >> format->index_shift == index) {
            const uint64_t offset = entry & ((UINT64_C(1) << format->index_shift) - 1);
            return (address & ~forwarding->offset_mask) | offset >> format->offset_shift;
        }
    }
    return 0;
}

static uint64_t record_in(const struct forwarding *forwarding, size_t table, uint64_t address)
{
    const uint64_t granule = (address & forwarding->offset_mask) >> forwarding->granule_shift;
    const uint64_t page = reader_pointer(
        forwarding->reader, vm_at(forwarding->tables[table], (int64_t)(granule * WORD_SIZE)));
    const bool is_moved = forwarding->small_shift_address == 0 || (page & PAGE_RELOCATING) != 0;
    return is_moved ? page & ~(uint64_t)PAGE_RELOCATING : 0;
}

uint64_t forwarding_record(const struct forwarding *forwarding, uint64_t address)
{
    const uint64_t young = record_in(forwarding, 0, address);
    return young != 0 ? young : record_in(forwarding, 1, address);
}

uint64_t forwarding_follow(const struct forwarding *forwarding, uint64_t address)
{
    const uint64_t record = forwarding_record(forwarding, address);
    return record != 0 ? look_up(forwarding, record, address) : 0;
}

uint64_t forwarding_guess(const struct forwarding *forwarding, size_t table, uint64_t address)
{
    const uint64_t record = record_in(forwarding, table, address);
    return record != 0 ? look_up(forwarding, record, address) : 0;
}

/* `outdated` has a bit for each table that is newer than the reference. */
static uint64_t follow(const struct forwarding *forwarding, uint64_t address, unsigned outdated)
{
    for (size_t i = 0; i < FORWARDING_TABLES; i++) {
        if ((outdated >> i & 1) == 0) {
            continue;
        }
        const uint64_t record = record_in(forwarding, i, address);
        if (record != 0 || forwarding->tables[i] == 0) {
            const uint64_t moved = record != 0 ? look_up(forwarding, record, address) : 0;
            return moved == 0 && record != 0 && forwarding->takes_unmoved ? address : moved;
        }
    }
    return address;
}

/* The number of the remap bit that differs from the other three; REMAP_BITS when none does. */
static unsigned remap_number(uint64_t word)
{
    const unsigned bits = (unsigned)(word >> REMAP_SHIFT) & REMAP_MASK;
    return (unsigned)__builtin_ctz((OVERLAPPING_COLOURS ? bits : ~bits) | 1U << REMAP_BITS);
}

static uint64_t resolve_generational(const struct forwarding *forwarding, uint64_t reference,
                                     uint64_t good_mask)
{
    const unsigned number = remap_number(reference);
    const unsigned shift = REMAP_SHIFT + (OVERLAPPING_COLOURS ? number + 1 : REMAP_BITS);
    const unsigned outdated = number ^ remap_number(good_mask);
    /* A place that old objects have left can by now have been left by young ones too. */
    const bool is_old = outdated == OUTDATED_BOTH && (~reference & REMEMBERED_BITS) == 0;
    /* Null has a colour too. */
    return number < REMAP_BITS && reference >> shift != 0
               ? follow(forwarding, reference >> shift, is_old ? OUTDATED_OLD : outdated)
               : 0;
}

bool forwarding_has_flipped(const struct forwarding *forwarding, uint64_t address,
                            uint64_t mask_before, uint64_t mask_now, uint64_t cycles)
{
    if (forwarding->generational) {
        const unsigned table = record_in(forwarding, 0, address) != 0 ? 0 : 1;
        return ((remap_number(mask_before) ^ remap_number(mask_now)) >> table & 1) != 0;
    }
    /* A cycle marks first, and relocates under the colour that has no marking bit. */
    const uint64_t marked = (forwarding->offset_mask + 1) * MARKED_BITS;
    return cycles + ((mask_before & marked) != 0) > ((mask_now & marked) != 0);
}

uint64_t forwarding_resolve(const struct forwarding *forwarding, uint64_t reference)
{
    if (forwarding->offset_mask == 0 || reference == 0) {
        return reference;
    }
    const uint64_t good_mask = reader_pointer(forwarding->reader, forwarding->good_mask_address);
    if (forwarding->generational) {
        return resolve_generational(forwarding, reference, good_mask);
    }
    const uint64_t marked = (forwarding->offset_mask + 1) * MARKED_BITS;
    return follow(forwarding, reference, (reference & marked & ~good_mask) != 0);
}
