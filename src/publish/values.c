/* Gauges, texts and the region table: values with one writer at a time. */
#include "publish/heaptop.h"

#include "base/published_format.h"
#include "publish/image.h"
#include "publish/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t **regions;
static size_t region_count; /* set last, so that it also publishes the other two */
static uint64_t region_size;

heaptop_gauge heaptop_gauge_new(const char *name, enum heaptop_unit unit)
{
    ht_lifecycle_prepare();
    ht_image_lock();
    const heaptop_gauge gauge = {ht_image_cell(name, unit, CELL_GAUGE)};
    ht_image_unlock();
    return gauge;
}

heaptop_text heaptop_text_new(const char *name)
{
    ht_lifecycle_prepare();
    ht_image_lock();
    const heaptop_text text = {ht_image_text(name)};
    ht_image_unlock();
    return text;
}

void heaptop_set(heaptop_gauge gauge, int64_t value)
{
    if (ht_lifecycle_is_enabled()) {
        ht_image_store(gauge.cell, value);
    }
}

void heaptop_set_text(heaptop_text text, const char *value)
{
    if (ht_lifecycle_is_enabled()) {
        ht_image_lock();
        ht_image_store_text(text.chars, value);
        ht_image_unlock();
    }
}

static int add_regions(size_t count, uint64_t size)
{
    if (regions != NULL) {
        return EEXIST;
    }
    if (count == 0 || count > HEAPTOP_MAX_REGIONS || size == 0 || size > INT64_MAX) {
        return EINVAL;
    }
    regions = calloc(count, sizeof *regions);
    if (regions == NULL) {
        return ENOMEM;
    }
    for (size_t index = 0; index < count; index++) {
        char name[64];
        snprintf(name, sizeof name, PUBLISHED_REGION "%zu", index);
        regions[index] = ht_image_add_cell(name, HEAPTOP_COUNT, CELL_BITS);
        if (regions[index] == NULL) {
            return ENOSPC;
        }
    }
    ht_image_store(ht_image_add_cell(PUBLISHED_REGION_SIZE, HEAPTOP_BYTES, CELL_GAUGE),
                   (int64_t)size);
    ht_image_store(ht_image_add_cell(PUBLISHED_REGION_COUNT, HEAPTOP_COUNT, CELL_GAUGE),
                   (int64_t)count);
    region_size = size;
    __atomic_store_n(&region_count, count, __ATOMIC_RELEASE);
    return 0;
}

int heaptop_regions(size_t count, uint64_t size)
{
    ht_lifecycle_prepare();
    ht_image_lock();
    const int failure = add_regions(count, size);
    ht_image_unlock();
    return failure;
}

static uint64_t granules(uint64_t bytes)
{
    return (bytes < region_size ? bytes : region_size) / published_format_granule(region_size);
}

void heaptop_region(size_t index, enum heaptop_region_state state, uint64_t used, uint64_t live)
{
    if (ht_lifecycle_is_enabled() && index < __atomic_load_n(&region_count, __ATOMIC_ACQUIRE)) {
        const uint64_t word = (uint64_t)state << 2 * PUBLISHED_REGION_BITS |
                              granules(used) << PUBLISHED_REGION_BITS | granules(live);
        ht_image_store(regions[index], (int64_t)word);
    }
}
