#include "support/testing.h"
#include "ui/terminal/keyboard.h"
#include "unit/ui/support/piped_screen.h"

static void describe(struct input input, char *words, size_t size)
{
    const char *word = input.kind == INPUT_KEY      ? textf("%s", key_label(input.key).text)
                       : input.kind == INPUT_STATUS ? "status"
                       : input.kind == INPUT_BACKGROUND
                           ? (input.light ? "light" : "dark")
                           : textf("%s@%d,%d",
                                   input.kind == INPUT_CLICK  ? "click"
                                   : input.kind == INPUT_DRAG ? "drag"
                                                              : "wheel",
                                   input.x, input.y);
    const size_t length = strlen(words);
    snprintf(words + length, size - length, "%s%s", length > 0 ? " " : "", word);
}

/* The inputs in `bytes`, without the markers and unknown sequences, which are dropped. */
static const char *decode(const char *type, const char *bytes)
{
    struct piped_screen *screen = piped_screen_open(type, 300, 100);
    struct keyboard *keyboard = keyboard_new(true);
    piped_screen_type(screen, bytes, strlen(bytes));
    keyboard_read(keyboard);
    char words[256] = "";
    for (struct input input; isfinite(keyboard_timeout(keyboard));) {
        if (keyboard_take(keyboard, &input)) {
            describe(input, words, sizeof words);
        }
    }
    keyboard_free(keyboard);
    piped_screen_close(screen);
    return textf("%s", words);
}

static void bytes_become_keys_clicks_and_answers(void **state)
{
    static const char *const cases[][2] = {
        {"q\n\r\b\x7f\t\x06", "q Enter Enter Backspace Backspace Tab Ctrl-F"},
        {"é漢", "é 漢"},
        {"\033[A\033OA\033[6~\033[Z\033[1;2D", "Up Up PgDn Shift-Tab Shift-Left"},
        {"\033", "Esc"},
        {"\033\033[Bq", "Esc Down q"},
        {"\033q", "Esc q"},
        {"\033[<0;250;70M\033[<0;250;70m", "click@249,69"},
        {"\033[<0;4;6M\033[<32;5;6M\033[<65;1;1M\033[<2;1;1M", "click@3,5 drag@4,5 wheel@0,0"},
        {"\033]11;rgb:ffff/ffff/dddd\a1", "light 1"},
        {"\033]11;rgb:1e/1e/2e\033\\1", "dark 1"},
        /* What is not understood must not be taken for the keys that it is spelt with. */
        {"\033[1;5Aq\033Oz\033]52;c;cXE=\a\033[<0;0;99999999999999999999M", "q"},
        {"\xff\x80q\033[12", "q"},
        {"\033[200~a\033[201~\033[0n", "a status"},
        {"\033]title\033[0n\033O\033[0n", "status status"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(decode("xterm-256color", cases[i][0]), cases[i][1]);
    }
    assert_string_equal(decode("linux", "\033[[A\033[M !\""), "F1 click@0,1");
}

static void keys_still_work_after_any_noise(void **state)
{
    static const char alphabet[] = "\033\033[[]O<;;019Mm~\a\\q\xe2\x80\xff";
    struct piped_screen *screen = piped_screen_open("xterm-256color", 80, 24);
    struct keyboard *keyboard = keyboard_new(true);
    uint64_t seed = 1;
    for (int round = 0; round < 10; round++) {
        char noise[2000];
        for (size_t i = 0; i < sizeof noise; i++) {
            noise[i] = i / 400 == 1 ? '1' : alphabet[random_below(&seed, sizeof alphabet)];
        }
        piped_screen_type(screen, noise, sizeof noise);
        keyboard_skip(keyboard);
        piped_screen_type(screen, "\033[6~", 4);
        struct input input = {0};
        wait_until((keyboard_read(keyboard), keyboard_take(keyboard, &input)) &&
                   input.key == PAGE_DOWN_KEY);
    }
    keyboard_free(keyboard);
    piped_screen_close(screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_become_keys_clicks_and_answers),
        cmocka_unit_test(keys_still_work_after_any_noise),
    };
    return run_tests_in(tests);
}
