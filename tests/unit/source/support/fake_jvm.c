#include "unit/source/support/fake_jvm.h"

#include "support/testing.h"

#include <elf.h>
#include <errno.h>

enum { HEAD_SIZE = 4096, MAX_EXPORTS = 32, MAX_ENTRIES = 32 + FAKE_MAX_EXPORTS, ENTRY_SIZE = 40 };
enum {
    ENTRY_TYPE = 8,
    ENTRY_FIELD = 0,
    ENTRY_IS_STATIC = 16,
    ENTRY_VALUE = 24,
    ENTRY_ADDRESS = 32
};
enum {
    HEAP_RESERVED = 8,
    HEAP_SUM = 24,
    HEAP_COLLECTIONS = 32,
    HEAP_PAUSED = 40,
    HEAP_MANAGER = 48
};
enum { REGION_TYPE_AT = 0, REGION_BOTTOM_AT = 8, REGION_TOP_AT = 16, REGION_SPACING = 8192 };

static const struct {
    const char *type;
    const char *field;
    uint64_t offset;
} fields[] = {
    {"Thread", "_allocated_bytes", FAKE_THREAD_ALLOCATED},
    {"Thread", "_tlab", FAKE_THREAD_START},
    {"ThreadLocalAllocBuffer", "_start", 0},
    {"ThreadLocalAllocBuffer", "_top", FAKE_THREAD_TOP - FAKE_THREAD_START},
    {"Thread", "_osthread", FAKE_THREAD_OS_THREAD},
    {"JavaThread", "_next", FAKE_THREAD_NEXT},
    {"OSThread", "_thread_id", 0},
    {"CollectedHeap", "_reserved", HEAP_RESERVED},
    {"MemRegion", "_start", 0},
    {"MemRegion", "_word_size", 8},
    {"G1CollectedHeap", "_summary_bytes_used", HEAP_SUM},
    {"CollectedHeap", "_total_collections", HEAP_COLLECTIONS},
    {"CollectedHeap", "_is_gc_active", HEAP_PAUSED},
    {"G1CollectedHeap", "_hrm", HEAP_MANAGER},
    {"HeapRegionManager", "_regions", 0},
    {"G1HeapRegionTable", "_base", 0},
    {"G1HeapRegionTable", "_length", 8},
    {"HeapRegion", "_type", REGION_TYPE_AT},
    {"HeapRegion", "_bottom", REGION_BOTTOM_AT},
    {"HeapRegion", "_top", REGION_TOP_AT},
    {"JVMFlag", "_name", 0},
    {"JVMFlag", "_addr", 8},
    {"JVMFlag", "_type", 16},
    {"JVMFlag", "_flags", 24},
};

struct builder {
    struct fake_jvm *jvm;
    uint64_t symbols;
    size_t symbol_count;
};

static size_t copy_from_fake(const struct reader *reader, const struct range *ranges, size_t count,
                             void *into)
{
    struct fake_jvm *jvm = (struct fake_jvm *)reader->context;
    size_t copied = 0;
    errno = jvm->failure != 0 ? jvm->failure : EFAULT;
    for (size_t i = 0; i < count && jvm->failure == 0; i++) {
        const uint64_t offset = (ranges[i].address & ~FAKE_MIRROR) - FAKE_BASE;
        const size_t room = offset < FAKE_MEMORY_SIZE ? FAKE_MEMORY_SIZE - offset : 0;
        const size_t length = ranges[i].length < room ? ranges[i].length : room;
        if (length > 0) {
            memcpy((uint8_t *)into + copied, jvm->memory + offset, length);
            jvm->reads++;
        }
        copied += length;
        if (length < ranges[i].length) {
            break;
        }
    }
    return copied;
}

void fake_put(struct fake_jvm *jvm, uint64_t address, uint64_t value)
{
    memcpy(jvm->memory + (address - FAKE_BASE), &value, sizeof value);
}

