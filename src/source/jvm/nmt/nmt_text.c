#include "source/jvm/nmt/nmt_text.h"

#include "base/memory.h"
#include "source/linux/address_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SITE_SIZE = 160, SITE_FRAMES = 3 };

/* The size that follows `key`, as in "reserved=1024KB"; NaN when there is none. */
static double size_after(const char *line, const char *key)
{
    const char *found = strstr(line, key);
    const char *digits = found != NULL ? found + strlen(key) : "";
    const size_t length = strspn(digits, "0123456789");
    return length > 0 && length < 14 && text_starts_with(digits + length, "KB")
               ? (double)strtoull(digits, NULL, 10) * KIB
               : (double)NAN;
}

static char *next_line(char **rest)
{
    char *line = strsep(rest, "\n");
    return line != NULL ? line + strspn(line, " \t") : NULL;
}

static bool explain_reply(const char *reply, struct error *err)
{
    if (strstr(reply, "Detail tracking is not enabled") != NULL) {
        error_set(err, "this JVM tracks only a summary");
        return error_advise(err, "start it with -XX:NativeMemoryTracking=detail");
    }
    if (strstr(reply, "tracking is not enabled") != NULL) {
        return nmt_explain_off(err);
    }
    return error_set(err, "the JVM answered: %.80s", reply);
}

/* "-    Java Heap (reserved=262144KB, committed=34816KB)" */
static bool read_category(const char *line, struct nmt_category *category)
{
    const char *name = line + strspn(line, "- ");
    const char *end = strstr(name, " (reserved=");
    if (line[0] != '-' || end == NULL) {
        return false;
    }
    *category = (struct nmt_category){.reserved = size_after(end, "reserved="),
                                      .committed = size_after(end, "committed=")};
    text_copy_bytes(category->name, sizeof category->name, name, (size_t)(end - name));
    return !isnan(category->reserved + category->committed);
}

bool nmt_parse_summary(char *reply, struct nmt_summary *summary, struct error *err)
{
    static const char *const from_malloc[] = {"(malloc=", "(arena=", "(tracking overhead="};
    explain_reply(reply, err);
    summary->count = 0;
    struct nmt_category *last = NULL;
    for (const char *line = next_line(&reply); line != NULL; line = next_line(&reply)) {
        if (line[0] == '-') {
            last =
                summary->count < NMT_MAX_CATEGORIES ? &summary->categories[summary->count] : NULL;
            last = last != NULL && read_category(line, last) ? last : NULL;
            summary->count += last != NULL;
        }
        for (size_t i = 0; last != NULL && i < COUNT_OF(from_malloc); i++) {
            last->allocated += fmax(size_after(line, from_malloc[i]), 0);
        }
    }
    return summary->count > 0;
}

struct site {
    char frames[SITE_SIZE];
    size_t frame_count;
    struct nmt_category amount;
};

/* A line of the map. JDK 21 does not print them in order of address. */
struct map_entry {
    uint64_t start;
    uint64_t end;
    const char *name; /* of a region, in the reply; NULL for a committed range */
};

struct detail {
    struct map_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    struct address_map map;
    struct map_piece rest; /* of the present region, past its committed ranges so far */
    struct site sites[NMT_MAX_SITES];
    size_t site_count;
    struct site site;
};

/* Adds the region up to `end`. */
static void advance(struct detail *detail, uint64_t end, bool committed)
{
    struct map_piece piece = detail->rest;
    piece.end = end < piece.end ? end : piece.end;
    piece.committed = committed;
    if (piece.start < piece.end) {
        address_map_add(&detail->map, &piece);
        detail->rest.start = piece.end;
    }
}

static void add_entry(struct detail *detail, struct map_entry entry)
{
    if (entry.start < entry.end && detail->entry_count < MAX_ADDRESS_RANGES) {
        *ARRAY_ADD(detail->entries, detail->entry_count, detail->entry_capacity) = entry;
    }
}

/* "[0xf0000000 - 0x100000000] reserved 262144KB for Java Heap from", or "... committed ..." */
static void read_range(struct detail *detail, char *line)
{
    char *rest = NULL;
    const uint64_t start = strtoull(line + 1, &rest, 16);
    const uint64_t end = text_starts_with(rest, " - ") ? strtoull(rest + 3, &rest, 16) : 0;
    if (text_ends_with(rest, " from")) {
        rest[strlen(rest) - strlen(" from")] = '\0';
    }
    const char *name = strstr(rest, " for ");
    if (text_starts_with(rest, "] reserved") && name != NULL) {
        add_entry(detail, (struct map_entry){start, end, name + strlen(" for ")});
    }
    if (text_starts_with(rest, "] committed") || text_starts_with(rest, "] reserved and")) {
        add_entry(detail, (struct map_entry){start, end, NULL});
    }
}

/* By address, and a region before its first range. */
static int compare_entries(const void *left, const void *right)
{
    const struct map_entry *a = left;
    const struct map_entry *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return (a->name == NULL) - (b->name == NULL);
}

