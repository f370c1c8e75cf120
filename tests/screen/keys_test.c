/* Keys and the mouse, over a recording whose every frame is known. */
#include "screen/support/story.h"

#include <unistd.h>

static void keys_step_and_jump_in_time(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    story_press(pty, "ttt", 3);
    story_press(pty, "T", 2);
    story_press(pty, RIGHT RIGHT RIGHT LEFT, 4);
    story_press(pty, "..", 24);
    story_press(pty, ",", 14);
    pty_press(pty, "+", "charts show 30");
    story_press(pty, ".", 19);
    story_press(pty, END, 600);
    pty_wait_for(pty, "EXITED");
    story_press(pty, HOME, 0);
    pty_quit(pty);
}

static void a_typed_time_is_gone_to(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    story_press(pty, ":5m\r", 300);
    story_press(pty,
                ":-31\x7f"
                "0s\r",
                270);
    story_press(pty, ":12:02:31\r", 151);
    story_press(pty,
                ":oops\x15"
                "25%\r",
                150);
    pty_press(pty, ":teatime\r", "'teatime'");
    pty_press(pty, ":1m", "Go to");
    pty_press(pty, ESCAPE, "q quit");
    story_press(pty, "t", 151);
    pty_quit(pty);
}

/* The hole keeps it reading for minutes, and takes no room. */
static void keys_work_while_a_long_log_is_read(void **state)
{
    const char *path = scratch_text("long.log", "");
    require(truncate(path, (off_t)500 << 30) == 0);
    struct pty *pty = pty_heaptop(100, 30, path);
    pty_wait_for(pty, "READING");
    pty_press(pty, ":", "Go to");
    pty_press(pty, ESCAPE, "q quit");
    pty_quit(pty);
}

static void keys_go_from_event_to_event(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    /* It passes the young pause of frame 100. */
    story_press(pty, "n", 300);
    pty_wait_for(pty, "pause: Pause Full");
    story_press(pty, "}", 400);
    pty_wait_for(pty, "mark: deploy");
    story_press(pty, "N", 300);
    pty_press(pty, "N", "no earlier event");
    story_press(pty, HOME, 0);
    story_press(pty, "w", 300);
    pty_wait_for(pty, "Pause Full, 250 ms");
    pty_quit(pty);
}

static void playing_fast_reaches_the_end(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    pty_press(pty, "<<<<<", "plays at 0.1x");
    story_press(pty, ":8m\r", 480);
    pty_press(pty, ">>>>>>>>>>>>", "plays at 100x");
    story_press(pty, " ", 600);
    pty_quit(pty);
}

static void what_needs_a_process_says_so_in_replay(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    pty_press(pty, "a", "attach needs a running process");
    pty_press(pty, "m", "still running");
    pty_press(pty, "r", "a recording already");
    pty_press(pty, "p", "run heaptop with no target");
    pty_quit(pty);
}

static bool comes_before(struct pty *pty, const char *first, const char *second)
{
    const char *found = strstr(pty_text(pty), first);
    return found != NULL && strstr(found, second) != NULL;
}

static void a_table_is_filtered_sorted_and_zoomed(void **state)
{
    struct pty *pty = story_start(100, 30, "", "");
    require(comes_before(pty, "beta", "alpha") && comes_before(pty, "alpha", "gamma"));
    pty_send(pty, "/gam");
    pty_wait_for_no(pty, "alpha");
    pty_press(pty, "\r", "q quit");
    require(pty_shows(pty, "gamma") && !pty_shows(pty, "beta"));
    pty_press(pty, ESCAPE, "alpha");

    pty_send(pty, "S");
    pty_wait_until(pty, comes_before(pty, "gamma", "alpha") && comes_before(pty, "alpha", "beta"));
    pty_send(pty, "s");
    pty_wait_until(pty, comes_before(pty, "alpha", "beta") && comes_before(pty, "beta", "gamma"));

    pty_send(pty, "z");
    pty_wait_for_no(pty, "Sawtooth");
    pty_wait_for(pty, "Workers");
    pty_press(pty, ESCAPE, "Sawtooth");
    pty_send(pty, "\033[Zz");
    pty_wait_for_no(pty, "Workers");
    pty_wait_for(pty, "Sawtooth");
    pty_quit(pty);
}

static void tabs_open_by_key_and_by_click(void **state)
{
    struct pty *pty = story_start(160, 40, "", "");
    pty_send(pty, "1");
    pty_wait_for_no(pty, "Sawtooth");
    pty_press(pty, "[", "Sawtooth");
    pty_send(pty, "]");
    pty_wait_for_no(pty, "Sawtooth");
    pty_click_on(pty, "Story");
    pty_wait_for(pty, "Sawtooth");
    pty_click_on(pty, "? help");
    pty_wait_for(pty, "next view");
    pty_click(pty, 0, 0);
    pty_wait_for_no(pty, "next view");
    pty_quit(pty);
}

