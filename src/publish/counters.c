/* Counters, of which each thread has its own cells. */
#include "publish/heaptop.h"

#include "base/published_format.h"
#include "publish/image.h"
#include "publish/internal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { CELL_NAME_SIZE = 2 * HEAPTOP_MAX_NAME, KERNEL_NAME_SIZE = 16 };

struct slot {
    unsigned number;
    bool taken;
    int64_t *tid;
    char *name;
    int64_t *totals[HEAPTOP_MAX_COUNTERS + 1];
    int64_t *bases[HEAPTOP_MAX_COUNTERS + 1];
};

__thread int64_t *heaptop_cells_[HEAPTOP_MAX_COUNTERS + 1];
static __thread struct slot *own_slot;
/* Where adds go that have no room. */
static __thread int64_t waste;

/* Index 0 is the handle that does nothing. */
static struct {
    char name[HEAPTOP_MAX_NAME + 1];
    enum heaptop_unit unit;
} counters[HEAPTOP_MAX_COUNTERS + 1];
static uint32_t counter_count;
static struct slot *slots[HEAPTOP_MAX_THREADS];
static pthread_key_t thread_end;
static bool has_thread_end;

static uint32_t find_or_declare(const char *name, enum heaptop_unit unit)
{
    for (uint32_t index = 1; index <= counter_count; index++) {
        if (strcmp(counters[index].name, name) == 0) {
            return index;
        }
    }
    char declaration[CELL_NAME_SIZE];
    snprintf(declaration, sizeof declaration, PUBLISHED_COUNTER "%s", name);
    if (counter_count == HEAPTOP_MAX_COUNTERS || strlen(name) > HEAPTOP_MAX_NAME) {
        ht_image_count_drop();
        return 0;
    }
    if (ht_image_add_cell(declaration, unit, CELL_GAUGE) == NULL) {
        return 0;
    }
    counter_count++;
    snprintf(counters[counter_count].name, sizeof counters[0].name, "%s", name);
    counters[counter_count].unit = unit;
    return counter_count;
}

heaptop_counter heaptop_counter_new(const char *name, enum heaptop_unit unit)
{
    ht_lifecycle_prepare();
    ht_image_lock();
    const heaptop_counter counter = {find_or_declare(name, unit)};
    ht_image_unlock();
    return counter;
}

static void release(struct slot *slot)
{
    ht_image_store(slot->tid, 0);
    for (uint32_t index = 1; index <= counter_count; index++) {
        ht_image_store(slot->bases[index], slot->totals[index] != NULL ? *slot->totals[index] : 0);
    }
    slot->taken = false;
}

static void forget_own_slot(void)
{
    own_slot = NULL;
    memset(heaptop_cells_, 0, sizeof heaptop_cells_);
}

static void end_thread(void *unused)
{
    (void)unused;
    ht_image_lock();
    if (own_slot != NULL) {
        release(own_slot);
    }
    forget_own_slot();
    ht_image_unlock();
}

static struct slot *new_slot(unsigned number)
{
    char name[CELL_NAME_SIZE];
    snprintf(name, sizeof name, PUBLISHED_THREAD "%u.tid", number);
    int64_t *tid = ht_image_add_cell(name, HEAPTOP_COUNT, CELL_BITS);
    struct slot *slot = tid != NULL ? calloc(1, sizeof *slot) : NULL;
    if (slot != NULL) {
        snprintf(name, sizeof name, PUBLISHED_THREAD "%u.name", number);
        *slot = (struct slot){.number = number, .tid = tid, .name = ht_image_add_text(name)};
    }
    return slot;
}

static struct slot *take_slot(void)
{
    if (own_slot != NULL) {
        return own_slot;
    }
    unsigned number = 0;
    while (number < HEAPTOP_MAX_THREADS && slots[number] != NULL && slots[number]->taken) {
        number++;
    }
    has_thread_end = has_thread_end || pthread_key_create(&thread_end, end_thread) == 0;
    if (number == HEAPTOP_MAX_THREADS || !has_thread_end) {
        ht_image_count_drop();
        return NULL;
    }
    slots[number] = slots[number] != NULL ? slots[number] : new_slot(number);
    own_slot = slots[number];
    if (own_slot != NULL) {
        char name[KERNEL_NAME_SIZE] = "";
        prctl(PR_GET_NAME, name);
        own_slot->taken = true;
        ht_image_store_text(own_slot->name, name);
        ht_image_store(own_slot->tid, gettid());
        pthread_setspecific(thread_end, own_slot);
    }
    return own_slot;
}

static int64_t *add_slot_cell(const struct slot *slot, const char *part, uint32_t index,
                              enum cell_kind kind)
{
    char name[CELL_NAME_SIZE];
    snprintf(name, sizeof name, PUBLISHED_THREAD "%u.%s.%s", slot->number, part,
             counters[index].name);
    return ht_image_add_cell(name, counters[index].unit, kind);
}

int64_t *heaptop_claim_cell_(heaptop_counter counter)
{
    const uint32_t index = counter.index;
    ht_image_lock();
    struct slot *slot = index != 0 ? take_slot() : NULL;
    if (slot != NULL && slot->bases[index] == NULL) {
        slot->bases[index] = add_slot_cell(slot, "base", index, CELL_GAUGE);
    }
    if (slot != NULL && slot->bases[index] != NULL && slot->totals[index] == NULL) {
        slot->totals[index] = add_slot_cell(slot, "total", index, CELL_TOTAL);
    }
    heaptop_cells_[index] =
        slot != NULL && slot->totals[index] != NULL ? slot->totals[index] : &waste;
    ht_image_unlock();
    return heaptop_cells_[index];
}

void heaptop_name_thread(const char *name)
{
    ht_lifecycle_prepare();
    ht_image_lock();
    const struct slot *slot = take_slot();
    if (slot != NULL) {
        ht_image_store_text(slot->name, name);
    }
    ht_image_unlock();
}

void ht_counters_restart(void)
{
    for (size_t number = 0; number < HEAPTOP_MAX_THREADS && slots[number] != NULL; number++) {
        for (uint32_t index = 1; index <= counter_count; index++) {
            ht_image_store(slots[number]->totals[index], 0);
        }
        release(slots[number]);
    }
    forget_own_slot();
}
