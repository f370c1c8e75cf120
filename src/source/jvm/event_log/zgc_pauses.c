#include "source/jvm/event_log/zgc_pauses.h"

#include "base/units.h"

#include <math.h>

/* A pause is its start and its end, as doubles, in milliseconds of uptime. */
enum { PAUSE_SIZE = 2 * sizeof(double), MOST_PAUSES = 256 };

bool zgc_pauses_open(struct zgc_pauses *pauses, const struct vm *vm, bool generational)
{
    /* JDK 21 has both ZGCs. Only symbols can tell, as a light source has dropped the tables. */
    const bool is_x = !generational && vm_symbol(vm, "XStatMMU::_next").address != 0;
    const struct vm_symbol ring = vm_symbol(vm, is_x ? "XStatMMU::_pauses" : "ZStatMMU::_pauses");
    const struct vm_symbol count = vm_symbol(vm, is_x ? "XStatMMU::_next" : "ZStatMMU::_next");
    const uint64_t length = ring.size / PAUSE_SIZE;
    const bool fits = count.size == WORD_SIZE && length >= 2 && length <= MOST_PAUSES;
    *pauses = (struct zgc_pauses){
        .count_address = count.address, .address = ring.address, .length = fits ? length : 0};
    return fits;
}

bool zgc_pauses_read(struct zgc_pauses *pauses, const struct reader *reader,
                     const struct pause_visitor *visitor)
{
    uint64_t count = 0;
    if (pauses->length == 0 || !reader_read(reader, pauses->count_address, &count, sizeof count)) {
        return pauses->length == 0;
    }
    if (count <= pauses->taken) {
        return true;
    }
    double times[MOST_PAUSES][2];
    uint64_t later = 0;
    if (!reader_read(reader, pauses->address, times, pauses->length * PAUSE_SIZE) ||
        !reader_read(reader, pauses->count_address, &later, sizeof later) || later < count) {
        return false;
    }
    /* The oldest slot may be written over even now. */
    bool lost = later - pauses->taken >= pauses->length;
    const uint64_t first = lost ? later - pauses->length + 1 : pauses->taken;
    for (uint64_t i = first; i < count; i++) {
        const double start = times[i % pauses->length][0] / 1e3;
        const double end = times[i % pauses->length][1] / 1e3;
        /* A slot is counted before it is filled. */
        if (!(start >= pauses->taken_end && end >= start && start > 0 && isfinite(end))) {
            return i + 1 == count;
        }
        if (lost) {
            visitor->lost(visitor->context, pauses->taken_end, start);
            lost = false;
        }
        visitor->pause(visitor->context, start, end);
        pauses->taken = i + 1;
        pauses->taken_start = start;
        pauses->taken_end = end;
    }
    return !lost;
}

struct pause_counts zgc_pauses_counts(const struct zgc_pauses *pauses)
{
    return (struct pause_counts){
        .known = pauses->length > 0,
        .latest = round_to_microseconds(pauses->taken_start),
        .all = {(double)pauses->taken, NAN},
    };
}
