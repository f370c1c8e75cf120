#include "source/linux/labels.h"

#include <string.h>

/* glibc aligns its arenas' heaps to their size, and flags a chunk that has its own mapping. */
enum { ARENA_SIZE = 64 << 20, CHUNK_IS_MAPPED = 2, MAX_PROBES = 1 << 16 };
enum { GUARD_PAGES = 5, SMALL_GUARD = 64 << 10 };
enum { SMALLEST_STACK = 16 << 10, LARGEST_STACK = 16 << 20 };
/* The kernel puts mappings that ask for no address above this, and a JVM its heap below. */
#define LOWEST_ARENA (UINT64_C(1) << 38)

enum header { HEADER_READ, HEADER_UNUSED, HEADER_HIDDEN };

static const struct {
    const char *prefix;
    enum area area;
    const char *name; /* NULL for the path itself */
} special_paths[] = {
    {"[heap]", AREA_MALLOC, "main arena"},
    {"[stack", AREA_STACKS, "stack"},
    {"[v", AREA_LIBRARIES, "kernel"},
    {"[", AREA_ANONYMOUS, NULL},
    {"/anon_hugepage", AREA_ANONYMOUS, "huge pages"},
    {"/dev/zero", AREA_ANONYMOUS, "shared"},
    {NULL, AREA_LIMIT, NULL},
};

static void label_as(struct map_piece *piece, enum area area, const char *name)
{
    piece->area = area;
    piece->name = name;
}

static void end_by(struct map_piece *piece, uint64_t end)
{
    piece->end = end < piece->end ? end : piece->end;
}

static void label_by_path(struct labeller *labeller, const struct mapping *mapping,
                          struct map_piece *piece)
{
    static const char deleted[] = " (deleted)";
    const char *path = mapping->path;
    if (mapping_is_heap_file(mapping)) {
        label_as(piece, AREA_HEAP, "Java heap");
        return;
    }
    for (size_t i = 0; special_paths[i].prefix != NULL; i++) {
        if (text_starts_with(path, special_paths[i].prefix)) {
            label_as(piece, special_paths[i].area,
                     special_paths[i].name != NULL ? special_paths[i].name : path);
            return;
        }
    }
    const char *slash = strrchr(path, '/');
    const char *file = slash != NULL && slash[1] != '\0' ? slash + 1 : path;
    char *name = labeller->file_name;
    const size_t length = text_copy(name, MAP_NAME_SIZE - strlen(deleted), file);
    text_copy(name + length, sizeof deleted, mapping->deleted ? deleted : "");
    const bool is_library = text_ends_with(file, ".so") || strstr(file, ".so.") != NULL ||
                            text_equals(path, labeller->program);
    label_as(piece, is_library ? AREA_LIBRARIES : AREA_FILES, name);
}

/* A page that is not in memory is left so. */
static enum header read_header(struct labeller *labeller, uint64_t address, void *into, size_t size)
{
    struct page_count count = {0};
    const struct page_range page = {.start = address, .end = address + labeller->pages->size};
    if (labeller->probes++ >= MAX_PROBES || !pages_count(labeller->pages, &page, &count) ||
        count.swapped > 0) {
        return HEADER_HIDDEN;
    }
    if (count.anonymous + count.shared == 0) {
        return HEADER_UNUSED;
    }
    return labeller->reader != NULL && reader_read(labeller->reader, address, into, size)
               ? HEADER_READ
               : HEADER_HIDDEN;
}

static bool is_closed_and_nameless(const struct mapping *mapping)
{
    return mapping->path[0] == '\0' && text_equals(mapping->access, "---p");
}

/* An arena's heap is either full, or the rest of it is reserved. */
static bool has_arena_shape(const struct mapping *mapping, const struct mapping *next,
                            uint64_t start)
{
    return start >= LOWEST_ARENA && (mapping->end % ARENA_SIZE == 0 ||
                                     (is_closed_and_nameless(next) && next->start == mapping->end &&
                                      next->end / ARENA_SIZE > mapping->end / ARENA_SIZE));
}

static bool starts_arena(struct labeller *labeller, const struct mapping *mapping,
                         const struct mapping *next, uint64_t start)
{
    enum { OWNER, PREVIOUS, USED, OPENED, WORDS, LARGEST_HEADER = 256 };
    uint64_t words[WORDS];
    const enum header header = read_header(labeller, start, words, sizeof words);
    labeller->arena_is_unproven = header == HEADER_HIDDEN;
    if (header != HEADER_READ) {
        return header == HEADER_HIDDEN && has_arena_shape(mapping, next, start);
    }
    /* The arena itself follows the header of its first heap. */
    return words[OWNER] > ARENA_SIZE && words[OWNER] % ARENA_SIZE - 1 < LARGEST_HEADER &&
           words[PREVIOUS] % ARENA_SIZE == 0 && words[USED] > 0 && words[USED] <= ARENA_SIZE &&
           words[OPENED] <= ARENA_SIZE;
}

