#include "source/jvm/agent/profile.h"

#include "base/memory.h"
#include "source/jvm/agent/naming.h"
#include "source/jvm/agent/scaling.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define DROPPED "[dropped]"
#define UNSAMPLED "[unsampled]"
#define RATE_WINDOW 4.75
#define GREATEST_WEIGHT 1e12

enum { SHORTCUTS = 1 << 14, MAX_SITES = 1 << 14 };
/* With this many, chance alone is about 5%. */
enum { SAMPLES_TO_CHECK = 400 };
/* The JVM's own hidden threads are not counted, and allocate next to nothing. */
enum { NEGLIGIBLE_ONE_IN = 100 };

static const struct site_limits kept_limits = {.sites = MAX_SITES - 2, .text = 16 << 20};
static const struct site_limits thinned_limits = {.sites = MAX_SITES / 4, .text = 6 << 20};
static const struct site_limits table_limits = {.sites = PROFILE_WHOLE_ROWS, .text = 1 << 20};

/* Spares a sample that was seen before the spelling of its stack. */
struct shortcut {
    uint64_t hash; /* 0 for none */
    uint32_t site;
};

struct tracked_sample {
    uint64_t ready; /* its ticket + 1 */
    uint32_t site;
    float bytes;
    float objects;
};

struct profile {
    struct agent_sampling *shared;
    uint64_t read;
    uint64_t untracked;
    uint64_t unscaled;
    struct amount dropped;
    struct amount since_check; /* all that was charged since the first check */
    double allocated_at_check; /* NaN before it */
    size_t period;
    double period_starts[SITE_PERIODS]; /* NaN before the first round */
    struct site_book book;
    struct site_book folded;
    struct naming naming;
    struct scaling *scaling;
    uint32_t moves[MAX_SITES];
    struct shortcut shortcuts[SHORTCUTS];
    struct tracked_sample tracked[AGENT_MAX_TRACKED];
};

static void charge_bytes(void *context, const struct payee *payee, double bytes);
static void write_off(void *context, bool was_dropped, double bytes);

struct profile *profile_new(struct agent_sampling *shared, double time)
{
    struct profile *profile = memory_alloc(1, sizeof *profile);
    profile->shared = shared;
    profile->scaling =
        scaling_new(shared, (struct scaling_output){profile, charge_bytes, write_off});
    profile->allocated_at_check = NAN;
    for (size_t i = 0; i < SITE_PERIODS; i++) {
        profile->period_starts[i] = i == 0 ? time : (double)NAN;
    }
    return profile;
}

void profile_free(struct profile *profile)
{
    scaling_free(profile->scaling);
    site_book_free(&profile->book);
    site_book_free(&profile->folded);
    free(profile);
}

static void count_live(struct profile *profile)
{
    for (size_t i = 0; i < profile->book.keys.count; i++) {
        profile->book.sites[i].live = (struct amount){0};
    }
    for (size_t i = 0; i < AGENT_MAX_TRACKED; i++) {
        const struct tracked_sample *sample = &profile->tracked[i];
        if (sample->ready != 0 && sample->ready == profile->shared->tracked[i]) {
            amount_add(&profile->book.sites[sample->site].live,
                       (struct amount){sample->bytes, sample->objects, 1});
        }
    }
}

static void thin_out(struct profile *profile)
{
    count_live(profile);
    site_book_fold(&profile->book, &profile->folded, thinned_limits, profile->moves);
    const struct site_book old = profile->book;
    profile->book = profile->folded;
    profile->folded = old;
    for (size_t i = 0; i < AGENT_MAX_TRACKED; i++) {
        profile->tracked[i].site = profile->moves[profile->tracked[i].site];
    }
    scaling_move_sites(profile->scaling, profile->moves);
    memset(profile->shortcuts, 0, sizeof profile->shortcuts);
}

static uint64_t hash_of_sample(const struct agent_sample *sample)
{
    uint64_t hash = sample->depth;
    for (size_t at = offsetof(struct agent_sample, signature); at < sizeof *sample;
         at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)sample + at, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    return hash;
}

static uint32_t add_site(struct profile *profile, struct site_names names)
{
    if (site_book_exceeds(&profile->book, kept_limits)) {
        thin_out(profile);
    }
    return site_book_add(&profile->book, names);
}

static uint32_t site_of(struct profile *profile, const struct agent_sample *sample)
{
    const uint64_t hash = hash_of_sample(sample);
    struct shortcut *shortcut = &profile->shortcuts[hash % SHORTCUTS];
    if (hash == 0 || shortcut->hash != hash) {
        const uint32_t site =
            add_site(profile, naming_of_sample(&profile->naming, sample, profile->shared->names));
        *shortcut = (struct shortcut){.hash = hash, .site = site};
    }
    return shortcut->site;
}

