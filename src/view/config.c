#include "view/config.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "view/loader/checker.h"
#include "view/loader/loader.h"
#include "view/schemas.h"
#include "view/suggest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOUR 3600.0
#define WEEK (7 * 24 * HOUR)

enum { NOT_GIVEN = -1 };

extern const struct embedded_file built_in_config[];

/* One file. What it does not give is NULL, NaN or NOT_GIVEN. */

struct rule_entry {
    char *name;
    struct expression *when;
    double hold;
    int32_t severity;
    struct text_template *message;
    int32_t enabled;
    struct {
        char *when, *hold, *message;
    } written;
};

struct key_entry {
    enum action action;
    char **keys;
    size_t key_count;
};

struct layer {
    double interval;
    double history;
    double window;
    char *view;
    char *theme;
    int32_t glyphs;
    int32_t mouse;
    struct key_entry *keys;
    size_t key_count;
    struct rule_entry *alerts;
    size_t alert_count;
    struct {
        char *interval, *history, *window;
    } written;
};

const char *severity_name(size_t severity)
{
    static const char *const names[] = {"info", "warning", "critical"};
    return severity < COUNT_OF(names) ? names[severity] : NULL;
}

static const char *actions(size_t index)
{
    return index < ACTION_LIMIT ? action_info((enum action)index)->name : NULL;
}

static bool check_key(const char *text, struct error *err)
{
    uint32_t key = 0;
    return key_parse(text, &key, err);
}

static cyaml_strval_t action_words[ACTION_LIMIT];
static cyaml_strval_t severity_words[SEVERITY_CRITICAL + 1];
static cyaml_strval_t glyphs_words[] = {
    {"auto", GLYPHS_AUTO}, {"unicode", GLYPHS_UNICODE}, {"ascii", GLYPHS_ASCII}};
static const cyaml_schema_value_t key_schema = {
    CYAML_VALUE_STRING(CYAML_FLAG_POINTER, char, 0, CYAML_UNLIMITED)};

static const cyaml_schema_field_t key_fields[] = {
    CHOICE_KEY(struct key_entry, action, action_words, "action", "what the keys do",
               .choices = actions),
    LIST_KEY(struct key_entry, keys, key_count, &key_schema, "keys",
             "characters, or names such as Space, F6 and Ctrl-F", .kind = FIELD_TEXT,
             .flags = FIELD_LIST, .check = check_key, .most = KEYS_PER_ACTION),
    CYAML_FIELD_END,
};

/* `mark: #` and `mark: ~` are empty to YAML, and must not unbind the action in silence. */
static bool key_prepare(struct checker *checker, struct item *binding)
{
    const struct item *keys = item_find(binding, "keys");
    return !keys->is_null ||
           checker_refuse(checker, keys->place, "put punctuation in quotes, or write [] for none",
                          "'%s' has no key", item_text(binding, "action"));
}

static const struct shape key_shape = {
    .name = "binding", .value = MAPPING_OF(struct key_entry, key_fields), .prepare = key_prepare};

static const cyaml_schema_field_t rule_fields[] = {
    TEXT_KEY(struct rule_entry, name, "name", "a word of your choice, such as heap-full",
             .flags = FIELD_REQUIRED, .check = loader_check_name),
    EXPRESSION_KEY(struct rule_entry, when, "when",
                   "a condition, such as heap.used / heap.max > 90%", .flags = FIELD_CONDITION),
    DURATION_KEY(struct rule_entry, hold, "for", "how long it must hold before the rule fires",
                 .most = WEEK),
    CHOICE_KEY(struct rule_entry, severity, severity_words, "severity", "how it is shown",
               .choices = severity_name, .unset = NOT_GIVEN),
    PARSED_KEY(FIELD_TEMPLATE, struct rule_entry, message, "message", "text, with {expressions}"),
    SWITCH_KEY(struct rule_entry, enabled, "enabled", "false turns the rule off",
               .unset = NOT_GIVEN),
    CYAML_FIELD_END,
};

static struct alert_rule *find_rule(struct config *config, const char *name)
{
    for (size_t i = 0; i < config->alert_count; i++) {
        if (text_equals(config->alerts[i].name, name)) {
            return &config->alerts[i];
        }
    }
    return NULL;
}

