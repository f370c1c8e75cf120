#include "base/buffer.h"
#include "support/testing.h"
#include "view/view.h"

static struct view *load(const char *text)
{
    struct error err;
    struct view *view = view_parse("folder/mine.yaml", text, strlen(text), &err);
    assert_ok(view != NULL, &err);
    return view;
}

static const char *refusal(const char *text)
{
    struct error err;
    if (view_parse("v.yaml", text, strlen(text), &err) != NULL) {
        fail_with("this loaded:\n%s", text);
    }
    return textf("%s", error_line(&err).text);
}

static void test_a_view_loads_with_its_defaults(void **state)
{
    struct view *view = load("name: allocators\n"
                             "title: Who allocates\n"
                             "rows:\n"
                             "  - height: 8\n"
                             "    panels:\n"
                             "      - type: chart\n"
                             "        title: Allocation\n"
                             "        series:\n"
                             "          - value: rate(alloc.total)\n"
                             "            label: all threads\n"
                             "      - type: value\n"
                             "        title: Heap headroom\n"
                             "        value: heap.max - heap.used\n"
                             "  - panels:\n"
                             "      - type: table\n"
                             "        table: threads\n"
                             "        columns: [name, alloc_rate]\n"
                             "        sort: alloc_rate\n");
    assert_string_equal(view->title, "Who allocates");
    assert_int_equal(view->root.child_count, 2);
    const struct panel *top = &view->root.children[0];
    require(top->type == WIDGET_COLUMNS && top->height.kind == EXTENT_CELLS &&
            top->height.amount == 8);
    const struct panel *chart = &top->children[0];
    require(chart->type == WIDGET_CHART && chart->border && chart->legend && isnan(chart->window));
    require(chart->width.kind == EXTENT_SHARE && chart->width.amount == 1 && chart->max == NULL);
    require(chart->unit == UNIT_LIMIT && chart->series[0].color == ROLE_LIMIT);
    assert_string_equal(chart->series[0].label, "all threads");
    assert_string_equal(expression_source(top->children[1].series[0].value),
                        "heap.max - heap.used");
    const struct panel *table = &view->root.children[1].children[0];
    assert_int_equal(table->column_count, 2);
    assert_string_equal(expression_facts(table->columns[1].value)->subject, "alloc_rate");
    view_free(view);
}

static void test_short_forms_and_other_spellings(void **state)
{
    struct view *view = load("\xEF\xBB\xBF---\r\n"
                             "x-look: &look {border: No, priority: '010', window: 1m30s}\r\n"
                             "rows:\r\n"
                             "  - <<: *look\r\n"
                             "    type: Chart\r\n"
                             "    priority: -2\r\n"
                             "    title: \"Gr\xC3\xB6\xC3\x9F"
                             "e \\e[2J \\\"x\\\"\"\r\n"
                             "    height: 30%\r\n"
                             "    value: heap.used\r\n"
                             "    color: Update_Refs\r\n"
                             "    thresholds: 1GiB\r\n"
                             "  - {<<: [*look], type: timeline, lanes: PAUSES, height: 1.5fr}\r\n"
                             "  - type: table\r\n"
                             "    table: threads\r\n"
                             "    height: fit\r\n"
                             "    columns: {value: rate(cpu_time), label: CPU now}\r\n"
                             "    sort: CPU now\r\n"
                             "  - type: text\r\n"
                             "    text: |\r\n"
                             "      a\r\n"
                             "\r\n"
                             "      b\r\n"
                             "...\r\n"
                             "---\r\n");
    const struct panel *panels = view->root.children;
    assert_string_equal(view->name, "mine");
    assert_string_equal(panels[0].title, "Gr\xC3\xB6\xC3\x9F"
                                         "e ?[2J \"x\"");
    require(!panels[0].border && panels[0].priority == -2 && panels[0].window == 90);
    require(panels[0].height.kind == EXTENT_PERCENT && panels[0].height.amount == 0.3);
    require(panels[0].series[0].color == ROLE_UPDATE_REFS &&
            panels[0].thresholds[0].color == ROLE_WARNING);
    assert_string_equal(expression_source(panels[0].thresholds[0].above), "1GiB");
    require(panels[1].priority == 10 && panels[1].height.amount == 1.5);
    require(panels[1].lane_count == 1 && panels[1].lanes[0] == LANE_PAUSES);
    require(panels[2].height.kind == EXTENT_FIT);
    assert_string_equal(expression_source(panels[2].sort), "rate(cpu_time)");
    assert_string_equal(panels[3].text->parts[0].text, "a\n\nb");
    view_free(view);
}

