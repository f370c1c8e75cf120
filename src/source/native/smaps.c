#include "source/native/smaps.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The kernel's own [vsyscall] page lies above this, and is no part of the process. */
#define ADDRESS_LIMIT (UINT64_C(1) << 57)

static const struct {
    const char *key;
    size_t offset;
} fields[] = {
    {"Rss:", offsetof(struct smaps_entry, resident)},
    {"Swap:", offsetof(struct smaps_entry, swapped)},
    {"AnonHugePages:", offsetof(struct smaps_entry, transparent_huge)},
    {"ShmemPmdMapped:", offsetof(struct smaps_entry, transparent_huge)},
    {"FilePmdMapped:", offsetof(struct smaps_entry, transparent_huge)},
    {"Shared_Hugetlb:", offsetof(struct smaps_entry, explicit_huge)},
    {"Private_Hugetlb:", offsetof(struct smaps_entry, explicit_huge)},
};

struct line {
    char *text;
    size_t capacity;
};

static void read_field(const char *line, struct smaps_entry *entry)
{
    if (line[0] == 'V' && text_starts_with(line, "VmFlags:")) {
        entry->no_reserve = strstr(line, " nr") != NULL;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *value = line[0] == fields[i].key[0] ? text_after(line, fields[i].key) : NULL;
        if (value != NULL) {
            uint64_t *field = (void *)((char *)entry + fields[i].offset);
            const uint64_t room = entry->mapping.end - entry->mapping.start - *field;
            const uint64_t kib = strtoull(value, NULL, 10);
            *field += kib <= room / 1024 ? kib * 1024 : room;
        }
    }
}

bool smaps_walk(FILE *file, smaps_visitor *visit, void *context)
{
    /* The entry's path points into its heading, so that line is kept aside. */
    struct line line = {0};
    struct line heading = {0};
    struct smaps_entry entry = {0};
    bool pending = false;
    uint64_t reached = 0;
    while (getline(&line.text, &line.capacity, file) > 0) {
        if (line.text[0] >= 'A' && line.text[0] <= 'Z') {
            read_field(line.text, &entry);
            continue;
        }
        if (pending) {
            visit(&entry, context);
            reached = entry.mapping.end;
        }
        const struct line spare = heading;
        heading = line;
        line = spare;
        heading.text[strcspn(heading.text, "\n")] = '\0';
        entry = (struct smaps_entry){0};
        /* The kernel lets go of its lock between reads, and may repeat what was merged then. */
        pending = mapping_parse(heading.text, &entry.mapping) && entry.mapping.start >= reached &&
                  entry.mapping.start < entry.mapping.end && entry.mapping.end < ADDRESS_LIMIT;
    }
    if (pending) {
        visit(&entry, context);
    }
    free(line.text);
    free(heading.text);
    return !ferror(file);
}
