#include "source/jvm/event_log/log_ring.h"

#include <math.h>

/* A header: length, next slot and count, each 32 bits; then a pointer to the records. */
enum { HEADER_SIZE = 24, HEADER_SEARCH = 320, MOST_RECORDS = 1 << 20 };
/* A record: a double, the thread, a pointer to its own text, and that text. */
enum { RECORD_TEXT_POINTER = 16, RECORD_TEXT = 24, LEAST_STRIDE = 64, MOST_STRIDE = 4096 };

/* Writers read the clock before they take the lock, so times may step back a little. */
#define DISORDER 0.05
/* A text that looks unfinished for longer than this is of a form that heaptop does not know. */
#define LONGEST_WRITE 1.0

struct header {
    uint32_t length;
    uint32_t next;
    uint32_t count;
    uint64_t records;
};

static bool parse_header(struct cursor bytes, struct header *header)
{
    header->length = cursor_u32(&bytes);
    header->next = cursor_u32(&bytes);
    header->count = cursor_u32(&bytes);
    header->records = (cursor_u32(&bytes), cursor_u64(&bytes));
    return !bytes.failed && header->length >= 2 && header->length <= MOST_RECORDS &&
           header->next < header->length && header->count <= header->length;
}

static bool is_record(const struct reader *reader, uint64_t address)
{
    return reader_pointer(reader, address + RECORD_TEXT_POINTER) == address + RECORD_TEXT;
}

static uint32_t find_stride(const struct reader *reader, uint64_t records)
{
    for (uint32_t stride = LEAST_STRIDE; stride <= MOST_STRIDE; stride += WORD_SIZE) {
        if (is_record(reader, records + stride)) {
            return stride;
        }
    }
    return 0;
}

bool log_ring_open(struct log_ring *ring, const struct reader *reader, uint64_t object,
                   double length)
{
    *ring = (struct log_ring){0};
    for (uint64_t at = object; object != 0 && at < object + HEADER_SEARCH; at += WORD_SIZE) {
        uint8_t bytes[HEADER_SIZE];
        struct header header;
        if (reader_read(reader, at, bytes, sizeof bytes) &&
            parse_header(cursor_over(bytes, sizeof bytes), &header) &&
            (isnan(length) || header.length == length) && is_record(reader, header.records)) {
            ring->stride = find_stride(reader, header.records);
            ring->header = ring->stride != 0 ? at : 0;
            ring->records = header.records;
            ring->length = header.length;
            break;
        }
    }
    return ring->header != 0;
}

void log_ring_close(struct log_ring *ring)
{
    buffer_free(&ring->bytes);
    ring->header = 0;
}

static uint64_t slot_address(const struct log_ring *ring, uint32_t slot)
{
    return ring->records + (uint64_t)slot * ring->stride;
}

/* The header, and whether the last record that was given is still in its slot. */
static bool read_state(const struct log_ring *ring, const struct reader *reader,
                       struct header *header, bool *intact)
{
    const struct range ranges[] = {{ring->header, HEADER_SIZE},
                                   {slot_address(ring, ring->taken_slot), sizeof(double)}};
    uint8_t bytes[HEADER_SIZE + sizeof(double)];
    if (ring->header == 0 || reader->copy(reader, ranges, 2, bytes) != sizeof bytes) {
        return false;
    }
    struct cursor time = cursor_over(bytes + HEADER_SIZE, sizeof(double));
    *intact = ring->has_taken && cursor_double(&time) == ring->taken_time;
    return parse_header(cursor_over(bytes, HEADER_SIZE), header) && header->length == ring->length;
}

/* False also if the ring has come round to the last record that was given, while `intact`. */
static bool read_slots(struct log_ring *ring, const struct reader *reader, uint32_t first,
                       uint32_t count, bool intact)
{
    const uint32_t before_end = ring->length - first < count ? ring->length - first : count;
    const struct range taken = {slot_address(ring, ring->taken_slot), sizeof(double)};
    const struct range wrapped = {ring->records, (uint64_t)(count - before_end) * ring->stride};
    const struct range ranges[] = {
        {slot_address(ring, first), (uint64_t)before_end * ring->stride},
        count > before_end ? wrapped : taken,
        taken,
    };
    const size_t size = (size_t)count * ring->stride;
    uint8_t *into = buffer_reserve(&ring->bytes, size + sizeof(double));
    struct cursor time = cursor_over(into + size, sizeof(double));
    return reader->copy(reader, ranges, count > before_end ? 3 : 2, into) ==
               size + sizeof(double) &&
           (!intact || cursor_double(&time) == ring->taken_time);
}

static double time_of(const struct log_ring *ring, uint32_t index)
{
    struct cursor record = cursor_over(ring->bytes.bytes + (size_t)index * ring->stride, WORD_SIZE);
    return cursor_double(&record);
}

static struct string_view text_of(const struct log_ring *ring, uint32_t index)
{
    const char *text = (const char *)ring->bytes.bytes + (size_t)index * ring->stride + RECORD_TEXT;
    return (struct string_view){text, strnlen(text, ring->stride - RECORD_TEXT)};
}

/* The time is stamped first, and the heap takes many writes. The JVM may lose the CPU there. */
static bool is_half_written(const struct log_ring *ring, uint32_t index)
{
    const struct string_view text = text_of(ring, index);
    const bool fills_slot = text.length + WORD_SIZE >= ring->stride - RECORD_TEXT;
    return text.length == 0 ||
           (string_view_starts_with(text, "{") && !string_view_ends_with(text, "}\n") &&
            !string_view_contains(text, "Metaspace") && !fills_slot);
}

size_t log_ring_read(struct log_ring *ring, const struct reader *reader, double settled,
                     const struct ring_visitor *visitor)
{
    struct header header;
    bool intact = false;
    ring->withholds = false;
    ring->failed = !read_state(ring, reader, &header, &intact);
    if (ring->failed) {
        return 0;
    }
    uint32_t count =
        intact ? (header.next + ring->length - ring->taken_slot - 1) % ring->length : header.count;
    bool lost = (!intact && header.count == ring->length) || count > RING_MOST_AT_ONCE;
    count = count < RING_MOST_AT_ONCE ? count : RING_MOST_AT_ONCE;
    const uint32_t first = (header.next + ring->length - count) % ring->length;
    ring->failed = count > 0 && !read_slots(ring, reader, first, count, intact);
    if (count == 0 || ring->failed) {
        return 0;
    }
    /* A slot is claimed before it is filled, so the newest may still hold its old contents. */
    const double newest = time_of(ring, count - 1);
    const double previous = count > 1 ? time_of(ring, count - 2) : ring->taken_time;
    ring->withholds = !(newest > 0 && newest >= previous && newest <= settled) ||
                      (newest > settled - LONGEST_WRITE && is_half_written(ring, count - 1));
    count -= ring->withholds;
    size_t given = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double time = time_of(ring, i);
        /* The oldest may have been written over since the header was read. */
        const bool overwritten = time > time_of(ring, count - 1) + (lost ? 0 : DISORDER);
        if (overwritten || !isfinite(time) || time <= 0 || time < ring->taken_time - DISORDER ||
            (!intact && time <= ring->taken_time && given == 0)) {
            continue;
        }
        if (lost) {
            visitor->lost(visitor->context, ring->has_taken ? ring->taken_time : (double)NAN, time);
            lost = false;
        }
        visitor->record(visitor->context, time, text_of(ring, i));
        ring->has_taken = true;
        ring->taken_slot = (first + i) % ring->length;
        ring->taken_time = time;
        given++;
    }
    /* All that was read may have been written over meanwhile. */
    ring->failed = lost;
    return given;
}