static void charge(struct profile *profile, uint32_t index, struct amount amount)
{
    struct site *site = &profile->book.sites[index];
    amount_add(&site->total, amount);
    amount_add(&profile->since_check, amount);
    site->recent_bytes[profile->period] += (float)amount.bytes;
    site->recent_samples[profile->period] += (float)amount.samples;
}

static void charge_to_name(struct profile *profile, const char *name, struct amount amount)
{
    charge(profile, add_site(profile, (struct site_names){name, "", name, name}), amount);
}

static void write_off(void *context, bool was_dropped, double bytes)
{
    charge_to_name(context, was_dropped ? DROPPED : UNSAMPLED, (struct amount){.bytes = bytes});
}

static void charge_bytes(void *context, const struct payee *payee, double bytes)
{
    struct profile *profile = context;
    const double objects = bytes / payee->size;
    charge(profile, payee->site, (struct amount){.bytes = bytes, .objects = objects});
    if (payee->tracked < AGENT_MAX_TRACKED &&
        profile->tracked[payee->tracked].ready == payee->ready) {
        profile->tracked[payee->tracked].bytes += (float)bytes;
        profile->tracked[payee->tracked].objects += (float)objects;
    }
}

static void take_sample(struct profile *profile, const struct agent_sample *sample, uint64_t ready)
{
    if (sample->size == 0 || !(sample->weight >= 1 && sample->weight <= GREATEST_WEIGHT)) {
        return;
    }
    const uint32_t site = site_of(profile, sample);
    charge(profile, site, (struct amount){.samples = 1});
    if (sample->tracked < AGENT_MAX_TRACKED) {
        profile->tracked[sample->tracked] = (struct tracked_sample){.ready = ready, .site = site};
    } else {
        profile->untracked++;
    }
    profile->unscaled += sample->serial == 0;
    scaling_add(profile->scaling, sample,
                (struct payee){site, sample->tracked, ready, (double)sample->size});
}

void profile_drain(struct profile *profile)
{
    for (size_t taken = 0; taken < AGENT_RING_SIZE; taken++) {
        const struct agent_sample *slot = &profile->shared->ring[profile->read % AGENT_RING_SIZE];
        if (slot->ready != profile->read + 1) {
            break;
        }
        struct agent_sample sample;
        memcpy(&sample, slot, sizeof sample);
        profile->shared->read = ++profile->read;
        take_sample(profile, &sample, profile->read);
    }
    scaling_settle(profile->scaling);
}

/* The agent knows their bytes, so the sum over all sites stays right. */
static void charge_dropped(struct profile *profile)
{
    const struct amount more = {
        .bytes = (double)profile->shared->dropped_bytes - profile->dropped.bytes,
        .samples = (double)profile->shared->dropped - profile->dropped.samples,
    };
    if (more.bytes > 0 && more.samples > 0) {
        charge_to_name(profile, DROPPED, more);
        amount_add(&profile->dropped, more);
    }
}

/* The latest periods, as many as cover RATE_WINDOW. */
struct rate_window {
    size_t periods[SITE_PERIODS];
    size_t count;
    double seconds;
};

static struct rate_window window_until(const struct profile *profile, double time)
{
    struct rate_window window = {0};
    while (window.count < SITE_PERIODS && window.seconds < RATE_WINDOW) {
        const size_t period = (profile->period + SITE_PERIODS - window.count) % SITE_PERIODS;
        if (isnan(profile->period_starts[period])) {
            break;
        }
        window.periods[window.count++] = period;
        window.seconds = time - profile->period_starts[period];
    }
    return window;
}

static void begin_period(struct profile *profile, double time)
{
    profile->period = (profile->period + 1) % SITE_PERIODS;
    profile->period_starts[profile->period] = time;
    for (size_t i = 0; i < profile->book.keys.count; i++) {
        profile->book.sites[i].recent_bytes[profile->period] = 0;
        profile->book.sites[i].recent_samples[profile->period] = 0;
    }
}

static const char *const text_columns[] = {"class", "short_class", "thread", "site", "stack"};
static const struct {
    const char *name;
    bool is_estimate;
    bool is_live;
} number_columns[] = {
    {"id", false, false},       {"bytes", true, false},       {"objects", true, false},
    {"samples", false, false},  {"rate", true, false},        {"rate_samples", false, false},
    {"live_bytes", true, true}, {"live_objects", true, true}, {"live_samples", false, true},
};

