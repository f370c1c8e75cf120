#include "source/rings/rings.h"

#include "base/memory.h"
#include "source/hotspot/hotspot.h"
#include "source/rings/numbering.h"
#include "source/rings/poller.h"
#include "source/rings/ring.h"
#include "source/rings/trim.h"
#include "source/tally.h"

#include <math.h>
#include <stdlib.h>

/* A ring that turns within one frame is read between frames, until it has been calm this long. */
#define FAST_PERIOD 0.005
#define FAST_BUDGET 0.01
#define FAST_LINGER 10.0
#define SETTLING 0.003

enum { MOST_PENDING = 4096, MOST_RINGS = 32, NEXT_RING_OFFSET = WORD_SIZE };

/* A ring for each kind of record, but before JDK 17 the steps' ring has the operations too. */
struct watched_ring {
    struct rings *owner;
    enum record_kind kind;
    struct ring ring;
    size_t given; /* since the last frame */
    bool lost;    /* likewise */
    double lost_from;
    double lost_to;
};

struct rings {
    struct reader reader;
    uint64_t next_id_address;
    struct poller poller;

    /* Under the poller's lock. */
    struct watched_ring watched[RECORD_KIND_LIMIT];
    struct record *pending;
    size_t pending_count;
    size_t pending_capacity;

    struct story story;
    struct numbering numbering;
    struct stop_sums sums;
    struct stop_sums settled_sums; /* from before the operation that is under way */
    bool sampled;
    bool complete; /* every pause since the JVM started has been seen */
    struct tally tally;
    struct joined_pauses joined;
};

static void note_loss(struct watched_ring *watched, double from, double to)
{
    watched->lost_from = watched->lost ? watched->lost_from : from;
    watched->lost_to = to;
    watched->lost = true;
}

static void add_pending(struct watched_ring *watched, const struct record *record)
{
    struct rings *rings = watched->owner;
    if (rings->pending_count == MOST_PENDING) {
        note_loss(watched, record->time, record->time);
        return;
    }
    rings->pending = memory_grow(rings->pending, &rings->pending_capacity, rings->pending_count + 1,
                                 sizeof *rings->pending);
    /* Kept in order of time. Each ring's records are, so few have far to go. */
    size_t at = rings->pending_count++;
    for (; at > 0 && rings->pending[at - 1].time > record->time; at--) {
        rings->pending[at] = rings->pending[at - 1];
    }
    rings->pending[at] = *record;
}

static void take_record(void *context, double time, struct piece text)
{
    struct record record = {.time = time};
    if (record_parse(text, &record)) {
        add_pending(context, &record);
    }
}

static void take_loss(void *context, double from, double to)
{
    struct watched_ring *watched = context;
    note_loss(watched, from, to);
    add_pending(watched, &(struct record){.kind = watched->kind, .time = to, .lost = true});
}

static void read_rings(struct rings *rings, double settled)
{
    /* Operations first: whatever lies inside one that has ended is then in the other rings. */
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        struct watched_ring *watched = &rings->watched[i];
        const struct ring_visitor visitor = {take_record, take_loss, watched};
        watched->given += ring_read(&watched->ring, &rings->reader, settled, &visitor);
    }
}

static void poll_rings(void *context, double uptime)
{
    read_rings(context, uptime - SETTLING);
}

static uint64_t find_heap_ring(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    uint64_t ring = reader_pointer(reader, vm_symbol(vm, "Events::_logs").address);
    for (size_t i = 0; ring != 0 && i < MOST_RINGS; i++) {
        const char *class = vm_class_of(vm, ring);
        if (class != NULL && text_equals(class, "GCHeapLog")) {
            return ring;
        }
        ring = reader_pointer(reader, ring + NEXT_RING_OFFSET);
    }
    return 0;
}

static bool has_one_generation(const struct frame *so_far)
{
    const char *mode = frame_text(so_far, "gc.mode");
    return mode != NULL && text_equals(mode, "single");
}

static enum story_style style_of(const struct frame *so_far)
{
    static const struct {
        const char *collector;
        enum story_style style;
    } styles[] = {
        {"ZGC", STYLE_ZGC}, {"Shenandoah", STYLE_SHENANDOAH}, {"G1", STYLE_G1}, {"CMS", STYLE_CMS}};
    const char *collector = frame_text(so_far, "gc.collector");
    for (size_t i = 0; i < COUNT_OF(styles) && collector != NULL; i++) {
        if (text_equals(collector, styles[i].collector)) {
            const bool split = styles[i].style == STYLE_ZGC && !has_one_generation(so_far);
            return split ? STYLE_GENERATIONAL_ZGC : styles[i].style;
        }
    }
    return STYLE_STOPPING;
}

