#include "source/stream/members.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/stream/file_stream.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 64 << 10, MOST_ENTRIES = 1 << 16 };
/* Logs shrink to a 50th at best. A hole is read much faster than text, and counts for less. */
enum { FREE_EXPANSION = 256 << 20, MOST_EXPANSION = 400, HOLE_DISCOUNT = 8 };

struct members {
    const struct file_set *set;
    const struct decoders *lib;
    struct file_stream file;
    struct archive *outer; /* the file: an archive, or one raw entry */
    struct archive *inner; /* the compression of an archive's entry; else NULL */
    struct error failure;  /* of a layer below libarchive */
    uint32_t next_file;
    uint32_t next_entry;
    struct member member;
    bool has_member;
    uint64_t offset;
    uint64_t earlier_bytes; /* of the files before this one */
    uint64_t expanded;      /* from this file */
    iconv_t converter;
    bool converts;
    size_t waiting, taken; /* in `text` */
    char file_block[BLOCK_SIZE];
    char entry_block[BLOCK_SIZE];
    char text[BLOCK_SIZE];
};

struct members *members_open(const struct file_set *set, const struct decoders *decoders)
{
    struct members *members = memory_alloc(1, sizeof *members);
    members->set = set;
    members->lib = decoders;
    return members;
}

static void close_member(struct members *members)
{
    members->lib->archive_read_free(members->inner);
    if (members->converts) {
        iconv_close(members->converter);
    }
    members->inner = NULL;
    members->converts = members->has_member = false;
    members->offset = members->waiting = members->taken = 0;
}

static void close_file(struct members *members)
{
    close_member(members);
    members->lib->archive_read_free(members->outer);
    members->outer = NULL;
    members->earlier_bytes += members->file.file != NULL ? members->file.size : 0;
    file_stream_close(&members->file);
}

void members_close(struct members *members)
{
    if (members != NULL) {
        close_file(members);
        free(members);
    }
}

/* libarchive drops what it holds when a read fails, so a failure is told to it as the end. */
static la_ssize_t read_file(struct archive *archive, void *context, const void **block)
{
    struct members *members = context;
    (void)archive;
    *block = members->file_block;
    const ptrdiff_t count =
        file_stream_read(&members->file, members->file_block, BLOCK_SIZE, &members->failure);
    return count > 0 ? count : 0;
}

static la_int64_t seek_file(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    const int64_t result = file_stream_seek(&((struct members *)context)->file, offset, whence);
    return result >= 0 ? result : ARCHIVE_FATAL;
}

static void note_failure(struct members *members, struct archive *archive)
{
    const char *why = members->lib->archive_error_string(archive);
    if (members->failure.cause[0] == '\0') {
        error_set(&members->failure, "%s is damaged or cut short: %s",
                  members->has_member ? members->member.name : members->file.name,
                  why != NULL ? why : "it cannot be decoded");
    }
}

static la_ssize_t read_entry(struct archive *archive, void *context, const void **block)
{
    struct members *members = context;
    (void)archive;
    *block = members->entry_block;
    /* Small steps, as a failure loses the whole of one. */
    const la_ssize_t count =
        members->lib->archive_read_data(members->outer, members->entry_block, BUFSIZ);
    if (count < 0) {
        note_failure(members, members->outer);
    }
    return count > 0 ? count : 0;
}

static struct archive *reader_new(const struct decoders *lib, bool with_formats)
{
    struct archive *archive = lib->archive_read_new();
    if (archive == NULL) {
        memory_exhausted();
    }
    for (decoder_switch *const *filter = lib->filters; *filter != NULL; filter++) {
        (*filter)(archive);
    }
    for (decoder_switch *const *format = lib->formats; *format != NULL && with_formats; format++) {
        (*format)(archive);
    }
    lib->archive_read_support_format_raw(archive);
    lib->archive_read_support_format_empty(archive);
    return archive;
}