static void write_row(struct table *table, struct site_book *book, uint32_t row,
                      const struct rate_window *window, bool knows_live)
{
    const struct site *site = &book->sites[row];
    struct amount recent = {0};
    for (size_t i = 0; i < window->count; i++) {
        recent.bytes += site->recent_bytes[window->periods[i]];
        recent.samples += site->recent_samples[window->periods[i]];
    }
    const char *key = string_pool_get(&book->keys, row);
    const double numbers[COUNT_OF(number_columns)] = {
        (double)crc32(0, (const Bytef *)key, (uInt)strlen(key)),
        site->total.bytes,
        site->total.objects,
        site->total.samples,
        window->seconds > 0 ? round_rate(recent.bytes / window->seconds) : (double)NAN,
        recent.samples,
        site->live.bytes,
        site->live.objects,
        site->live.samples,
    };
    for (size_t i = 0; i < COUNT_OF(number_columns); i++) {
        if (knows_live || !number_columns[i].is_live) {
            table->columns[COUNT_OF(text_columns) + i].cells[row] = round(numbers[i]);
        }
    }
    const struct site_names names = site_book_names(book, row);
    const char *dot = strrchr(names.class, '.');
    const char *const texts[] = {names.class, dot != NULL ? dot + 1 : names.class, names.thread,
                                 names.place, names.stack};
    for (size_t i = 0; i < COUNT_OF(text_columns); i++) {
        table_set_text(table, &table->columns[i], row, texts[i][0] != '\0' ? texts[i] : NULL);
    }
}

/* In the order of the two lists, which write_row counts on. */
static void add_columns(const struct profile *profile, struct table *table, bool knows_live)
{
    for (size_t i = 0; i < COUNT_OF(text_columns); i++) {
        table_column(table, text_columns[i]);
    }
    const char *note = "each thread's exact bytes, shared out by its samples";
    if (profile->unscaled > profile->read / NEGLIGIBLE_ONE_IN) {
        note = "estimated from samples alone, as the exact bytes of some threads are not known";
    }
    if (profile->dropped.samples > 0) {
        note = "the agent's buffer was full, and some samples count as " DROPPED
               "; a larger --agent-interval gives fewer";
    }
    for (size_t i = 0; i < COUNT_OF(number_columns); i++) {
        struct column *column = table_column(table, number_columns[i].name);
        if (number_columns[i].is_live && !knows_live) {
            column_qualify(column, QUALITY_ABSENT, "no collection has ended since sampling began");
        } else if (number_columns[i].is_live && profile->untracked > 0) {
            column_qualify(column, QUALITY_LOWER_BOUND,
                           "the agent had no room to follow every sample; a larger "
                           "--agent-interval gives fewer");
        } else if (number_columns[i].is_estimate) {
            column_qualify(column, QUALITY_ESTIMATE, note);
        }
    }
}

void profile_publish(struct profile *profile, double time, struct frame *part)
{
    charge_dropped(profile);
    const bool knows_live = profile->shared->has_collected != 0;
    count_live(profile);
    struct site_book *book = &profile->book;
    if (site_book_exceeds(book, table_limits)) {
        site_book_fold(book, &profile->folded, table_limits, profile->moves);
        book = &profile->folded;
    }
    struct table *table = frame_begin_table(part, "sites");
    add_columns(profile, table, knows_live);
    table_resize(table, book->keys.count);
    const struct rate_window window = window_until(profile, time);
    for (uint32_t row = 0; row < book->keys.count; row++) {
        write_row(table, book, row, &window, knows_live);
    }
    frame_set(part, "agent.samples", (double)profile->read);
    frame_set(part, "agent.dropped", profile->dropped.samples);
    frame_set(part, "agent.untracked", (double)profile->untracked);
    begin_period(profile, time);
}

void profile_check(struct profile *profile, const struct frame *now, struct frame *part)
{
    const struct scalar *total = scalars_find(&now->metrics, "alloc.total");
    if (total == NULL || total->quality != QUALITY_EXACT) {
        frame_set_absent(part, "agent.excess", "it takes an exact alloc.total to compare with");
        return;
    }
    if (isnan(profile->allocated_at_check)) {
        profile->allocated_at_check = total->number;
        profile->since_check = (struct amount){0};
    }
    if (profile->since_check.samples < SAMPLES_TO_CHECK) {
        frame_set_absent(part, "agent.excess", "there are too few samples so far");
        return;
    }
    const double excess =
        profile->since_check.bytes / (total->number - profile->allocated_at_check) - 1;
    scalar_qualify(frame_set(part, "agent.excess", round(excess * 100) / 100), QUALITY_ESTIMATE,
                   "chance has a part in it");
}