static bool find_rings(struct rings *rings, const struct vm *vm, enum story_style style)
{
    const uint64_t messages =
        reader_pointer(&rings->reader, vm_symbol(vm, "Events::_messages").address);
    const uint64_t operations =
        reader_pointer(&rings->reader, vm_symbol(vm, "Events::_vm_operations").address);
    const bool has_steps = style == STYLE_SHENANDOAH;
    const uint64_t objects[RECORD_KIND_LIMIT] = {
        [RECORD_OPERATION] = operations != 0 || has_steps ? operations : messages,
        [RECORD_STEP] = has_steps ? messages : 0,
        [RECORD_HEAP] = has_steps ? 0 : find_heap_ring(vm),
    };
    bool found[RECORD_KIND_LIMIT];
    for (enum record_kind kind = 0; kind < RECORD_KIND_LIMIT; kind++) {
        rings->watched[kind] = (struct watched_ring){.owner = rings, .kind = kind};
        found[kind] = ring_open(&rings->watched[kind].ring, &rings->reader, objects[kind],
                                vm_flag(vm, "LogEventsBufferEntries"));
    }
    story_init(&rings->story, style, found[RECORD_HEAP]);
    return found[has_steps ? RECORD_STEP : RECORD_OPERATION];
}

static bool explain_absence(const struct vm *vm, struct error *err)
{
    if (vm_flag(vm, "LogEvents") == 0) {
        error_set(err, "the JVM keeps no events (-XX:-LogEvents)");
    } else {
        error_set(err, "the JVM's event rings were not found in its memory");
    }
    return error_advise(err, "use --attach");
}

static void *open_rings(const struct source_context *context, struct error *err)
{
    const struct hotspot *hotspot = context->state_of(context->sampler, &hotspot_source);
    if (hotspot == NULL) {
        error_set(err, "the JVM's memory is not being read");
        error_advise(err, "see the %s source, or use --attach", hotspot_source.name);
        return NULL;
    }
    const struct vm *vm = hotspot_vm(hotspot);
    if (!vm_has_symbols(vm, err)) {
        return NULL;
    }
    struct rings *rings = memory_alloc(1, sizeof *rings);
    rings->reader = *vm_reader(vm);
    if (!find_rings(rings, vm, style_of(context->so_far))) {
        explain_absence(vm, err);
        free(rings);
        return NULL;
    }
    const char *collector = frame_text(context->so_far, "gc.collector");
    rings->numbering.never_skips = has_one_generation(context->so_far) ||
                                   (collector != NULL && text_equals(collector, "Parallel"));
    rings->next_id_address = vm_symbol(vm, "GCId::_next_id").address;
    rings->sums = rings->settled_sums = (struct stop_sums){NAN, NAN, NAN, NAN, NAN};
    rings->complete = true;
    poller_init(&rings->poller, poll_rings, rings, FAST_PERIOD, FAST_BUDGET);
    return rings;
}

static void close_rings(void *state)
{
    struct rings *rings = state;
    poller_stop(&rings->poller);
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        ring_close(&rings->watched[i].ring);
    }
    tally_free(&rings->tally);
    free(rings->pending);
    free(rings);
}

/* Records from after the counters were read wait for the next frame, so that the two agree. */
static void tell_story(struct rings *rings, double horizon, struct frame *part)
{
    const struct watched_ring *heap = &rings->watched[RECORD_HEAP];
    if (heap->lost) {
        rings->story.heap_known_from = heap->lost_to;
    }
    size_t told = 0;
    for (; told < rings->pending_count && rings->pending[told].time <= horizon; told++) {
        story_add(&rings->story, &rings->pending[told], part);
    }
    for (size_t i = told; i < rings->pending_count; i++) {
        rings->pending[i - told] = rings->pending[i];
    }
    rings->pending_count -= told;
    story_rest(&rings->story, horizon, part);
}

/* Marks what was lost, and returns whether pauses may be among it. */
static bool mark_gaps(struct rings *rings, const struct frame *so_far, struct frame *part)
{
    /* Mostly a ring is overrun by handshakes, and nothing of interest is gone. */
    const double safepoints = frame_number(so_far, "safepoint.count") - rings->sums.safepoints;
    const bool all_seen = safepoints <= (double)rings->story.operations_begun;
    const bool has_steps = rings->story.style == STYLE_SHENANDOAH;
    bool misses_pauses = false;
    struct event gap = event_make(EVENT_GAP, "Events lost", INFINITY, 0);
    double end = 0;
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        const struct watched_ring *watched = &rings->watched[i];
        if (watched->lost && !(i == RECORD_OPERATION && all_seen)) {
            misses_pauses |= !has_steps || i == RECORD_STEP;
            gap.start = fmin(gap.start, round_to_microseconds(watched->lost_from));
            end = fmax(end, watched->lost_to);
        }
    }
    if (rings->sampled && gap.start <= end) {
        gap.duration = round_to_microseconds(end - gap.start);
        text_copy(gap.detail, sizeof gap.detail,
                  "the JVM wrote over them before they were read; --attach loses none");
        frame_add_event(part, &gap);
    }
    return misses_pauses;
}

