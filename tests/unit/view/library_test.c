#include "support/testing.h"
#include "view/library.h"

#include <sys/stat.h>
#include <unistd.h>

#define VIEW(head) head "\nrows: {type: cycles}\n"
#define BUILT_IN(name, text)                                                                       \
    {                                                                                              \
        name, text, sizeof(text) - 1                                                               \
    }

static const struct embedded_file built_in[] = {
    BUILT_IN("overview.yaml", VIEW("title: built in")),
    BUILT_IN("gc.yaml", VIEW("title: built in")),
    {0},
};

/* The user's folder is FOLDER, and the system's FOLDER-system. */
static struct library *open_in(const char *folder)
{
    return library_open(built_in, (const char *[]){scratch_path(textf("%s-system", folder)),
                                                   scratch_path(folder), NULL});
}

static void save(const char *folder, const char *file, const char *text)
{
    mkdir(scratch_path(folder), 0700);
    const char *draft = scratch_text(textf("%s/.draft", folder), text);
    require(rename(draft, scratch_path(textf("%s/%s", folder, file))) == 0);
}

/* "name=title" for each, with ! after a broken one. */
static const char *listing(const struct library *library)
{
    const char *text = "";
    for (size_t i = 0; i < library_count(library); i++) {
        const struct library_entry *entry = library_at(library, i);
        text = textf("%s%s=%s%s, ", text, entry->name,
                     entry->view != NULL ? entry->view->title : "", entry->broken ? "!" : "");
    }
    return text;
}

static void test_views_add_and_replace_in_order(void **state)
{
    save("order-system", "gc.yaml", VIEW("title: system"));
    save("order-system", "overview.yaml", VIEW("title: system"));
    save("order", "copy.yml", VIEW("name: overview\ntitle: mine"));
    save("order", "added.yaml", VIEW(""));
    save("order", "between.yaml", VIEW("order: 15"));
    save("order", "added.yaml~", "a backup");
    save("order", ".#added.yaml", "a lock");
    struct library *library = open_in("order");
    assert_string_equal(listing(library),
                        "overview=mine, between=between, gc=system, added=added, ");
    assert_false(library_refresh(library));
    library_close(library);
}

static void test_a_broken_save_keeps_the_last_good_view(void **state)
{
    struct error err;
    struct library *library = open_in("saves");
    save("saves", "gc.yaml", "rows: [");
    assert_true(library_refresh(library));
    assert_string_equal(listing(library), "overview=built in, gc=built in!, ");
    save("saves", "gc.yaml", VIEW("title: one"));
    assert_true(library_refresh(library));
    save("saves", "gc.yaml", VIEW("titel: two"));
    assert_true(library_refresh(library));
    assert_string_equal(listing(library), "overview=built in, gc=one!, ");
    assert_null(library_choose(library, "gc", &err));
    assert_contains(err.cause, "saves/gc.yaml:1:1: unknown key 'titel'");
    scratch_text("saves/gc.yaml", VIEW("title: in place"));
    assert_true(library_refresh(library));
    assert_string_equal(listing(library), "overview=built in, gc=in place, ");
    library_close(library);
}

static void test_a_file_is_gone_only_when_it_stays_gone(void **state)
{
    save("gone", "gc.yaml", VIEW("title: one"));
    struct library *library = open_in("gone");
    unlink(scratch_path("gone/gc.yaml"));
    assert_false(library_refresh(library));
    save("gone", "gc.yaml", VIEW("title: two"));
    assert_true(library_refresh(library));
    assert_string_equal(listing(library), "overview=built in, gc=two, ");
    unlink(scratch_path("gone/gc.yaml"));
    assert_false(library_refresh(library));
    assert_true(library_refresh(library));
    assert_string_equal(listing(library), "overview=built in, gc=built in, ");
    library_close(library);
}

static void test_two_files_with_one_name_are_reported(void **state)
{
    save("twice", "a.yaml", VIEW("name: same"));
    save("twice", "b.yaml", VIEW("name: same"));
    struct library *library = open_in("twice");
    assert_contains(library_find(library, "same")->problem.cause, "are both named 'same'");
    library_close(library);
}

static void test_a_chosen_file_joins_and_is_watched(void **state)
{
    struct error err;
    struct library *library = open_in("chosen");
    assert_null(library_choose(library, "overveiw", &err));
    assert_string_equal(err.remedy, "did you mean overview?");
    assert_null(library_choose(library, "no/such.yaml", &err));
    assert_contains(err.cause, "cannot read no/such.yaml: no such file");
    assert_string_equal(library_choose(library, scratch_text("extra.yaml", VIEW("")), &err)->name,
                        "extra");
    scratch_text("extra.yaml", VIEW("title: saved"));
    assert_true(library_refresh(library));
    unlink(scratch_path("extra.yaml"));
    assert_false(library_refresh(library));
    assert_true(library_refresh(library));
    assert_false(library_refresh(library));
    assert_string_equal(listing(library), "overview=built in, gc=built in, extra=saved!, ");
    library_close(library);
}

static void test_editing_a_view_with_no_file_makes_one(void **state)
{
    struct error err;
    struct library *library = open_in("new/views");
    assert_non_null(library_add_text(library, VIEW("name: made\ntitle: one"), &err));
    assert_non_null(library_add_text(library, VIEW("name: made\ntitle: two"), &err));
    for (size_t i = 0; i < 2; i++) {
        const char *name = i == 0 ? "gc" : "made";
        char *path = library_editable_path(library, name, &err);
        assert_ok(path != NULL, &err);
        assert_true(library_refresh(library));
        assert_string_equal(library_find(library, name)->path, path);
        free(path);
    }
    assert_string_equal(listing(library), "overview=built in, gc=built in, made=two, ");
    library_close(library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_views_add_and_replace_in_order),
        cmocka_unit_test(test_a_broken_save_keeps_the_last_good_view),
        cmocka_unit_test(test_a_file_is_gone_only_when_it_stays_gone),
        cmocka_unit_test(test_two_files_with_one_name_are_reported),
        cmocka_unit_test(test_a_chosen_file_joins_and_is_watched),
        cmocka_unit_test(test_editing_a_view_with_no_file_makes_one),
    };
    return run_tests_in(tests);
}
