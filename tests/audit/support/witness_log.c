/* The GC log as a witness, read without heaptop's parser. */
#include "audit/support/witness.h"

#include "base/text.h"
#include "base/units.h"
#include "support/testing.h"

#include <time.h>

/* A JVM counts a collection a little before it logs the start, and after it logs the end. */
#define AROUND 0.02

enum { MOST_CYCLES = 1 << 16 };

struct line {
    struct span when;
    double duration;
    double id;
    const char *text;
};

struct reading {
    struct witness *witness;
    const char *collector;
    struct span *cycles; /* by id */
    struct line last_full;
    struct line last_pause;
    bool upgrading; /* the degenerated pause under way has become a full collection */
};

const char *witness_log_flags(int jdk)
{
    return jdk == 8 ? "-XX:+PrintGC -XX:+PrintGCID -XX:+PrintGCDateStamps"
                    : "-Xlog:gc,gc+start,gc+phases:stdout:timemillis";
}

static double duration_at_end(const char *text, const char *unit, double scale)
{
    const char *end = text + strlen(text) - strlen(unit);
    const char *start =
        text_ends_with(text, unit) ? memrchr(text, ' ', (size_t)(end - text)) : NULL;
    return start != NULL ? strtod(start, NULL) * scale : NAN;
}

/* "[1700000000000ms] GC(3) Pause Full (System.gc()) 7M->6M(96M) 4.132ms": stamped at its end. */
static bool parse_unified(const char *text, struct line *line)
{
    char *rest = NULL;
    line->when.to = strtod(text + 1, &rest) / 1e3;
    line->text = text_after(rest, "ms] ");
    if (line->text != NULL && text_starts_with(line->text, "GC(")) {
        line->id = strtod(line->text + strlen("GC("), &rest);
        line->text = rest + strlen(") ");
    }
    line->duration = duration_at_end(text, "ms", 1e-3);
    line->when.from = line->when.to - fmax(line->duration, 0);
    return line->text != NULL;
}

/* "2026-01-01T00:00:00.000+0000: #3: [GC remark, 0.0011 secs]": a pause is stamped at its start. */
static bool parse_jdk8(const char *text, struct line *line)
{
    struct tm date = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &date);
    if (rest == NULL || strchr(rest, '#') == NULL) {
        return false;
    }
    line->when.from = (double)timegm(&date) + strtod(rest, NULL);
    line->id = strtod(strchr(rest, '#') + 1, NULL);
    line->duration = strstr(rest, "concurrent") == NULL ? duration_at_end(text, " secs]", 1) : NAN;
    line->when.to = line->when.from + fmax(line->duration, 0);
    const bool marks = strstr(rest, "CMS") || strstr(rest, "remark") || strstr(rest, "cleanup");
    const char *kind = strstr(rest, "[Full GC") != NULL ? "Full" : marks ? "Mark" : "Young";
    line->text = isnan(line->duration) ? "" : textf("Pause %s %s", kind, rest);
    return true;
}

static struct span latest(const struct witness *witness, const char *name)
{
    const struct testimonies *series = witness_series(witness, name);
    return series != NULL ? series->items[series->count - 1].value : (struct span){0, 0};
}

/* The value changes at some time in `when`. */
static void step(struct witness *witness, const char *name, struct span when, struct span value)
{
    const struct span before = latest(witness, name);
    if (witness_series(witness, name) == NULL) {
        witness_note(witness, name, -INFINITY, 0);
    }
    const struct testimonies *series = witness_series(witness, name);
    const double from = fmax(when.from - AROUND, series->items[series->count - 1].when.from);
    const double to = fmax(when.to + AROUND, from);
    witness_add(witness, name, (struct testimony){{from, from}, before, NULL});
    witness_add(witness, name, (struct testimony){{from, to}, value, NULL});
}

static void add(struct witness *witness, const char *name, struct span when, struct span amount)
{
    const struct span before = latest(witness, name);
    step(witness, name, when, (struct span){before.from + amount.from, before.to + amount.to});
}

/* Where sources may fairly differ on whether it counts, `certain` is false. */
static void count(struct witness *witness, const char *total, const struct line *line, bool certain)
{
    add(witness, textf("%s.count", total), line->when, (struct span){certain, 1});
    add(witness, textf("%s.time", total), line->when,
        (struct span){certain ? line->duration : 0, line->duration});
}