/* Only a rule that changes an earlier file's can do without a condition. */
static bool rule_prepare(struct checker *checker, struct item *rule)
{
    const struct config *earlier = checker->context;
    const char *name = item_text(rule, "name");
    if (name == NULL || item_find(rule, "when") != NULL) {
        return true;
    }
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < earlier->alert_count; i++) {
        if (text_equals(earlier->alerts[i].name, name)) {
            return true;
        }
        suggestion_offer(&suggestion, earlier->alerts[i].name);
    }
    error_set(checker->err, "'%s' is a new rule, so it needs 'when'", name);
    suggestion_advise(&suggestion, "write a condition, such as heap.used / heap.max > 90%",
                      checker->err);
    return document_blame(checker->document, rule->place, checker->err);
}

static const struct shape rule_shape = {
    .name = "rule", .value = MAPPING_OF(struct rule_entry, rule_fields), .prepare = rule_prepare};

static bool check_rule_names(const struct checker *checker, const struct item *rules)
{
    for (const struct item *rule = rules->first; rule != NULL; rule = rule->next) {
        const char *name = item_text(rule, "name");
        for (const struct item *other = rules->first; name != NULL && other != rule;
             other = other->next) {
            if (item_text(other, "name") != NULL && text_equals(item_text(other, "name"), name)) {
                return checker_refuse(checker, rule->place, "",
                                      "the rule on line %zu is named '%s' too", other->place.line,
                                      name);
            }
        }
    }
    return true;
}

/* The key of a binding at `index`, which is one key or a list of them. NO_KEY past the last. */
static uint32_t key_at(const struct item *binding, size_t index)
{
    const struct item *item = binding->kind == ITEM_LIST ? binding->first
                              : index == 0               ? binding
                                                         : NULL;
    for (; index > 0 && item != NULL; index--) {
        item = item->next;
    }
    uint32_t key = NO_KEY;
    struct error told_later;
    return item != NULL && item->text != NULL && key_parse(item->text, &key, &told_later) ? key
                                                                                          : NO_KEY;
}

static bool check_keys_differ(const struct checker *checker, const struct item *bindings)
{
    uint32_t keys[ACTION_LIMIT * KEYS_PER_ACTION];
    const char *owners[COUNT_OF(keys)];
    size_t count = 0;
    for (const struct item *binding = bindings->first; binding != NULL; binding = binding->next) {
        for (size_t i = 0; key_at(binding, i) != NO_KEY && count < COUNT_OF(keys); i++) {
            keys[count] = key_at(binding, i);
            owners[count] = binding->key;
            for (size_t earlier = 0; earlier < count - i; earlier++) {
                if (keys[earlier] == keys[count]) {
                    return checker_refuse(
                        checker, binding->place, "", "'%s' is given to both '%s' and '%s'",
                        key_label(keys[count]).text, owners[earlier], binding->key);
                }
            }
            count++;
        }
    }
    return true;
}

static bool layer_prepare(struct checker *checker, struct item *layer)
{
    const struct item *bindings = item_find(layer, "keys");
    if (bindings != NULL && bindings->kind == ITEM_MAPPING &&
        !check_keys_differ(checker, bindings)) {
        return false;
    }
    const struct config *earlier = checker->context;
    const struct item *rules = item_find(layer, "alerts");
    if (rules == NULL || rules->is_null) {
        return true;
    }
    if (earlier->alert_count + (rules->kind == ITEM_LIST ? item_count(rules) : 1) >
        CONFIG_MAX_ALERTS) {
        return checker_refuse(checker, rules->key_place, "", "more than %d rules in all",
                              CONFIG_MAX_ALERTS);
    }
    return check_rule_names(checker, rules);
}

static const cyaml_schema_field_t layer_fields[] = {
    DURATION_KEY(struct layer, interval, "interval", "the time between samples", .least = 0.001,
                 .most = HOUR),
    PARSED_KEY(FIELD_SIZE, struct layer, history, "history",
               "the most memory that past samples may take", .least = MIB, .most = 64 * GIB),
    DURATION_KEY(struct layer, window, "window", "the time across a chart at the start", .least = 1,
                 .most = WEEK),
    TEXT_KEY(struct layer, view, "view", "the first view: a name or a file"),
    TEXT_KEY(struct layer, theme, "theme", "auto, a theme's name, or a file"),
    CHOICE_KEY(struct layer, glyphs, glyphs_words, "glyphs", "the characters to draw with",
               .unset = NOT_GIVEN),
    SWITCH_KEY(struct layer, mouse, "mouse", "take clicks and the wheel", .unset = NOT_GIVEN),
    RECORDS_KEY(struct layer, keys, key_count, key_shape, "keys", "the keys of each action",
                .flags = FIELD_LIST | FIELD_NAMED),
    RECORDS_KEY(struct layer, alerts, alert_count, rule_shape, "alerts", "rules to add or change",
                .flags = FIELD_LIST),
    CYAML_FIELD_END,
};