uint64_t fake_get(const struct fake_jvm *jvm, uint64_t address)
{
    return reader_pointer(&jvm->reader, address);
}

/* Zeros when `bytes` is NULL. */
static uint64_t place(struct fake_jvm *jvm, const void *bytes, size_t size)
{
    const size_t offset = jvm->used;
    jvm->used += (size + 7) / 8 * 8;
    require(jvm->used <= FAKE_MEMORY_SIZE);
    if (bytes != NULL) {
        memcpy(jvm->memory + offset, bytes, size);
    }
    return FAKE_BASE + offset;
}

static uint64_t place_text(struct fake_jvm *jvm, const char *text)
{
    return place(jvm, text, strlen(text) + 1);
}

static uint64_t place_word(struct fake_jvm *jvm, uint64_t value)
{
    return place(jvm, &value, sizeof value);
}

/* The whole memory serves as the string table. */
static void export(struct builder *builder, const char *name, uint64_t value)
{
    const Elf64_Sym symbol = {
        .st_name = (uint32_t)(place_text(builder->jvm, textf("gHotSpotVM%s", name)) - FAKE_BASE),
        .st_value = place_word(builder->jvm, value) - FAKE_BASE,
    };
    memcpy(builder->jvm->memory + (builder->symbols - FAKE_BASE) +
               builder->symbol_count++ * sizeof symbol,
           &symbol, sizeof symbol);
}

static void begin_table(struct builder *builder, enum fake_table table, const char *kind,
                        const char *name, const char *value)
{
    builder->jvm->next_entries[table] = place(builder->jvm, NULL, MAX_ENTRIES * ENTRY_SIZE);
    export(builder, textf("%ss", kind), builder->jvm->next_entries[table]);
    export(builder, textf("%sEntryArrayStride", kind), ENTRY_SIZE);
    export(builder, textf("%sEntry%sOffset", kind, name), ENTRY_TYPE);
    export(builder, textf("%sEntry%sOffset", kind, value), ENTRY_VALUE);
}

static uint64_t add_entry(struct fake_jvm *jvm, enum fake_table table, const char *type,
                          const char *field, uint64_t value)
{
    const uint64_t entry = jvm->next_entries[table];
    jvm->next_entries[table] += ENTRY_SIZE;
    fake_put(jvm, entry + ENTRY_TYPE, place_text(jvm, type));
    fake_put(jvm, entry + ENTRY_FIELD, place_text(jvm, field));
    fake_put(jvm, entry + ENTRY_VALUE, value);
    return entry;
}

static uint64_t add_static(struct fake_jvm *jvm, const char *type, const char *field,
                           uint64_t value)
{
    const uint64_t entry = add_entry(jvm, FAKE_FIELDS, type, field, 0);
    const uint64_t address = place_word(jvm, value);
    fake_put(jvm, entry + ENTRY_IS_STATIC, 1);
    fake_put(jvm, entry + ENTRY_ADDRESS, address);
    return address;
}

void fake_export(struct fake_jvm *jvm, enum fake_table table, const char *name, uint64_t value)
{
    add_entry(jvm, table, name, "", value);
}

void fake_export_static(struct fake_jvm *jvm, const char *name, uint64_t value)
{
    add_static(jvm, name, "", value);
}

void fake_add_symbol(struct fake_jvm *jvm, const char *name, uint64_t address, uint64_t size)
{
    const uint64_t library_size = FAKE_BASE + sizeof(Elf64_Ehdr) + offsetof(Elf64_Phdr, p_memsz);
    const uint64_t offset = address - FAKE_BASE;
    *name_map_add(&jvm->symbols, name) = (struct named){.value = offset, .detail = size};
    if (fake_get(jvm, library_size) <= offset) {
        fake_put(jvm, library_size, offset + 1);
    }
}

void fake_choose_collector(struct fake_jvm *jvm, const char *flag)
{
    fake_put(jvm, jvm->collector_flag, place_text(jvm, flag));
}

