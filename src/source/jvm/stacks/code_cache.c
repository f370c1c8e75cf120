#include "source/jvm/stacks/code_cache.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/vm/packed.h"

#include <stdlib.h>

enum { FREE_SEGMENT = 255, MOST_HOPS = 1024, MOST_DESCS_SIZE = 4 << 20, MOST_INLINED = 128 };
enum { MOST_FRAME_WORDS = 1 << 16, MOST_HEADER_SIZE = 1024, SCOPE_SIZE = 3 * PACKED_MAX_BYTES };

static struct blob_layout read_layout(const struct vm *vm)
{
    return (struct blob_layout){
        .name = vm_offset(vm, "CodeBlob::_name"),
        .frame_size = vm_offset(vm, "CodeBlob::_frame_size"),
        .method = vm_offset(vm, "nmethod::_method CompiledMethod::_method"),
        .compile_id = vm_offset(vm, "nmethod::_compile_id"),
        .stubs = vm_offset(vm, "nmethod::_stub_offset"),
        .original_pc = vm_offset(vm, "nmethod::_orig_pc_offset"),
        .code_offset = vm_offset(vm, "CodeBlob::_code_offset"),
        .code_begin = vm_offset(vm, "CodeBlob::_code_begin"),
        .scopes_offset = vm_offset(vm, "nmethod::_scopes_data_offset"),
        .scopes_begin = vm_offset(vm, "CompiledMethod::_scopes_data_begin"),
        .descs = vm_offset(vm, "nmethod::_scopes_pcs_offset"),
        .dependencies = vm_offset(vm, "nmethod::_dependencies_offset"),
        .immutable_data = vm_offset(vm, "nmethod::_immutable_data"),
        .mutable_data = vm_offset(vm, "CodeBlob::_mutable_data"),
        .relocation_size = vm_offset(vm, "CodeBlob::_relocation_size"),
        .data_offset = vm_offset(vm, "CodeBlob::_data_offset"),
        .metadata_offset = vm_offset(vm, "nmethod::_metadata_offset"),
        .desc_pc = vm_offset(vm, "PcDesc::_pc_offset"),
        .desc_scope = vm_offset(vm, "PcDesc::_scope_decode_offset"),
        .block_used = vm_offset(vm, "HeapBlock::Header::_used"),
        .size = vm_type_size(vm, "nmethod"),
        .desc_size = vm_type_size(vm, "PcDesc"),
        .block_size = vm_type_size(vm, "HeapBlock"),
    };
}

static void add_heap(struct code_cache *cache, const struct vm *vm, uint64_t heap)
{
    const uint64_t memory = vm_member(vm, heap, "CodeHeap::_memory");
    const uint64_t low = vm_follow(vm, memory, "VirtualSpace::_low_boundary");
    if (low != 0 && cache->heap_count < MOST_CODE_HEAPS) {
        cache->heaps[cache->heap_count++] = (struct code_heap){
            .memory = {low, vm_follow(vm, memory, "VirtualSpace::_high_boundary") - low},
            .segment_map =
                vm_follow(vm, vm_member(vm, heap, "CodeHeap::_segmap"), "VirtualSpace::_low"),
            .segment_shift = vm_follow(vm, heap, "CodeHeap::_log2_segment_size") & 31,
        };
    }
}

bool code_cache_open(struct code_cache *cache, struct methods *methods)
{
    const struct vm *vm = methods->vm;
    const struct reader *reader = vm_reader(vm);
    *cache = (struct code_cache){.methods = methods, .layout = read_layout(vm)};
    add_heap(cache, vm, reader_pointer(reader, vm_static(vm, "CodeCache::_heap")));
    const uint64_t list = reader_pointer(reader, vm_static(vm, "CodeCache::_heaps"));
    const uint64_t heaps = vm_follow(vm, list, "GrowableArray<int>::_data");
    const double count =
        vm_number(vm, list, "GrowableArrayBase::_len GenericGrowableArray::_len", sizeof(int32_t));
    for (int64_t i = 0; (double)i < count && i < MOST_CODE_HEAPS; i++) {
        add_heap(cache, vm, reader_pointer(reader, vm_at(heaps, i * WORD_SIZE)));
    }
    const struct blob_layout *layout = &cache->layout;
    return cache->heap_count > 0 && layout->desc_size > 0 && layout->size <= MOST_HEADER_SIZE &&
           layout->block_size <= MOST_HEADER_SIZE && layout->compile_id >= 0 &&
           layout->compile_id < MOST_HEADER_SIZE;
}

