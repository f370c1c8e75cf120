/* After a change of keys, `UPDATE_SCHEMA=1 ./dev test unit/view/schema` rewrites config/schema/. */
#include "base/buffer.h"
#include "support/child.h"
#include "support/json_schema.h"
#include "support/testing.h"
#include "view/config.h"
#include "view/schemas.h"
#include "view/view.h"

#include <glob.h>

enum { MAX_SAMPLES = 2048 };

struct samples {
    const struct shape *shape;
    const char *texts[MAX_SAMPLES];
    size_t count;
};

static const char *schema_path(const struct shape *shape)
{
    return textf(SOURCE_ROOT "/config/schema/%s.schema.json", shape->name);
}

static void test_the_installed_schemas_are_up_to_date(void **state)
{
    const struct shape *const shapes[] = {&view_shape, &config_shape, &theme_shape};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const char *path = schema_path(shapes[i]);
        if (getenv("UPDATE_SCHEMA") != NULL) {
            run_shell(textf("cp %s %s", scratch_text("schema", json_schema_of(shapes[i])), path));
        }
        if (strcmp(read_file(path, NULL), json_schema_of(shapes[i])) != 0) {
            fail_with("%s is out of date; run UPDATE_SCHEMA=1 ./dev test unit/view/schema", path);
        }
    }
}

static bool loads(const struct shape *shape, const char *text)
{
    struct error err;
    struct theme theme;
    if (shape == &theme_shape) {
        return theme_parse("sample", text, strlen(text), &theme, &err);
    }
    struct view *view =
        shape == &view_shape ? view_parse("sample", text, strlen(text), &err) : NULL;
    struct config *config = shape == &config_shape ? config_new() : NULL;
    const bool loaded =
        config != NULL ? config_add_text(config, "sample", text, strlen(text), &err) : view != NULL;
    view_free(view);
    config_free(config);
    return loaded;
}

static void add(struct samples *samples, const char *text)
{
    require(samples->count < MAX_SAMPLES);
    samples->texts[samples->count++] = text;
}

static void add_files(struct samples *samples, const char *pattern)
{
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        add(samples, read_file(found.gl_pathv[i], NULL));
    }
    globfree(&found);
}

static void assert_same_verdicts(const struct samples *samples)
{
    if (run_shell("/usr/bin/python3 -c 'import jsonschema, yaml'").status != 0) {
        skip_without("Python with jsonschema and yaml");
    }
    struct buffer all = {0};
    for (size_t i = 0; i < samples->count; i++) {
        buffer_printf(&all, "---\n%s\n", samples->texts[i]);
    }
    const struct outcome outcome = run_shell(
        textf("/usr/bin/python3 " SOURCE_ROOT "/tests/unit/view/support/validate.py %s %s",
              schema_path(samples->shape), scratch_text("samples.yaml", buffer_text(&all))));
    buffer_free(&all);
    assert_string_equal(outcome.errors, "");
    assert_int_equal(strlen(outcome.output), samples->count);
    require(strchr(outcome.output, 'y') != NULL && strchr(outcome.output, 'n') != NULL);
    for (size_t i = 0; i < samples->count; i++) {
        if (loads(samples->shape, samples->texts[i]) != (outcome.output[i] == 'y')) {
            fail_with("only the %s takes:\n%s", outcome.output[i] == 'y' ? "schema" : "loader",
                      samples->texts[i]);
        }
    }
}

static const char *value_for(const struct field *field)
{
    static const char *const values[] = {
        [FIELD_TEXT] = "threads",      [FIELD_EXPRESSION] = "heap.used",
        [FIELD_TEMPLATE] = "hello",    [FIELD_SWITCH] = "false",
        [FIELD_INTEGER] = "3",         [FIELD_DURATION] = "1m30s",
        [FIELD_SIZE] = "8MiB",         [FIELD_EXTENT] = "2fr",
        [FIELD_RECORD] = "[heap.max]",
    };
    return field->kind == FIELD_CHOICE ? field_choice(field, 1) : values[field->kind];
}