static void pace_polling(struct rings *rings, const struct source_context *context)
{
    bool turns_fast = false;
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        struct watched_ring *watched = &rings->watched[i];
        /* A first read takes the whole ring, however slowly it turns. */
        turns_fast |= rings->sampled
                          ? watched->lost || 4 * watched->given > 3 * watched->ring.length
                          : watched->lost && context->uptime - watched->lost_to < 1;
        watched->given = 0;
        watched->lost = false;
    }
    if ((turns_fast && !context->options->light) || context->last) {
        poller_run_for(&rings->poller, context->uptime, context->last ? 0 : FAST_LINGER);
    }
}

static void read_and_number(struct rings *rings, double uptime)
{
    const double before = reader_number(&rings->reader, rings->next_id_address, sizeof(uint32_t));
    read_rings(rings, uptime);
    bool steady = before == reader_number(&rings->reader, rings->next_id_address, sizeof(uint32_t));
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        steady &= !rings->watched[i].ring.withholds;
    }
    const bool lost = rings->watched[RECORD_STEP].lost || rings->watched[RECORD_HEAP].lost;
    numbering_apply(&rings->numbering, steady ? before : (double)NAN, lost, &rings->story,
                    rings->pending, rings->pending_count);
}

static void offer_totals(struct rings *rings, bool misses_pauses, const struct frame *so_far,
                         struct frame *part)
{
    static const char why[] = "includes some time around each pause; --attach gives it exactly";
    for (size_t i = 0; i < part->event_count; i++) {
        const double longest = rings->tally.longest_pause;
        tally_add(&rings->tally, &part->events[i]);
        if (trim_is_lacking(&part->events[i])) {
            rings->tally.longest_pause = longest;
        }
    }
    rings->complete &= !misses_pauses;
    const enum tally_coverage partial = misses_pauses ? COVERS_GAP : COVERS_RECENT;
    tally_offer_pauses(&rings->tally, &rings->joined, rings->complete ? COVERS_ALL : partial,
                       so_far, part);
    /* JDK 11's ZGC has no counter of pause time to trim its operations by. */
    if (rings->story.style == STYLE_ZGC && isnan(stop_sums_of(so_far).pause_time)) {
        static const char *const names[] = {"gc.pause.time", "gc.pause.max"};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            scalar_qualify(frame_set(part, names[i], frame_number(part, names[i])),
                           QUALITY_ESTIMATE, why);
        }
    }
}

static void explain_stalls(struct frame *part)
{
    static const char why[] = "ZGC tells of stalls only in its log; use --attach";
    struct table *threads = frame_begin_table(part, "threads");
    table_column(threads, "tid");
    column_qualify(table_column(threads, "stall_time"), QUALITY_ABSENT, why);
    column_qualify(table_column(threads, "stall_count"), QUALITY_ABSENT, why);
    frame_set_absent(part, "stall.time", why);
    frame_set_absent(part, "stall.count", why);
}

static bool sample_rings(void *state, const struct source_context *context, struct frame *part,
                         struct error *err)
{
    (void)err;
    struct rings *rings = state;
    const struct frame *so_far = context->so_far;
    rings->story.operations_begun = rings->story.operations_done = 0;
    poller_lock(&rings->poller);
    read_and_number(rings, context->uptime);
    tell_story(rings, context->last ? (double)INFINITY : context->uptime, part);
    story_note_cause(&rings->story, frame_text(so_far, "gc.cause"), part);
    const bool misses_pauses = mark_gaps(rings, so_far, part);
    pace_polling(rings, context);
    poller_unlock(&rings->poller);

    trim_stops(part, so_far, &rings->settled_sums, rings->story.operations_done);
    offer_totals(rings, misses_pauses, so_far, part);
    frame_set(part, "heap.live", rings->story.heap_after);
    if (!rings->sampled && story_is_zgc(&rings->story)) {
        explain_stalls(part);
    }
    rings->sums = stop_sums_of(so_far);
    if (rings->story.operations_done > 0 || isnan(rings->story.operation.time) || misses_pauses) {
        rings->settled_sums = rings->sums;
    }
    rings->sampled = true;
    return true;
}

const struct source_ops rings_source = {
    .name = "rings",
    .reads = "the JVM's own record of its latest pauses and phases",
    .pace = PACE_DEFERRED,
    .light = true,
    .needs = REQUEST_READ_MEMORY,
    .enabler = "leave out --no-memory",
    .open = open_rings,
    .sample = sample_rings,
    .close = close_rings,
};
