#include "source/jvm/stacks/zgc_totals.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/vm/zgc.h"

/* In a critical phase, which begins with its vtable and its sampler of times. */
enum { SAMPLER_NAME = 16, SAMPLER_ID = 24, SAMPLER_OFFSET = 28, MOST_IDS = 1024, MOST_CPUS = 8192 };
/* A sampler's history: rings of 10 seconds, 10 minutes and 10 hours, and then all the rest. */
enum { HISTORY_SIZE = 3312, DATUM_SIZE = 16, SEARCHED_STACK = 1024, ATTEMPTS = 3 };

static const struct {
    int64_t index;
    uint64_t length;
} rings[] = {{0, 10}, {296, 60}, {1792, 60}};
/* What each ring has gathered since it last turned, and the rest. */
static const int64_t sums[] = {248, 1744, 3240, 3288};

static uint64_t zgc_symbol(const struct vm *vm, const char *name)
{
    char spelled[ZGC_NAMES_SIZE];
    return vm_symbol(vm, zgc_names(vm, name, spelled)).address;
}

bool zgc_totals_open(struct zgc_totals *totals, const struct vm *vm, struct error *err)
{
    static const char *const phases[] = {"ZCriticalPhaseAllocationStall",
                                         "ZCriticalPhaseRelocationStall"};
    const struct reader *reader = vm_reader(vm);
    const uint64_t base = reader_pointer(reader, zgc_symbol(vm, "ZStatValue::_base"));
    *totals = (struct zgc_totals){
        .reader = reader,
        .cpu_count = (uint32_t)reader_pointer(reader, vm_static(vm, "os::_processor_count")),
        .cpu_stride = (uint32_t)reader_pointer(reader, zgc_symbol(vm, "ZStatValue::_cpu_offset")),
    };
    for (size_t kind = 0; kind < ZGC_STALL_KINDS; kind++) {
        struct cursor phase = batch_fetch(&totals->batch, reader, zgc_symbol(vm, phases[kind]),
                                          SAMPLER_OFFSET + sizeof(uint32_t));
        const uint64_t id = cursor_field(&phase, SAMPLER_ID, sizeof(uint32_t));
        char name[32];
        if (reader_text(reader, cursor_field(&phase, SAMPLER_NAME, WORD_SIZE), name, sizeof name) &&
            text_ends_with(name, "ocation Stall") && id < MOST_IDS) {
            totals->samplers[kind].id = (uint32_t)id;
            totals->samplers[kind].first_cpu =
                vm_at(base, (int64_t)cursor_field(&phase, SAMPLER_OFFSET, sizeof(uint32_t)));
        }
    }
    return (totals->samplers[ZGC_ALLOCATION].first_cpu != 0 && totals->cpu_count > 0 &&
            totals->cpu_count <= MOST_CPUS) ||
           error_set(err, "where this ZGC counts its stalls was not recognised");
}

void zgc_totals_free(struct zgc_totals *totals)
{
    batch_free(&totals->batch);
}

/* The next sampler, of the rate of stalls, gets one sample a second: its count is its rings' place.
 */
static bool is_history(const struct zgc_totals *totals, uint64_t history)
{
    uint8_t bytes[HISTORY_SIZE];
    const uint64_t rate = history + (totals->samplers[ZGC_ALLOCATION].id + 1ULL) * HISTORY_SIZE;
    if (history == 0 || !reader_read(totals->reader, rate, bytes, sizeof bytes)) {
        return false;
    }
    struct cursor record = cursor_over(bytes, sizeof bytes);
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        count += cursor_field(&record, sums[i], WORD_SIZE);
    }
    bool agrees = count > 0;
    for (size_t i = 0; i < COUNT_OF(rings); count /= rings[i++].length) {
        agrees &= cursor_field(&record, rings[i].index, WORD_SIZE) == count % rings[i].length;
    }
    return agrees;
}

bool zgc_totals_find_history(struct zgc_totals *totals, struct native_frames *native, pid_t keeper)
{
    struct cursor words = batch_fetch(&totals->batch, totals->reader,
                                      native_frames_sp(native, keeper), SEARCHED_STACK);
    uint64_t found = 0;
    while (words.left >= WORD_SIZE && !words.failed) {
        const uint64_t word = cursor_u64(&words);
        /* A pointer to a later record may pass too. */
        found = (found == 0 || word < found) && is_history(totals, word) ? word : found;
    }
    totals->history = found;
    return found != 0;
}

static void add_history(struct zgc_totals *totals, size_t kind)
{
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        batch_add(
            &totals->batch,
            vm_at(totals->history + (uint64_t)totals->samplers[kind].id * HISTORY_SIZE, sums[i]),
            DATUM_SIZE);
    }
}

static struct total add_up(const struct batch *batch, size_t first, size_t count)
{
    struct total total = {0};
    for (size_t i = first; i < first + count; i++) {
        struct cursor datum = batch_bytes(batch, i);
        total.count += (double)cursor_u64(&datum);
        total.time += (double)cursor_u64(&datum) / 1e9;
        total.count = datum.failed ? (double)NAN : total.count;
    }
    return total;
}

/* Each second the CPUs' figures move to the history. Read in this order, none is counted twice. */
static bool read_kind(struct zgc_totals *totals, size_t kind)
{
    struct batch *batch = &totals->batch;
    batch_clear(batch);
    add_history(totals, kind);
    for (uint64_t cpu = 0; cpu < totals->cpu_count; cpu++) {
        batch_add(batch, totals->samplers[kind].first_cpu + cpu * totals->cpu_stride, DATUM_SIZE);
    }
    const size_t again = batch->count;
    add_history(totals, kind);
    batch_run(batch, totals->reader);
    const struct total total = add_up(batch, 0, again);
    if (isnan(total.count) ||
        add_up(batch, 0, COUNT_OF(sums)).count != add_up(batch, again, COUNT_OF(sums)).count) {
        return false;
    }
    totals->totals[kind].count = fmax(totals->totals[kind].count, total.count);
    totals->totals[kind].time = fmax(totals->totals[kind].time, total.time);
    return true;
}

bool zgc_totals_read(struct zgc_totals *totals)
{
    bool is_read = true;
    for (size_t kind = 0; kind < ZGC_STALL_KINDS; kind++) {
        int attempt = 0;
        while (totals->samplers[kind].first_cpu != 0 && attempt < ATTEMPTS &&
               !read_kind(totals, kind)) {
            attempt++;
        }
        is_read &= attempt < ATTEMPTS;
    }
    return is_read;
}