void code_cache_forget(struct code_cache *cache)
{
    cache->site_count = cache->place_count = 0;
    key_map_clear(&cache->by_pc);
}

void code_cache_free(struct code_cache *cache)
{
    free(cache->sites);
    free(cache->places);
    key_map_free(&cache->by_pc);
    batch_free(&cache->header);
    batch_free(&cache->batch);
}

static const struct code_heap *heap_of(const struct code_cache *cache, uint64_t pc)
{
    for (size_t i = 0; i < cache->heap_count; i++) {
        if (pc - cache->heaps[i].memory.address < cache->heaps[i].memory.length) {
            return &cache->heaps[i];
        }
    }
    return NULL;
}

bool code_cache_holds(const struct code_cache *cache, uint64_t pc)
{
    return heap_of(cache, pc) != NULL;
}

/* Each byte of the map says how far back to look for the segment that starts the block. */
static uint64_t find_blob(const struct code_cache *cache, uint64_t pc)
{
    const struct code_heap *heap = heap_of(cache, pc);
    uint64_t segment = heap != NULL ? (pc - heap->memory.address) >> heap->segment_shift : 0;
    for (int hop = 0; heap != NULL && hop < MOST_HOPS; hop++) {
        uint8_t back = 0;
        if (!reader_read(vm_reader(cache->methods->vm), heap->segment_map + segment, &back, 1) ||
            back == FREE_SEGMENT || back > segment) {
            break;
        }
        if (back == 0) {
            return heap->memory.address + (segment << heap->segment_shift) +
                   cache->layout.block_size;
        }
        segment -= back;
    }
    return 0;
}

/* Where a compiled method keeps what its frames mean. */
struct debug_info {
    uint64_t code, scopes, metadata;
    struct range descs;
};

static uint64_t int_at(struct cursor header, int64_t offset)
{
    return cursor_field(&header, offset, sizeof(int32_t));
}

static uint64_t word_at(struct cursor header, int64_t offset)
{
    return cursor_field(&header, offset, WORD_SIZE);
}

static uint64_t find_metadata(const struct blob_layout *layout, uint64_t blob, struct cursor header)
{
    if (layout->mutable_data >= 0) {
        return word_at(header, layout->mutable_data) + int_at(header, layout->relocation_size);
    }
    if (layout->immutable_data >= 0) {
        return blob + int_at(header, layout->data_offset) +
               cursor_field(&header, layout->metadata_offset, sizeof(uint16_t));
    }
    return blob + int_at(header, layout->metadata_offset);
}

static struct debug_info find_debug_info(const struct blob_layout *layout, uint64_t blob,
                                         struct cursor header)
{
    const bool is_apart = layout->immutable_data >= 0;
    const uint64_t base = is_apart ? word_at(header, layout->immutable_data) : blob;
    const uint64_t descs = int_at(header, layout->descs);
    const uint64_t end = int_at(header, is_apart ? layout->scopes_offset : layout->dependencies);
    return (struct debug_info){
        .code = layout->code_begin >= 0 ? word_at(header, layout->code_begin)
                                        : blob + int_at(header, layout->code_offset),
        .scopes = layout->scopes_begin >= 0 ? word_at(header, layout->scopes_begin)
                                            : base + int_at(header, layout->scopes_offset),
        .metadata = find_metadata(layout, blob, header),
        .descs = {base + descs, end - descs <= MOST_DESCS_SIZE ? end - descs : 0},
    };
}

/* The offset of the innermost scope at `pc`; 0 when there is none. */
static uint64_t find_scope(struct code_cache *cache, const struct debug_info *info, uint64_t pc)
{
    const struct blob_layout *layout = &cache->layout;
    struct cursor descs = batch_fetch(&cache->batch, vm_reader(cache->methods->vm),
                                      info->descs.address, info->descs.length);
    for (; !descs.failed; cursor_take(&descs, layout->desc_size)) {
        if (int_at(descs, layout->desc_pc) == pc - info->code) {
            return int_at(descs, layout->desc_scope);
        }
    }
    return 0;
}

