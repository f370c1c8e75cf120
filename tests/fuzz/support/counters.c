/* Counter files of a JVM, of libheaptop and of Performance Co-Pilot, at rest and changing. */
#include "fuzz/support/promises.h"
#include "source/jvm/counters/interpreter.h"
#include "source/jvm/counters/jstat.h"
#include "source/jvm/counters/perfdata.h"
#include "source/mmv/mmv.h"
#include "source/published/published.h"
#include "source/source.h"

enum { SAMPLES = 3, PATCHES_A_SAMPLE = 6 };

/* A source that makes sense of raw counters, run as the sampler runs it. */
struct interpretation {
    const struct source_ops *ops;
    void *state;
    struct frame *part;
};

static void interpret(struct interpretation *self, const struct frame *raw, double uptime)
{
    const struct source_context context = {
        .process = &(struct process){.directory = -1},
        .options = &(struct source_options){0},
        .runtime = &(struct runtime){.ops = &program_runtime},
        .uptime = uptime,
        .upstream = raw,
    };
    struct error err;
    if (self->state == NULL) {
        self->ops = interpreter_source.applies(&context) ? &interpreter_source : &published_source;
        self->state = self->ops->open(&context, &err);
    }
    self->part->event_count = 0;
    if (self->state == NULL || !self->ops->sample(self->state, &context, self->part, &err)) {
        check_error(&err);
    }
    require(!(frame_number(self->part, "alloc.rate") < 0));
}

static void finish(struct interpretation *self)
{
    check_frame(self->part);
    if (self->state != NULL) {
        self->ops->close(self->state);
    }
    frame_free(self->part);
}

static void print_as_jstat(const struct frame *raw)
{
    struct buffer out = {0};
    for (size_t i = 0; jstat_option_at(i) != NULL; i++) {
        jstat_add_header(&out, jstat_option_at(i), raw, true);
        jstat_add_row(&out, jstat_option_at(i), raw, true);
    }
    jstat_add_snap(&out, raw, true);
    check_text(buffer_text(&out));
    buffer_free(&out);
}

/* What follows the bytes in use is taken as the changes between samples. */
void fuzz_counters(const uint8_t *bytes, size_t length)
{
    const size_t used = perfdata_used(bytes, length);
    struct cursor patches = cursor_over(bytes, length);
    cursor_take(&patches, used);
    uint8_t *image = memcpy(memory_alloc(length, 1), bytes, length);
    struct perfdata_index index = {0};
    struct frame *raw = frame_new();
    struct interpretation interpretation = {.part = frame_new()};
    struct error err;
    for (int sample = 1; sample <= SAMPLES; sample++) {
        if (perfdata_decode(&index, image, length, &raw->counters, &err) != PERFDATA_READY) {
            check_error(&err);
            break;
        }
        interpret(&interpretation, raw, sample);
        for (int i = 0; i < PATCHES_A_SAMPLE; i++) {
            fuzz_patch(&patches, image, used);
        }
    }
    print_as_jstat(raw);
    finish(&interpretation);
    frame_free(raw);
    perfdata_index_free(&index);
    free(image);
    if (fuzz_choice(bytes, length) % 4 == 0) {
        check_file(bytes, length);
    }
}

void fuzz_mmv(const uint8_t *bytes, size_t length)
{
    struct frame *raw = frame_new();
    struct interpretation interpretation = {.part = frame_new()};
    struct error err;
    if (mmv_decode(bytes, length, 1.7e9, &raw->counters, &err)) {
        interpret(&interpretation, raw, 1);
    } else {
        check_error(&err);
    }
    finish(&interpretation);
    frame_free(raw);
    check_file(bytes, length);
}
