/* Whatever the terminal is, and whatever happens to it or to the program. */
#include "screen/support/story.h"
#include "support/child.h"

#include <signal.h>

struct colours {
    int basic;   /* cells in one of the first sixteen */
    int palette; /* in one of the rest of the 256 */
    int direct;
};

static void count_colour(struct colours *colours, VTermColor colour)
{
    if (VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour)) {
        return;
    }
    colours->direct += VTERM_COLOR_IS_RGB(&colour);
    colours->basic += VTERM_COLOR_IS_INDEXED(&colour) && colour.indexed.idx < 16;
    colours->palette += VTERM_COLOR_IS_INDEXED(&colour) && colour.indexed.idx >= 16;
}

static struct colours colours_with(const char *variables)
{
    struct pty *pty = story_start(80, 24, variables, "");
    struct colours colours = {0};
    for (int i = 0; i < pty->width * pty->height; i++) {
        const VTermScreenCell cell = pty_cell(pty, i % pty->width, i / pty->width);
        count_colour(&colours, cell.fg);
        count_colour(&colours, cell.bg);
    }
    pty_quit(pty);
    return colours;
}

static void colours_are_those_that_the_terminal_has(void **state)
{
    const struct colours palette = colours_with("");
    require(palette.palette > 0 && palette.direct == 0);
    const struct colours basic = colours_with("TERM=xterm");
    require(basic.basic > 0 && basic.palette == 0 && basic.direct == 0);
    const struct colours none = colours_with("NO_COLOR=1");
    assert_int_equal(none.basic + none.palette + none.direct, 0);
}

static void a_terminal_with_direct_colours_gets_them(void **state)
{
    if (run_shell("infocmp xterm-direct").status != 0) {
        skip_without("the terminfo entry xterm-direct");
    }
    const struct colours direct = colours_with("TERM=xterm-direct");
    require(direct.direct > 0 && direct.palette == 0);
}

static uint32_t rgb_at(struct pty *pty, const char *text)
{
    int x = 0;
    int y = 0;
    pty_find(pty, text, &x, &y);
    VTermColor colour = pty_cell(pty, x, y).fg;
    vterm_screen_convert_color_to_rgb(pty->screen, &colour);
    return (uint32_t)(colour.rgb.red << 16 | colour.rgb.green << 8 | colour.rgb.blue);
}

static uint32_t key_colour(const char *variables, const char *options)
{
    struct pty *pty = story_start(80, 24, variables, options);
    const uint32_t rgb = rgb_at(pty, "q quit");
    pty_quit(pty);
    return rgb;
}

static void a_light_background_gets_the_light_theme(void **state)
{
    const uint32_t light = key_colour("", "--theme light");
    assert_int_equal(key_colour("COLORFGBG='0;15'", ""), light);

    struct pty *pty = story_start(80, 24, "", "");
    assert_int_not_equal(rgb_at(pty, "q quit"), light);
    assert_contains(buffer_text(&pty->received), "\033]11;?");
    pty_send(pty, "\033]11;rgb:ffff/ffff/ffff\033\\");
    pty_wait_until(pty, rgb_at(pty, "q quit") == light);
    pty_quit(pty);
}

static void characters_suit_the_locale(void **state)
{
    static const struct {
        const char *variables;
        const char *options;
        bool ascii;
    } cases[] = {
        {"LC_ALL=C", "", true},
        {"", "--ascii", true},
        {"LC_ALL=xx_YY.UTF-8", "", false},
        {"unset LC_ALL LC_CTYPE LANG;", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pty *pty = story_start(80, 24, cases[i].variables, cases[i].options);
        story_press(pty, END, 600);
        bool ascii = true;
        for (size_t at = 0; at < pty->received.length; at++) {
            ascii = ascii && pty->received.bytes[at] < 0x80;
        }
        assert_int_equal(ascii, cases[i].ascii);
        pty_wait_for(pty, ascii ? "+-" : "注文.jar");
        pty_quit(pty);
    }
}

static void an_unknown_terminal_is_driven_as_xterm(void **state)
{
    struct pty *pty =
        pty_start(100, 24, textf("TERM=xterm-made-up exec $HEAPTOP replay %s", story_recording()));
    pty_wait_for(pty, "'xterm-made-up' is unknown, so xterm-256color is used");
    pty_quit(pty);
}

static void a_dumb_terminal_or_a_pipe_gets_one_screen_of_text(void **state)
{
    const char *arguments = textf("%s --view %s", story_recording(), story_view());
    struct pty *pty = pty_start(200, 60, textf("TERM=dumb exec $HEAPTOP %s", arguments));
    assert_int_equal(pty_wait(pty), 0);
    assert_contains(pty_text(pty), "cannot move its cursor");
    assert_contains(pty_text(pty), "<frame 600>");
    assert_lacks(buffer_text(&pty->received), "\033");

    const struct outcome piped = run_heaptop(arguments);
    assert_int_equal(piped.status, 0);
    assert_contains(piped.output, "<frame 600>");
    assert_string_equal(piped.errors, "");
}

static void a_refusal_never_touches_the_screen(void **state)
{
    const char *const commands[] = {"99999999", "replay /nonexistent", "--view nonesuch",
                                    "--interval soon"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct pty *pty = pty_start(200, 24, textf("exec $HEAPTOP %s", commands[i]));
        assert_int_equal(pty_wait(pty), i < 2 ? 1 : 2);
        assert_contains(pty_text(pty), "heaptop: ");
        assert_lacks(buffer_text(&pty->received), "\033");
    }
}

static void every_end_restores_the_terminal(void **state)
{
    static const struct {
        int signal;
        int status;
    } ends[] = {
        {SIGINT, 0},
        {SIGTERM, 0},
        {SIGHUP, 0},
        {SIGQUIT, 128 + SIGQUIT},
        {SIGSEGV, 128 + SIGSEGV},
        {SIGABRT, 128 + SIGABRT},
    };
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct pty *pty = story_start(80, 24, "ulimit -c 0; ASAN_OPTIONS=handle_segv=0", "");
        require(pty->alternate_screen && !pty->cursor_visible && pty->reports_mouse);
        kill(pty->pid, ends[i].signal);
        assert_int_equal(pty_wait(pty), ends[i].status);
        require(pty_is_restored(pty));
    }
}

