/* The phase of a collection, and a ring of those that have ended. */
#include "publish/heaptop.h"

#include "base/published_format.h"
#include "publish/image.h"
#include "publish/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

struct span {
    bool open;
    enum published_kind kind;
    int64_t cycle;
    int64_t start;
    char name[64];
};

static struct span phase;
static struct span whole_cycle;
static uint64_t event_count;
static char *ring[PUBLISHED_EVENTS];
static char *phase_name;
static int64_t *cycle_number;
static int64_t *pause_count;
static int64_t *pause_time;

static int64_t nanoseconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void end_span(struct span *span, int64_t now)
{
    if (!span->open) {
        return;
    }
    span->open = false;
    const size_t place = event_count % PUBLISHED_EVENTS;
    char body[HEAPTOP_MAX_TEXT];
    if (ring[place] == NULL) {
        snprintf(body, sizeof body, PUBLISHED_EVENT "%zu", place);
        ring[place] = ht_image_add_text(body);
    }
    snprintf(body, sizeof body, "%" PRIu64 " %d %" PRId64 " %" PRId64 " %" PRId64 " %s",
             ++event_count, span->kind, span->cycle, span->start, now - span->start, span->name);
    char text[HEAPTOP_MAX_TEXT + 1];
    snprintf(text, sizeof text, "%" PRIu32 " %s", published_format_checksum(body), body);
    ht_image_store_text(ring[place], text);
    if (span->kind == PUBLISHED_PAUSE && pause_count != NULL && pause_time != NULL) {
        ht_image_store(pause_count, *pause_count + 1);
        ht_image_store(pause_time, *pause_time + now - span->start);
    }
}

static void begin_span(struct span *span, enum published_kind kind, const char *name, int64_t cycle,
                       int64_t now)
{
    *span = (struct span){.open = true, .kind = kind, .cycle = cycle, .start = now};
    /* The reader would turn other bytes into '?', and the checksum would no longer hold. */
    for (size_t i = 0; i + 1 < sizeof span->name && name[i] != '\0'; i++) {
        span->name[i] = (char)(name[i] >= ' ' && name[i] <= '~' ? name[i] : '?');
    }
}

/* With a NULL name, nothing follows. */
static void move_on(enum published_kind kind, const char *name, int64_t cycle)
{
    ht_lifecycle_prepare();
    const int64_t now = nanoseconds_now();
    ht_image_lock();
    if (phase_name == NULL) {
        phase_name = ht_image_text("gc.phase");
        pause_count = ht_image_cell("gc.pause.count", HEAPTOP_COUNT, CELL_TOTAL);
        pause_time = ht_image_cell("gc.pause.time", HEAPTOP_NANOSECONDS, CELL_TOTAL);
    }
    end_span(&phase, now);
    if (name == NULL || cycle != whole_cycle.cycle) {
        end_span(&whole_cycle, now);
    }
    ht_image_store_text(phase_name, name != NULL ? name : "idle");
    if (name != NULL) {
        cycle_number = cycle_number != NULL ? cycle_number
                                            : ht_image_cell("gc.cycle", HEAPTOP_COUNT, CELL_BITS);
        ht_image_store(cycle_number, cycle);
        begin_span(&phase, kind, name, cycle, now);
        if (!whole_cycle.open) {
            begin_span(&whole_cycle, PUBLISHED_CYCLE, "Cycle", cycle, now);
        }
    }
    ht_image_unlock();
}

/* Switched off, it still ends what was begun, so that no phase spans the time off. */
static void change_phase(enum published_kind kind, const char *name, int64_t cycle)
{
    if (ht_lifecycle_is_enabled()) {
        move_on(kind, name, cycle);
    } else if (__atomic_load_n(&whole_cycle.open, __ATOMIC_RELAXED)) {
        move_on(kind, NULL, 0);
    }
}

void heaptop_phase(const char *name, int64_t cycle)
{
    change_phase(PUBLISHED_PHASE, name, cycle);
}

void heaptop_pause(const char *name, int64_t cycle)
{
    change_phase(PUBLISHED_PAUSE, name, cycle);
}

void heaptop_idle(void)
{
    change_phase(PUBLISHED_PHASE, NULL, 0);
}

void ht_phases_restart(void)
{
    phase.open = false;
    whole_cycle.open = false;
    ht_image_store(pause_count, 0);
    ht_image_store(pause_time, 0);
    ht_image_store_text(phase_name, "idle");
    for (size_t place = 0; place < PUBLISHED_EVENTS; place++) {
        ht_image_store_text(ring[place], "");
    }
}
