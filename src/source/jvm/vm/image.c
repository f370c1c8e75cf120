#include "source/jvm/vm/image.h"

#include "base/text.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

enum { MAX_DYNAMIC_SIZE = 64 << 10, MAX_EXPORTS = 1 << 17, MAX_STRINGS_SIZE = 8 << 20 };

#define ELF_FIELD(cursor, type, member)                                                            \
    cursor_field(cursor, offsetof(type, member), sizeof((type){0}.member))

/* Addresses in the target, and one size. */
struct dynamic {
    uint64_t symbols;
    uint64_t strings;
    uint64_t strings_size;
    uint64_t hash;
    uint64_t gnu_hash;
};

/* Returns where the dynamic section lies. */
static struct range read_segments(struct image *image)
{
    struct range dynamic = {0};
    struct cursor head = cursor_over(image->head, sizeof image->head);
    const uint64_t first = ELF_FIELD(&head, Elf64_Ehdr, e_phoff);
    const uint64_t count = ELF_FIELD(&head, Elf64_Ehdr, e_phnum);
    image->machine = (uint16_t)ELF_FIELD(&head, Elf64_Ehdr, e_machine);
    for (uint64_t i = 0; i < count; i++) {
        struct cursor segment =
            cursor_slice(head, first + i * sizeof(Elf64_Phdr), sizeof(Elf64_Phdr));
        const uint64_t type = ELF_FIELD(&segment, Elf64_Phdr, p_type);
        const uint64_t start = ELF_FIELD(&segment, Elf64_Phdr, p_vaddr);
        const uint64_t size = ELF_FIELD(&segment, Elf64_Phdr, p_memsz);
        if (type == PT_DYNAMIC && size <= MAX_DYNAMIC_SIZE) {
            dynamic = (struct range){.address = image->base + start, .length = size};
        }
        if (type == PT_LOAD && start + size > image->size) {
            image->size = start + size;
        }
        if (type == PT_LOAD && (ELF_FIELD(&segment, Elf64_Phdr, p_flags) & PF_X) != 0) {
            image->code_offset = ELF_FIELD(&segment, Elf64_Phdr, p_offset);
            image->code_size = ELF_FIELD(&segment, Elf64_Phdr, p_filesz);
        }
    }
    return dynamic;
}

static struct dynamic parse_dynamic(struct cursor entries, uint64_t base)
{
    struct dynamic found = {0};
    for (uint64_t tag = cursor_u64(&entries); tag != DT_NULL; tag = cursor_u64(&entries)) {
        const uint64_t value = cursor_u64(&entries);
        /* glibc relocates these entries in place; musl does not. */
        const uint64_t address = value < base ? base + value : value;
        found.symbols = tag == DT_SYMTAB ? address : found.symbols;
        found.strings = tag == DT_STRTAB ? address : found.strings;
        found.strings_size = tag == DT_STRSZ ? value : found.strings_size;
        found.hash = tag == DT_HASH ? address : found.hash;
        found.gnu_hash = tag == DT_GNU_HASH ? address : found.gnu_hash;
    }
    return found;
}

/* A GNU hash table holds no count: the last symbol ends the chain of the highest bucket. */
static uint64_t count_by_gnu_hash(const struct reader *reader, uint64_t table, struct batch *batch)
{
    struct cursor header = batch_fetch(batch, reader, table, 4 * sizeof(uint32_t));
    const uint64_t bucket_count = cursor_u32(&header);
    const uint64_t first_hashed = cursor_u32(&header);
    const uint64_t filter_size = (uint64_t)cursor_u32(&header) * WORD_SIZE;
    if (header.failed || bucket_count > MAX_EXPORTS) {
        return 0;
    }
    const uint64_t buckets_address = table + 4 * sizeof(uint32_t) + filter_size;
    const size_t buckets_size = bucket_count * sizeof(uint32_t);
    struct cursor buckets = batch_fetch(batch, reader, buckets_address, buckets_size);
    uint64_t last = first_hashed;
    while (buckets.left > 0) {
        const uint32_t bucket = cursor_u32(&buckets);
        last = bucket > last ? bucket : last;
    }
    for (; last < MAX_EXPORTS; last++) {
        const uint64_t link = buckets_address + buckets_size + (last - first_hashed) * 4;
        struct cursor hash = batch_fetch(batch, reader, link, sizeof(uint32_t));
        if ((cursor_u32(&hash) & 1) != 0 || hash.failed) {
            break;
        }
    }
    return last + 1;
}

static uint64_t count_symbols(const struct reader *reader, const struct dynamic *dynamic,
                              struct batch *batch)
{
    if (dynamic->gnu_hash != 0) {
        return count_by_gnu_hash(reader, dynamic->gnu_hash, batch);
    }
    struct cursor header = batch_fetch(batch, reader, dynamic->hash, 2 * sizeof(uint32_t));
    return cursor_field(&header, sizeof(uint32_t), sizeof(uint32_t));
}

static void read_exports(struct image *image, const struct reader *reader,
                         const struct dynamic *dynamic, struct batch *batch)
{
    const uint64_t count = count_symbols(reader, dynamic, batch);
    if (count > MAX_EXPORTS || dynamic->strings_size > MAX_STRINGS_SIZE) {
        return;
    }
    batch_clear(batch);
    const size_t symbols = batch_add(batch, dynamic->symbols, count * sizeof(Elf64_Sym));
    const size_t strings = batch_add(batch, dynamic->strings, dynamic->strings_size);
    batch_run(batch, reader);
    for (uint64_t i = 0; i < count; i++) {
        struct cursor symbol =
            cursor_slice(batch_bytes(batch, symbols), i * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
        struct cursor text = batch_bytes(batch, strings);
        cursor_take(&text, ELF_FIELD(&symbol, Elf64_Sym, st_name));
        char name[VM_NAME_SIZE];
        batch_text(text, name, sizeof name);
        if (text_starts_with(name, "gHotSpotVM")) {
            name_map_add(&image->exports, name)->value =
                image->base + ELF_FIELD(&symbol, Elf64_Sym, st_value);
        }
    }
}

bool image_read(struct image *image, const struct reader *reader, uint64_t base, struct error *err)
{
    *image = (struct image){.base = base};
    if (!reader_read(reader, base, image->head, sizeof image->head) ||
        memcmp(image->head, ELFMAG, SELFMAG) != 0) {
        return error_set(err, "the libjvm.so of this process is not a loaded library");
    }
    if (image->head[EI_CLASS] != ELFCLASS64 || image->head[EI_DATA] != ELFDATA2LSB) {
        return error_set(err, "only the memory of a 64-bit little-endian JVM can be read");
    }
    const struct range section = read_segments(image);
    struct batch batch = {0};
    const struct dynamic dynamic =
        parse_dynamic(batch_fetch(&batch, reader, section.address, section.length), base);
    read_exports(image, reader, &dynamic, &batch);
    batch_free(&batch);
    return name_map_find(&image->exports, "gHotSpotVMStructs") != NULL ||
           error_set(err, "this libjvm.so does not export HotSpot's tables");
}

void image_free(struct image *image)
{
    name_map_free(&image->exports);
}
