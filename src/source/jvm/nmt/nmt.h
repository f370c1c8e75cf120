/* Native Memory Tracking's summary, however it was read. */
#pragma once

#include "source/address_ranges.h"
#include "source/jvm/sources.h"

enum { NMT_MAX_CATEGORIES = 64, NMT_NAME_SIZE = 48 };

struct nmt_category {
    char name[NMT_NAME_SIZE];
    double reserved;
    double committed;
    double allocated; /* by malloc and in arenas */
};

struct nmt_summary {
    struct nmt_category categories[NMT_MAX_CATEGORIES];
    size_t count;
};

/* Gives the table `native` and its totals, in whole KiB. Empty categories are left out. */
void nmt_publish(const struct nmt_summary *summary, struct frame *part);
/* AREA_ANONYMOUS for a category that has no area of its own. */
enum area nmt_area(const char *category);

/* Says that tracking is off, and how to turn it on. Returns false. */
bool nmt_explain_off(struct error *err);
