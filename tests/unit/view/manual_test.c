/* The manual is held against the loader's tables, and its examples are run. */
#include "support/child.h"
#include "support/testing.h"
#include "view/config.h"
#include "view/loader/document.h"
#include "view/schemas.h"
#include "view/view.h"

#include <ctype.h>
#include <glob.h>

#define VIEWS_PAGE SOURCE_ROOT "/docs/views.md"
#define CONFIG_PAGE SOURCE_ROOT "/docs/configuration.md"

/* From `start` in `text`, which is left out, up to `end`. */
static char *between(const char *text, const char *start, const char *end)
{
    assert_contains(text, start);
    const char *from = strstr(text, start) + strlen(start);
    const char *to = strstr(from, end);
    return textf("%.*s", (int)(to != NULL ? (size_t)(to - from) : strlen(from)), from);
}

/* The first cells of the tables under a heading. */
static const char *keys_under(const char *page, const char *heading)
{
    const char *keys = "";
    const char *section = between(page, textf("# %s\n", heading), "\n#");
    for (const char *row = section; (row = strstr(row, "\n| `")) != NULL; row++) {
        keys = textf("%s %s", keys, between(row, "\n| ", " |"));
    }
    return keys;
}

static const struct field *field_of(const struct shape *shape, const char *key)
{
    size_t row = 0;
    while (!text_equals(shape_field(shape, row)->key, key)) {
        row++;
    }
    return shape_field(shape, row);
}

static void assert_documented(const struct shape *shape, const char *page, const char *keys)
{
    for (size_t row = 0; shape_field(shape, row) != NULL; row++) {
        const struct field *field = shape_field(shape, row);
        if ((field->flags & FIELD_SHORT) == 0 && field->shape != shape) {
            assert_contains(keys, textf("`%s`", field->key));
        }
        const bool has_own_list = field->choices == role_name || field->choices == view_widget_name;
        for (size_t i = 0;
             field->kind == FIELD_CHOICE && !has_own_list && field_choice(field, i) != NULL; i++) {
            assert_contains(page, textf("`%s`", field_choice(field, i)));
        }
    }
}

static void test_every_key_and_choice_is_documented(void **state)
{
    const char *page = read_file(VIEWS_PAGE, NULL);
    const struct shape *panel = field_of(&view_shape, "rows")->shape;
    assert_documented(&view_shape, page, keys_under(page, "The view"));
    assert_documented(panel, page,
                      textf("%s%s", keys_under(page, "Layout"), keys_under(page, "Widgets")));
    assert_documented(field_of(panel, "series")->shape, page, keys_under(page, "Series"));
    assert_documented(field_of(panel, "columns")->shape, page, keys_under(page, "Columns"));
    assert_documented(field_of(panel, "thresholds")->shape, page, keys_under(page, "Thresholds"));

    page = read_file(CONFIG_PAGE, NULL);
    assert_documented(&config_shape, page, keys_under(page, "Settings"));
    assert_documented(field_of(&config_shape, "alerts")->shape, page, keys_under(page, "Alerts"));
    assert_documented(&theme_shape, page, keys_under(page, "Themes"));
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        assert_contains(between(page, "# Keys\n", "\n#"), textf("`%s`", action_info(action)->name));
    }
    for (size_t role = 0; role < ROLE_LIMIT; role++) {
        const char *name = role_name(role);
        if (!isdigit((unsigned char)name[strlen(name) - 1])) {
            assert_contains(keys_under(page, "Themes"), textf("`%s`", name));
        }
    }
}

static void test_each_widget_lists_exactly_its_keys(void **state)
{
    const char *widgets = between(read_file(VIEWS_PAGE, NULL), "# Widgets\n", "\n| Key |");
    for (size_t type = WIDGET_CHART; type < WIDGET_LIMIT; type++) {
        const char *keys = "";
        for (size_t row = 0; shape_field(field_of(&view_shape, "rows")->shape, row) != NULL;
             row++) {
            const struct field *field = shape_field(field_of(&view_shape, "rows")->shape, row);
            if (field->only != 0 && field_applies(field, type) &&
                (field->flags & FIELD_SHORT) == 0) {
                keys = textf("%s`%s` ", keys, field->key);
            }
        }
        assert_contains(between(widgets, textf("\n| `%s` |", view_widget_name(type)), "\n"),
                        textf("| %s|", keys));
    }
}

static void assert_keys_in(const struct item *item, const char *page)
{
    if (item->key != NULL && !text_starts_with(item->key, "x-")) {
        assert_contains(page, textf("`%s`", item->key));
    }
    for (const struct item *child = item->first; child != NULL; child = child->next) {
        assert_keys_in(child, page);
    }
}

static void test_built_in_views_load_and_use_only_documented_keys(void **state)
{
    glob_t found;
    require(glob(SOURCE_ROOT "/views/*.yaml", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct error err;
        struct document document;
        const char *text = read_file(found.gl_pathv[i], NULL);
        struct view *view = view_parse(found.gl_pathv[i], text, strlen(text), &err);
        assert_ok(view != NULL, &err);
        assert_ok(document_parse(&document, found.gl_pathv[i], text, strlen(text), &err), &err);
        assert_keys_in(document.root, read_file(VIEWS_PAGE, NULL));
        document_free(&document);
        view_free(view);
    }
    globfree(&found);
}

static void test_every_example_of_an_expression_compiles(void **state)
{
    const char *section = between(read_file(VIEWS_PAGE, NULL), "\n## Expressions\n", "\n## ");
    size_t count = 0;
    for (const char *end = section; (end = strstr(end, "` |\n")) != NULL; end++, count++) {
        const char *start = memrchr(section, '`', (size_t)(end - section));
        struct error err;
        struct expression *expression =
            expression_compile(between(start, "`", "`"), NULL, NULL, &err);
        assert_ok(expression != NULL, &err);
        expression_free(expression);
    }
    require(count > 25);
}

static void test_every_example_file_passes_the_check_and_each_view_draws(void **state)
{
    size_t length = 0;
    const char *bytes = read_file(SOURCE_ROOT "/tests/data/captures/jdk21-g1.hsperf.gz", &length);
    const char *target = scratch_file("g1.hsperf", bytes, length);
    const char *pages = textf("%s%s", read_file(VIEWS_PAGE, NULL), read_file(CONFIG_PAGE, NULL));
    size_t views = 0;
    for (const char *block = pages; (block = strstr(block, "```yaml\n")) != NULL; block++) {
        const char *example = between(block, "```yaml\n", "```");
        const char *path = scratch_text("example.yaml", example);
        const struct outcome checked = run_heaptop(textf("check %s", path));
        assert_string_equal(checked.errors, "");
        assert_contains(checked.output, "example.yaml: ok, ");
        if (strstr(checked.output, "ok, view") != NULL) {
            const struct outcome drawn =
                run_heaptop(textf("snapshot %s --view %s --size 120x36", target, path));
            assert_int_equal(drawn.status, 0);
            assert_contains(drawn.output, strstr(example, "title: Phase") != NULL
                                              ? "Phase"
                                              : between(example, "  title: ", "\n"));
            views++;
        }
    }
    require(views >= 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_key_and_choice_is_documented),
        cmocka_unit_test(test_each_widget_lists_exactly_its_keys),
        cmocka_unit_test(test_built_in_views_load_and_use_only_documented_keys),
        cmocka_unit_test(test_every_example_of_an_expression_compiles),
        cmocka_unit_test(test_every_example_file_passes_the_check_and_each_view_draws),
    };
    return run_tests_in(tests);
}
