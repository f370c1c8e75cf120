#include "source/masking/masker.h"

#include "base/memory.h"
#include "base/published_format.h"
#include "source/derived_metrics.h"
#include "source/jvm/options/jvm_options.h"
#include "source/jvm/options/main_class.h"
#include "source/secrets.h"

#include <stdlib.h>

/* One walk over a frame. With no `out` it only finds out whether there is anything to mask. */
struct pass {
    struct masker *masker;
    const struct frame *in;
    struct frame *out; /* the same frame, or NULL */
    bool found;
};

struct named_rule {
    const char *name;
    secrets_rule *rule; /* NULL for a text that is harmless */
};

static const struct named_rule metric_rules[] = {
    {"jvm.arguments", jvm_options_mask}, {"jvm.command", secrets_mask_command},
    {"process.name", secrets_mask_name}, {"jvm.version", secrets_mask_name},
    {"jvm.name", secrets_mask_name},     {"jvm.vendor", secrets_mask_name},
    {"gclog.path", secrets_mask_path},
};

/* By prefix; the first that fits wins. */
static const struct named_rule counter_rules[] = {
    {"java.rt.vmArgs", jvm_options_mask},
    {"sun.rt.javaCommand", secrets_mask_command},
    {"java.property.java.home", secrets_mask_path},
    {"java.property.java.version", secrets_mask_name},
    {"java.property.java.vm.", secrets_mask_name},
    {"java.property.jdk.debug", secrets_mask_name},
    {"sun.gc.", NULL},
    {"sun.ci.", NULL},
    {"sun.rt.internalVersion", NULL},
    {"sun.rt.jvmCapabilities", NULL},
    {"java.", secrets_mask_all},
    {"sun.", secrets_mask_all},
    {"com.sun.", secrets_mask_all},
    {PUBLISHED_EVENT, secrets_mask_all}, /* it holds a checksum of the event's name */
};

static secrets_rule *rule_of_counter(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(counter_rules); i++) {
        if (text_starts_with(name, counter_rules[i].name)) {
            return counter_rules[i].rule;
        }
    }
    /* A program has published it to be shown. */
    return secrets_name_tells(name) ? secrets_mask_all : secrets_mask_name;
}

/* Other metrics are in the words of heaptop or the JVM, unless a program has published them. */
static secrets_rule *rule_of_metric(const struct frame *frame, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(metric_rules); i++) {
        if (text_equals(name, metric_rules[i].name)) {
            return metric_rules[i].rule;
        }
    }
    return scalars_find(&frame->counters, name) != NULL ? rule_of_counter(name) : NULL;
}

/* What is in the scratch buffer, or NULL when that is `text` still. */
static const char *changed_text(struct pass *pass, const char *text)
{
    const char *result = buffer_text(&pass->masker->scratch);
    const bool is_changed = !text_equals(result, text);
    pass->found |= is_changed;
    return is_changed ? result : NULL;
}

/* NULL when the rule leaves it as it is. */
static const char *run_rule(struct pass *pass, secrets_rule *rule, const char *text)
{
    if (rule == NULL || text == NULL || text[0] == '\0') {
        return NULL;
    }
    buffer_clear(&pass->masker->scratch);
    rule(text, &pass->masker->scratch);
    return changed_text(pass, text);
}

static void mask_note(struct pass *pass, const struct text *note, struct text *out)
{
    const char *masked =
        note->length > 0 ? run_rule(pass, secrets_mask_message, note->chars) : NULL;
    if (masked != NULL && out != NULL) {
        text_set(out, masked);
    }
}

static void mask_scalars(struct pass *pass, bool are_counters)
{
    const struct scalars *in = are_counters ? &pass->in->counters : &pass->in->metrics;
    struct masked_texts *known = are_counters ? &pass->masker->counters : &pass->masker->metrics;
    struct scalars *out = NULL;
    if (pass->out != NULL) {
        out = are_counters ? &pass->out->counters : &pass->out->metrics;
    }
    for (size_t i = 0; i < in->count; i++) {
        const struct scalar *scalar = &in->items[i];
        mask_note(pass, &scalar->note, out != NULL ? &out->items[i].note : NULL);
        if (scalar->kind != KIND_TEXT || scalar->quality == QUALITY_ABSENT) {
            continue;
        }
        ARRAY_GROW(known->items, known->capacity, i + 1);
        struct masked_text *last = &known->items[i];
        const uint64_t hash = text_hash(text_get(&scalar->text)) ^ scalar->key;
        if (hash != last->hash) {
            secrets_rule *rule = are_counters ? rule_of_counter(scalar->name)
                                              : rule_of_metric(pass->in, scalar->name);
            const char *masked = run_rule(pass, rule, text_get(&scalar->text));
            last->hash = hash;
            last->is_changed = masked != NULL;
            text_set(&last->masked, masked);
        }
        pass->found |= last->is_changed;
        if (last->is_changed && out != NULL) {
            text_assign(&out->items[i].text, &last->masked);
        }
    }
}