/* The keys that a widget needs, and that `key` does not take the place of. */
static const char *needs_of(const struct shape *panel, size_t type, const char *key)
{
    const char *needs = "";
    for (size_t row = 0; shape_field(panel, row) != NULL; row++) {
        const struct field *field = shape_field(panel, row);
        const bool shows = text_equals(field->key, "value") && !text_equals(key, "series") &&
                           !(text_equals(key, "kinds") && type != WIDGET_TIMELINE);
        const bool serves = text_equals(field->key, "table") &&
                            (text_equals(key, "filter") || text_equals(key, "row_label"));
        if (field_applies(field, type) && !text_equals(field->key, key) &&
            ((field->flags & FIELD_REQUIRED) != 0 || shows || serves)) {
            needs = textf("%s%s: %s, ", needs, field->key, value_for(field));
        }
    }
    return needs;
}

static void test_schema_and_loader_agree_on_every_key_of_every_widget(void **state)
{
    static struct samples samples = {.shape = &view_shape};
    const struct field *rows = shape_field(&view_shape, 0);
    for (size_t row = 1; !text_equals(rows->key, "rows"); row++) {
        rows = shape_field(&view_shape, row);
    }
    for (size_t type = WIDGET_CHART; type < WIDGET_LIMIT; type++) {
        for (size_t row = 1; shape_field(rows->shape, row) != NULL; row++) {
            const struct field *field = shape_field(rows->shape, row);
            const char *panel =
                textf("{type: %s, %s%s: %s}", view_widget_name(type),
                      needs_of(rows->shape, type, field->key), field->key, value_for(field));
            add(&samples,
                textf(text_equals(field->key, "width") ? "rows: {panels: %s}" : "rows: [%s]",
                      panel));
        }
    }
    static const char *const others[] = {
        "title: no rows",
        "rows: []",
        "rows: [{title: x}]",
        "rows: [{type: pie}]",
        "rows: [{type: table}]",
        "rows: [{type: cycles, height: 0}]",
        "rows: [{type: cycles, height: tall}]",
        "rows: [{type: cycles, border: flase}]",
        "rows: [{type: pauses, window: 10}]",
        "rows: [{type: chart, series: [{label: x}]}]",
        "rows: [{rows: [{panels: [{type: cycles, limit: 0}]}]}]",
        "{rows: {type: cycles}, x-a: 1}",
        "{rows: {type: cycles}, a: 1}",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        add(&samples, others[i]);
    }
    add_files(&samples, SOURCE_ROOT "/views/*.yaml");
    add_files(&samples, SOURCE_ROOT "/tests/data/views/*.yaml");
    assert_same_verdicts(&samples);
}

static void test_schema_and_loader_agree_on_configs_and_themes(void **state)
{
    static const char *const texts[] = {
        "interval: 5",
        "history: lots",
        "history: 1.5GB",
        "keys:",
        "keys: {qiut: q}",
        "keys: {quit: [a, b, c, d, e]}",
        "alerts:",
        "alerts: {when: true}",
        "alerts: [{name: a, when: true, for: 0}]",
        "alerts: [{name: a, when: true, severity: bad}]",
        "extends: light",
        "extends: none",
        "roles: {good: 12}",
        "roles: {god: red}",
        "roles: {good: [red]}",
    };
    for (size_t kind = 0; kind < 2; kind++) {
        struct samples samples = {.shape = kind == 0 ? &config_shape : &theme_shape};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            add(&samples, texts[i]);
        }
        add_files(&samples, SOURCE_ROOT "/config/config.yaml");
        add_files(&samples, SOURCE_ROOT "/config/themes/*.yaml");
        add_files(&samples, SOURCE_ROOT "/tests/data/views/*.yaml");
        assert_same_verdicts(&samples);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_installed_schemas_are_up_to_date),
        cmocka_unit_test(test_schema_and_loader_agree_on_every_key_of_every_widget),
        cmocka_unit_test(test_schema_and_loader_agree_on_configs_and_themes),
    };
    return run_tests_in(tests);
}
