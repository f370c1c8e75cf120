/* Pasted text is never a command, and never a consent. */
#include "screen/support/story.h"
#include "support/jvm.h"
#include "ui/terminal/paste.h"

#include <unistd.h>

#define PASTE_BEGIN "\033[200~"
#define PASTE_END "\033[201~"

/* The pause of someone who has pasted, and now turns to the keys. */
static void rest(struct pty *pty)
{
    pty_wait_until(pty, pty_is_drained(pty));
    clock_sleep(1.1 * PASTE_AFTERMATH);
}

static const char *attach_socket(const struct child *jvm)
{
    return textf("/tmp/.java_pid%d", jvm->pid);
}

static void assert_untouched(struct pty *pty, const struct child *jvm)
{
    pty_press(pty, "mdone\r", "marked");
    assert_lacks(buffer_text(&pty->received), "turning");
    pty_quit(pty);
    require(access(attach_socket(jvm), F_OK) != 0);
    assert_lacks(run_shell(textf("cat /proc/%d/maps", jvm->pid)).output, "heaptop-agent");
}

static void a_paste_does_not_answer_its_own_question(void **state)
{
    struct child *jvm = jvm_start(17, "Sleeper");
    struct pty *pty = pty_heaptop(120, 30, textf("%d", jvm->pid));
    pty_paste(pty, "Monday");
    rest(pty);
    pty_paste(pty, "PAYMENT");
    rest(pty);
    pty_press(pty, "a", "Attach to this JVM?");
    pty_paste(pty, PASTE_BEGIN "y" PASTE_END);
    pty_wait_for(pty, "attach stays off");
    rest(pty);
    assert_untouched(pty, jvm);
    child_stop(jvm);
}

static int status_requests(struct pty *pty)
{
    int count = 0;
    for (const char *at = buffer_text(&pty->received); (at = strstr(at, "\033[5n")) != NULL; at++) {
        count++;
    }
    return count;
}

static void a_consent_needs_a_key_after_the_question_was_drawn(void **state)
{
    struct child *jvm = jvm_start(17, "Sleeper");
    struct pty *pty = pty_start(120, 30, textf("exec $HEAPTOP %d", jvm->pid));
    pty->answers = true;
    pty_wait_until(pty, status_requests(pty) == 1);

    /* The terminal is behind: it has not taken in the question when the key comes. */
    pty_send(pty, "a");
    pty->answers = false;
    pty_wait_for(pty, "Attach to this JVM?");
    pty_wait_until(pty, status_requests(pty) == 2);
    pty_send(pty, "y");
    pty_press(pty, "n", "attach stays off");
    require(access(attach_socket(jvm), F_OK) != 0);

    pty->answers = true;
    pty_press(pty, "a", "Attach to this JVM?");
    pty_wait_until(pty, status_requests(pty) == 3);
    pty_press(pty, "y", "turning attach on");
    pty_wait_until(pty, access(attach_socket(jvm), F_OK) == 0);
    pty_quit(pty);
    child_stop(jvm);
}

static void what_is_typed_before_the_first_screen_is_dropped(void **state)
{
    const char *gate = scratch_path("go");
    struct pty *pty = pty_start(80, 24,
                                textf("until [ -e %s ]; do sleep 0.01; done; exec $HEAPTOP replay "
                                      "%s --view %s",
                                      gate, story_recording(), story_view()));
    pty_paste(pty, "q");
    scratch_text("go", "");
    pty_wait_for(pty, "q quit");
    story_press(pty, END, 600);
    pty_quit(pty);
}

static void no_form_of_paste_is_a_command(void **state)
{
    static const char *const pastes[][4] = {
        {"ttq\r"},
        {"qq"},
        {"\033[31mq\033[0m"},
        {"\033[21~" END "tt"},
        {PASTE_BEGIN "q" PASTE_END},
        {PASTE_BEGIN, "q", "t", PASTE_END},
        {PASTE_BEGIN "t" PASTE_END "q\033[21~" PASTE_END},
        {PASTE_BEGIN "t\033]0;" PASTE_END},
    };
    struct pty *pty = story_start(100, 30, "", "");
    assert_contains(buffer_text(&pty->received), "\033[?2004h");
    for (size_t i = 0; i < COUNT_OF(pastes); i++) {
        for (size_t piece = 0; piece < COUNT_OF(pastes[i]) && pastes[i][piece] != NULL; piece++) {
            pty_paste(pty, pastes[i][piece]);
            pty_wait_until(pty, pty_is_drained(pty));
            clock_sleep(3 * PASTE_BURST_GAP);
        }
        pty_wait_for(pty, "pasted text is ignored");
        rest(pty);
        story_press(pty, "t", (int)i + 1);
        pty_wait_for(pty, "q quit");
    }
    pty_quit(pty);
    assert_contains(buffer_text(&pty->received), "\033[?2004l");
}

static void a_prompt_takes_pasted_text_and_stays_open(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    pty_press(pty, ":", "Go to");
    pty_paste(pty, "5m\r");
    pty_wait_for(pty, "5m");
    require(pty_shows(pty, "Go to") && pty_shows(pty, "<frame 0>"));
    story_press(pty, "\r", 300);
    rest(pty);
    pty_press(pty, "/", "Filter");
    pty_paste(pty, PASTE_BEGIN "dé\x7f\033[Ajà\nvu\033q\n" PASTE_END);
    pty_wait_for(pty, "déjà vuq");
    pty_press(pty, ESCAPE, "alpha");
    rest(pty);
    pty_quit(pty);
}

static void a_held_key_repeats_even_when_its_repeats_bunch_up(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    pty_paste(pty, RIGHT RIGHT RIGHT RIGHT RIGHT);
    pty_wait_for(pty, "<frame 5>");
    story_press(pty, "t", 6);
    pty_paste(pty, "tttt");
    pty_wait_for(pty, "<frame 10>");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_paste_does_not_answer_its_own_question),
        cmocka_unit_test(a_consent_needs_a_key_after_the_question_was_drawn),
        cmocka_unit_test(what_is_typed_before_the_first_screen_is_dropped),
        cmocka_unit_test(no_form_of_paste_is_a_command),
        cmocka_unit_test(a_prompt_takes_pasted_text_and_stays_open),
        cmocka_unit_test(a_held_key_repeats_even_when_its_repeats_bunch_up),
    };
    return run_tests_in(tests);
}