static bool add_place(struct code_cache *cache, struct code_site *site, int32_t place)
{
    *ARRAY_ADD(cache->places, cache->place_count, cache->place_capacity) = place;
    return place != NO_PLACE && ++site->place_count <= MOST_INLINED;
}

static bool add_scopes(struct code_cache *cache, struct code_site *site,
                       const struct debug_info *info, uint64_t scope)
{
    struct methods *methods = cache->methods;
    const struct reader *reader = vm_reader(methods->vm);
    while (scope != 0) {
        uint8_t bytes[SCOPE_SIZE];
        /* The last scope may end with its mapping. */
        const struct range range = {info->scopes + scope, sizeof bytes};
        struct cursor stream = cursor_over(bytes, reader->copy(reader, &range, 1, bytes));
        scope = packed_take(&stream, methods->packing_avoids_zero);
        const uint64_t index = packed_take(&stream, methods->packing_avoids_zero);
        /* It is stored plus one, and -1 is the entry to a synchronized method. */
        const uint16_t bytecode = (uint16_t)packed_take(&stream, methods->packing_avoids_zero);
        const uint64_t method = reader_pointer(reader, info->metadata + (index - 1) * WORD_SIZE);
        if (stream.failed || index == 0 ||
            !add_place(cache, site, methods_place(methods, method, bytecode - (bytecode > 0)))) {
            return false;
        }
    }
    return true;
}

static bool read_compiled(struct code_cache *cache, struct code_site *site, uint64_t pc,
                          bool is_native)
{
    const struct blob_layout *layout = &cache->layout;
    const struct cursor header =
        batch_fetch(&cache->header, vm_reader(cache->methods->vm), site->blob, layout->size);
    const struct debug_info info = find_debug_info(layout, site->blob, header);
    const uint64_t scope = is_native ? 0 : find_scope(cache, &info, pc);
    site->compile_id = (uint32_t)int_at(header, layout->compile_id);
    if (scope != 0) {
        return add_scopes(cache, site, &info, scope);
    }
    /* A deoptimised frame returns to a handler among the method's stubs. */
    if (!is_native && pc >= site->blob + int_at(header, layout->stubs)) {
        site->original_pc = (int32_t)int_at(header, layout->original_pc);
    }
    return add_place(cache, site,
                     methods_place(cache->methods, word_at(header, layout->method), NO_BYTECODE));
}

static bool read_site(struct code_cache *cache, uint64_t pc, struct code_site *site)
{
    const struct reader *reader = vm_reader(cache->methods->vm);
    const uint64_t blob = find_blob(cache, pc);
    const double words =
        reader_number(reader, vm_at(blob, cache->layout.frame_size), sizeof(int32_t));
    char name[32];
    if (!(words > 0 && words <= MOST_FRAME_WORDS) ||
        !reader_text(reader, reader_pointer(reader, vm_at(blob, cache->layout.name)), name,
                     sizeof name)) {
        return false;
    }
    const bool is_native = text_equals(name, "native nmethod");
    *site = (struct code_site){
        .blob = is_native || text_equals(name, "nmethod") ? blob : 0,
        .frame_words = (uint32_t)words,
        .original_pc = -1,
        .first_place = (uint32_t)cache->place_count,
    };
    return site->blob == 0 || read_compiled(cache, site, pc, is_native);
}

size_t code_cache_find(struct code_cache *cache, uint64_t pc)
{
    const size_t known = key_map_get(&cache->by_pc, pc);
    const size_t place_count = cache->place_count;
    struct code_site site;
    if (known != KEY_MISSING || !read_site(cache, pc, &site)) {
        cache->place_count = place_count;
        return known;
    }
    key_map_set(&cache->by_pc, pc, cache->site_count);
    *ARRAY_ADD(cache->sites, cache->site_count, cache->site_capacity) = site;
    return cache->site_count - 1;
}

struct range code_cache_witness(const struct code_cache *cache, const struct code_site *site)
{
    const struct blob_layout *layout = &cache->layout;
    return (struct range){site->blob - layout->block_size,
                          layout->block_size + (size_t)layout->compile_id + sizeof(int32_t)};
}

bool code_cache_is_current(const struct code_cache *cache, const struct code_site *site,
                           struct cursor witness)
{
    const struct blob_layout *layout = &cache->layout;
    return cursor_field(&witness, layout->block_used, 1) != 0 &&
           int_at(witness, (int64_t)layout->block_size + layout->compile_id) == site->compile_id;
}