static void add_flags(struct builder *builder)
{
    struct fake_jvm *jvm = builder->jvm;
    const uint64_t flags[][4] = {
        {place_text(jvm, "UseG1GC"), place_word(jvm, 1), 0, 5},
        {place_text(jvm, "UseCompressedOops"), place_word(jvm, 0), 0, 0},
        {place_text(jvm, "MaxHeapSize"), place_word(jvm, FAKE_REGIONS * FAKE_REGION_SIZE), 6, 1},
        {place_text(jvm, "Negative"), place_word(jvm, UINT32_MAX), place_text(jvm, "int"), 2},
        {place_text(jvm, "OnError"), place_word(jvm, place_text(jvm, "a\033b")), 9, 4},
    };
    jvm->collector_flag = place(jvm, flags, sizeof flags);
    add_static(jvm, "JVMFlag", "flags", jvm->collector_flag);
    add_static(jvm, "JVMFlag", "numFlags", COUNT_OF(flags));
    begin_table(builder, FAKE_TYPES, "Type", "TypeName", "Size");
    add_entry(jvm, FAKE_TYPES, "JVMFlag", "", sizeof flags[0]);
}

static void add_heap(struct builder *builder)
{
    struct fake_jvm *jvm = builder->jvm;
    const uint64_t heap = place(jvm, NULL, 128);
    add_static(jvm, "Universe", "_collectedHeap", heap);
    add_static(jvm, "HeapRegion", "GrainBytes", FAKE_REGION_SIZE);
    jvm->used_sum = heap + HEAP_SUM;
    jvm->collections = heap + HEAP_COLLECTIONS;
    /* The last region was never committed. */
    for (size_t i = 0; i + 1 < FAKE_REGIONS; i++) {
        jvm->regions[i] = FAKE_BASE + FAKE_MEMORY_SIZE / 2 + i * REGION_SPACING;
        fake_set_region(jvm, i, FAKE_TAG_FREE, 0);
    }
    fake_put(jvm, heap + HEAP_RESERVED, FAKE_HEAP_START);
    fake_put(jvm, heap + HEAP_MANAGER, place(jvm, jvm->regions, sizeof jvm->regions));
    fake_put(jvm, heap + HEAP_MANAGER + 8, FAKE_REGIONS);
}

static void add_elf_headers(const struct builder *builder)
{
    struct fake_jvm *jvm = builder->jvm;
    const uint32_t hash[] = {0, (uint32_t)builder->symbol_count};
    const uint64_t dynamic[] = {DT_SYMTAB, builder->symbols,
                                DT_STRTAB, 0,
                                DT_STRSZ,  jvm->used,
                                DT_HASH,   place(jvm, hash, sizeof hash),
                                DT_NULL,   0};
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr segments[2];
    } head = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
         .e_phoff = sizeof(Elf64_Ehdr),
         .e_phnum = 2},
        {{.p_type = PT_LOAD, .p_memsz = HEAD_SIZE},
         {.p_type = PT_DYNAMIC,
          .p_vaddr = place(jvm, dynamic, sizeof dynamic) - FAKE_BASE,
          .p_memsz = sizeof dynamic}},
    };
    memcpy(jvm->memory, &head, sizeof head);
}