const struct shape config_shape = {
    .name = "config", .value = MAPPING_OF(struct layer, layer_fields), .prepare = layer_prepare};

static void lay_keys(struct config *config, const struct key_entry *entry)
{
    uint32_t keys[KEYS_PER_ACTION] = {0};
    struct error checked_already;
    for (size_t i = 0; i < entry->key_count; i++) {
        key_parse(entry->keys[i], &keys[i], &checked_already);
    }
    keymap_bind(&config->keys, entry->action, keys, entry->key_count);
}

/* With a condition it is a whole rule; without, it changes only what it gives. */
static void lay_rule(struct config *config, const struct rule_entry *entry)
{
    struct alert_rule *rule = find_rule(config, entry->name);
    rule = rule != NULL ? rule : &config->alerts[config->alert_count++];
    if (entry->when != NULL) {
        *rule = (struct alert_rule){.name = entry->name,
                                    .when = entry->when,
                                    .severity = SEVERITY_WARNING,
                                    .enabled = true};
    }
    rule->hold = isnan(entry->hold) ? rule->hold : entry->hold;
    rule->severity = entry->severity == NOT_GIVEN ? rule->severity : (enum severity)entry->severity;
    rule->message = entry->message == NULL ? rule->message : entry->message;
    rule->enabled = entry->enabled == NOT_GIVEN ? rule->enabled : entry->enabled;
}

static void lay(struct config *config, const struct layer *layer)
{
    config->interval = isnan(layer->interval) ? config->interval : layer->interval;
    config->history = isnan(layer->history) ? config->history : layer->history;
    config->window = isnan(layer->window) ? config->window : layer->window;
    config->view = layer->view == NULL ? config->view : layer->view;
    config->theme = layer->theme == NULL ? config->theme : layer->theme;
    config->glyphs = layer->glyphs == NOT_GIVEN ? config->glyphs : (enum glyphs)layer->glyphs;
    config->mouse = layer->mouse == NOT_GIVEN ? config->mouse : layer->mouse;
    for (size_t i = 0; i < layer->key_count; i++) {
        lay_keys(config, &layer->keys[i]);
    }
    for (size_t i = 0; i < layer->alert_count; i++) {
        lay_rule(config, &layer->alerts[i]);
    }
}

/* A file that a config names lies beside that config, wherever heaptop is started. */
static void anchor_path(char **path, const char *config_path)
{
    const char *slash = strrchr(config_path, '/');
    if (*path != NULL && loader_is_path(*path) && **path != '/' && slash != NULL) {
        struct buffer whole = {0};
        buffer_printf(&whole, "%.*s/%s", (int)(slash - config_path), config_path, *path);
        free(*path);
        *path = buffer_text(&whole);
    }
}

bool config_add_text(struct config *config, const char *path, const char *text, size_t length,
                     struct error *err)
{
    struct layer *layer = loader_load(&config_shape, path, text, length, config, err);
    if (layer == NULL) {
        return false;
    }
    anchor_path(&layer->view, path);
    anchor_path(&layer->theme, path);
    lay(config, layer);
    *ARRAY_ADD(config->layers, config->layer_count, config->layer_capacity) = layer;
    return true;
}

bool config_add_file(struct config *config, const char *path, struct error *err)
{
    struct buffer text = {0};
    const bool added = loader_read_file(path, &text, err) &&
                       config_add_text(config, path, buffer_text(&text), text.length, err);
    buffer_free(&text);
    return added;
}

struct config *config_new(void)
{
    struct config *config = memory_alloc(1, sizeof *config);
    const struct embedded_file *file = &built_in_config[0];
    struct error err;
    keymap_init(&config->keys);
    if (!config_add_text(config, file->name, file->bytes, file->length, &err)) {
        fprintf(stderr, "heaptop: the built-in %s\n", err.cause);
        abort();
    }
    return config;
}

void config_free(struct config *config)
{
    if (config == NULL) {
        return;
    }
    for (size_t i = 0; i < config->layer_count; i++) {
        loader_free(&config_shape, config->layers[i]);
    }
    free(config->layers);
    free(config);
}
