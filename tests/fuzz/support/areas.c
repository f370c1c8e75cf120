/* What is read of a JVM's memory outside its heap: its areas, NMT's counters and direct buffers. */
#include "fuzz/support/promises.h"
#include "fuzz/support/scripted_jvm.h"
#include "source/jvm/nmt/nmt.h"
#include "source/jvm/sources.h"
#include "source/linux/area_scan.h"

#include <fcntl.h>
#include <unistd.h>

enum { SAMPLES = 2, RESIDENT_KIB = 4096, PAGE = 4096 };

/* All of its address space is mapped. It starts with the resident pages; most is only reserved. */
static const struct process *made_up_process(struct pages *pages)
{
    static struct process process;
    static int pagemap;
    if (pagemap == 0) {
        static uint64_t entries[1 + RESIDENT_KIB * 1024 / PAGE];
        for (size_t i = 1; i < COUNT_OF(entries); i++) {
            entries[i] = UINT64_C(1) << 63 | UINT64_C(1) << 56;
        }
        pagemap = open(scratch_file("pagemap", entries, sizeof entries), O_RDWR);
        require(ftruncate(pagemap, (off_t)1 << 38) == 0);
        scratch_text("maps", "1000-4000000 rw-p 00000000 00:00 0\n"
                             "4000000-7f0000000000 ---p 00000000 00:00 0\n");
        process.directory = open(scratch_path(""), O_RDONLY);
    }
    *pages = (struct pages){.fd = pagemap, .size = PAGE};
    return &process;
}

/* Whatever the JVM claims, the areas add up to what the kernel says. */
static void check_survey(const struct address_ranges *ranges, struct frame *part)
{
    static struct area_scan survey;
    struct pages pages;
    require(area_scan_take(&survey, made_up_process(&pages),
                           &(struct labeller){.ranges = ranges, .pages = &pages, .program = ""}));
    uint64_t resident = 0;
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        resident += survey.totals.areas[area].resident;
    }
    assert_same(resident, RESIDENT_KIB * KIB);
    area_scan_publish(&survey, part);
}

static void check_ranges(struct area_finder *finder, struct frame *part)
{
    struct address_ranges ranges = {0};
    finder->find(finder, &ranges);
    uint64_t reached = 1;
    for (size_t i = 0; i < ranges.count; i++) {
        require(reached <= ranges.items[i].start && ranges.items[i].start < ranges.items[i].end);
        reached = ranges.items[i].end;
    }
    check_survey(&ranges, part);
    address_ranges_free(&ranges);
}

static void run_source(const struct source_ops *ops, struct fake_jvm *jvm, struct cursor *patches)
{
    const struct source_context context = fake_context(jvm);
    struct error err;
    void *state = ops->open(&context, &err);
    if (state == NULL) {
        check_error(&err);
        return;
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
        if (!ops->sample(state, &context, jvm->part, &err)) {
            check_error(&err);
        }
        if (ops == &jvm_areas_source) {
            check_ranges(context.runtime->areas, jvm->part);
        }
        for (size_t i = 0; i < jvm->part->metrics.count; i++) {
            require(!(jvm->part->metrics.items[i].number < 0));
        }
        scripted_jvm_damage(jvm, patches);
    }
    ops->close(state);
}

void fuzz_areas(const uint8_t *bytes, size_t length)
{
    struct cursor patches;
    struct fake_jvm *jvm = scripted_jvm_new(bytes, length, &patches);
    struct error err;
    if (fake_open(jvm, &err)) {
        if (length % 2 == 0) {
            frame_set(jvm->upstream, "native.stacks", MIB);
            frame_set(jvm->upstream, "heap.committed", MIB);
        }
        run_source(&jvm_areas_source, jvm, &patches);
        run_source(&nmt_source, jvm, &patches);
        run_source(&direct_buffers_source, jvm, &patches);
        check_frame(jvm->part);
    }
    fake_jvm_free(jvm);
}
