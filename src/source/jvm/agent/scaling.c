#include "source/jvm/agent/scaling.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_FOR_OWN_ACCOUNT = 8,
    /* A claim stays open for so many later ones, which evens out the gaps between samples. */
    OWN_RANGES_KEPT = 16,
    POOL_RANGES_KEPT = 128,
    /* A busy thread settles this often, so that one phase's error does not reach the next. */
    OWN_RANGES_MOST = 48,
    BISECTIONS = 48,
};

/* Chance seldom leaves a longer gap. Bytes beyond it wait for the next sample. */
#define HIGHEST_LEVEL 4.0
/*
 * In intervals. When more than this waits, the JVM is passing threads over: it seeds a new one's
 * first gap with its address, so a pool of short-lived threads may go unsampled for long.
 */
#define LONGEST_GAP 8.0
#define PASSED_OVER_LEVEL 1000.0

struct address_range {
    struct payee payee;
    uint64_t serial;
    struct pool *pool;
    double bytes;
    double level; /* how many times `bytes` has been paid */
};

struct address_ranges {
    struct address_range *items;
    size_t count;
    size_t capacity;
};

struct pool {
    double charged;               /* to all of its threads */
    struct address_ranges ranges; /* of those with no account of their own */
};

struct account {
    uint64_t serial;
    struct pool *pool;
    uint32_t samples;
    bool is_own;
    double allocated;
    double charged;
    struct address_ranges ranges; /* only while it is its own */
};

struct scaling {
    const struct agent_sampling *shared;
    struct scaling_output output;
    uint64_t dropped;
    struct pool pools[AGENT_POOLS];
    size_t own_count;
    struct account *own[AGENT_COUNTED_THREADS];
    struct account accounts[AGENT_COUNTED_THREADS];
};

struct scaling *scaling_new(const struct agent_sampling *shared, struct scaling_output output)
{
    struct scaling *scaling = memory_alloc(1, sizeof *scaling);
    scaling->shared = shared;
    scaling->output = output;
    return scaling;
}

void scaling_free(struct scaling *scaling)
{
    for (size_t i = 0; i < scaling->own_count; i++) {
        free(scaling->own[i]->ranges.items);
    }
    for (size_t i = 0; i < AGENT_POOLS; i++) {
        free(scaling->pools[i].ranges.items);
    }
    free(scaling);
}

static void append(struct address_ranges *ranges, const struct address_range *known_range)
{
    *ARRAY_ADD(ranges->items, ranges->count, ranges->capacity) = *known_range;
}

static void keep_latest(struct address_ranges *ranges, size_t count)
{
    if (ranges->count > count) {
        memmove(ranges->items, ranges->items + ranges->count - count,
                count * sizeof *ranges->items);
        ranges->count = count;
    }
}

static void pay(struct scaling *scaling, const struct address_range *known_range, double bytes)
{
    struct account *account = &scaling->accounts[known_range->serial % AGENT_COUNTED_THREADS];
    account->charged += account->serial == known_range->serial ? bytes : 0;
    known_range->pool->charged += bytes;
    scaling->output.charge(scaling->output.context, &known_range->payee, bytes);
}

static double cost_of_level(const struct address_ranges *ranges, double level)
{
    double cost = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const struct address_range *known_range = &ranges->items[i];
        cost += level > known_range->level ? (level - known_range->level) * known_range->bytes : 0;
    }
    return cost;
}

/* Raises the least paid claims to the level that `owed` buys. Returns what is left of it. */
static double pay_out(struct scaling *scaling, struct address_ranges *ranges, double owed,
                      double highest)
{
    if (owed < 1) {
        return 0;
    }
    double level = 0;
    for (int i = 1; i <= BISECTIONS; i++) {
        const double higher = level + ldexp(highest, -i);
        level = cost_of_level(ranges, higher) <= owed ? higher : level;
    }
    for (size_t i = 0; i < ranges->count; i++) {
        struct address_range *known_range = &ranges->items[i];
        if (known_range->level < level) {
            const double bytes = (level - known_range->level) * known_range->bytes;
            pay(scaling, known_range, bytes);
            known_range->level = level;
            owed -= bytes;
        }
    }
    return owed;
}

static void settle_own(struct scaling *scaling, struct account *account)
{
    pay_out(scaling, &account->ranges, account->allocated - account->charged, HIGHEST_LEVEL);
    keep_latest(&account->ranges, OWN_RANGES_KEPT);
}

static void open_own(struct scaling *scaling, struct account *account)
{
    account->is_own = true;
    scaling->own[scaling->own_count++] = account;
    struct address_ranges *common = &account->pool->ranges;
    size_t kept = 0;
    for (size_t i = 0; i < common->count; i++) {
        if (common->items[i].serial == account->serial) {
            append(&account->ranges, &common->items[i]);
        } else {
            common->items[kept++] = common->items[i];
        }
    }
    common->count = kept;
}