static bool label_arena(struct labeller *labeller, const struct mapping *mapping,
                        const struct mapping *next, struct map_piece *piece)
{
    struct range *arena = &labeller->arena;
    if (piece->start % ARENA_SIZE == 0 && text_equals(mapping->access, "rw-p") &&
        starts_arena(labeller, mapping, next, piece->start)) {
        *arena = (struct range){piece->start, ARENA_SIZE};
    }
    if (piece->start - arena->address >= arena->length) {
        return false;
    }
    label_as(piece, AREA_MALLOC, "arena");
    piece->region = arena->address;
    end_by(piece, arena->address + arena->length);
    labeller->is_unproven = labeller->arena_is_unproven;
    return true;
}

/* The size of the malloc chunk that starts here, or 0. */
static uint64_t chunk_size_at(struct labeller *labeller, uint64_t address)
{
    uint64_t words[2];
    const enum header header = read_header(labeller, address, words, sizeof words);
    labeller->is_unproven = header == HEADER_HIDDEN;
    const bool is_chunk = header == HEADER_READ && words[0] == 0 &&
                          words[1] % labeller->pages->size == CHUNK_IS_MAPPED;
    return is_chunk ? words[1] - CHUNK_IS_MAPPED : 0;
}

static bool label_chunks(struct labeller *labeller, struct map_piece *piece)
{
    uint64_t at = piece->start;
    while (at < piece->end) {
        const uint64_t size = chunk_size_at(labeller, at);
        if (size == 0 || size > piece->end - at) {
            break;
        }
        at += size;
    }
    if (at > piece->start) {
        label_as(piece, AREA_MALLOC, "large blocks");
        piece->end = at;
        labeller->is_unproven = false;
    }
    return piece->area == AREA_MALLOC;
}

static bool has_stack_size(uint64_t size)
{
    return size >= SMALLEST_STACK && size <= LARGEST_STACK;
}

static bool is_guard(const struct labeller *labeller, const struct mapping *next,
                     const struct map_piece *piece)
{
    const uint64_t size = piece->end - piece->start;
    return !piece->committed &&
           (size <= SMALL_GUARD || size <= GUARD_PAGES * labeller->pages->size) &&
           next->start == piece->end && next->path[0] == '\0' &&
           (text_equals(next->access, "rw-p") ? next->end - next->start >= SMALLEST_STACK
                                              : next->end - next->start <= SMALL_GUARD);
}

static void label_anonymous(struct labeller *labeller, const struct mapping *mapping,
                            const struct mapping *next, struct map_piece *piece)
{
    const bool adjoins = labeller->previous.end == piece->start;
    const bool is_data = text_equals(mapping->access, "rw-p");
    if (label_arena(labeller, mapping, next, piece) || (is_data && label_chunks(labeller, piece))) {
        return;
    }
    if (is_guard(labeller, next, piece) || (is_data && adjoins && labeller->after_guard &&
                                            has_stack_size(piece->end - piece->start))) {
        label_as(piece, AREA_STACKS, "stack");
        labeller->is_unproven = false;
    } else if (mapping->access[2] == 'x') {
        label_as(piece, AREA_CODE, "generated code");
    } else if (!piece->committed && adjoins && labeller->previous.area == AREA_HEAP &&
               labeller->previous.region == 0) {
        /* ZGC maps pieces of its file into a much larger reservation. */
        label_as(piece, AREA_HEAP, "Java heap");
    }
}

static const struct address_range *claim_from(struct labeller *labeller, uint64_t address)
{
    const struct address_ranges *ranges = labeller->ranges;
    while (labeller->next_range < ranges->count &&
           ranges->items[labeller->next_range].end <= address) {
        labeller->next_range++;
    }
    return labeller->next_range < ranges->count ? &ranges->items[labeller->next_range] : NULL;
}

struct map_piece label_next(struct labeller *labeller, const struct mapping *mapping,
                            const struct mapping *next, uint64_t start)
{
    labeller->is_unproven = false;
    struct map_piece piece = {
        .start = start,
        .end = mapping->end,
        .area = AREA_ANONYMOUS,
        .name = "",
        .committed = !text_starts_with(mapping->access, "---"),
    };
    const struct address_range *known_range = claim_from(labeller, start);
    const bool is_claimed = known_range != NULL && known_range->start <= start;
    if (known_range != NULL) {
        end_by(&piece, is_claimed ? known_range->end : known_range->start);
    }
    if (mapping->path[0] != '\0' && (!is_claimed || known_range->area == AREA_ANONYMOUS)) {
        label_by_path(labeller, mapping, &piece);
    } else if (is_claimed) {
        label_as(&piece, known_range->area, known_range->name);
        piece.region = known_range->start;
    } else {
        label_anonymous(labeller, mapping, next, &piece);
    }
    labeller->previous = piece;
    labeller->after_guard = piece.area == AREA_STACKS && !piece.committed;
    return piece;
}