/* Returns what libarchive says of the first header. */
static int open_file(struct members *members, bool with_formats, struct archive_entry **entry)
{
    const struct decoders *lib = members->lib;
    members->failure = (struct error){0};
    members->next_entry = 0;
    members->expanded = 0;
    members->outer = reader_new(lib, with_formats);
    if (!file_stream_open(&members->file, members->set, members->member.place.file,
                          &members->failure)) {
        return ARCHIVE_FATAL;
    }
    if (!members->file.is_gzipped) {
        lib->archive_read_set_seek_callback(members->outer, seek_file);
    }
    const int result = lib->archive_read_open(members->outer, members, NULL, read_file, NULL);
    return result < ARCHIVE_WARN ? result : lib->archive_read_next_header(members->outer, entry);
}

static int next_header(struct members *members, struct archive_entry **entry)
{
    if (members->outer != NULL) {
        return members->lib->archive_read_next_header(members->outer, entry);
    }
    members->member.place.file = members->next_file++;
    const int result = open_file(members, true, entry);
    if (result != ARCHIVE_EOF) {
        return result;
    }
    /* A log that begins with a hole looks like an empty tar file. */
    file_stream_close(&members->file);
    close_file(members);
    return open_file(members, false, entry);
}

static bool is_compressed(const struct members *members)
{
    return members->file.is_gzipped || members->lib->archive_filter_count(members->outer) > 1;
}

static void begin_member(struct members *members, struct archive_entry *entry)
{
    const struct decoders *lib = members->lib;
    struct member *member = &members->member;
    const bool is_raw = lib->archive_format(members->outer) == ARCHIVE_FORMAT_RAW;
    const char *path = lib->archive_entry_pathname(entry);
    char name[2 * ERROR_PART_SIZE];
    snprintf(name, sizeof name, "%.400s%s%s", is_raw || path == NULL ? "" : path,
             is_raw || path == NULL ? "" : " in ", members->file.name);
    text_copy(member->name, sizeof member->name, name);
    member->place.entry = members->next_entry++;
    member->modified = is_raw ? members->file.modified : (double)lib->archive_entry_mtime(entry);
    member->is_plain = is_raw && !is_compressed(members);
    members->has_member = true;
}

static enum member_step end_with(struct members *members, enum member_step step, struct error *err)
{
    if (members->failure.cause[0] == '\0') {
        return step;
    }
    *err = members->failure;
    close_file(members);
    return MEMBER_DAMAGED;
}

static enum member_step refuse(const struct members *members, struct error *err)
{
    error_set(err, "%s expands far more than any log does", members->file.name);
    error_advise(err, "if you trust it, unpack it first");
    return MEMBER_REFUSED;
}

static enum member_step read_from(struct members *members, struct archive *archive, char *bytes,
                                  size_t *size, struct error *err)
{
    const la_ssize_t count = members->lib->archive_read_data(archive, bytes, *size);
    if (count < 0) {
        note_failure(members, archive);
    }
    if (count <= 0) {
        return end_with(members, MEMBER_END, err);
    }
    *size = (size_t)count;
    members->expanded +=
        bytes[0] == '\0' && bytes[count - 1] == '\0' ? *size / HOLE_DISCOUNT : *size;
    return members->expanded > FREE_EXPANSION &&
                   members->expanded / MOST_EXPANSION > file_stream_offset(&members->file)
               ? refuse(members, err)
               : MEMBER_READY;
}

/* libarchive would skip it with no regard to how far it expands. */
static enum member_step pass_entry(struct members *members, struct error *err)
{
    const bool is_costly = members->has_member && is_compressed(members);
    enum member_step step = is_costly ? MEMBER_READY : MEMBER_END;
    if (members->has_member && members->lib->archive_format(members->outer) == ARCHIVE_FORMAT_RAW) {
        close_file(members);
        return MEMBER_END;
    }
    close_member(members);
    while (step == MEMBER_READY && !file_set_is_stopped(members->set)) {
        step = read_from(members, members->outer, members->text, &(size_t){BLOCK_SIZE}, err);
    }
    return step == MEMBER_READY ? MEMBER_END : step;
}

enum member_step members_next(struct members *members, struct error *err)
{
    enum member_step step = pass_entry(members, err);
    while (step == MEMBER_END && !file_set_is_stopped(members->set) &&
           (members->outer != NULL || members->next_file < members->set->count)) {
        struct archive_entry *entry = NULL;
        const int result = next_header(members, &entry);
        if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
            begin_member(members, entry);
            return members->next_entry > MOST_ENTRIES ? refuse(members, err) : MEMBER_READY;
        }
        if (result != ARCHIVE_EOF) {
            note_failure(members, members->outer);
        }
        step = end_with(members, MEMBER_END, err);
        close_file(members);
    }
    return step;
}

