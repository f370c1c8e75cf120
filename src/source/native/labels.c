#include "source/native/labels.h"

#include <string.h>

/* glibc aligns the heaps of its arenas to their size, and flags a chunk that has its own mapping.
 */
enum { ARENA_SIZE = 64 << 20, CHUNK_IS_MAPPED = 2, MAX_PROBES = 1 << 16 };
enum { LARGEST_GUARD = 256 << 10, SMALLEST_STACK = 16 << 10, LARGEST_STACK = 16 << 20 };

static const struct {
    const char *prefix;
    enum area area;
    const char *name; /* NULL for the path itself */
} special_paths[] = {
    {"[heap]", AREA_MALLOC, "main arena"},
    {"[stack", AREA_STACKS, "stack"},
    {"[v", AREA_LIBRARIES, "kernel"},
    {"[", AREA_ANONYMOUS, NULL},
    {"/memfd:java_heap", AREA_HEAP, "Java heap"},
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

static bool label_arena(struct labeller *labeller, const struct smaps_entry *entry,
                        struct map_piece *piece)
{
    struct range *arena = &labeller->arena;
    if (piece->start % ARENA_SIZE == 0 && entry->no_reserve &&
        text_equals(entry->mapping.access, "rw-p")) {
        *arena = (struct range){piece->start, ARENA_SIZE};
    }
    if (piece->start - arena->address >= arena->length || !entry->no_reserve) {
        return false;
    }
    label_as(piece, AREA_MALLOC, "arena");
    piece->region = arena->address;
    end_by(piece, arena->address + arena->length);
    return true;
}

/* The size of the malloc chunk that starts here, or 0. A page that is not in memory is left so. */
static uint64_t chunk_size_at(struct labeller *labeller, uint64_t address)
{
    struct page_count count;
    uint64_t header[2];
    if (labeller->reader == NULL || labeller->probes++ >= MAX_PROBES ||
        !pages_count(labeller->pages, address, address + 1, &count) || count.resident == 0 ||
        !reader_read(labeller->reader, address, header, sizeof header)) {
        return 0;
    }
    const bool is_chunk = header[0] == 0 && header[1] % labeller->pages->size == CHUNK_IS_MAPPED;
    return is_chunk ? header[1] - CHUNK_IS_MAPPED : 0;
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
    }
    return piece->area == AREA_MALLOC;
}

static void label_anonymous(struct labeller *labeller, const struct smaps_entry *entry,
                            struct map_piece *piece)
{
    const uint64_t size = piece->end - piece->start;
    const bool adjoins = labeller->previous.end == piece->start;
    const bool is_data = text_equals(entry->mapping.access, "rw-p");
    if (label_arena(labeller, entry, piece) ||
        (is_data && entry->resident > 0 && label_chunks(labeller, piece))) {
        return;
    }
    /* Address space that is only reserved is mapped with MAP_NORESERVE; a guard is not. */
    const bool is_guard = !piece->committed && !entry->no_reserve && size <= LARGEST_GUARD;
    const bool is_guarded = is_data && adjoins && labeller->after_guard && size >= SMALLEST_STACK &&
                            size <= LARGEST_STACK;
    if (is_guard || is_guarded) {
        label_as(piece, AREA_STACKS, "stack");
    } else if (entry->mapping.access[2] == 'x') {
        label_as(piece, AREA_CODE, "generated code");
    } else if (!piece->committed && adjoins && labeller->previous.area == AREA_HEAP &&
               labeller->previous.region == 0) {
        /* ZGC maps pieces of its file into a much larger reservation. */
        label_as(piece, AREA_HEAP, "Java heap");
    }
}

static const struct claim *claim_from(struct labeller *labeller, uint64_t address)
{
    const struct claims *claims = labeller->claims;
    while (labeller->next_claim < claims->count &&
           claims->items[labeller->next_claim].end <= address) {
        labeller->next_claim++;
    }
    return labeller->next_claim < claims->count ? &claims->items[labeller->next_claim] : NULL;
}

struct map_piece label_next(struct labeller *labeller, const struct smaps_entry *entry,
                            uint64_t start)
{
    const struct mapping *mapping = &entry->mapping;
    struct map_piece piece = {
        .start = start,
        .end = mapping->end,
        .area = AREA_ANONYMOUS,
        .name = "",
        .committed = !text_starts_with(mapping->access, "---"),
    };
    const struct claim *claim = claim_from(labeller, start);
    const bool is_claimed = claim != NULL && claim->start <= start;
    if (claim != NULL) {
        end_by(&piece, is_claimed ? claim->end : claim->start);
    }
    if (mapping->path[0] != '\0' && (!is_claimed || claim->area == AREA_ANONYMOUS)) {
        label_by_path(labeller, mapping, &piece);
    } else if (is_claimed) {
        label_as(&piece, claim->area, claim->name);
        piece.region = claim->start;
    } else {
        label_anonymous(labeller, entry, &piece);
    }
    labeller->previous = piece;
    labeller->after_guard = piece.area == AREA_STACKS && !piece.committed;
    return piece;
}