static void ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back(void **state)
{
    struct pty *pty = pty_start(80, 24,
                                textf("set -m; $HEAPTOP replay %s --view %s; echo 'at the prompt';"
                                      "read -r; fg >/dev/null",
                                      story_recording(), story_view()));
    pty_wait_for(pty, "<frame ");
    pty_press(pty, "\x1a", "at the prompt");
    require(pty_is_restored(pty));
    pty_resize(pty, 100, 30);
    pty_press(pty, "\n", "q quit");
    story_press(pty, END, 600);
    int x = 0;
    int y = 0;
    pty_find(pty, "q quit", &x, &y);
    assert_int_equal(y, 29);
    require(pty->alternate_screen && pty->reports_mouse && !pty->cursor_visible);
    pty_quit(pty);
}

static void a_suspended_program_can_be_killed_or_sent_to_the_background(void **state)
{
    const char *replay = textf("set -m; $HEAPTOP replay %s;", story_recording());
    const char *until_gone = "while kill -0 %1 2>/dev/null; do jobs >/dev/null; sleep 0.05; done";
    struct pty *pty = pty_start(80, 24, textf("%s bg; kill %%1; %s", replay, until_gone));
    pty_wait_for(pty, "q quit");
    pty_send(pty, "\x1a");
    assert_int_equal(pty_wait(pty), 0);
    require(pty_is_restored(pty));

    pty = pty_start(80, 24, textf("%s bg; echo 'at the prompt'; read -r; fg", replay));
    pty_wait_for(pty, "q quit");
    pty_press(pty, "\x1a", "at the prompt");
    require(pty_is_restored(pty));
    pty_press(pty, "\n", "q quit");
    pty_quit(pty);
}

static bool footer_is_on_row(struct pty *pty, int row)
{
    int x = 0;
    int y = 0;
    pty_find(pty, "q quit", &x, &y);
    return y == row;
}

static void a_tiny_window_is_borne_and_room_is_used_when_it_comes(void **state)
{
    struct pty *pty = pty_start(
        1, 1, textf("export LINES=1 COLUMNS=1; exec $HEAPTOP replay %s", story_recording()));
    pty_wait_until(pty, pty->alternate_screen && pty->reports_mouse);
    pty_send(pty, "?x/\033:\033");
    pty_resize(pty, 20, 5);
    pty_wait_for(pty, "too small");
    for (int view = '1'; view <= '9'; view++) {
        pty_send(pty, textf("%c", view));
        pty_resize(pty, 38, 10);
        pty_wait_until(pty, footer_is_on_row(pty, 9));
        pty_resize(pty, 250, 70);
        pty_wait_until(pty, footer_is_on_row(pty, 69));
    }
    pty_quit(pty);
}

static void keys_come_from_the_terminal_while_frames_come_down_a_pipe(void **state)
{
    struct pty *pty = pty_start(
        80, 24, textf("cat %s | $HEAPTOP replay - --view %s", story_recording(), story_view()));
    pty_wait_for(pty, "12:10:00");
    story_press(pty, END, 600);
    story_press(pty, "T", 599);
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_are_those_that_the_terminal_has),
        cmocka_unit_test(a_terminal_with_direct_colours_gets_them),
        cmocka_unit_test(a_light_background_gets_the_light_theme),
        cmocka_unit_test(characters_suit_the_locale),
        cmocka_unit_test(an_unknown_terminal_is_driven_as_xterm),
        cmocka_unit_test(a_dumb_terminal_or_a_pipe_gets_one_screen_of_text),
        cmocka_unit_test(a_refusal_never_touches_the_screen),
        cmocka_unit_test(every_end_restores_the_terminal),
        cmocka_unit_test(ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back),
        cmocka_unit_test(a_suspended_program_can_be_killed_or_sent_to_the_background),
        cmocka_unit_test(a_tiny_window_is_borne_and_room_is_used_when_it_comes),
        cmocka_unit_test(keys_come_from_the_terminal_while_frames_come_down_a_pipe),
    };
    return run_tests_in(tests);
}
