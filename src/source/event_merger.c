#include "source/event_merger.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HOLD_BACK 0.3
/* A pause this brief may be placed this far off, anywhere in the safepoint around it. */
#define BRIEF_PAUSE 0.001
#define BRIEF_PAUSE_SLACK 0.025
#define CLOCK_SLACK 0.003 /* how far the clocks of two sources may differ */
/* What is left of a sum of waits is noise when it is less than this share of it. */
#define LEAST_REMAINDER 0.1

enum { REMEMBERED = 4096, MOST_HELD = FRAME_MAX_EVENTS, RANK_BITS = 32 };

/* Enough of an event to know it again, long after it was delivered. */
struct account {
    enum event_kind kind;
    enum generation generation;
    bool exact;
    bool vague; /* its name is a choice, as in "Remark or Cleanup" */
    bool delivered;
    bool claimed;   /* a polled count has been lowered for it */
    uint32_t ranks; /* a bit for each source that has told of it */
    uint32_t name;
    uint32_t thread;
    double start;
    double end;
    double duration;
    double count;
    double to_safepoint;
    double due; /* the same for all that came in one frame */
    uint64_t serial;
};

struct held_event {
    struct event event;
    uint64_t serial;
    size_t rank;
    double due;
    bool replaced;
};

struct event_merger {
    struct account accounts[REMEMBERED]; /* a ring, indexed by serial */
    uint64_t next_serial;
    struct held_event *held;
    size_t held_count;
    size_t held_capacity;
    struct event overflow; /* a gap, once there was no room to hold an event */
};

struct event_merger *event_merger_new(void)
{
    return memory_alloc(1, sizeof(struct event_merger));
}

void event_merger_free(struct event_merger *merger)
{
    if (merger != NULL) {
        free(merger->held);
        free(merger);
    }
}

static uint32_t hash_until(const char *text, char stop)
{
    uint32_t hash = 2166136261U;
    for (; *text != '\0' && *text != stop; text++) {
        hash = *text == ' ' ? hash : (hash ^ (uint8_t)*text) * 16777619U;
    }
    return hash;
}

static struct account account_of(const struct event *event, size_t rank)
{
    return (struct account){
        .kind = event->kind,
        .generation = event->generation,
        .exact = event->exact,
        .vague = strstr(event->name, " or ") != NULL,
        .ranks = 1U << (rank % RANK_BITS),
        .name = hash_until(event->name, '('),
        .thread = hash_until(event->thread, '\0'),
        .start = event->start,
        .end = event_end(event),
        .duration = event->duration,
        .count = isnan(event->count) ? 1 : event->count,
        .to_safepoint = fmax(event->to_safepoint, 0),
    };
}

static size_t account_count(const struct event_merger *merger)
{
    return merger->next_serial < REMEMBERED ? (size_t)merger->next_serial : REMEMBERED;
}

/* Negative when the two lie apart. */
static double overlap(const struct account *a, const struct account *b)
{
    return (a->end < b->end ? a->end : b->end) - (a->start > b->start ? a->start : b->start);
}

static bool is_concurrent(enum event_kind kind)
{
    return kind == EVENT_PHASE || kind == EVENT_CYCLE;
}

/* A failed young collection may lie inside the full one that follows from it. */
static bool are_young_and_full(const struct account *a, const struct account *b)
{
    return (a->generation == GENERATION_YOUNG && b->generation == GENERATION_GLOBAL) ||
           (b->generation == GENERATION_YOUNG && a->generation == GENERATION_GLOBAL);
}

/* Whether two different sources could be telling of the same thing. */
static bool comparable(const struct account *a, const struct account *b)
{
    const bool generations_clash = a->generation != b->generation &&
                                   a->generation != GENERATION_NONE &&
                                   b->generation != GENERATION_NONE;
    return a->kind == b->kind && (a->ranks & b->ranks) == 0 && a->thread == b->thread &&
           !(is_concurrent(a->kind) ? generations_clash : are_young_and_full(a, b)) &&
           overlap(a, b) >= -CLOCK_SLACK;
}

