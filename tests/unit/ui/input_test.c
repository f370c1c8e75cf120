#include "support/testing.h"
#include "ui/terminal/input.h"

static void feed(struct input_decoder *decoder, const char *bytes, size_t length)
{
    memcpy(decoder->bytes + decoder->length, bytes, length);
    decoder->length += length;
}

static void describe(struct input input, char *words, size_t size)
{
    const char *word = input.kind == INPUT_KEY           ? textf("%s", key_label(input.key).text)
                       : input.kind == INPUT_UNKNOWN     ? "?"
                       : input.kind == INPUT_STATUS      ? "status"
                       : input.kind == INPUT_PASTE_BEGIN ? "begin"
                       : input.kind == INPUT_PASTE_END   ? "end"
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

/* The inputs in `bytes`, which arrive `piece` at a time. */
static const char *decode(const char *bytes, size_t piece)
{
    struct input_decoder decoder = {.sequences = {{"\033[[A", F1_KEY}}, .sequence_count = 1};
    char words[256] = "";
    for (size_t left = strlen(bytes); left > 0;) {
        const size_t count = left < piece ? left : piece;
        feed(&decoder, bytes, count);
        bytes += count;
        left -= count;
        for (struct input input; input_decode(&decoder, left == 0, &input);) {
            describe(input, words, sizeof words);
        }
    }
    return textf("%s", words);
}

static void bytes_mean_the_same_however_they_are_split(void **state)
{
    static const char *const cases[][2] = {
        {"q\n\r\b\x7f\t\x06", "q Enter Enter Backspace Backspace Tab Ctrl-F"},
        {"é漢", "é 漢"},
        {"\033[A\033OA\033[6~\033[Z\033[1;2D", "Up Up PgDn Shift-Tab Shift-Left"},
        {"\033[[A", "F1"},
        {"\033", "Esc"},
        {"\033\033[Bq", "Esc Down q"},
        {"\033q", "Esc q"},
        {"\033[<0;250;70M\033[<0;250;70m", "click@249,69"},
        {"\033[<32;5;6M\033[<65;1;1M\033[<2;1;1M", "drag@4,5 wheel@0,0"},
        {"\033[M !\"", "click@0,1"},
        {"\033]11;rgb:ffff/ffff/dddd\a1", "light 1"},
        {"\033]11;rgb:1e/1e/2e\033\\1", "dark 1"},
        /* What is not understood must not be taken for the keys that it is spelt with. */
        {"\033[1;5Aq\033Oz\033]52;c;cXE=\a\033[<0;0;99999999999999999999M", "? q ? ?"},
        {"\xff\x80q\033[12", "? ? q"},
        {"\033[200~a\033[201~\033[0n", "begin a end status"},
        {"\033]title\033[201~\033O\033[201~", "? end ? end"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(decode(cases[i][0], INPUT_BUFFER_SIZE), cases[i][1]);
        assert_string_equal(decode(cases[i][0], 1), cases[i][1]);
    }
}

static void noise_never_fills_the_buffer(void **state)
{
    static const char alphabet[] = "\033\033[[]O<;;019Mm~\a\\q\xe2\x80\xff";
    struct input_decoder decoder = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const bool endless = i / 1000 % 2 == 1;
        feed(&decoder, endless ? "1" : &alphabet[random_below(&seed, sizeof alphabet)], 1);
        for (struct input input; input_decode(&decoder, false, &input);) {
            require(input.x >= 0 && input.y >= 0);
        }
        require(decoder.length < INPUT_BUFFER_SIZE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_mean_the_same_however_they_are_split),
        cmocka_unit_test(noise_never_fills_the_buffer),
    };
    return run_tests_in(tests);
}
