/* What is read of a JVM's memory outside its heap: its areas, NMT's counters and direct buffers. */
#include "fuzz/support/promises.h"
#include "fuzz/support/scripted_jvm.h"
#include "source/native/landmarks.h"
#include "source/native/native.h"
#include "source/native/survey.h"

enum { SAMPLES = 2, RESIDENT_KIB = 4096 };

/* Whatever the JVM claims, the areas add up to what the kernel says. */
static void check_survey(const struct claims *claims, struct frame *part)
{
    static char smaps[] = "1000-7f0000000000 rw-p 00000000 00:00 0\n"
                          "Rss: 4096 kB\n"
                          "VmFlags: rd wr\n";
    static struct survey survey;
    const struct pages pages = {.fd = -1, .size = 4096};
    FILE *file = fmemopen(smaps, strlen(smaps), "r");
    require(survey_take(&survey, file,
                        &(struct labeller){.claims = claims, .pages = &pages, .program = ""}));
    fclose(file);
    uint64_t resident = 0;
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        resident += survey.totals.areas[area].resident;
    }
    assert_same(resident, RESIDENT_KIB * KIB);
    survey_publish(&survey, part);
}

static void check_claims(const struct landmarks *landmarks, struct frame *part)
{
    struct landmark_scratch scratch = {0};
    struct claims claims = {0};
    landmarks_claim(landmarks, &scratch, &claims);
    uint64_t reached = 1;
    for (size_t i = 0; i < claims.count; i++) {
        require(reached <= claims.items[i].start && claims.items[i].start < claims.items[i].end);
        reached = claims.items[i].end;
    }
    check_survey(&claims, part);
    claims_free(&claims);
    landmark_scratch_free(&scratch);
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
        if (ops == &landmarks_source) {
            check_claims(state, jvm->part);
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
            frame_set(jvm->so_far, "native.stacks", MIB);
            frame_set(jvm->so_far, "heap.committed", MIB);
        }
        run_source(&landmarks_source, jvm, &patches);
        run_source(&nmt_source, jvm, &patches);
        run_source(&direct_buffers_source, jvm, &patches);
        check_frame(jvm->part);
    }
    fake_jvm_free(jvm);
}
