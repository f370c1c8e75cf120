/* The memory that the agent shares, which the JVM can fill with anything. */
#include "fuzz/support/promises.h"
#include "source/jvm/agent/profile.h"

enum { NAMES_GIVEN = 512, ROUNDS = 3 };

/* The names come first, and are put at both ends. Then come samples, which each round repeats. */
void fuzz_agent(const uint8_t *bytes, size_t length)
{
    static struct agent_sampling shared;
    struct cursor input = cursor_over(bytes, length);
    const uint8_t *names = cursor_take(&input, NAMES_GIVEN);
    if (names == NULL) {
        return;
    }
    memcpy(shared.names, names, NAMES_GIVEN);
    memcpy(shared.names + AGENT_NAMES_SIZE - NAMES_GIVEN, names, NAMES_GIVEN);
    struct profile *profile = profile_new(&shared, 0);
    struct frame *part = frame_new();
    uint64_t ticket = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        struct cursor samples = input;
        for (const uint8_t *raw; (raw = cursor_take(&samples, sizeof shared.ring[0])) != NULL;) {
            struct agent_sample *sample = &shared.ring[ticket % AGENT_RING_SIZE];
            memcpy(sample, raw, sizeof *sample);
            shared.dropped_bytes = sample->ready * (uint64_t)round;
            shared.tracked[sample->tracked % AGENT_MAX_TRACKED] = sample->ready = ++ticket;
        }
        shared.ring[ticket % AGENT_RING_SIZE].ready = 0;
        shared.dropped = (uint64_t)round;
        shared.has_collected = round > 1;
        profile_drain(profile);
        profile_publish(profile, round, part);
    }
    require(frame_find_table(part, "sites")->row_count <= PROFILE_MAX_ROWS);
    check_frame(part);
    frame_free(part);
    profile_free(profile);
}