static void take_pause(struct reading *reading, const struct line *line)
{
    struct witness *witness = reading->witness;
    /* A young collection that fails becomes a full one, which is logged inside it. */
    const bool around_full = line->id + 1 == reading->last_full.id;
    count(witness, "gc.pause", line, !around_full);
    const struct span longest = latest(witness, "gc.pause.max");
    step(witness, "gc.pause.max", line->when,
         (struct span){fmax(longest.from, around_full ? 0 : line->duration),
                       fmax(longest.to, line->duration)});
    if (strstr(line->text, "Pause Young") != NULL || text_starts_with(line->text, "y: ")) {
        count(witness, "gc.young", line, !around_full);
        /* As one pause, the full one has the time of both. */
        if (around_full) {
            add(witness, "gc.full.time", line->when,
                (struct span){0, line->duration - reading->last_full.duration});
        }
    } else if (strstr(line->text, "Pause Full") != NULL) {
        count(witness, "gc.full", line, true);
        reading->last_full = *line;
    } else if (strstr(line->text, "Pause Degenerated") != NULL) {
        count(witness, "gc.degenerated", line, true);
        if (reading->upgrading) {
            count(witness, "gc.full", line, true);
        }
        reading->upgrading = false;
    }
}

/* The name of that thread's cell, or NULL for a thread that is not followed. */
static const char *cell_of_thread(const struct witness *witness, const char *column,
                                  const char *thread)
{
    for (uint32_t id = 0; id < witness->names.count; id++) {
        const char *key = text_after(string_pool_get(&witness->names, id), "threads.name");
        if (key != NULL && text_equals(witness->series[id].items[0].text, thread)) {
            return textf("threads.%s%s", column, key);
        }
    }
    return NULL;
}

static void take_stall(struct witness *witness, const struct line *line)
{
    const bool for_memory = text_starts_with(line->text, "Allocation");
    /* Only the collector's own workers have an id, and the JVM's totals count them too. */
    count(witness, for_memory ? "stall" : "stall.relocation", line, isnan(line->id));
    const char *open = strchr(line->text, '(') + 1;
    const char *thread = textf("%.*s", (int)(strrchr(open, ')') - open), open);
    if (for_memory && cell_of_thread(witness, "stall_time", thread) != NULL) {
        add(witness, cell_of_thread(witness, "stall_count", thread), line->when,
            (struct span){1, 1});
        add(witness, cell_of_thread(witness, "stall_time", thread), line->when,
            (struct span){line->duration, line->duration});
    }
}

/* "68 of 130 ms ( 52.3%): main". The time is rounded, and accrued since the report before. */
static void take_pacing(struct witness *witness, const struct line *line)
{
    char *rest = NULL;
    const double time = strtod(line->text, &rest) / 1e3;
    const struct span when = {line->when.to - strtod(rest + strlen(" of"), NULL) / 1e3,
                              line->when.to};
    const char *thread = strstr(line->text, "%): ") + strlen("%): ");
    const char *name = text_equals(thread, "<total>")
                           ? "pacing.time"
                           : cell_of_thread(witness, "paced_time", thread);
    if (name != NULL) {
        add(witness, name, when, (struct span){fmax(time - 0.0005, 0), time + 0.0005});
    }
}

static void take_heap_after(struct reading *reading, const struct line *line)
{
    char *unit = NULL;
    const double size = strtod(strstr(line->text, "->") + strlen("->"), &unit);
    const double scale = *unit == 'K' ? KIB : MIB;
    const struct span left = {size * scale, (size + 1) * scale};
    /* These steps free memory without ending a collection, so either figure is right. */
    const bool partial = strstr(line->text, "Pause Young") == NULL &&
                         strstr(line->text, "Pause Full") == NULL &&
                         strstr(line->text, "Collection") == NULL;
    const struct span before = latest(reading->witness, "heap.live");
    step(reading->witness, "heap.live", line->when,
         partial && !text_equals(reading->collector, "Shenandoah")
             ? (struct span){fmin(left.from, before.from), fmax(left.to, before.to)}
             : left);
}

/* JDK 8 logs no young collection that gives up at once, and other threads cut into its lines. */
static void allow_for_skipped_ids(struct reading *reading, const struct line *line)
{
    const bool may_hide_one = text_equals(reading->collector, "CMS") && strstr(line->text, "[Full");
    const struct span skipped = {0, fmax(line->id - reading->last_pause.id - 1, may_hide_one)};
    if (skipped.to > 0) {
        const struct span when = {reading->last_pause.when.to, line->when.to};
        add(reading->witness, "gc.pause.count", when, skipped);
        add(reading->witness, "gc.young.count", when, skipped);
    }
}