static void test_a_bad_line_of_a_chart_is_placed_and_explained(void **state)
{
    static const char *const cases[][2] = {
        {"border: flase", "4:13: 'border' takes true or false, not 'flase'"},
        {"border: n", "4:13: 'border' takes true or false"},
        {"border:", "4:5: 'border' has no value"},
        {"color: #ff0000", "4:5: 'color' has no value; give one, in quotes if it starts with #"},
        {"min_height: 10s", "4:17: 'min_height' takes a whole number from 0 to 10000, not '10s'"},
        {"priority: 1.5", "whole number"},
        {"priority: nan", "whole number"},
        {"priority: 0x10", "whole number"},
        {"priority: 1_000", "whole number"},
        {"priority: 99999999999", "whole number"},
        {"height: 8px", "4:13: '8px' is not a height"},
        {"height: 0", "not a height"},
        {"height: 150%", "not a height"},
        {"height: 2.5", "not a height"},
        {"height: 1e1", "not a height"},
        {"window: 10", "4:13: '10' is not a duration"},
        {"window: 30d", "must be from 100 ms to 7d00h"},
        {"style: 2", "4:12: '2' is not a choice for 'style'; choose one of line, area, stacked"},
        {"style: staked", "did you mean stacked?"},
        {"colour: good",
         "4:5: unknown key 'colour' in this panel of type chart; did you mean color?"},
        {"sort: name", "unknown key 'sort' in this panel of type chart; it takes type, title"},
        {"exec: reboot", "unknown key 'exec'"},
        {"value: heap.max", "4:5: 'value' was already given on line 3"},
        {"series: [heap.max]", "3:5: 'value' cannot stand beside 'series'"},
        {"width: 20", "4:5: an entry of 'rows' has no 'width' of its own"},
        {"max: 2 * heap.mx", "4:14: unknown name 'heap.mx'; did you mean heap.max?"},
        {"max: \"2 * heap.mx\"", "4:15: unknown name"},
        {"max: gc.phase", "is text"},
        {"max: [1, 2]", "'max' takes one value, not a list"},
        {"thresholds: 90%",
         "'above' is a share, but the value is a size; say what it is a share of"},
        {"thresholds: {color: good}", "either 'above' or 'below'"},
        {"thresholds: [avg(heap.max, 10s)]", "put an expression that holds a comma in quotes"},
        {"thresholds: {above: avg(heap.max, 10s)}", "put text that holds a comma in quotes"},
        {"when: rate(alloc.total) > 0", "4:11: 'when' cannot use rate"},
        {"when: !exists(heap.max)", "4:11: ! starts a YAML tag"},
        {"title: !!python/object/apply:os.system [ls]", "tags are not read"},
        {"detail: {heap.max}", "put text that starts with { or ["},
        {"detail: of {heap.mx}", "4:17: unknown name"},
        {"title: a: b", "4:13: not valid YAML: mapping values are not allowed"},
        {"title: \"open",
         "4:12: not valid YAML: found unexpected end of stream; a quote is not closed"},
        {"title: caf\xE9 noir",
         "4:16: not valid YAML: invalid trailing UTF-8 octet; save the file as UTF-8"},
        {"title: \"a\\0b\"", "NUL"},
        {"title: *none", "has no anchor"},
        {"\xC2\xA0title: x", "no-break space"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(
            refusal(textf("rows:\n  - type: chart\n    value: heap.used\n    %s\n", cases[i][0])),
            cases[i][1]);
    }
}

static void test_a_bad_structure_is_placed_and_explained(void **state)
{
    static const char *const cases[][2] = {
        {"", "v.yaml:1:1: this view needs 'rows'"},
        {"# nothing\n", "this view needs 'rows'"},
        {"rows: []", "'rows' is empty"},
        {"rows:\n", "'rows' is empty"},
        {"- type: cycles", "not a list"},
        {"rows:\n  - type:cycles", "2:5: expected the keys of a panel, not plain text"},
        {"rows:\n  -\n", "an entry of 'rows' is empty"},
        {"name: a b\nrows: {type: cycles}", "1:7: 'a b' cannot be a name"},
        {"name: ../x\nrows: {type: cycles}", "cannot be a name"},
        {"panels: {type: cycles}", "start with 'rows:'"},
        {"rows: {type: cycles}\nalerts: []", "2:1: 'alerts' cannot stand in a view; it belongs in"},
        {"rows:\n  - title: x\n\ttype: cycles", "3:1: not valid YAML: a tab character indents"},
        {"```yaml\nrows: []\n```", "1:1: not valid YAML: a Markdown fence"},
        {"name:\xC2\xA0x\nrows: []", "1:5: not valid YAML: a no-break space follows"},
        {"rows: {type: value, value: heap.max \xE2\x80\x93 heap.used}",
         "1:37: expected an operator"},
        {"rows:\n  - typ: chart", "2:5: unknown key 'typ' in this panel; did you mean type?"},
        {"rows:\n  - value: heap.used", "2:5: this panel needs 'type'"},
        {"rows:\n  - type: guage", "did you mean gauge?"},
        {"rows:\n  - type: chart", "has nothing to show"},
        {"rows: {type: chart, series: []}", "'series' is empty"},
        {"rows: {type: chart, label: x}", "needs 'value'"},
        {"rows: {type: chart, value: gc.phase}", "show it in a value or text panel"},
        {"rows: {type: gauge, value: heap.used / heap.max, thresholds: 90}", "did you mean 90%?"},
        {"rows: {type: table}", "needs 'table'"},
        {"rows: {type: table, table: thread}", "did you mean threads?"},
        {"rows: {type: table, table: threads, sort: aloc_rate}", "did you mean alloc_rate?"},
        {"rows: {type: histogram, value: heap.used, filter: true}", "'filter' needs 'table'"},
        {"rows: {type: histogram, value: heap.used, kinds: pause}", "either 'kinds' or a value"},
        {"rows: {type: histogram, series: [heap.used, heap.max]}", "shows one value"},
        {"rows: {type: heatmap, table: threads, series: [cpu, tid]}", "shows one value"},
        {"rows: {panels: {type: cycles, height: 3}}", "set it on the row"},
        {"rows: {type: cycles}\n---\nrows: {type: cycles}", "2:1: a second YAML document"},
        {"rows: {title: x, panels: {type: cycles}}", "a group of panels has no 'title'"},
        {"rows: &a {rows: *a}", "has no anchor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal(cases[i][0]), cases[i][1]);
    }
}

static const char *repeated(const char *start, const char *part, int count)
{
    struct buffer text = {0};
    buffer_add_text(&text, start);
    for (int i = 0; i < count; i++) {
        buffer_printf(&text, "%s", part);
    }
    const char *kept = textf("%s", buffer_text(&text));
    buffer_free(&text);
    return kept;
}

static void test_limits_stop_a_file_that_would_grow_without_bound(void **state)
{
    const char *laughs = "x-0: &a0 [a, a, a, a, a, a, a, a, a]\n";
    for (int i = 1; i < 12; i++) {
        laughs =
            textf("%sx-%d: &a%d [%s]\n", laughs, i, i, repeated("", textf("*a%d, ", i - 1), 9));
    }
    assert_contains(refusal(laughs), "more than 10000 keys and values");
    assert_contains(
        refusal(repeated(textf("x-a: &a %s\nx-b: [", repeated("", "a", 4000)), "*a, ", 99)),
        "more than 128 KiB of text");
    assert_contains(refusal(repeated("rows: ", "[", 20000)), "nested more than 32 deep");
    assert_contains(refusal(repeated("", "# a comment\n", 12000)), "larger than 128 KiB");
    assert_contains(refusal(repeated("rows:\n", "- type: cycles\n", VIEW_MAX_PANELS)),
                    "fewer than 256");
    view_free(load(repeated("rows:\n", "- type: cycles\n", VIEW_MAX_PANELS - 1)));
}

static void test_a_damaged_view_loads_or_is_placed(void **state)
{
    size_t length = 0;
    const char *original = read_file(SOURCE_ROOT "/tests/data/views/version-1.yaml", &length);
    uint64_t seed = 6;
    view_free(load(original));
    for (int round = 0; round < 600; round++) {
        char *text = textf("%s", original);
        static const char marks[] = " \n-:[]{},&*#'\"x0";
        if (round % 4 == 0) {
            random_damage(&seed, (uint8_t *)text, length);
        } else {
            text[random_below(&seed, length)] = marks[random_below(&seed, sizeof marks - 1)];
        }
        struct error err;
        struct view *view =
            view_parse("v.yaml", text, round % 5 == 0 ? random_below(&seed, length) : length, &err);
        if (view == NULL &&
            (strncmp(err.cause, "v.yaml:", 7) != 0 || strspn(err.cause + 7, "123456789") == 0)) {
            fail_with("no place in: %s", err.cause);
        }
        view_free(view);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_view_loads_with_its_defaults),
        cmocka_unit_test(test_short_forms_and_other_spellings),
        cmocka_unit_test(test_a_bad_line_of_a_chart_is_placed_and_explained),
        cmocka_unit_test(test_a_bad_structure_is_placed_and_explained),
        cmocka_unit_test(test_limits_stop_a_file_that_would_grow_without_bound),
        cmocka_unit_test(test_a_damaged_view_loads_or_is_placed),
    };
    return run_tests_in(tests);
}