static void map_entries(struct detail *detail)
{
    if (detail->entry_count > 0) {
        qsort(detail->entries, detail->entry_count, sizeof *detail->entries, compare_entries);
    }
    for (size_t i = 0; i < detail->entry_count; i++) {
        const struct map_entry *entry = &detail->entries[i];
        advance(detail, entry->start, false);
        if (entry->name == NULL) {
            advance(detail, entry->end, true);
        } else if (entry->start >= detail->rest.start) {
            detail->rest = (struct map_piece){.start = entry->start,
                                              .end = entry->end,
                                              .region = entry->start,
                                              .area = nmt_area(entry->name),
                                              .name = entry->name};
        }
    }
    advance(detail, UINT64_MAX, false);
}

/* "[0x00007f9efb5ccb1c] os::malloc(unsigned long)+0x1c". Some builds give only the address. */
static void read_frame(struct site *site, const char *line)
{
    const char *bracket = strchr(line, ']');
    const char *name = bracket != NULL ? bracket + 1 + strspn(bracket + 1, " ") : "";
    name = name[0] != '\0' && !text_starts_with(name, "in ") ? name : line + 1;
    size_t length = strlen(site->frames);
    if (site->frame_count++ < SITE_FRAMES) {
        length += text_copy(site->frames + length, SITE_SIZE - length, length > 0 ? " < " : "");
        text_copy_bytes(site->frames + length, SITE_SIZE - length, name, strcspn(name, "(+]"));
    }
}

/* "(malloc=32KB type=GC #4)" or "(mmap: reserved=64KB, committed=8KB Type=GC)" */
static void read_amount(struct site *site, const char *line)
{
    static const char *const keys[] = {"ype=", "tag=", "Tag="};
    const double allocated = size_after(line, "(malloc=");
    site->amount.reserved = fmax(fmax(allocated, size_after(line, "reserved=")), 0);
    site->amount.committed = fmax(fmax(allocated, size_after(line, "committed=")), 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = strstr(line, keys[i]);
        if (name != NULL) {
            name += strlen(keys[i]);
            size_t length = strcspn(name, "#)");
            length -= length > 0 && name[length - 1] == ' ';
            text_copy_bytes(site->amount.name, NMT_NAME_SIZE, name, length);
        }
    }
}

/* Adds it to one that reads the same, or else keeps it if it is among the largest. */
static void keep_site(struct detail *detail, const struct site *site)
{
    struct site *least = detail->sites;
    for (size_t i = 0; i < detail->site_count; i++) {
        struct site *kept = &detail->sites[i];
        if (text_equals(kept->frames, site->frames) &&
            text_equals(kept->amount.name, site->amount.name)) {
            kept->amount.reserved += site->amount.reserved;
            kept->amount.committed += site->amount.committed;
            return;
        }
        least = kept->amount.committed < least->amount.committed ? kept : least;
    }
    if (detail->site_count < NMT_MAX_SITES) {
        detail->sites[detail->site_count++] = *site;
    } else if (site->amount.committed > least->amount.committed) {
        *least = *site;
    }
}

static void read_site_line(struct detail *detail, const char *line)
{
    if (line[0] == '[') {
        read_frame(&detail->site, line);
        return;
    }
    if (line[0] == '(' && detail->site.frame_count > 0) {
        read_amount(&detail->site, line);
        keep_site(detail, &detail->site);
    }
    detail->site = (struct site){0};
}

static void publish_sites(const struct detail *detail, struct table *table)
{
    for (size_t i = 0; i < detail->site_count; i++) {
        const struct site *site = &detail->sites[i];
        const size_t row = table_add_row(table);
        table_put_text(table, "site", row, site->frames);
        table_put_text(table, "category", row, site->amount.name);
        table_put(table, "reserved", row, site->amount.reserved);
        table_put(table, "committed", row, site->amount.committed);
    }
}

bool nmt_parse_detail(char *reply, struct frame *part, struct error *err)
{
    char *rest = strstr(reply, "Virtual memory map:");
    if (rest == NULL) {
        return explain_reply(reply, err);
    }
    struct detail *detail = memory_alloc(1, sizeof *detail);
    enum { IN_MAP, IN_FILES, IN_SITES } section = IN_MAP;
    for (char *line = next_line(&rest); line != NULL; line = next_line(&rest)) {
        if (text_starts_with(line, "Memory file details")) {
            section = IN_FILES;
        } else if (text_starts_with(line, "Details:")) {
            section = IN_SITES;
        } else if (section == IN_MAP && line[0] == '[') {
            read_range(detail, line);
        } else if (section == IN_SITES) {
            read_site_line(detail, line);
        }
    }
    map_entries(detail);
    address_map_publish(&detail->map, frame_begin_table(part, "native_regions"), false);
    publish_sites(detail, frame_begin_table(part, "native_sites"));
    address_map_free(&detail->map);
    free(detail->entries);
    free(detail);
    return true;
}
