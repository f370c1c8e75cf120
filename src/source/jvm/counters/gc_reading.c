#include "source/jvm/counters/gc_reading.h"

#include "base/memory.h"

#include <math.h>

#define GENERATION(index) "sun.gc.generation." #index
#define SPACE(generation, index) GENERATION(generation) ".space." #index
#define READ_SPACE(counters, prefix)                                                               \
    read_space(counters, prefix ".used", prefix ".capacity", prefix ".maxCapacity")
#define COLLECTOR(index) "sun.gc.collector." #index
#define READ_SLOT(counters, prefix)                                                                \
    ((struct counted_slot){                                                                        \
        .started = scalars_number(counters, prefix ".invocations"),                                \
        .time = gc_reading_seconds(counters, prefix ".time"),                                      \
        .last_entry = gc_reading_seconds(counters, prefix ".lastEntryTime"),                       \
        .last_exit = gc_reading_seconds(counters, prefix ".lastExitTime"),                         \
    })

enum { HEAP_WORD = 8 };

/* The first row whose counter has the value decides. */
static const struct {
    const char *counter;
    const char *value;
    struct counted_collector collector;
} signs[] = {
    {"sun.gc.policy.name",
     "Copy:MSC",
     {"Serial", SHAPE_SPACES, FORMULA_WRAP, false, {{"Young", "young"}, {"Full", "full"}}}},
    {"sun.gc.policy.name",
     "ParScav:MSC",
     {"Parallel", SHAPE_SPACES, FORMULA_WRAP, false, {{"Young", "young"}, {"Full", "full"}}}},
    {"sun.gc.policy.name",
     "ParNew:MSC",
     {"Serial", SHAPE_SPACES, FORMULA_WRAP, false, {{"Young", "young"}, {"Full", "full"}}}},
    {COLLECTOR(2) ".name",
     "CMS stop-the-world phases",
     {"CMS",
      SHAPE_SPACES,
      FORMULA_WRAP,
      false,
      {{"Young", "young"}, {"Full", "full"}, {"Initial Mark or Remark", "mark"}}}},
    {COLLECTOR(1) ".name",
     "CMS",
     {"CMS", SHAPE_SPACES, FORMULA_WRAP, false, {{"Young", "young"}, {"Old", "old"}}}},
    {"sun.gc.policy.name",
     "GarbageFirst",
     {"G1",
      SHAPE_G1,
      FORMULA_QUIET,
      false,
      {{"Young or Mixed", "young"}, {"Full", "full"}, {"Remark or Cleanup", "mark"}}}},
    {COLLECTOR(1) ".name",
     "Shenandoah full",
     {"Shenandoah", SHAPE_SINGLE, FORMULA_QUIET, true, {{0}}}},
    {COLLECTOR(0) ".name",
     "ZGC minor collection pauses",
     {"ZGC", SHAPE_TWO_SHARING, FORMULA_TLAB, true, {{"Minor", "young"}, {0}, {"Major", "old"}}}},
    {COLLECTOR(2) ".name",
     "Z concurrent cycle pauses",
     {"ZGC", SHAPE_SINGLE, FORMULA_TLAB, true, {{0}, {0}, {"Cycle Pause", "concurrent"}}}},
    {SPACE(1, 0) ".name", "space", {"ZGC", SHAPE_SINGLE, FORMULA_TLAB, true, {{0}}}},
    {SPACE(1, 0) ".name", "Heap", {"Epsilon", SHAPE_SINGLE, FORMULA_GROWTH, false, {{0}}}},
};

static const struct counted_collector *identify(const struct scalars *counters)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *value = scalars_text(counters, signs[i].counter);
        if (value != NULL && text_equals(value, signs[i].value)) {
            return &signs[i].collector;
        }
    }
    return NULL;
}

double gc_reading_seconds(const struct scalars *counters, const char *name)
{
    const double frequency = scalars_number(counters, "sun.os.hrt.frequency");
    const double ticks = scalars_number(counters, name);
    return frequency > 0 && ticks >= 0 ? round_to_microseconds(ticks / frequency) : (double)NAN;
}

static double read_size(const struct scalars *counters, const char *name)
{
    const double size = scalars_number(counters, name);
    return size >= 0 ? size : (double)NAN;
}

/* G1 up to JDK 17 pads each capacity by a few bytes. Real ones are whole KiB. */
static struct counted_space read_space(const struct scalars *counters, const char *used,
                                       const char *capacity, const char *max)
{
    return (struct counted_space){
        .used = read_size(counters, used),
        .capacity = floor(read_size(counters, capacity) / KIB) * KIB,
        .max = floor(read_size(counters, max) / KIB) * KIB,
    };
}

static bool names_a_collection(const char *cause)
{
    return cause != NULL && cause[0] != '\0' && !text_equals(cause, "No GC");
}

void gc_reading_take(struct gc_reading *reading, const struct scalars *counters, double uptime)
{
    const char *cause = scalars_text(counters, "sun.gc.cause");
    *reading = (struct gc_reading){
        .collector = identify(counters),
        .uptime = uptime,
        .sampled = !isnan(scalars_number(counters, "sun.os.hrt.ticks")),
        .young = READ_SPACE(counters, GENERATION(0)),
        .old = READ_SPACE(counters, GENERATION(1)),
        .eden = READ_SPACE(counters, SPACE(0, 0)),
        .survivors = {READ_SPACE(counters, SPACE(0, 1)), READ_SPACE(counters, SPACE(0, 2))},
        .tenured = READ_SPACE(counters, SPACE(1, 0)),
        .slots = {READ_SLOT(counters, COLLECTOR(0)), READ_SLOT(counters, COLLECTOR(1)),
                  READ_SLOT(counters, COLLECTOR(2))},
        .tlab_bytes = HEAP_WORD * read_size(counters, "sun.gc.tlab.alloc"),
        .safepoints = scalars_number(counters, "sun.rt.safepoints"),
        .collecting = names_a_collection(cause),
    };
    if (!reading->collecting) {
        cause = scalars_text(counters, "sun.gc.lastCause");
    }
    if (names_a_collection(cause)) {
        text_copy(reading->cause, sizeof reading->cause, cause);
    }
}

bool gc_reading_is(const struct gc_reading *reading, const char *collector)
{
    return text_equals(reading->collector->name, collector);
}

double gc_reading_heap_used(const struct gc_reading *reading)
{
    switch (reading->collector->shape) {
    case SHAPE_SINGLE:
        return reading->tenured.used;
    case SHAPE_TWO_SHARING:
        return reading->eden.used + reading->tenured.used;
    default:
        return reading->eden.used + reading->survivors[0].used + reading->survivors[1].used +
               reading->tenured.used;
    }
}

bool slot_is_running(const struct counted_slot *slot)
{
    return slot->last_entry > slot->last_exit;
}

double slot_finished(const struct counted_slot *slot)
{
    return isnan(slot->started) ? 0 : slot->started - slot_is_running(slot);
}

bool gc_reading_in_pause(const struct gc_reading *reading)
{
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        if (reading->collector->slots[i].name != NULL && slot_is_running(&reading->slots[i])) {
            return true;
        }
    }
    return reading->collecting && !reading->collector->concurrent;
}

bool gc_reading_collected_since(const struct gc_reading *now, const struct gc_reading *before)
{
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        if (slot_finished(&now->slots[i]) != slot_finished(&before->slots[i])) {
            return true;
        }
    }
    return now->collecting || before->collecting;
}

void gc_reading_shift(struct gc_reading *reading, double seconds)
{
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        reading->slots[i].last_entry += seconds;
        reading->slots[i].last_exit += seconds;
    }
}