/* How unlike two exact accounts are, in seconds; INFINITY when they are of different events. */
static double distance(const struct account *a, const struct account *b)
{
    const double longer = fmax(a->duration, b->duration);
    const double apart = fabs(a->end - b->end) + 2 * fabs(a->duration - b->duration);
    const double shorter = fmin(a->end - a->start, b->end - b->start);
    if (a->name == b->name) {
        return overlap(a, b) + CLOCK_SLACK >= shorter / 2 ? apart : INFINITY;
    }
    /* Phases nest, so only the name tells them apart. Stops and cycles do not. */
    const bool alike = fmin(a->duration, b->duration) < BRIEF_PAUSE
                           ? longer < CLOCK_SLACK
                           : fabs(a->duration - b->duration) <= longer / 2 &&
                                 overlap(a, b) + CLOCK_SLACK >= longer / 2;
    /* One account of a pause may also hold the wait for threads to stop, however long. */
    const bool inside = a->kind == EVENT_PAUSE && overlap(a, b) > shorter / 2;
    return a->kind != EVENT_PHASE && (alike || inside) ? apart + 2 * CLOCK_SLACK : INFINITY;
}

static bool are_one_brief_pause(const struct account *a, const struct account *b)
{
    return a->kind == EVENT_PAUSE && b->kind == EVENT_PAUSE &&
           (a->name == b->name || a->vague || b->vague) && a->generation == b->generation &&
           (a->ranks & b->ranks) == 0 && fmin(a->duration, b->duration) < BRIEF_PAUSE &&
           -overlap(a, b) < BRIEF_PAUSE_SLACK + fmax(a->to_safepoint, b->to_safepoint);
}

static struct account *find_twin(struct event_merger *merger, const struct account *account)
{
    struct account *twin = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < account_count(merger); i++) {
        struct account *other = &merger->accounts[i];
        double apart =
            other->exact && comparable(account, other) ? distance(account, other) : INFINITY;
        if (other->exact && are_one_brief_pause(account, other)) {
            apart = fmin(apart, fabs(account->end - other->end) + CLOCK_SLACK);
        }
        if (apart < least) {
            least = apart;
            twin = other;
        }
    }
    return twin;
}

static void fill_number(double *number, double other)
{
    *number = isnan(*number) ? other : *number;
}

static void fill_text(char *text, size_t size, const char *other)
{
    if (text[0] == '\0') {
        text_copy(text, size, other);
    }
}

/* Gives `event` whatever it lacks and `other` knows. */
static void fill_from(struct event *event, const struct event *other)
{
    fill_number(&event->cycle, other->cycle);
    fill_number(&event->to_safepoint, other->to_safepoint);
    fill_number(&event->heap_before, other->heap_before);
    fill_number(&event->heap_after, other->heap_after);
    fill_text(event->cause, sizeof event->cause, other->cause);
    fill_text(event->detail, sizeof event->detail, other->detail);
    if (event->generation == GENERATION_NONE) {
        event->generation = other->generation;
    }
}

/* NULL once it has left. */
static struct held_event *find_held(struct event_merger *merger, uint64_t serial)
{
    for (size_t i = merger->held_count; i-- > 0;) {
        if (merger->held[i].serial == serial) {
            return &merger->held[i];
        }
    }
    return NULL;
}

static void merge_into(struct held_event *held, const struct event *event, size_t rank)
{
    if (rank < held->rank) {
        fill_from(&held->event, event);
        return;
    }
    const struct event earlier = held->event;
    held->event = *event;
    held->rank = rank;
    fill_from(&held->event, &earlier);
}

/* A polled cycle or phase lags by up to a frame at both ends, so any overlap will do for it. */
static bool stands_for(const struct account *polled, const struct account *exact)
{
    const double shorter = fmin(polled->end - polled->start, exact->end - exact->start);
    return comparable(polled, exact) &&
           (is_concurrent(polled->kind) || overlap(polled, exact) + CLOCK_SLACK >= shorter / 2);
}

/* An exact account that comes after its polled one has gone out would count the event twice. */
static bool comes_too_late(struct event_merger *merger, const struct account *account)
{
    if (account->kind == EVENT_PHASE || account->kind == EVENT_PACING) {
        return false;
    }
    for (size_t i = 0; i < account_count(merger); i++) {
        struct account *other = &merger->accounts[i];
        if (!other->exact && other->delivered && other->count >= 1 && stands_for(other, account)) {
            other->count--;
            return true;
        }
    }
    return false;
}

static bool is_mergeable(enum event_kind kind)
{
    return kind == EVENT_PAUSE || kind == EVENT_PHASE || kind == EVENT_CYCLE ||
           kind == EVENT_SAFEPOINT || kind == EVENT_PACING || kind == EVENT_STALL;
}