/* Gives a text that the frame has already another value. */
static void replace_text(struct pass *pass, bool is_counter, const char *name, const char *text)
{
    const char *held = scalars_text(is_counter ? &pass->in->counters : &pass->in->metrics, name);
    if (held == NULL || text == NULL || text_equals(held, text)) {
        return;
    }
    pass->found = true;
    if (pass->out != NULL) {
        struct scalars *set = is_counter ? &pass->out->counters : &pass->out->metrics;
        text_set(&scalars_add(set, name, UNIT_NONE, KIND_TEXT)->text, text);
    }
}

/* A recording may hold a name that runs on to a jar among the program's arguments. */
static void cut_process_name(struct pass *pass)
{
    const char *name = frame_text(pass->in, "process.name");
    if (name == NULL || !text_ends_with(name, ".jar")) {
        return;
    }
    const char *class_path = scalars_text(&pass->in->counters, JVM_CLASS_PATH_COUNTER);
    char proper[PROCESS_NAME_SIZE];
    if (class_path != NULL && !text_equals(class_path, SECRET_MASK) &&
        main_class_from_counters(&pass->in->counters, proper)) {
        replace_text(pass, false, "process.name", proper);
    }
}

static void quote_spread_options(struct pass *pass, bool is_counter, const char *name)
{
    struct masker *masker = pass->masker;
    const struct scalars *set = is_counter ? &pass->in->counters : &pass->in->metrics;
    for (size_t at = 0; at < masker->spread_options.length && scalars_text(set, name) != NULL;) {
        const char *option = (const char *)masker->spread_options.bytes + at;
        buffer_clear(&masker->scratch);
        jvm_options_quote(scalars_text(set, name), option, &masker->scratch);
        replace_text(pass, is_counter, name, buffer_text(&masker->scratch));
        at += strlen(option) + 1;
    }
}

/* Only a thread's name comes from the program's data. */
static void mask_root(const char *text, struct buffer *out)
{
    if (text_starts_with(text, "thread ")) {
        secrets_mask_name(text, out);
    } else {
        buffer_add_text(out, text);
    }
}

static secrets_rule *rule_of_column(const struct table *table, const char *column)
{
    static const struct {
        const char *table; /* NULL for any */
        const char *column;
        secrets_rule *rule;
    } rules[] = {
        {"threads", "name", secrets_mask_name},
        {"threads", "lock_owner", secrets_mask_name},
        {"threads", "virtual", secrets_mask_name},
        {"locks", "owner", secrets_mask_name},
        {NULL, "thread", secrets_mask_name},
        {"mappings", "name", secrets_mask_mapping},
        {"holders", "root", mask_root},
        {"holders", "step", mask_root},
        {"sources", "detail", secrets_mask_message},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if ((rules[i].table == NULL || text_equals(table->name, rules[i].table)) &&
            text_equals(column, rules[i].column)) {
            return rules[i].rule;
        }
    }
    return NULL;
}

static const char *mask_flag(struct pass *pass, const struct table *flags, size_t row,
                             const char *value)
{
    const char *name = table_text_at(flags, "name", row);
    buffer_clear(&pass->masker->scratch);
    jvm_options_mask_flag(name != NULL ? name : "", value, &pass->masker->scratch);
    return changed_text(pass, value);
}

static void name_pool(struct table *threads, size_t row, const char *name)
{
    char pool[NAME_MAX_SIZE];
    if (table_text_at(threads, "pool", row) != NULL) {
        derived_metrics_pool_name(name, pool, sizeof pool);
        table_put_text(threads, "pool", row, pool);
    }
}

static void mask_column(struct pass *pass, const struct table *in, struct table *out, size_t index)
{
    const struct column *column = &in->columns[index];
    const bool is_flags = text_equals(in->name, "flags") && text_equals(column->name, "value");
    secrets_rule *rule = rule_of_column(in, column->name);
    for (size_t row = 0; (rule != NULL || is_flags) && row < in->row_count; row++) {
        const char *text = table_text(in, column, row);
        const char *masked =
            is_flags && text != NULL ? mask_flag(pass, in, row, text) : run_rule(pass, rule, text);
        if (masked != NULL && out != NULL) {
            table_set_text(out, &out->columns[index], row, masked);
            if (text_equals(in->name, "threads") && text_equals(column->name, "name")) {
                name_pool(out, row, masked);
            }
        }
    }
}