struct fake_jvm *fake_jvm_new(const char *omitted)
{
    struct fake_jvm *jvm = memory_alloc(1, sizeof *jvm);
    jvm->used = HEAD_SIZE;
    jvm->reader = (struct reader){.copy = copy_from_fake, .context = jvm};
    jvm->upstream = frame_new();
    jvm->part = frame_new();
    struct builder builder = {.jvm = jvm,
                              .symbols = place(jvm, NULL, MAX_EXPORTS * sizeof(Elf64_Sym))};
    begin_table(&builder, FAKE_CONSTANTS, "LongConstant", "Name", "Value");
    begin_table(&builder, FAKE_FIELDS, "Struct", "TypeName", "Offset");
    export(&builder, "StructEntryFieldNameOffset", ENTRY_FIELD);
    export(&builder, "StructEntryIsStaticOffset", ENTRY_IS_STATIC);
    export(&builder, "StructEntryAddressOffset", ENTRY_ADDRESS);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (omitted == NULL || strcmp(fields[i].field, omitted) != 0) {
            add_entry(jvm, FAKE_FIELDS, fields[i].type, fields[i].field, fields[i].offset);
        }
    }
    jvm->list_head = add_static(jvm, "Threads", "_thread_list", 0);
    jvm->thread_count = add_static(jvm, "Threads", "_number_of_threads", 0);
    add_heap(&builder);
    add_flags(&builder);
    add_elf_headers(&builder);
    fake_start_thread(jvm, 101, 1000);
    fake_start_thread(jvm, 102, 2000);
    return jvm;
}

void fake_jvm_free(struct fake_jvm *jvm)
{
    if (jvm->hotspot != NULL) {
        hotspot_source.close(jvm->hotspot);
    }
    name_map_free(&jvm->symbols);
    frame_free(jvm->upstream);
    frame_free(jvm->part);
    free(jvm);
}

uint64_t fake_start_thread(struct fake_jvm *jvm, pid_t tid, uint64_t allocated)
{
    const uint64_t thread = place(jvm, NULL, FAKE_THREAD_SIZE);
    fake_put(jvm, thread, FAKE_BASE + 16); /* its vtable */
    fake_put(jvm, thread + FAKE_THREAD_ALLOCATED, allocated);
    fake_put(jvm, thread + FAKE_THREAD_OS_THREAD, place_word(jvm, (uint64_t)tid));
    fake_put(jvm, thread + FAKE_THREAD_NEXT, fake_get(jvm, jvm->list_head));
    fake_put(jvm, jvm->list_head, thread);
    fake_put(jvm, jvm->thread_count, fake_get(jvm, jvm->thread_count) + 1);
    return thread;
}

void fake_end_newest_thread(struct fake_jvm *jvm)
{
    const uint64_t thread = fake_get(jvm, jvm->list_head);
    fake_put(jvm, jvm->list_head, fake_get(jvm, thread + FAKE_THREAD_NEXT));
    fake_put(jvm, jvm->thread_count, fake_get(jvm, jvm->thread_count) - 1);
    fake_put(jvm, thread, 0);
}

void fake_set_region(struct fake_jvm *jvm, size_t index, uint32_t tag, uint64_t used)
{
    const uint64_t bottom = FAKE_HEAP_START + index * FAKE_REGION_SIZE;
    fake_put(jvm, jvm->regions[index] + REGION_TYPE_AT, tag);
    fake_put(jvm, jvm->regions[index] + REGION_BOTTOM_AT, bottom);
    fake_put(jvm, jvm->regions[index] + REGION_TOP_AT, bottom + used);
}

struct source_context fake_context(struct fake_jvm *jvm)
{
    return (struct source_context){
        .process = &jvm->process,
        .options = &jvm->options,
        .runtime = &jvm->described.runtime,
        .requests = REQUEST_READ_MEMORY,
        .uptime = jvm->uptime,
        .upstream = jvm->upstream,
    };
}

bool fake_open(struct fake_jvm *jvm, struct error *err)
{
    const struct source_context context = fake_context(jvm);
    struct vm *vm = vm_open_at(&jvm->reader, FAKE_BASE, err);
    if (vm != NULL && jvm->symbols.names.count > 0) {
        vm_set_symbols(vm, &jvm->symbols);
    }
    jvm->hotspot = vm != NULL ? hotspot_adopt(vm, &context) : NULL;
    return vm != NULL;
}

bool fake_sample(struct fake_jvm *jvm, struct error *err)
{
    jvm->uptime += 0.1;
    const struct source_context context = fake_context(jvm);
    return hotspot_source.sample(jvm->hotspot, &context, jvm->part, err);
}