void event_merger_add(struct event_merger *merger, const struct event *event, size_t rank,
                      double uptime)
{
    struct account account = account_of(event, rank);
    if (event->exact && is_mergeable(event->kind)) {
        struct account *twin = find_twin(merger, &account);
        if (twin != NULL) {
            twin->ranks |= account.ranks;
            struct held_event *held = find_held(merger, twin->serial);
            if (held != NULL) {
                merge_into(held, event, rank);
            }
            return;
        }
        if (comes_too_late(merger, &account)) {
            return;
        }
    }
    if (merger->held_count == MOST_HELD) {
        merger->overflow = merger->overflow.kind == EVENT_GAP ? merger->overflow : *event;
        event_drop_into(&merger->overflow, event);
        return;
    }
    account.serial = merger->next_serial++;
    account.due = is_mergeable(event->kind) ? uptime + HOLD_BACK : uptime;
    merger->accounts[account.serial % REMEMBERED] = account;
    merger->held = memory_grow(merger->held, &merger->held_capacity, merger->held_count + 1,
                               sizeof *merger->held);
    merger->held[merger->held_count++] = (struct held_event){
        .event = *event,
        .serial = account.serial,
        .rank = rank,
        .due = account.due,
    };
}

/* A polled cycle or phase is dropped for any exact one in its time, and may tell that its cause. */
static bool has_exact_account(struct event_merger *merger, const struct held_event *polled)
{
    const struct account account = account_of(&polled->event, polled->rank);
    bool found = false;
    for (size_t i = 0; i < account_count(merger); i++) {
        const struct account *other = &merger->accounts[i];
        if (other->exact && stands_for(&account, other)) {
            struct held_event *held = find_held(merger, other->serial);
            if (held != NULL && account.kind == EVENT_CYCLE) {
                fill_text(held->event.cause, sizeof held->event.cause, polled->event.cause);
            }
            found = true;
        }
    }
    return found;
}

/* How sure a polled account must be that an exact stop is one of those it counts. */
enum claim { CLAIM_BY_NAME, CLAIM_BY_TIME, CLAIM_BY_FRAME };

/* Sources are read in turn, so a stop may be told a frame before or after it is counted. */
static bool may_be_of_its_frame(const struct account *polled, const struct account *exact)
{
    if (exact->due == polled->due) {
        return true;
    }
    const bool fits =
        exact->due < polled->due
            ? exact->due - HOLD_BACK >= polled->start - CLOCK_SLACK
            : exact->start - exact->to_safepoint <= polled->due - HOLD_BACK + CLOCK_SLACK;
    return fits && overlap(polled, exact) > -HOLD_BACK;
}

static bool may_claim(const struct account *polled, const struct account *exact, enum claim claim)
{
    if (!exact->exact || exact->claimed || exact->kind != polled->kind ||
        are_young_and_full(polled, exact)) {
        return false;
    }
    /*
     * Sums that overlap may have taken one another's stops, and left those of the same frame. And a
     * stop that only touches the sum may have been counted just as it ended.
     */
    if (claim == CLAIM_BY_FRAME) {
        return ((exact->ranks & polled->ranks) == 0 && may_be_of_its_frame(polled, exact)) ||
               comparable(polled, exact);
    }
    return (claim == CLAIM_BY_TIME || exact->name == polled->name) && stands_for(polled, exact);
}

/* The stop that lies furthest inside the polled account, of those that it may claim. */
static struct account *find_claimable(struct event_merger *merger, const struct account *polled,
                                      enum claim claim)
{
    struct account *best = NULL;
    double most = -INFINITY;
    for (size_t i = 0; i < account_count(merger); i++) {
        struct account *other = &merger->accounts[i];
        const double inside = overlap(polled, other) - (other->end - other->start);
        if (inside > most && may_claim(polled, other, claim)) {
            most = inside;
            best = other;
        }
    }
    return best;
}

/* Takes the exact stops out of a polled count and sum. */
static void claim_exact(struct event_merger *merger, struct held_event *held, enum claim claim)
{
    struct event *event = &held->event;
    struct account polled = account_of(event, held->rank);
    polled.due = held->due;
    struct account *exact = NULL;
    double count = polled.count;
    while (count >= 1 && (exact = find_claimable(merger, &polled, claim)) != NULL) {
        count--;
        exact->claimed = true;
        struct held_event *twin = find_held(merger, exact->serial);
        /* The counters' cause is the latest collection's, which a remark pause is no part of. */
        if (twin != NULL && isnan(event->span) && claim == CLAIM_BY_NAME &&
            twin->event.generation != GENERATION_NONE) {
            fill_text(twin->event.cause, sizeof twin->event.cause, event->cause);
        }
        event->duration = fmax(0, round_to_microseconds(event->duration - exact->duration));
    }
    event->count = count < polled.count ? count : event->count;
    held->replaced = count < 1;
}

