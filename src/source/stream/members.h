/*
 * The texts in a set of files, one after another: each file, or each file of an archive, without
 * its compression and as UTF-8. Nothing is unpacked, and an archive in an archive is not opened.
 */
#pragma once

#include "source/stream/decoders.h"
#include "source/stream/file_set.h"

struct member_place {
    uint32_t file;
    uint32_t entry;
};

struct member {
    struct member_place place;
    char name[ERROR_PART_SIZE];
    double modified;
    bool is_plain; /* a file as it is */
};

enum member_step {
    MEMBER_READY,
    MEMBER_END,
    MEMBER_DAMAGED, /* the rest of this file is lost, and the next may be whole */
    MEMBER_REFUSED, /* it expands without end */
};

struct members;

struct members *members_open(const struct file_set *set, const struct decoders *decoders);
void members_close(struct members *members);

enum member_step members_next(struct members *members, struct error *err);
/* To a byte of a member, by reading again from the start of its file if need be. */
enum member_step members_seek(struct members *members, struct member_place place, uint64_t offset,
                              struct error *err);
const struct member *members_current(const struct members *members);
/* On MEMBER_READY, `*size` becomes the count of bytes, which is never 0. Give it room for four. */
enum member_step members_read(struct members *members, char *bytes, size_t *size,
                              struct error *err);
/* Of the files' own bytes, how many have been read. */
uint64_t members_consumed(const struct members *members);
