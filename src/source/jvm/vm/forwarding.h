/*
 * ZGC moves an object at once but corrects the references to it only in its next marking, and
 * meanwhile reuses the place. Like the JVM's own load barrier, a reader must look up where it went.
 */
#pragma once

#include "source/jvm/vm/vm.h"

enum { FORWARDING_TABLES = 2 };
/* Under generational ZGC a null has a colour too. */
enum { LARGEST_NULL = UINT16_MAX };

/* Zero-initialised, it leaves every reference as it is. */
struct forwarding {
    const struct reader *reader;
    bool generational;
    bool takes_unmoved; /* an object that is about to be moved is found where it still is */
    uint64_t tables[FORWARDING_TABLES]; /* a pointer for each granule; young first, then old */
    uint64_t good_mask_address;
    uint64_t offset_mask;
    unsigned granule_shift;
    int64_t start, alignment_shift, entry_count;
    size_t header_size;
    uint64_t small_shift_address; /* these two only in the first ZGC */
    int64_t entries_pointer;
};

void forwarding_open(struct forwarding *forwarding, const struct vm *vm);
/* The address that a full-width reference stands for now; 0 when that is not known. */
uint64_t forwarding_resolve(const struct forwarding *forwarding, uint64_t reference);
/* The JVM's record of moves out of the page at that address; 0 when nothing is moved from there. */
uint64_t forwarding_record(const struct forwarding *forwarding, uint64_t address);
/* Whether the relocation that this record is of began between two good masks, `cycles` apart. */
bool forwarding_has_flipped(const struct forwarding *forwarding, uint64_t address,
                            uint64_t mask_before, uint64_t mask_now, uint64_t cycles);
/* Where that record says that the object went; 0 when it has not. */
uint64_t forwarding_follow(const struct forwarding *forwarding, uint64_t address);
/* Where one table says that an object went from an address without colour; 0 when none did. */
uint64_t forwarding_guess(const struct forwarding *forwarding, size_t table, uint64_t address);