/*
 * A log sums a thread's pacing over a whole cycle, while polling places it in time. So the polled
 * accounts stay, and the sum keeps only what they missed. False when that is nothing.
 */
static bool subtract_polled_pacing(const struct event_merger *merger, struct event *event,
                                   size_t rank)
{
    const struct account sum = account_of(event, rank);
    double left = sum.duration;
    for (size_t i = 0; i < account_count(merger); i++) {
        const struct account *other = &merger->accounts[i];
        if (!other->exact && comparable(&sum, other) && other->end > other->start) {
            left -= other->duration * fmax(0, overlap(&sum, other)) / (other->end - other->start);
        }
    }
    event->duration = round_to_microseconds(left);
    return left >= LEAST_REMAINDER * sum.duration;
}

static bool is_polled_stop(const struct event *event)
{
    return !event->exact && (event->kind == EVENT_PAUSE || event->kind == EVENT_SAFEPOINT);
}

static void claim_for_due(struct event_merger *merger, double uptime, bool sums, enum claim claim)
{
    for (size_t i = 0; i < merger->held_count; i++) {
        struct held_event *held = &merger->held[i];
        if (held->due <= uptime && !held->replaced && is_polled_stop(&held->event) &&
            sums == !isnan(held->event.span)) {
            claim_exact(merger, held, claim);
        }
    }
}

/* NaN when no polled stop is due later. */
static double next_due(const struct event_merger *merger, double after)
{
    double next = NAN;
    for (size_t i = 0; i < merger->held_count; i++) {
        const struct held_event *held = &merger->held[i];
        next = held->due > after && is_polled_stop(&held->event) ? fmin(next, held->due) : next;
    }
    return next;
}

/* The surest claims come first. */
static void settle_stops(struct event_merger *merger, double uptime)
{
    claim_for_due(merger, uptime, false, CLAIM_BY_NAME);
    claim_for_due(merger, uptime, false, CLAIM_BY_TIME);
    /* A frame at a time, or the next one's sums would take stops that this one has yet to claim. */
    double due = next_due(merger, -INFINITY);
    while (due <= uptime) {
        claim_for_due(merger, due, true, CLAIM_BY_NAME);
        claim_for_due(merger, due, true, CLAIM_BY_TIME);
        claim_for_due(merger, due, true, CLAIM_BY_FRAME);
        claim_for_due(merger, due, false, CLAIM_BY_FRAME);
        due = next_due(merger, due);
    }
}

static void settle(struct event_merger *merger, struct held_event *held)
{
    struct event *event = &held->event;
    if (event->kind == EVENT_PACING) {
        held->replaced = event->exact && !subtract_polled_pacing(merger, event, held->rank);
    } else if (!event->exact && is_mergeable(event->kind) && !is_polled_stop(event)) {
        held->replaced = has_exact_account(merger, held);
    }
    struct account *account = &merger->accounts[held->serial % REMEMBERED];
    if (!held->replaced && account->serial == held->serial) {
        account->delivered = true;
        account->count = isnan(event->count) ? 1 : event->count;
    }
}

static int compare_starts(const void *left, const void *right)
{
    const struct held_event *a = left;
    const struct held_event *b = right;
    if (a->event.start < b->event.start || a->event.start > b->event.start) {
        return a->event.start < b->event.start ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void event_merger_release(struct event_merger *merger, double uptime, struct frame *frame)
{
    if (merger->held_count == 0) {
        return;
    }
    /* All are settled before any leaves, as a polled account may still add to an exact one. */
    settle_stops(merger, uptime);
    for (size_t i = 0; i < merger->held_count; i++) {
        if (merger->held[i].due <= uptime) {
            settle(merger, &merger->held[i]);
        }
    }
    qsort(merger->held, merger->held_count, sizeof *merger->held, compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < merger->held_count; i++) {
        const struct held_event *held = &merger->held[i];
        if (held->due > uptime) {
            merger->held[kept++] = *held;
        } else if (!held->replaced) {
            frame_add_event(frame, &held->event);
        }
    }
    merger->held_count = kept;
    if (merger->overflow.kind == EVENT_GAP) {
        frame_add_event(frame, &merger->overflow);
        merger->overflow = (struct event){0};
    }
}
