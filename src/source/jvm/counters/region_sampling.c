#include "source/jvm/counters/region_sampling.h"

#include "base/memory.h"
#include "frame/region.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PREFIX "sun.gc.shenandoah.regions."

enum { NEWEST_PROTOCOL = 2, STATUS_DEGENERATED = 0x40, STATUS_FULL = 0x80 };
enum affiliation { AFFILIATION_YOUNG = 1, AFFILIATION_OLD = 2 };

struct bit_field {
    unsigned shift;
    unsigned width;
};

static const struct bit_field used_percent = {0, 7};
static const struct bit_field live_percent = {7, 7};
static const struct bit_field age_bits = {51, 5};
static const struct bit_field affiliation_bits = {56, 2};
static const struct bit_field state_bits = {58, 6};

/* By the protocol's numbers, which are not those of the JVM's own enum. */
static const enum region_state protocol_states[] = {
    REGION_UNCOMMITTED, REGION_FREE,   REGION_REGULAR, REGION_HUMONGOUS, REGION_HUMONGOUS,
    REGION_CSET,        REGION_PINNED, REGION_TRASH,   REGION_CSET,      REGION_HUMONGOUS,
};

static unsigned bits(int64_t word, struct bit_field field)
{
    return (unsigned)((uint64_t)word >> field.shift) & ((1U << field.width) - 1);
}

static const char *phase_of(int64_t status, double protocol)
{
    static const char *const phases[] = {NULL, "mark", "evacuate", "update-refs"};
    if (protocol < 2) {
        return phases[status & 4 ? 3 : status & 2 ? 2 : status & 1];
    }
    if ((status & (STATUS_FULL | STATUS_DEGENERATED)) != 0) {
        return status & STATUS_FULL ? "full" : "degenerated";
    }
    /* Two bits each for the young, the old and the whole heap; a young cycle interrupts the old. */
    for (int shift = 4; shift >= 0; shift -= 2) {
        const unsigned phase = bits(status, (struct bit_field){(unsigned)shift, 2});
        if (phase != 0) {
            return phases[phase];
        }
    }
    return NULL;
}

static bool find_slots(struct region_sampling *sampling, const struct scalars *counters,
                       double regions)
{
    while ((double)sampling->count < regions) {
        char name[64];
        snprintf(name, sizeof name, PREFIX "region.%zu.data", sampling->count);
        const struct scalar *scalar = scalars_find(counters, name);
        if (scalar == NULL) {
            return false;
        }
        *ARRAY_ADD(sampling->slots, sampling->count, sampling->capacity) =
            (size_t)(scalar - counters->items);
    }
    return true;
}

static void fill_regions(const struct region_sampling *sampling, const struct scalars *counters,
                         double size, struct table *table)
{
    table_resize(table, sampling->count);
    struct column *index = table_column(table, "index");
    struct column *state = table_column(table, "state");
    struct column *sizes = table_column(table, "size");
    struct column *used = table_column(table, "used");
    struct column *live = table_column(table, "live");
    double states[COUNT_OF(protocol_states)];
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        states[i] = table_intern(table, region_state_name(protocol_states[i]));
    }
    for (size_t row = 0; row < sampling->count; row++) {
        const int64_t word = counters->items[sampling->slots[row]].integer;
        const unsigned code = bits(word, state_bits);
        index->cells[row] = (double)row;
        sizes->cells[row] = size;
        state->cells[row] = code < COUNT_OF(states) ? states[code] : (double)NAN;
        used->cells[row] = floor(size * fmin(bits(word, used_percent), 100) / 100);
        live->cells[row] = floor(size * fmin(bits(word, live_percent), 100) / 100);
    }
    column_qualify(used, QUALITY_ESTIMATE, "in whole percent of a region");
    column_qualify(live, QUALITY_ESTIMATE, "in whole percent of a region");
}

static void fill_generations(const struct region_sampling *sampling, const struct scalars *counters,
                             struct table *table)
{
    struct column *generation = table_column(table, "generation");
    struct column *age = table_column(table, "age");
    const double young = table_intern(table, "young");
    const double old = table_intern(table, "old");
    for (size_t row = 0; row < sampling->count; row++) {
        const int64_t word = counters->items[sampling->slots[row]].integer;
        const unsigned affiliation = bits(word, affiliation_bits);
        if (affiliation == AFFILIATION_YOUNG || affiliation == AFFILIATION_OLD) {
            generation->cells[row] = affiliation == AFFILIATION_YOUNG ? young : old;
            age->cells[row] = bits(word, age_bits);
        }
    }
}

const char *region_sampling_interpret(struct region_sampling *sampling,
                                      const struct scalars *counters, bool generational,
                                      struct frame *part)
{
    const double regions = scalars_number(counters, PREFIX "max_regions");
    const struct scalar *status = scalars_find(counters, PREFIX "status");
    if (isnan(regions) || status == NULL) {
        return NULL;
    }
    struct table *table = frame_begin_table(part, "regions");
    const double stated = scalars_number(counters, PREFIX "protocol_version");
    const double protocol = isnan(stated) ? 1 : stated;
    if (protocol < 1 || protocol > NEWEST_PROTOCOL) {
        char note[128];
        snprintf(note, sizeof note,
                 "the JVM samples its regions in protocol version %.0f; heaptop knows 1 and 2",
                 protocol);
        table_qualify(table, QUALITY_ABSENT, note);
        return NULL;
    }
    if (!find_slots(sampling, counters, regions)) {
        table_qualify(table, QUALITY_ABSENT,
                      "the regions do not fit into the counter file; raise -XX:PerfDataMemorySize");
    } else if (!(scalars_number(counters, PREFIX "timestamp") > 0)) {
        table_qualify(table, QUALITY_ABSENT, "the JVM has not sampled its regions yet");
    } else {
        fill_regions(sampling, counters, scalars_number(counters, PREFIX "region_size") * KIB,
                     table);
        if (generational && protocol >= 2) {
            fill_generations(sampling, counters, table);
        }
    }
    return phase_of(status->integer, protocol);
}

void region_sampling_free(struct region_sampling *sampling)
{
    free(sampling->slots);
}
