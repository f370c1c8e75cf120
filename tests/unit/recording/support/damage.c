#include "unit/recording/support/damage.h"

#include "recording/block.h"
#include "recording/frame_reader.h"
#include "support/testing.h"
#include "unit/recording/support/frames.h"

#define MOST_LOST_SECONDS 30.0

struct specimen specimen_make(const char *name, uint64_t frame_count, double interval)
{
    struct specimen specimen = {.frame_count = frame_count, .interval = interval};
    specimen.bytes =
        (uint8_t *)read_file(record_invented(name, frame_count, interval), &specimen.length);
    return specimen;
}

static uint64_t count_named_as_lost(const struct recording *recording, struct specimen specimen)
{
    uint64_t count = 0;
    const struct loss *loss = NULL;
    for (size_t i = 0; (loss = recording_loss(recording, i)) != NULL; i++) {
        const double first = isnan(loss->after) ? -1 : (loss->after - 5) / specimen.interval;
        const double last = isnan(loss->before) ? (double)specimen.frame_count
                                                : (loss->before - 5) / specimen.interval;
        count += (uint64_t)lround(last - first - 1);
    }
    return count;
}

uint64_t specimen_count_survivors(struct specimen specimen)
{
    struct error err;
    struct recording *recording =
        recording_open_bytes(specimen.bytes, specimen.length, "specimen", &err);
    assert_ok(recording != NULL, &err);
    recording_scan(recording);
    require(recording_damage(recording, &err));
    const uint64_t named = count_named_as_lost(recording, specimen);
    const uint64_t count = read_invented(recording, specimen.interval);
    assert_int_equal(count + named, specimen.frame_count);
    recording_close(recording);
    return count;
}

void specimen_try_cuts(struct specimen specimen)
{
    uint64_t count = specimen.frame_count;
    while (--specimen.length >= HEADER_SIZE) {
        const uint64_t left = specimen_count_survivors(specimen);
        require(left <= count &&
                (double)(count - left) * specimen.interval <= fmax(1, specimen.interval));
        count = left;
    }
    assert_int_equal(count, 0);
    for (; specimen.length > 0; specimen.length--) {
        assert_null(recording_open_bytes(specimen.bytes, specimen.length, "", &(struct error){0}));
    }
}

void specimen_try_flips(struct specimen specimen, size_t stride)
{
    for (size_t bit = 0; bit < specimen.length * 8; bit += bit < HEADER_SIZE * 8 ? 1 : stride) {
        specimen.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        const uint64_t lost = specimen.frame_count - specimen_count_survivors(specimen);
        if ((double)(lost + 1) * specimen.interval > MOST_LOST_SECONDS) {
            fail_with("flipping bit %zu lost %d frames", bit, (int)lost);
        }
        specimen.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}