static void mask_table(struct pass *pass, size_t index)
{
    const struct table *in = pass->in->tables[index];
    struct table *out = pass->out != NULL ? pass->out->tables[index] : NULL;
    if (in->stamp == pass->masker->clean_stamps[index]) {
        return;
    }
    const bool found_before = pass->found;
    pass->found = false;
    mask_note(pass, &in->note, out != NULL ? &out->note : NULL);
    for (size_t i = 0; i < in->column_count; i++) {
        mask_note(pass, &in->columns[i].note, out != NULL ? &out->columns[i].note : NULL);
        if (in->columns[i].kind == KIND_TEXT && in->quality != QUALITY_ABSENT) {
            mask_column(pass, in, out, i);
        }
    }
    if (pass->found && out != NULL) {
        table_touch(out);
    }
    if (!pass->found || out != NULL) {
        pass->masker->clean_stamps[index] = in->stamp;
    }
    pass->found |= found_before;
}

static void mask_events(struct pass *pass)
{
    const struct frame *in = pass->in;
    const bool is_published =
        in->event_count > 0 && scalars_find(&in->counters, PUBLISHED_VERSION_NAME) != NULL;
    for (size_t i = 0; i < in->event_count; i++) {
        const struct event *event = &in->events[i];
        const char *masked = run_rule(pass, secrets_mask_name, event->thread);
        if (masked != NULL && pass->out != NULL) {
            text_copy(pass->out->events[i].thread, sizeof event->thread, masked);
        }
        const bool is_users = event->kind == EVENT_ALERT || event->kind == EVENT_MARK;
        masked = is_published && !is_users ? run_rule(pass, secrets_mask_name, event->name) : NULL;
        if (masked != NULL && pass->out != NULL) {
            text_copy(pass->out->events[i].name, sizeof event->name, masked);
        }
    }
}

/* True when there was anything to mask. */
static bool walk(struct masker *masker, const struct frame *in, struct frame *out)
{
    struct pass pass = {.masker = masker, .in = in, .out = out};
    cut_process_name(&pass);
    quote_spread_options(&pass, false, "jvm.arguments");
    quote_spread_options(&pass, true, "java.rt.vmArgs");
    mask_scalars(&pass, false);
    mask_scalars(&pass, true);
    /* The counter does not show where a value ends, which the metric may know from memory. */
    replace_text(&pass, true, "java.rt.vmArgs", frame_text(in, "jvm.arguments"));
    for (size_t i = 0; i < in->table_count && (out != NULL || !pass.found); i++) {
        mask_table(&pass, i);
    }
    mask_events(&pass);
    return pass.found;
}

void masker_learn_command_line(struct masker *masker, const char *words, size_t length)
{
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (word[0] == '-' && strstr(word, " -") != NULL &&
            masker->spread_options.length + strlen(word) < TEXT_MAX_SIZE) {
            buffer_add(&masker->spread_options, word, strlen(word) + 1);
        }
    }
}

void masker_apply(struct masker *masker, struct frame *frame)
{
    walk(masker, frame, frame);
}

const struct frame *masker_view(struct masker *masker, const struct frame *frame)
{
    if (frame == NULL || !walk(masker, frame, NULL)) {
        return frame;
    }
    masker->copy = masker->copy != NULL ? masker->copy : frame_new();
    frame_copy(masker->copy, frame);
    masker_apply(masker, masker->copy);
    return masker->copy;
}

void masker_apply_to_error(struct masker *masker, struct error *err)
{
    buffer_clear(&masker->scratch);
    secrets_mask_message(err->cause, &masker->scratch);
    text_copy(err->cause, sizeof err->cause, buffer_text(&masker->scratch));
}

static void free_texts(struct masked_texts *texts)
{
    for (size_t i = 0; i < texts->capacity; i++) {
        text_free(&texts->items[i].masked);
    }
    free(texts->items);
}

void masker_free(struct masker *masker)
{
    buffer_free(&masker->scratch);
    buffer_free(&masker->spread_options);
    free_texts(&masker->metrics);
    free_texts(&masker->counters);
    frame_free(masker->copy);
}
