/* Each of the project's own rules can fail. */
#include "support/child.h"
#include "support/testing.h"

static struct outcome check_tree(const char *tool, const char *file, const char *text)
{
    scratch_text("given", text);
    return run_shell(textf(
        "cd '%s' && rm -rf tree && mkdir tree && cd tree && mkdir -p cli view frame/catalogue base "
        "agent publish source/linux source/jvm/vm source/jvm/memory source/new && "
        "echo '{\"heap.used\", 0}, {\"tid\", 0}' >frame/catalogue/a.c && "
        "printf 'struct ring {\\nvoid ring_add(void);\\n' >base/b.h && "
        "cp ../given %s && '" SOURCE_ROOT "/tools/%s' .",
        scratch_path(""), file, tool));
}

static struct outcome check_with(const char *file, const char *header)
{
    return check_tree("includes.sh", file, textf("#include %s\n", header));
}

static void an_include_that_points_down_passes(void **state)
{
    assert_int_equal(check_with("cli/a.c", "\"source/linux/b.h\"").status, 0);
    assert_int_equal(check_with("source/linux/a.c", "\"source/b.h\"").status, 0);
    assert_int_equal(check_with("source/jvm/memory/a.c", "\"source/jvm/vm/b.h\"").status, 0);
    assert_int_equal(check_with("agent/a.c", "\"base/b.h\"").status, 0);
}

static void any_other_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"base/a.h", "\"frame/b.h\""},
        {"source/linux/a.c", "\"view/b.h\""},
        {"view/a.c", "<cli/b.h>"},
        {"view/a.c", "\"../cli/b.h\""},
        {"view/a.c", "\"base/../cli/b.h\""},
        {"agent/a.c", "\"frame/b.h\""},
        {"publish/a.c", "\"agent/b.h\""},
        {"cli/a.c", "\"agent/b.h\""},
        {"cli/a.c", "<curses.h>"},
        {"source/linux/a.c", "\"source/jvm/b.h\""},
        {"source/jvm/vm/a.c", "\"source/jvm/memory/b.h\""},
        {"source/new/a.c", "\"source/linux/b.h\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = check_with(cases[i][0], cases[i][1]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, cases[i][0]);
    }
}

static void names_are_checked_in_code_and_not_in_comments(void **state)
{
    static const char *const cases[][3] = {
        {"cli/a.c", "/* Under\n ZGC */ frame_set(f, \"heap.used\", 1); table_find(t, \"tid\");\n",
         NULL},
        {"source/jvm/a.c", "puts(\"Raise -Xmx for G1\");\n", NULL},
        {"cli/a.c", "puts(\"/*\"); puts(\"Raise -Xmx\");\n", "name a collector"},
        {"source/linux/a.c", "bool is_zgc;\n", "name a collector"},
        {"cli/a.c", "frame_number(f, \"haep.used\");\n", "haep.used"},
        {"cli/a.c", "const char *name = \"heap.usde\";\n", "heap.usde"},
        {"cli/a.c", "table_column(table(f), \"tip\");\n", "tip"},
        {"view/a.h", "struct ring {\n", "one header"},
        {"view/a.h", "void ring_drop(void);\n", "one module"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = check_tree("names.sh", cases[i][0], cases[i][1]);
        assert_int_equal(outcome.status, cases[i][2] != NULL);
        assert_contains(outcome.errors, cases[i][2] != NULL ? cases[i][2] : "");
    }
}

static void a_circle_among_files_is_named(void **state)
{
    scratch_text("a.c", "void b(void); void a(void) { b(); }");
    scratch_text("b.c", "void c(void); void b(void) { c(); }");
    scratch_text("c.c", "void a(void); void c(void) { a(); }");
    const char *check =
        textf("cd '%s' && cc -c a.c b.c c.c && rm -f x.a && ar rc x.a $FILES && '" SOURCE_ROOT
              "/tools/circles.sh' x.a",
              scratch_path(""));
    assert_int_equal(run_shell(textf("FILES='a.o b.o'; %s", check)).status, 0);
    const struct outcome circle = run_shell(textf("FILES='a.o b.o c.o'; %s", check));
    assert_int_equal(circle.status, 1);
    assert_contains(circle.errors, "c.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_include_that_points_down_passes),
        cmocka_unit_test(any_other_is_named),
        cmocka_unit_test(names_are_checked_in_code_and_not_in_comments),
        cmocka_unit_test(a_circle_among_files_is_named),
    };
    return run_tests_in(tests);
}
