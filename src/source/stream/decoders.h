/* The functions of libarchive and jansson. The static binary has its own decoders.c. */
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <jansson.h>

#define DECODER_FUNCTIONS(ARCHIVE, JSON)                                                           \
    ARCHIVE(archive_read_new)                                                                      \
    ARCHIVE(archive_read_support_format_raw)                                                       \
    ARCHIVE(archive_read_support_format_empty)                                                     \
    ARCHIVE(archive_read_set_seek_callback)                                                        \
    ARCHIVE(archive_read_open)                                                                     \
    ARCHIVE(archive_read_next_header)                                                              \
    ARCHIVE(archive_read_data)                                                                     \
    ARCHIVE(archive_read_free)                                                                     \
    ARCHIVE(archive_format)                                                                        \
    ARCHIVE(archive_filter_count)                                                                  \
    ARCHIVE(archive_error_string)                                                                  \
    ARCHIVE(archive_entry_pathname)                                                                \
    ARCHIVE(archive_entry_mtime)                                                                   \
    JSON(json_loadb)                                                                               \
    JSON(json_object_get)                                                                          \
    JSON(json_string_value)                                                                        \
    JSON(json_delete)

enum { MOST_DECODERS = 8 };

typedef int decoder_switch(struct archive *archive);

struct decoders {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member */
#define MEMBER(name) __typeof__(name) *name;
    DECODER_FUNCTIONS(MEMBER, MEMBER)
#undef MEMBER
    decoder_switch *filters[MOST_DECODERS]; /* each list ends with NULL */
    decoder_switch *formats[MOST_DECODERS];
};

bool decoders_load(struct decoders *decoders, struct error *err);
