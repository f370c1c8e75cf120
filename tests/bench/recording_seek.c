/* Opening and seeking in 24 hours of recording against 10 minutes, and the cost of a frame. */
#include "recording/frame_reader.h"
#include "source/sampler.h"
#include "support/jvm.h"
#include "support/testing.h"
#include "unit/recording/support/frames.h"

#include <malloc.h>

enum { SAMPLED = 100, ROUNDS = 300, SNAPSHOTS = 10, BUDGET = 3 };
#define INTERVAL 0.1

struct cost {
    double seconds; /* of CPU time */
    double bytes;
};

static void sample_real_frames(struct frame **frames)
{
    struct child *jvm = jvm_start(17, "-Xmx256m -XX:+UseG1GC KnownRate seconds=0 worker:50:1024");
    struct error err;
    const struct source_options options = {.requests = REQUEST_READ_MEMORY, .patient = true};
    struct sampler *sampler = sampler_open(jvm->pid, &options, &err);
    assert_ok(sampler != NULL, &err);
    for (size_t i = 0; i < SAMPLED; i++, clock_sleep(INTERVAL)) {
        frame_copy(frames[i] = frame_new(), sampler_sample(sampler));
    }
    sampler_close(sampler);
    child_stop(jvm);
}

/* The same frames over and over, with their clocks running on. */
static const char *record_repeated(struct frame **frames, double duration)
{
    const char *path = scratch_path(textf("%.0f.heaptop", duration));
    struct writer *writer = open_writer(path, 0);
    struct error err;
    const uint64_t count = (uint64_t)(duration / INTERVAL);
    const double before = clock_process_cpu();
    for (uint64_t i = 0; i < count; i++) {
        struct frame *frame = frames[i % SAMPLED];
        const double uptime = round_to_milliseconds((double)i * INTERVAL);
        for (size_t event = 0; event < frame->event_count; event++) {
            double *start = &frame->events[event].start;
            *start = round_to_microseconds(*start + uptime - frame->uptime);
        }
        frame->uptime = uptime;
        frame->time = round_to_milliseconds(1.8e9 + uptime);
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    printf("%s: %s, written at %.1f us a frame\n", unit_format(duration, UNIT_SECONDS).text,
           unit_format((double)writer_totals(writer).file_bytes, UNIT_BYTES).text,
           (clock_process_cpu() - before) / (double)count * 1e6);
    close_writer(writer);
    return path;
}

static double allocated_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static struct cost open_and_seek(const char *path, double duration)
{
    struct cost cost = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < ROUNDS; i++) {
        const double position = (double)random_below(&seed, (size_t)duration);
        const struct cost before = {clock_process_cpu(), allocated_bytes()};
        struct recording *recording = open_recording(path);
        struct frame_reader *reader = frame_reader_new(recording);
        assert_same(frame_reader_seek(reader, position)->uptime, position);
        cost.seconds += (clock_process_cpu() - before.seconds) / ROUNDS;
        cost.bytes = fmax(cost.bytes, allocated_bytes() - before.bytes);
        frame_reader_free(reader);
        recording_close(recording);
    }
    return cost;
}

/* The whole program. GNU time measures it, as a fork of this process would start out large. */
static struct cost snapshot(const char *path, double duration)
{
    const struct outcome outcome = run_shell(
        textf("/usr/bin/time -f '%%U %%S %%M' sh -c 'for i in $(seq %d); do " HEAPTOP_PROGRAM
              " snapshot %s --at %.0fs >/dev/null || exit; done'",
              SNAPSHOTS, path, duration * 0.7));
    assert_int_equal(outcome.status, 0);
    char *next = outcome.errors;
    const double user = strtod(next, &next);
    const double system = strtod(next, &next);
    return (struct cost){(user + system) / SNAPSHOTS, strtod(next, NULL) * KIB};
}

static bool compare(const char *label, struct cost brief, struct cost day)
{
    printf("%-16s %7.2f ms and %7.2f ms (%.2fx); %6.0f KiB and %6.0f KiB (%.2fx)\n", label,
           brief.seconds * 1e3, day.seconds * 1e3, day.seconds / brief.seconds, brief.bytes / KIB,
           day.bytes / KIB, day.bytes / brief.bytes);
    return day.seconds <= BUDGET * brief.seconds && day.bytes <= BUDGET * brief.bytes;
}

static void measure(void **state)
{
    const double minutes = 10 * 60;
    const double hours = 24 * 3600;
    struct frame *frames[SAMPLED];
    sample_real_frames(frames);
    const char *brief = record_repeated(frames, minutes);
    const char *day = record_repeated(frames, hours);
    const bool library =
        compare("open and seek", open_and_seek(brief, minutes), open_and_seek(day, hours));
    const bool program = compare("snapshot --at", snapshot(brief, minutes), snapshot(day, hours));
    require(library && program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure)};
    return run_tests_in(tests);
}
