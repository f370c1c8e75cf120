#include "source/jvm/vm/elf_symbols.h"

#include "base/memory.h"
#include "base/text.h"
#include "process/memory_reader.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_SIZE = 2048 * sizeof(Elf64_Sym), MAX_SECTION_SIZE = 256 << 20, MAX_MATCHES = 4096 };

/* A wanted name, and where the string table holds it. */
struct match {
    uint64_t offset;
    uint32_t name;
};

struct search {
    int fd;
    struct string_pool names; /* the wanted ones, then the vtables that were met */
    struct match matches[MAX_MATCHES];
    size_t match_count;
    char chunk[CHUNK_SIZE];
};

static bool append(char name[VM_NAME_SIZE], size_t *length, const char *text, size_t count)
{
    if (count >= VM_NAME_SIZE - *length) {
        return false;
    }
    memcpy(name + *length, text, count);
    *length += count;
    name[*length] = '\0';
    return true;
}

/* Takes one part, such as "6Events". */
static bool take_part(const char **mangled, char name[VM_NAME_SIZE], size_t *length)
{
    const char *next = *mangled + (**mangled == 'L');
    size_t count = 0;
    for (; *next >= '0' && *next <= '9' && count < VM_NAME_SIZE; next++) {
        count = count * 10 + (size_t)(*next - '0');
    }
    if (count == 0 || strnlen(next, count) < count) {
        return false;
    }
    *mangled = next + count;
    return append(name, length, next, count);
}

bool symbol_demangle(const char *mangled, char name[VM_NAME_SIZE])
{
    size_t length = 0;
    const char *rest = text_after(mangled, "_Z");
    if (rest == NULL) {
        return append(name, &length, mangled, strlen(mangled));
    }
    if (rest[0] == 'T' && rest[1] == 'V') {
        append(name, &length, VTABLE_PREFIX, strlen(VTABLE_PREFIX));
        rest += 2;
    }
    if (*rest != 'N') {
        return take_part(&rest, name, &length);
    }
    rest += rest[1] == 'K' ? 2 : 1;
    while (take_part(&rest, name, &length)) {
        if (*rest == 'E' || !append(name, &length, "::", 2)) {
            return *rest == 'E';
        }
    }
    return false;
}

static void match_string(struct search *search, const char *string, uint64_t offset)
{
    /* The linker stores a name that ends another, as in _GLOBAL__sub_I__Z..., only once. */
    const char *mangled = text_starts_with(string, "_GLOBAL_") ? strstr(string, "_Z") : string;
    char name[VM_NAME_SIZE];
    /* A dot marks a piece that the compiler split off a function. */
    if (mangled == NULL || search->match_count == MAX_MATCHES || !symbol_demangle(mangled, name) ||
        strchr(mangled, '.') != NULL) {
        return;
    }
    uint32_t id = 0;
    if (text_starts_with(name, VTABLE_PREFIX OPERATION_PREFIX)) {
        char safe[VM_NAME_SIZE];
        text_copy(safe, sizeof safe, name);
        id = string_pool_intern(&search->names, safe);
    } else if (!string_pool_find(&search->names, name, &id)) {
        return;
    }
    search->matches[search->match_count++] =
        (struct match){.offset = offset + (uint64_t)(mangled - string), .name = id};
}

static size_t read_chunk(struct search *search, const Elf64_Shdr *section, uint64_t done)
{
    const uint64_t left = section->sh_size - done;
    const ssize_t length = pread(search->fd, search->chunk, left < CHUNK_SIZE ? left : CHUNK_SIZE,
                                 (off_t)(section->sh_offset + done));
    return length > 0 ? (size_t)length : 0;
}

static void scan_strings(struct search *search, const Elf64_Shdr *section)
{
    uint64_t done = 0;
    for (size_t length = read_chunk(search, section, 0); length > 0;
         length = read_chunk(search, section, done)) {
        size_t start = 0;
        for (const char *end = memchr(search->chunk, '\0', length); end != NULL;
             end = memchr(search->chunk + start, '\0', length - start)) {
            match_string(search, search->chunk + start, done + start);
            start = (size_t)(end - search->chunk) + 1;
        }
        /* A string that the chunk cuts is read again from its start. */
        done += start > 0 ? start : length;
    }
}

static void scan_symbols(struct search *search, const Elf64_Shdr *section, struct name_map *symbols)
{
    for (uint64_t done = 0; done < section->sh_size; done += CHUNK_SIZE) {
        struct cursor chunk = cursor_over(search->chunk, read_chunk(search, section, done));
        while (chunk.left >= sizeof(Elf64_Sym)) {
            const struct match key = {.offset = cursor_u32(&chunk)};
            cursor_u32(&chunk);
            const uint64_t value = cursor_u64(&chunk);
            const uint64_t size = cursor_u64(&chunk);
            const struct match *match =
                bsearch(&key, search->matches, search->match_count, sizeof key, compare_addresses);
            if (match != NULL && value != 0) {
                *name_map_add(symbols, string_pool_get(&search->names, match->name)) =
                    (struct named){.value = value, .detail = size};
            }
        }
    }
}

static bool read_section(int fd, const Elf64_Ehdr *file, size_t index, Elf64_Shdr *section)
{
    const off_t offset = (off_t)(file->e_shoff + index * sizeof *section);
    return index < file->e_shnum && offset > 0 &&
           pread(fd, section, sizeof *section, offset) == sizeof *section;
}

/* One header at a time: libelf would allocate for as many as a sparse file cares to claim. */
static bool find_sections(int fd, Elf64_Shdr *symbols, Elf64_Shdr *strings)
{
    Elf64_Ehdr file;
    if (pread(fd, &file, sizeof file, 0) != sizeof file || file.e_shentsize != sizeof *symbols) {
        return false;
    }
    bool found = false;
    for (size_t i = 0; !found && read_section(fd, &file, i, symbols); i++) {
        found =
            symbols->sh_type == SHT_SYMTAB && read_section(fd, &file, symbols->sh_link, strings);
    }
    return found && symbols->sh_size <= MAX_SECTION_SIZE && strings->sh_size <= MAX_SECTION_SIZE;
}

bool symbols_read(int fd, struct name_map *symbols)
{
    Elf64_Shdr symbol_section;
    Elf64_Shdr string_section;
    if (!find_sections(fd, &symbol_section, &string_section)) {
        return false;
    }
    struct search *search = memory_alloc(1, sizeof *search);
    search->fd = fd;
    for (const char *const *name = wanted_symbols; *name != NULL; name++) {
        string_pool_intern(&search->names, *name);
    }
    scan_strings(search, &string_section);
    scan_symbols(search, &symbol_section, symbols);
    string_pool_free(&search->names);
    free(search);
    return true;
}
