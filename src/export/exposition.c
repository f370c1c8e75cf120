#include "export/exposition.h"

#include "base/memory.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "export/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct point {
    double number;
    double time;
};

struct point_list {
    uint32_t next; /* the family's next series, plus one */
    struct point *points;
    size_t count;
    size_t capacity;
};

struct descendants {
    bool is_counter;
    char *help;
    uint32_t first; /* its series, plus one */
    uint32_t last;
};

struct exposition {
    struct string_pool family_names;
    struct descendants *families;
    size_t family_capacity;
    struct string_pool series_names; /* with their labels */
    struct point_list *series;
    size_t series_capacity;
    size_t point_count;
    struct buffer name;
};

struct exposition *exposition_new(void)
{
    return memory_alloc(1, sizeof(struct exposition));
}

void exposition_free(struct exposition *exposition)
{
    for (size_t i = 0; i < exposition->family_names.count; i++) {
        free(exposition->families[i].help);
    }
    for (size_t i = 0; i < exposition->series_names.count; i++) {
        free(exposition->series[i].points);
    }
    free(exposition->families);
    free(exposition->series);
    string_pool_free(&exposition->family_names);
    string_pool_free(&exposition->series_names);
    buffer_free(&exposition->name);
    free(exposition);
}

void exposition_add_label(struct buffer *labels, const char *name, const char *value)
{
    if (value == NULL) {
        return;
    }
    char safe[NAME_MAX_SIZE];
    text_copy(safe, sizeof safe, value);
    buffer_printf(labels, ",%s=\"", name);
    for (const char *letter = safe; *letter != '\0'; letter++) {
        buffer_add_text(labels, *letter == '"' || *letter == '\\' ? "\\" : "");
        buffer_add_byte(labels, (uint8_t)*letter);
    }
    buffer_add_byte(labels, '"');
}

static void drop_suffix(struct buffer *name, const char *suffix)
{
    if (text_ends_with(buffer_text(name), suffix)) {
        name->length -= strlen(suffix);
    }
}

/* heap.used becomes heaptop_heap_used_bytes, and gc.pause.time heaptop_gc_pause_seconds. */
static void build_family_name(struct buffer *name, const struct family_spec *family)
{
    static const char *const suffixes[UNIT_LIMIT] = {
        [UNIT_BYTES] = "_bytes",
        [UNIT_SECONDS] = "_seconds",
        [UNIT_RATIO] = "_ratio",
        [UNIT_PER_SECOND] = "_per_second",
        [UNIT_BYTES_PER_SECOND] = "_bytes_per_second",
    };
    buffer_clear(name);
    buffer_add_text(name, "heaptop_");
    for (const char *letter = family->name; *letter != '\0'; letter++) {
        if (*letter > 0 && isalnum((unsigned char)*letter)) {
            buffer_add_byte(name, (uint8_t)tolower((unsigned char)*letter));
        } else if (name->bytes[name->length - 1] != '_') {
            buffer_add_byte(name, '_');
        }
    }
    /* Prometheus keeps these endings for counters and summaries. */
    static const char *const reserved[] = {"_", "_total", "_count", "_sum", "_bucket"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        drop_suffix(name, reserved[i]);
    }
    const char *suffix = suffixes[family->unit];
    if (suffix != NULL) {
        drop_suffix(name, family->unit == UNIT_SECONDS ? "_time" : suffix);
        buffer_add_text(name, suffix);
    }
}

static struct descendants *find_family(struct exposition *exposition,
                                       const struct family_spec *spec)
{
    build_family_name(&exposition->name, spec);
    const uint32_t id =
        string_pool_intern(&exposition->family_names, buffer_text(&exposition->name));
    ARRAY_GROW(exposition->families, exposition->family_capacity, id + 1);
    struct descendants *family = &exposition->families[id];
    if (family->help == NULL) {
        family->help = memory_copy_text(spec->help);
        family->is_counter = spec->kind == KIND_COUNTER;
        for (char *bad = NULL; (bad = strpbrk(family->help, "\\\"\n")) != NULL;) {
            *bad = '\'';
        }
    }
    return family;
}

static struct point_list *find_series(struct exposition *exposition, struct descendants *family,
                                      const char *labels)
{
    buffer_add_text(&exposition->name, family->is_counter ? "_total" : "");
    if (labels[0] != '\0') {
        buffer_printf(&exposition->name, "{%s}", labels + 1);
    }
    const size_t known = exposition->series_names.count;
    const uint32_t id =
        string_pool_intern(&exposition->series_names, buffer_text(&exposition->name));
    if (id == known) {
        ARRAY_GROW(exposition->series, exposition->series_capacity, id + 1);
        *(family->last != 0 ? &exposition->series[family->last - 1].next : &family->first) = id + 1;
        family->last = id + 1;
    }
    return &exposition->series[id];
}

void exposition_add(struct exposition *exposition, const struct family_spec *family,
                    const char *labels, double number, double time)
{
    if (!isfinite(number) || exposition_is_full(exposition)) {
        return;
    }
    struct point_list *series = find_series(exposition, find_family(exposition, family), labels);
    if (series->count == 0 || time > series->points[series->count - 1].time) {
        *ARRAY_ADD(series->points, series->count, series->capacity) = (struct point){number, time};
        exposition->point_count++;
    }
}

bool exposition_is_full(const struct exposition *exposition)
{
    return exposition->point_count >= EXPOSITION_MAX_POINTS;
}

static void write_series(const struct exposition *exposition, uint32_t id, bool timestamps,
                         struct buffer *out)
{
    const struct point_list *series = &exposition->series[id];
    for (size_t i = timestamps ? 0 : series->count - 1; i < series->count; i++) {
        buffer_printf(out, "%s ", string_pool_get(&exposition->series_names, id));
        json_add_decimal(out, series->points[i].number);
        if (timestamps && isfinite(series->points[i].time)) {
            buffer_printf(out, " %.3f", series->points[i].time);
        }
        buffer_add_byte(out, '\n');
    }
}

void exposition_write(const struct exposition *exposition, enum dialect dialect, bool timestamps,
                      struct buffer *out)
{
    for (uint32_t id = 0; id < exposition->family_names.count; id++) {
        const struct descendants *family = &exposition->families[id];
        const char *name = string_pool_get(&exposition->family_names, id);
        /* OpenMetrics names the family; the older format, the sample. */
        const char *tail = family->is_counter && dialect == DIALECT_PROMETHEUS ? "_total" : "";
        buffer_printf(out, "# HELP %s%s %s\n# TYPE %s%s %s\n", name, tail, family->help, name, tail,
                      family->is_counter ? "counter" : "gauge");
        for (uint32_t next = family->first; next != 0; next = exposition->series[next - 1].next) {
            write_series(exposition, next - 1, timestamps, out);
        }
    }
    buffer_add_text(out, dialect == DIALECT_OPENMETRICS ? "# EOF\n" : "");
}
