/* The JVM's event rings, which the input writes to as HotSpot would, and damages. */
#include "fuzz/support/promises.h"
#include "fuzz/support/scripted_jvm.h"
#include "source/jvm/sources.h"
#include "source/jvm/vm/elf_symbols.h"

enum { OPERATIONS, MESSAGES, HEAP, RING_COUNT };
enum { SLOTS = 8, TEXT_SIZE = 320, MOST_SAMPLES = 32 };

struct laid_ring {
    uint64_t vtable;
    uint64_t next_ring;
    uint32_t length;
    uint32_t next;
    uint32_t count;
    uint64_t records;
    struct laid_record {
        double time;
        uint64_t thread;
        uint64_t text_address;
        char text[TEXT_SIZE];
    } slots[SLOTS];
};

/* It lies in the place of the scripted object. */
struct layout {
    uint64_t pointers[RING_COUNT];
    uint64_t next_id;
    uint64_t heap_vtable[3];
    struct laid_ring rings[RING_COUNT];
};

struct play {
    struct fake_jvm *jvm;
    struct layout *layout;
    struct cursor patches;
    void *source; /* NULL until a sample has opened it */
    size_t samples;
};

static uint64_t address_of(const struct play *play, const void *inside)
{
    return FAKE_BASE + (uint64_t)((const uint8_t *)inside - play->jvm->memory);
}

static void lay_out(struct play *play)
{
    static const char *const names[RING_COUNT] = {"Events::_vm_operations", "Events::_messages",
                                                  "Events::_logs"};
    struct fake_jvm *jvm = play->jvm;
    struct layout *layout = (void *)(jvm->memory + (SCRIPTED_OBJECT - FAKE_BASE));
    play->layout = memset(layout, 0, sizeof *layout);
    for (size_t i = 0; i < RING_COUNT; i++) {
        struct laid_ring *ring = &layout->rings[i];
        ring->length = SLOTS;
        ring->records = address_of(play, ring->slots);
        for (size_t slot = 0; slot < SLOTS; slot++) {
            ring->slots[slot].text_address = address_of(play, ring->slots[slot].text);
        }
        layout->pointers[i] = address_of(play, ring);
        fake_add_symbol(jvm, names[i], address_of(play, &layout->pointers[i]), WORD_SIZE);
    }
    layout->rings[HEAP].vtable = address_of(play, &layout->heap_vtable[2]);
    fake_add_symbol(jvm, VTABLE_PREFIX "GCHeapLog", address_of(play, layout->heap_vtable), 0);
    fake_add_symbol(jvm, "GCId::_next_id", address_of(play, &layout->next_id), sizeof(uint32_t));
}

static void write_record(struct laid_ring *ring, double time, const char *text)
{
    struct laid_record *record = &ring->slots[ring->next % SLOTS];
    ring->next = (ring->next + 1) % SLOTS;
    ring->count += ring->count < SLOTS;
    record->time = time;
    for (size_t i = 0, length = strlen(text); i < TEXT_SIZE && i <= length; i++) {
        record->text[i] = (char)(text[i] == '|' ? '\n' : text[i]);
    }
}

static void check_events(const struct frame *part)
{
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        require(isfinite(event->start) && isfinite(event->duration) && event->duration >= 0);
        require(!(event->to_safepoint < 0 || event->cycle < 0));
        require(!(event->heap_before < 0 || event->heap_after < 0));
    }
    require(!(frame_number(part, "gc.pause.time") < 0));
}

static void sample(struct play *play, bool last)
{
    struct fake_jvm *jvm = play->jvm;
    struct error err;
    if (jvm->hotspot == NULL) {
        assert_ok(fake_open(jvm, &err), &err);
    }
    struct source_context context = fake_context(jvm);
    context.last = last;
    if (play->source == NULL && (play->source = event_log_source.open(&context, &err)) == NULL) {
        check_error(&err);
        return;
    }
    jvm->part->event_count = 0;
    assert_ok(event_log_source.sample(play->source, &context, jvm->part, &err), &err);
    check_events(jvm->part);
    if (last || jvm->part->event_count > 0) {
        check_frame(jvm->part);
    }
}

/* As the counter file's source would: whole numbers of ticks, and sums that are not negative. */
static void give_number(struct frame *upstream, const char *name, uint32_t number)
{
    static const char *const metrics[] = {"safepoint.count", "gc.pause.count", "safepoint.time",
                                          "safepoint.sync.time", "gc.pause.time"};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (text_equals(name, metrics[i])) {
            frame_set(upstream, name, text_ends_with(name, "time") ? number / 1e6 : number);
        }
    }
    if (text_starts_with(name, "sun.")) {
        scalar_set_integer(scalars_add(&upstream->counters, name, UNIT_NONE, KIND_GAUGE), number);
    }
}

/*
 * A line is a letter, a number and a text. The number of o, m and h is the microseconds until that
 * text enters the ring of operations, messages or heaps, with | for a line end; that of s, until a
 * sample. i sets the next GC id, n a metric or a counter, c the cause, and u the collector's flag.
 * z gives ZGC generations, and d does the next piece of damage.
 */
static void obey(struct play *play, char *line)
{
    static const char ring_letters[RING_COUNT] = {'o', 'm', 'h'};
    struct fake_jvm *jvm = play->jvm;
    char *text = NULL;
    const char kind = line[0];
    const uint32_t number = (uint32_t)strtoul(line + 1, &text, 10);
    text += *text == ' ';
    const char *ring = memchr(ring_letters, kind, RING_COUNT);
    jvm->uptime += ring != NULL || kind == 's' ? number / 1e6 : 0;
    if (ring != NULL) {
        write_record(&play->layout->rings[ring - ring_letters], jvm->uptime, text);
    } else if (kind == 's' && ++play->samples < MOST_SAMPLES) {
        sample(play, false);
    } else if (kind == 'i') {
        play->layout->next_id = number;
    } else if (kind == 'n') {
        give_number(jvm->upstream, text, number);
    } else if (kind == 'c') {
        frame_set_text(jvm->upstream, "gc.cause", text);
    } else if (kind == 'u' && jvm->used < FAKE_MEMORY_SIZE / 8 && strlen(text) < VM_NAME_SIZE) {
        fake_choose_collector(jvm, text);
    } else if (kind == 'z') {
        fake_add_symbol(jvm, "ZGeneration::_young", SCRIPTED_OBJECT, WORD_SIZE);
    } else if (kind == 'd') {
        fuzz_patch(&play->patches, (uint8_t *)play->layout, sizeof *play->layout);
    }
}

/* Lines, a NUL, and then the damage. */
void fuzz_rings(const uint8_t *bytes, size_t length)
{
    struct play play = {.jvm = scripted_jvm_plain(), .patches = cursor_over(bytes, length)};
    lay_out(&play);
    char *lines = fuzz_text(bytes, length);
    cursor_take(&play.patches, strlen(lines) + 1);
    char *rest = lines;
    for (char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        if (line[0] != '\0') {
            obey(&play, line);
        }
    }
    sample(&play, true);
    if (play.source != NULL) {
        event_log_source.close(play.source);
    }
    free(lines);
    fake_jvm_free(play.jvm);
}
