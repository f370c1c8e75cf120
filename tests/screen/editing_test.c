/* Views are edited, and reloaded, while the dashboard runs. */
#include "screen/support/story.h"

#include <unistd.h>

static const char *view_saying(const char *text)
{
    return textf("name: mine\nrows:\n  - type: text\n    text: '%s'\n", text);
}

static void a_saved_view_is_reloaded_and_a_broken_one_is_not(void **state)
{
    const char *path = scratch_text("mine.yaml", view_saying("first draft"));
    struct pty *pty = pty_heaptop(80, 24, textf("%s --view %s", story_recording(), path));
    pty_wait_for(pty, "first draft");

    scratch_text("mine.yaml", view_saying("saved in place"));
    pty_wait_for(pty, "saved in place");
    require(rename(scratch_text("mine.new", view_saying("saved by rename")), path) == 0);
    pty_wait_for(pty, "saved by rename");

    require(rename(scratch_text("mine.new", view_saying("{heap.usde}")), path) == 0);
    pty_wait_for(pty, "heap.used?");
    pty_press(pty, "t", "q quit");
    pty_wait_for(pty, "mine.yaml:4:");
    pty_wait_for(pty, "saved by rename");

    scratch_text("mine.yaml", view_saying("mended"));
    pty_wait_for(pty, "mended");
    pty_wait_for_no(pty, "mine.yaml:4:");
    pty_quit(pty);
}

static void the_editor_gets_the_terminal_and_a_copy_of_a_built_in_view(void **state)
{
    const char *editor =
        scratch_text("editor.sh", "trap '' INT\n"
                                  "echo \"editing $(basename \"$1\")\"\n"
                                  "read -r title\n"
                                  "sed -i \"s/^title:.*/title: $title/\" \"$1\"\n");
    struct pty *pty =
        pty_start(120, 30, textf("EDITOR='sh %s' exec $HEAPTOP %s", editor, story_recording()));
    pty_wait_for(pty, "Overview");
    pty_press(pty, "e", "editing overview.yaml");
    require(pty_is_restored(pty));
    pty_press(pty, "\x03", "^C");
    pty_press(pty, "Glance\n", "1 Glance");
    require(pty->alternate_screen);

    const char *copy = pty_home("config/heaptop/views/overview.yaml");
    assert_contains(read_file(copy, NULL), "title: Glance");
    require(unlink(copy) == 0);
    pty_wait_for(pty, "1 Overview");
    pty_quit(pty);
}

static void an_editor_that_is_missing_is_named(void **state)
{
    struct pty *pty = story_start(100, 30, "EDITOR=no-such-editor", "");
    pty_press(pty, "e", "'no-such-editor' ended with status 127");
    story_press(pty, "t", 1);
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_view_is_reloaded_and_a_broken_one_is_not),
        cmocka_unit_test(the_editor_gets_the_terminal_and_a_copy_of_a_built_in_view),
        cmocka_unit_test(an_editor_that_is_missing_is_named),
    };
    return run_tests_in(tests);
}
