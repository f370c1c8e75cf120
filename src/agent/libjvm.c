#include "agent/libjvm.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__) && defined(__GLIBC__)
/* The first versions of these, which every container's libc has. */
__asm__(".symver dlopen, dlopen@GLIBC_2.2.5");
__asm__(".symver dlsym, dlsym@GLIBC_2.2.5");
__asm__(".symver dlclose, dlclose@GLIBC_2.2.5");
#endif

/* These hold the program headers and the build id. */
enum { IDENTIFYING_BYTES = 1024 };

struct library {
    uintptr_t known_address;
    const char *const *wanted;
    uint8_t *base;
    const char *path;
    const uint8_t *file;
    size_t size;
};

static int consider(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct library *library = argument;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            library->known_address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            library->base = (uint8_t *)info->dlpi_addr;
            library->path = info->dlpi_name;
        }
    }
    return library->path != NULL;
}

static bool holds(const struct library *library, uint64_t offset, uint64_t length)
{
    return offset <= library->size && length <= library->size - offset;
}

static void match(const struct library *library, const ElfW(Shdr) * table,
                  const ElfW(Shdr) * strings, struct libjvm_symbol *symbols, size_t count)
{
    const ElfW(Sym) *entries = (const void *)(library->file + table->sh_offset);
    const char *names = (const char *)library->file + strings->sh_offset;
    for (size_t i = 0; i < table->sh_size / sizeof *entries; i++) {
        const ElfW(Sym) *entry = &entries[i];
        if (entry->st_name >= strings->sh_size || entry->st_shndx == SHN_UNDEF) {
            continue;
        }
        for (struct libjvm_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
            if (strncmp(names + entry->st_name, library->wanted[symbol - symbols],
                        strings->sh_size - entry->st_name) == 0) {
                symbol->address = library->base + entry->st_value;
                symbol->size = entry->st_size;
            }
        }
    }
}

static bool search(const struct library *library, struct libjvm_symbol *symbols, size_t count)
{
    const ElfW(Ehdr) *header = (const void *)library->file;
    if (library->size < IDENTIFYING_BYTES ||
        memcmp(header, library->base, IDENTIFYING_BYTES) != 0 ||
        !holds(library, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)))) {
        return false;
    }
    const ElfW(Shdr) *sections = (const void *)(library->file + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum) {
            continue;
        }
        const ElfW(Shdr) *strings = &sections[table->sh_link];
        if (holds(library, table->sh_offset, table->sh_size) &&
            holds(library, strings->sh_offset, strings->sh_size)) {
            match(library, table, strings, symbols, count);
            return true;
        }
    }
    return false;
}

const char *library_path_of(uintptr_t address)
{
    struct library library = {.known_address = address};
    dl_iterate_phdr(consider, &library);
    return library.path;
}

const void *libjvm_export(JavaVM *vm, const char *name)
{
    const char *path = library_path_of((uintptr_t)(*vm)->GetEnv);
    void *library = path != NULL ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library == NULL) {
        return NULL;
    }
    const void *address = dlsym(library, name);
    dlclose(library);
    return address;
}

bool libjvm_find(JavaVM *vm, const char *const *names, struct libjvm_symbol *symbols, size_t count)
{
    memset(symbols, 0, count * sizeof *symbols);
    struct library library = {.known_address = (uintptr_t)(*vm)->GetEnv, .wanted = names};
    dl_iterate_phdr(consider, &library);
    const int fd = library.base != NULL ? open(library.path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        return false;
    }
    library.size = (size_t)lseek(fd, 0, SEEK_END);
    void *file = mmap(NULL, library.size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (file == MAP_FAILED) {
        return false;
    }
    library.file = file;
    const bool found = search(&library, symbols, count);
    munmap(file, library.size);
    return found;
}