/* What it is still owed goes to its pool. */
static void close_own(struct scaling *scaling, size_t index)
{
    struct account *account = scaling->own[index];
    scaling->own[index] = scaling->own[--scaling->own_count];
    free(account->ranges.items);
    *account = (struct account){
        .serial = account->serial, .pool = account->pool, .charged = account->charged};
}

static struct account *account_of(struct scaling *scaling, const struct agent_sample *sample)
{
    const uint64_t serial = sample->serial;
    struct account *account = &scaling->accounts[serial % AGENT_COUNTED_THREADS];
    if (account->serial == serial) {
        return account;
    }
    for (size_t i = 0; account->is_own; i++) {
        if (scaling->own[i] == account) {
            settle_own(scaling, account);
            close_own(scaling, i);
        }
    }
    *account =
        (struct account){.serial = serial, .pool = &scaling->pools[sample->pool % AGENT_POOLS]};
    return account;
}

void scaling_add(struct scaling *scaling, const struct agent_sample *sample, struct payee payee)
{
    if (sample->serial == 0) {
        scaling->output.charge(scaling->output.context, &payee, sample->weight);
        return;
    }
    struct account *account = account_of(scaling, sample);
    const double certain = fmin(payee.size, sample->weight);
    const struct address_range known_range = {.payee = payee,
                                              .serial = sample->serial,
                                              .pool = account->pool,
                                              .bytes = sample->weight - certain};
    pay(scaling, &known_range, certain);
    account->allocated = (double)sample->allocated;
    if (!account->is_own && ++account->samples >= SAMPLES_FOR_OWN_ACCOUNT) {
        open_own(scaling, account);
    }
    append(account->is_own ? &account->ranges : &account->pool->ranges, &known_range);
    if (account->ranges.count >= OWN_RANGES_MOST) {
        settle_own(scaling, account);
    }
}

/* Returns whether the thread still runs. */
static bool read_count(const struct scaling *scaling, struct account *account)
{
    const struct agent_thread *thread =
        &scaling->shared->threads[account->serial % AGENT_COUNTED_THREADS];
    /* In this order: an ended thread's count is final, and a new one's follows its serial. */
    const bool has_ended = thread->has_ended != 0;
    const double allocated = (double)thread->allocated;
    if (thread->serial != account->serial) {
        return false;
    }
    account->allocated = fmax(account->allocated, allocated);
    return !has_ended;
}

/* While samples are dropped, more is owed than those that remain stand for. */
static void settle_pool(struct scaling *scaling, struct pool *pool, double allocated, bool drops)
{
    const double longest_gap = LONGEST_GAP * scaling->shared->interval;
    double left =
        pay_out(scaling, &pool->ranges, allocated - pool->charged, drops ? 1 : HIGHEST_LEVEL);
    if (left > longest_gap && !drops) {
        left = pay_out(scaling, &pool->ranges, left, PASSED_OVER_LEVEL);
    }
    if (left > longest_gap) {
        pool->charged += left;
        scaling->output.write_off(scaling->output.context, drops, left);
    }
    keep_latest(&pool->ranges, POOL_RANGES_KEPT);
}

void scaling_settle(struct scaling *scaling)
{
    /* Before the threads' own counts, so that a pool's other threads get none of their bytes. */
    double allocated[AGENT_POOLS];
    for (size_t i = 0; i < AGENT_POOLS; i++) {
        allocated[i] = (double)scaling->shared->pools[i];
    }
    for (size_t i = scaling->own_count; i-- > 0;) {
        struct account *account = scaling->own[i];
        const bool runs = read_count(scaling, account);
        settle_own(scaling, account);
        if (runs) {
            allocated[account->pool - scaling->pools] -= account->allocated - account->charged;
        } else {
            close_own(scaling, i);
        }
    }
    const uint64_t dropped = scaling->shared->dropped;
    for (size_t i = 0; i < AGENT_POOLS; i++) {
        settle_pool(scaling, &scaling->pools[i], allocated[i], dropped != scaling->dropped);
    }
    scaling->dropped = dropped;
}

static void move_sites(struct address_ranges *ranges, const uint32_t *moves)
{
    for (size_t i = 0; i < ranges->count; i++) {
        ranges->items[i].payee.site = moves[ranges->items[i].payee.site];
    }
}

void scaling_move_sites(struct scaling *scaling, const uint32_t *moves)
{
    for (size_t i = 0; i < AGENT_POOLS; i++) {
        move_sites(&scaling->pools[i].ranges, moves);
    }
    for (size_t i = 0; i < scaling->own_count; i++) {
        move_sites(&scaling->own[i]->ranges, moves);
    }
}