static int frame_shown(struct pty *pty)
{
    return (int)strtol(strstr(pty_find(pty, "<frame ", NULL, NULL), "<frame ") + 7, NULL, 10);
}

/* Past column 223, where the oldest form of mouse report ends. */
static void the_scrub_bar_is_clicked_and_dragged(void **state)
{
    struct pty *pty = story_start(250, 30, "", "");
    pty_click(pty, 125, 28);
    pty_wait_until(pty, abs(frame_shown(pty) - 300) < 30);
    pty_send(pty, "\033[<0;126;29M\033[<32;249;20M");
    pty_wait_until(pty, frame_shown(pty) >= 595);
    pty_quit(pty);
}

static void a_counter_is_charted_whatever_its_name(void **state)
{
    struct pty *pty = pty_heaptop(120, 30, textf("%s --view counters", story_recording()));
    pty_press(pty, END "/odd\r" DOWN "\r", "it's odd: yes, per second");
    pty_wait_for(pty, "rate 7/s");
    pty_send(pty, ESCAPE);
    pty_wait_for_no(pty, "per second");
    pty_quit(pty);
}

static void help_and_footer_follow_the_config(void **state)
{
    const char *config = scratch_text("keys.yaml", "keys:\n"
                                                   "  step-forward: [F9, x]\n");
    struct pty *pty = story_start(80, 24, "", textf("--config %s", config));
    pty_wait_for(pty, "F9/T step");
    story_press(pty, "tttx\033[20~", 2);
    pty_press(pty, "?", "PgDn: more");
    pty_press(pty, "\033[6~\033[6~", "never 0");
    pty_resize(pty, 130, 40);
    pty_wait_until(pty, strstr(pty_find(pty, "one frame on", NULL, NULL), "F9 x") != NULL);
    pty_send(pty, "q");
    pty_wait_for_no(pty, "one frame on");
    story_press(pty, "x", 3);
    pty_quit(pty);
}

static void random_keys_clicks_and_sizes_do_no_harm(void **state)
{
    static const char *const keys[] = {
        "1", "2", "3", "4", "5", "6", "7", "]", "\t", "\t", "z",
        "j", "k", "l", "h", "G", "s", "S", "/", "a",  "\r", "\r",
        " ", "t", "N", "n", "w", ":", "+", "-", HOME, END,  "\033[6~",
    };
    struct pty *pty = story_start(100, 30, "", "");
    uint64_t seed = 11;
    for (int round = 0; round < 12; round++) {
        pty_resize(pty, 1 + (int)random_below(&seed, 140), 1 + (int)random_below(&seed, 40));
        for (int i = 0; i < 20; i++) {
            pty_send(pty, keys[random_below(&seed, COUNT_OF(keys))]);
        }
        /* The bottom row is spared, as one of its hints quits. */
        const size_t row = random_below(&seed, (size_t)pty->height);
        pty_send(pty, textf("\033[<0;%zu;%zuM\033[<0;1;1m", 1 + random_below(&seed, 140), row));
        pty_pump(pty);
    }
    pty_resize(pty, 200, 50);
    pty_press(pty, "\r\r:the end\r", "'the end'");
    pty_quit(pty);
}

static void a_gc_log_opens_whole(void **state)
{
    const char *log = scratch_text(
        "gc.log",
        "[1.000s][info][gc] Using G1\n"
        "[9.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 77.000ms\n"
        "[609.000s][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) "
        "1.000ms\n");
    struct pty *pty = pty_heaptop(100, 30, log);
    pty_wait_for(pty, "77.0 ms");
    int x = 0;
    int y = 0;
    pty_find(pty, "│····", &x, &y);
    assert_in_range(x, 10, 20);
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_step_and_jump_in_time),
        cmocka_unit_test(a_typed_time_is_gone_to),
        cmocka_unit_test(keys_work_while_a_long_log_is_read),
        cmocka_unit_test(keys_go_from_event_to_event),
        cmocka_unit_test(playing_fast_reaches_the_end),
        cmocka_unit_test(what_needs_a_process_says_so_in_replay),
        cmocka_unit_test(a_table_is_filtered_sorted_and_zoomed),
        cmocka_unit_test(tabs_open_by_key_and_by_click),
        cmocka_unit_test(the_scrub_bar_is_clicked_and_dragged),
        cmocka_unit_test(a_counter_is_charted_whatever_its_name),
        cmocka_unit_test(help_and_footer_follow_the_config),
        cmocka_unit_test(a_gc_log_opens_whole),
        cmocka_unit_test(random_keys_clicks_and_sizes_do_no_harm),
    };
    return run_tests_in(tests);
}
