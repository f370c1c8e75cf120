#include "audit/support/witness.h"

#include "base/text.h"
#include "support/testing.h"

void witness_add(struct witness *witness, const char *name, struct testimony testimony)
{
    const uint32_t id = string_pool_intern(&witness->names, name);
    witness->series =
        memory_grow(witness->series, &witness->capacity, id + 1, sizeof *witness->series);
    struct testimonies *series = &witness->series[id];
    series->items =
        memory_grow(series->items, &series->capacity, series->count + 1, sizeof *series->items);
    series->items[series->count++] = testimony;
}

void witness_note(struct witness *witness, const char *name, double time, double value)
{
    witness_add(witness, name, (struct testimony){{time, time}, {value, value}, NULL});
}

void witness_fix(struct witness *witness, const char *name, double value, const char *text)
{
    witness_add(witness, name, (struct testimony){{-INFINITY, -INFINITY}, {value, value}, text});
    witness_add(witness, name, (struct testimony){{INFINITY, INFINITY}, {value, value}, text});
}

void witness_derive_rate(struct witness *witness, const char *total, const char *rate)
{
    const struct testimonies *found = witness_series(witness, total);
    const struct testimonies totals = found != NULL ? *found : (struct testimonies){0};
    for (size_t i = 1; i < totals.count; i++) {
        const struct testimony *before = &totals.items[i - 1];
        const struct testimony *after = &totals.items[i];
        const double rise = after->value.from - before->value.from;
        witness_add(witness, rate,
                    (struct testimony){{before->when.from, after->when.to},
                                       {rise / (after->when.to - before->when.from),
                                        rise / (after->when.from - before->when.to)},
                                       NULL});
    }
}

void witness_free(struct witness *witness)
{
    for (size_t i = 0; i < witness->names.count; i++) {
        free(witness->series[i].items);
    }
    free(witness->series);
    string_pool_free(&witness->names);
}

const struct testimonies *witness_series(const struct witness *witness, const char *name)
{
    uint32_t id = 0;
    return string_pool_find(&witness->names, name, &id) ? &witness->series[id] : NULL;
}

struct testimonies witness_around(const struct testimonies *series, struct span window)
{
    size_t last = 0;
    while (last < series->count && series->items[last].when.from < window.to) {
        last++;
    }
    size_t first = last;
    while (first > 0 && series->items[first - 1].when.to > window.from) {
        first--;
    }
    if (first == 0 || last == series->count) {
        return (struct testimonies){0};
    }
    return (struct testimonies){.items = &series->items[first - 1], .count = last - first + 2};
}

struct span testimonies_range(struct testimonies said)
{
    struct span range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < said.count; i++) {
        range.from = fmin(range.from, said.items[i].value.from);
        range.to = fmax(range.to, said.items[i].value.to);
    }
    return range;
}

bool witness_saw_collection(const struct witness *witness, struct span window)
{
    const struct testimonies *series = witness_series(witness, COLLECTING);
    for (size_t i = 0; series != NULL && i < series->count; i++) {
        if (series->items[i].when.from <= window.to && series->items[i].when.to >= window.from) {
            return true;
        }
    }
    return false;
}

static void add_reading(struct witness *witness, char *line, struct span when)
{
    const char *name = strsep(&line, "=");
    if (line == NULL) {
        return;
    }
    const double value = strtod(line, NULL);
    if (text_equals(name, "collected_for")) {
        /* It ended since the reading before. */
        const struct testimonies *clock = witness_series(witness, "uptime");
        const double since = clock != NULL ? clock->items[clock->count - 1].when.from : when.from;
        witness_add(witness, COLLECTING,
                    (struct testimony){.when = {since - value / 1e3, when.to + 0.1}});
    } else if (when.to == 0) {
        witness_fix(witness, name, value, line);
    } else {
        witness_add(witness, name, (struct testimony){when, {value, value}, line});
    }
}

static void derive_thread_rates(struct witness *witness)
{
    for (uint32_t id = 0, count = witness->names.count; id < count; id++) {
        const char *tid = text_after(string_pool_get(&witness->names, id), "threads.name");
        /* The witness works in bursts, which a short window may catch or miss. */
        if (tid != NULL && !text_equals(witness->series[id].items[0].text, "witness")) {
            tid = textf("%s", tid);
            witness_derive_rate(witness, textf("threads.alloc_total%s", tid),
                                textf("threads.alloc_rate%s", tid));
            witness_derive_rate(witness, textf("threads.cpu_time%s", tid),
                                textf("threads.cpu%s", tid));
        }
    }
}

void witness_read_beans(struct witness *witness, char *output)
{
    for (char *stamp; (stamp = strstr(output, "\n@")) != NULL && strchr(stamp + 1, '\n') != NULL;) {
        char *rest = NULL;
        struct span when = {.from = strtod(stamp + 2, &rest) / 1e3};
        when.to = strtod(rest, &rest) / 1e3;
        *stamp = '\0';
        for (char *line; (line = strsep(&output, "\n")) != NULL;) {
            add_reading(witness, line, when);
        }
        output = rest + 1;
    }
    witness_derive_rate(witness, "alloc.total", "alloc.rate");
    derive_thread_rates(witness);
}
