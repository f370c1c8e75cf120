#include "source/jvm/event_log/g1_young.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/vm/code.h"

#include <math.h>

/* Words that are searched in the heap, in its policy, in the policy's phase times, in one phase. */
enum { HEAP_WORDS = 256, POLICY_WORDS = 96, TIMES_WORDS = 64, PHASE_WORDS = 4 };
enum { MOST_WORKERS = 256 };

/* A G1NewTracer. Each time is nanoseconds of uptime, and then a word that only JFR uses. */
struct tracer {
    uint64_t vtable;
    uint32_t collector;
    uint32_t cause;
    int64_t start[2];
    int64_t end[2];
    int64_t sum_of_pauses[2];
    int64_t longest_pause[2];
    uint32_t tenuring_threshold;
    uint32_t type;
};

struct pause_type {
    bool is_young;
    const char *detail;
    bool starts_marking;
};

static const struct pause_type early_types[] = {
    {true, NULL, false},
    {true, DETAIL_CONCURRENT_START, true},
    {true, NULL, false}, /* during marking */
    {true, DETAIL_MIXED, false},
};

static const struct pause_type pause_types[] = {
    {true, NULL, false},
    {true, "Prepare Mixed", false},
    {true, DETAIL_CONCURRENT_START, true},
    {true, DETAIL_CONCURRENT_START, false}, /* which is undone */
    [6] = {true, DETAIL_MIXED, false},
};

/* The first field of the heap that points to an object of this class; or 0. */
static uint64_t find_field(const struct vm *vm, const char *wanted)
{
    uint64_t words[HEAP_WORDS] = {0};
    reader_read(vm_reader(vm), vm_heap(vm), words, sizeof words);
    for (size_t i = 0; i < HEAP_WORDS; i++) {
        const char *class = vm_class_of(vm, words[i]);
        if (class != NULL && text_equals(class, wanted)) {
            return vm_heap(vm) + i * WORD_SIZE;
        }
    }
    return 0;
}

static bool undoes_failure(const struct vm *vm, uint64_t phase)
{
    uint64_t words[PHASE_WORDS];
    char title[32];
    return reader_read(vm_reader(vm), phase, words, sizeof words) &&
           vm_in_library(vm, words[PHASE_WORDS - 1]) &&
           reader_text(vm_reader(vm), words[PHASE_WORDS - 1], title, sizeof title) &&
           text_starts_with(title, "Remove Self Forwards");
}

/* Each phase of a pause has its title for the log, which proves that it is the one. */
static uint64_t find_failure_times(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    const uint64_t policy = reader_pointer(reader, find_field(vm, "G1Policy"));
    for (uint64_t i = 1; i < POLICY_WORDS && policy != 0; i++) {
        const uint64_t times = reader_pointer(reader, policy + i * WORD_SIZE);
        uint64_t phases[TIMES_WORDS];
        const bool readable = reader_read(reader, times, phases, sizeof phases);
        for (size_t j = 0; j < TIMES_WORDS && readable; j++) {
            if (undoes_failure(vm, phases[j])) {
                return phases[j];
            }
        }
    }
    return 0;
}

void g1_young_open(struct g1_young *young, const struct vm *vm)
{
    *young = (struct g1_young){
        .has_pause_types = vm_symbol(vm, "G1NewTracer::report_young_gc_pause").address != 0};
    if (!young->has_pause_types && vm_symbol(vm, "G1NewTracer::report_yc_type").address == 0) {
        return;
    }
    young->tracer = reader_pointer(vm_reader(vm), find_field(vm, "G1NewTracer"));
    if (!young->has_pause_types) {
        /* The flag comes just before the workers' records of what failed. */
        const uint64_t records = find_field(vm, "EvacuationFailedInfo");
        young->failure_flag = records != 0 ? records - WORD_SIZE : 0;
    }
    young->failure_times = young->has_pause_types ? find_failure_times(vm) : 0;
    for (uint32_t i = 0; i < G1_MOST_CAUSES; i++) {
        char *cause = young->causes[i];
        const uint64_t text = code_switch_result(vm, "GCCause::to_string", i);
        if (!reader_text(vm_reader(vm), text, cause, G1_CAUSE_SIZE)) {
            cause[0] = '\0';
        }
        young->last_resort = text_equals(cause, "G1 Compaction Pause") ? cause : young->last_resort;
    }
}

/* 0 or 1; anything else when it cannot be told. A worker that had no part in a phase has -1. */
static double read_failure(const struct g1_young *young, const struct reader *reader)
{
    if (!young->has_pause_types) {
        return reader_number(reader, young->failure_flag, 1);
    }
    double times[MOST_WORKERS];
    const double workers =
        reader_number(reader, vm_at(young->failure_times, WORD_SIZE), sizeof(uint32_t));
    if (!(workers >= 1 && workers <= MOST_WORKERS) ||
        !reader_read(reader, reader_pointer(reader, young->failure_times), times,
                     (size_t)workers * sizeof *times)) {
        return NAN;
    }
    for (size_t i = 0; i < (size_t)workers; i++) {
        if (times[i] != -1) {
            return times[i] >= 0 ? 1 : (double)NAN;
        }
    }
    return 0;
}

static struct pause_type type_of(const struct g1_young *young, uint32_t number)
{
    const size_t count = young->has_pause_types ? COUNT_OF(pause_types) : COUNT_OF(early_types);
    const struct pause_type *types = young->has_pause_types ? pause_types : early_types;
    return number < count ? types[number] : (struct pause_type){0};
}

enum g1_news g1_young_read(struct g1_young *young, const struct reader *reader,
                           struct record *record)
{
    struct tracer tracer;
    if (!reader_read(reader, young->tracer, &tracer, sizeof tracer) || tracer.start[0] <= 0 ||
        (double)tracer.start[0] / 1e9 == young->taken_start) {
        return G1_NOTHING_NEW;
    }
    *record = (struct record){.kind = RECORD_YOUNG, .time = (double)tracer.start[0] / 1e9};
    if (tracer.end[0] < tracer.start[0]) {
        return G1_UNDER_WAY;
    }
    const double failure = read_failure(young, reader);
    const struct pause_type type = type_of(young, tracer.type);
    struct tracer again;
    /* The collection is its one pause, which proves the layout. */
    if (tracer.sum_of_pauses[0] != tracer.longest_pause[0] || tracer.sum_of_pauses[0] <= 0 ||
        tracer.sum_of_pauses[0] > tracer.end[0] - tracer.start[0] || !type.is_young ||
        (failure != 0 && failure != 1) ||
        !reader_read(reader, young->tracer, &again, sizeof again) ||
        memcmp(&tracer, &again, sizeof again) != 0) {
        return G1_NOTHING_NEW;
    }
    young->taken_start = record->time;
    record->end = (double)tracer.end[0] / 1e9;
    record->young = (struct young_facts){
        .cause = tracer.cause < G1_MOST_CAUSES ? young->causes[tracer.cause] : "",
        .detail = type.detail,
        .failed = failure == 1,
        .is_timed = young->has_pause_types,
    };
    record->begins_marking = type.starts_marking;
    return G1_ENDED;
}