static enum member_step read_decoded(struct members *members, char *bytes, size_t *size,
                                     struct error *err)
{
    const struct decoders *lib = members->lib;
    if (members->inner == NULL && lib->archive_format(members->outer) != ARCHIVE_FORMAT_RAW) {
        struct archive_entry *entry = NULL;
        members->inner = reader_new(lib, false);
        int result = lib->archive_read_open(members->inner, members, NULL, read_entry, NULL);
        result =
            result < ARCHIVE_WARN ? result : lib->archive_read_next_header(members->inner, &entry);
        if (result < ARCHIVE_WARN) {
            note_failure(members, members->inner);
        }
        if (result != ARCHIVE_OK) {
            return end_with(members, MEMBER_END, err);
        }
    }
    return read_from(members, members->inner != NULL ? members->inner : members->outer, bytes, size,
                     err);
}

static enum member_step read_converted(struct members *members, char *bytes, size_t *size,
                                       struct error *err)
{
    for (size_t room = *size;;) {
        char *from = members->text + members->taken;
        size_t left = members->waiting - members->taken;
        const bool is_bad =
            iconv(members->converter, &from, &left, &bytes, &room) == (size_t)-1 && errno == EILSEQ;
        members->taken = members->waiting - left + (is_bad ? 2 : 0);
        if (room < *size) {
            *size -= room;
            return MEMBER_READY;
        }
        if (!is_bad) {
            size_t count = BLOCK_SIZE - left;
            memmove(members->text, from, left);
            const enum member_step step = read_decoded(members, members->text + left, &count, err);
            if (step != MEMBER_READY) {
                return step;
            }
            members->taken = 0;
            members->waiting = left + count;
        }
    }
}

enum member_step members_read(struct members *members, char *bytes, size_t *size, struct error *err)
{
    if (!members->has_member) {
        return MEMBER_END;
    }
    size_t count = *size < BLOCK_SIZE ? *size : BLOCK_SIZE;
    enum member_step step =
        (members->converts ? read_converted : read_decoded)(members, bytes, &count, err);
    if (step == MEMBER_READY && members->offset == 0 && !members->converts && count >= 2 &&
        (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        members->converter = iconv_open("UTF-8", "UTF-16");
        members->converts = (intptr_t)members->converter != -1;
        if (!members->converts) {
            error_set_errno(&members->failure, "cannot convert %s from UTF-16",
                            members->member.name);
            return end_with(members, MEMBER_END, err);
        }
        memcpy(members->text, bytes, count);
        members->waiting = count;
        members->member.is_plain = false;
        count = *size;
        step = read_converted(members, bytes, &count, err);
    }
    *size = step == MEMBER_READY ? count : 0;
    members->offset += *size;
    return step;
}

enum member_step members_seek(struct members *members, struct member_place place, uint64_t offset,
                              struct error *err)
{
    const struct member_place *at = &members->member.place;
    if (!members->has_member || at->file != place.file || at->entry > place.entry ||
        (at->entry == place.entry && members->offset > offset)) {
        close_file(members);
        members->next_file = place.file;
    }
    enum member_step step = MEMBER_READY;
    while (step == MEMBER_READY && (!members->has_member || at->entry < place.entry)) {
        step = members_next(members, err);
        step = step == MEMBER_READY && at->file != place.file ? MEMBER_END : step;
    }
    char *skipped = memory_alloc(BLOCK_SIZE, 1);
    while (step == MEMBER_READY && members->offset < offset) {
        size_t size = offset - members->offset < BLOCK_SIZE ? offset - members->offset : BLOCK_SIZE;
        step = file_set_is_stopped(members->set) ? MEMBER_END
                                                 : members_read(members, skipped, &size, err);
    }
    free(skipped);
    return step;
}

const struct member *members_current(const struct members *members)
{
    return &members->member;
}

uint64_t members_consumed(const struct members *members)
{
    return members->earlier_bytes + file_stream_offset(&members->file);
}