/* It also logs a young collection apart from the full one that it becomes. */
static void allow_for_one_pause(struct reading *reading, const struct line *line)
{
    const struct line *young = &reading->last_pause;
    if (young->text != NULL && text_starts_with(young->text, "Pause Young") &&
        text_starts_with(line->text, "Pause Full") && line->when.from < young->when.to + AROUND) {
        struct witness *witness = reading->witness;
        add(witness, "gc.pause.count", young->when, (struct span){-1, 0});
        add(witness, "gc.young.count", young->when, (struct span){-1, 0});
        add(witness, "gc.young.time", young->when, (struct span){-young->duration, 0});
        add(witness, "gc.full.time", line->when, (struct span){0, young->duration});
        const struct span longest = latest(witness, "gc.pause.max");
        step(witness, "gc.pause.max", line->when,
             (struct span){longest.from, fmax(longest.to, young->duration + line->duration)});
    }
}

static void take_line(struct reading *reading, const struct line *line)
{
    struct witness *witness = reading->witness;
    if (line->id < MOST_CYCLES) {
        struct span *cycle = &reading->cycles[(size_t)line->id];
        cycle->from = cycle->to == 0 ? line->when.from : fmin(cycle->from, line->when.from);
        cycle->to = line->when.to;
        if (witness_series(witness, "gc.cycle") == NULL ||
            line->id > latest(witness, "gc.cycle").to) {
            step(witness, "gc.cycle", line->when, (struct span){line->id, line->id});
        }
    }
    reading->upgrading |= strcasestr(line->text, "upgrad") != NULL;
    if (strstr(line->text, "->") != NULL) {
        take_heap_after(reading, line);
    }
    if (strstr(line->text, "%): ") != NULL) {
        take_pacing(witness, line);
    } else if (strstr(line->text, "ion Stall (") != NULL) {
        take_stall(witness, line);
    } else if (strstr(line->text, "Pause ") != NULL && !isnan(line->id) && line->duration >= 0) {
        take_pause(reading, line);
    }
}

/* What a collector can do has happened 0 times, if the log is silent on it. */
static void close_totals(struct witness *witness, const char *collector)
{
    static const struct {
        const char *name;
        const char *collectors; /* NULL for all */
    } totals[] = {
        {"gc.pause.count", NULL},
        {"gc.pause.time", NULL},
        {"gc.young.count", NULL},
        {"gc.young.time", NULL},
        {"gc.full.count", NULL},
        {"gc.full.time", NULL},
        {"gc.degenerated.count", "Shenandoah"},
        {"gc.degenerated.time", "Shenandoah"},
        {"pacing.time", "Shenandoah"},
        {"stall.count", "ZGC"},
        {"stall.time", "ZGC"},
        {"stall.relocation.count", "ZGC"},
        {"stall.relocation.time", "ZGC"},
    };
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        if (totals[i].collectors == NULL || text_equals(totals[i].collectors, collector)) {
            add(witness, totals[i].name, (struct span){INFINITY, INFINITY}, (struct span){0, 0});
        }
    }
    const bool paces = text_equals(collector, "Shenandoah");
    if (paces || text_equals(collector, "ZGC")) {
        const char *columns[] = {paces ? "paced_time" : "stall_time", "stall_count"};
        for (size_t i = 0; i < (paces ? 1U : 2U); i++) {
            add(witness, cell_of_thread(witness, columns[i], "allocator"),
                (struct span){INFINITY, INFINITY}, (struct span){0, 0});
        }
    }
}

void witness_read_log(struct witness *witness, char *log)
{
    struct reading reading = {
        .witness = witness,
        .collector = witness_series(witness, "gc.collector")->items[0].text,
        .cycles = memory_alloc(MOST_CYCLES, sizeof(struct span)),
        .last_full.id = NAN,
    };
    for (const char *text; (text = strsep(&log, "\n")) != NULL && log != NULL;) {
        struct line line = {.id = NAN};
        if (text[0] == '[' ? parse_unified(text, &line) : parse_jdk8(text, &line)) {
            if (text[0] != '[' && line.duration >= 0) {
                allow_for_skipped_ids(&reading, &line);
                allow_for_one_pause(&reading, &line);
                reading.last_pause = line.id > reading.last_pause.id ? line : reading.last_pause;
            }
            take_line(&reading, &line);
        }
    }
    for (size_t id = 0; id < MOST_CYCLES; id++) {
        const struct span cycle = reading.cycles[id];
        if (cycle.to != 0) {
            witness_add(witness, COLLECTING,
                        (struct testimony){.when = {cycle.from - AROUND, cycle.to + AROUND}});
        }
    }
    witness_fix(witness, "gc.phase", NAN, "idle");
    close_totals(witness, reading.collector);
    free(reading.cycles);
}
