#include "source/jvm/event_log/pause_counts.h"

#include "base/text.h"
#include "base/units.h"

enum { HEAP_SEARCH = 4096, MOST_WORDS_AFTER_NAME = 4 };

/* The words of a GCMemoryManager from its count on. A GCStatInfo begins with its pause's number. */
enum { COUNT, TIMER_SUM, TIMER_START, TIMER_ACTIVE, LAST_INFO, LOCK, CURRENT_INFO, WORDS };

uint64_t pause_counts_find(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    for (uint64_t at = vm_heap(vm); at < vm_heap(vm) + HEAP_SEARCH; at += WORD_SIZE) {
        const uint64_t text = reader_pointer(reader, at);
        char name[32];
        if (vm_in_library(vm, text) && reader_text(reader, text, name, sizeof name) &&
            text_equals(name, "Shenandoah Pauses")) {
            return at;
        }
    }
    return 0;
}

void pause_counts_read(const struct reader *reader, uint64_t name, struct pause_counts *counts)
{
    uint64_t words[MOST_WORDS_AFTER_NAME + WORDS];
    counts->is_old = true;
    if (!reader_read(reader, name, words, sizeof words)) {
        return;
    }
    for (const uint64_t *at = words + 1; at <= words + MOST_WORDS_AFTER_NAME; at++) {
        uint64_t again[WORDS];
        /* The timer stops before the count rises, and the two infos swap places after that. */
        if ((uint8_t)at[TIMER_ACTIVE] == 0 && (at[COUNT] == 0) == (at[TIMER_SUM] == 0) &&
            reader_number(reader, at[LAST_INFO], WORD_SIZE) == (double)at[COUNT] &&
            reader_number(reader, at[CURRENT_INFO], WORD_SIZE) == 0 &&
            reader_read(reader, name + (uint64_t)(at - words) * WORD_SIZE, again, sizeof again) &&
            memcmp(again, at, sizeof again) == 0) {
            *counts = (struct pause_counts){
                .known = true,
                .latest = at[COUNT] > 0 ? round_to_microseconds((double)at[TIMER_START] / 1e9) : 0,
                .all = {(double)at[COUNT], round_to_microseconds((double)at[TIMER_SUM] / 1e9)},
            };
            return;
        }
    }
}
