#include "support/testing.h"
#include "ui/terminal/paste.h"

#include "base/buffer.h"

/* In a script: '(' and ')' are the markers, '^' an arrow, '?' an unknown sequence, '!' an answer.
 */
static struct input input_of(char letter)
{
    const enum input_kind kind = letter == '('   ? INPUT_PASTE_BEGIN
                                 : letter == ')' ? INPUT_PASTE_END
                                 : letter == '?' ? INPUT_UNKNOWN
                                 : letter == '!' ? INPUT_STATUS
                                                 : INPUT_KEY;
    return (struct input){.kind = kind, .key = letter == '^' ? UP_KEY : (uint32_t)letter};
}

static void take_all(struct paste_filter *filter, double now, struct buffer *origins)
{
    for (struct input input; paste_take(filter, now, &input);) {
        buffer_add_byte(origins, (uint8_t) "tdp"[input.origin]);
    }
}

/* A letter for the origin of each input. ',' waits 2 ms, ' ' 30 ms, '-' 300 ms and '=' 4 s. */
static const char *origins_of(const char *script)
{
    struct paste_filter filter;
    struct buffer origins = {0};
    double now = 100;
    paste_init(&filter);
    for (; *script != '\0'; script++) {
        if (strchr(", -=", *script) == NULL) {
            paste_add(&filter, input_of(*script), now);
            continue;
        }
        take_all(&filter, now, &origins);
        now += *script == ',' ? 0.002 : *script == ' ' ? 0.03 : *script == '-' ? 0.3 : 4;
        take_all(&filter, now, &origins);
    }
    take_all(&filter, now + 1, &origins);
    const char *text = textf("%s", buffer_text(&origins));
    buffer_free(&origins);
    return text;
}

static void typing_is_never_taken_for_a_paste(void **state)
{
    assert_string_equal(origins_of("a b c ^ d"), "ttttt");
    assert_string_equal(origins_of("^^^^ ^^"), "tttttt");
    assert_string_equal(origins_of("j-jjj jj,j"), "ttttttt");
    assert_string_equal(origins_of("!y"), "tt");
    assert_string_equal(origins_of("?? q"), "t");
}

static void a_burst_of_text_is_a_paste(void **state)
{
    assert_string_equal(origins_of("ay"), "pp");
    assert_string_equal(origins_of("M,o,n,d,a,y"), "pppppp");
    assert_string_equal(origins_of("qq"), "pp");
    assert_string_equal(origins_of("q=qq"), "tpp");
    assert_string_equal(origins_of("?q?"), "p");
    assert_string_equal(origins_of("^q!"), "ppt");
}

static void late_pieces_are_doubted_until_the_text_rests(void **state)
{
    assert_string_equal(origins_of("Mo-n-d-a-y--q"), "ppddddt");
    assert_string_equal(origins_of("ab-q-q-q"), "ppddt");
    assert_string_equal(origins_of("ab-^-^"), "ppdt");
}

static void markers_hold_over_any_pace_but_are_not_trusted_to_end_it(void **state)
{
    assert_string_equal(origins_of("(q)"), "p");
    assert_string_equal(origins_of("(--a--y--^--)--q"), "pppt");
    assert_string_equal(origins_of("(x)q)"), "pp");
    assert_string_equal(origins_of("(x)-q-)"), "pd");
    assert_string_equal(origins_of("(x=q"), "pt");
}

static void every_key_comes_out_once_and_in_order(void **state)
{
    struct paste_filter filter;
    paste_init(&filter);
    uint64_t seed = 7;
    double now = 0;
    int added = 0;
    int taken = 0;
    for (int round = 0; round < 5000; round++) {
        const size_t most = round % 10 == 0 ? MOST_INPUTS_AT_ONCE + 1 : 3;
        for (size_t i = random_below(&seed, most); i > 0; i--) {
            struct input input = input_of("()?^aab"[random_below(&seed, 7)]);
            input.x = input.kind == INPUT_KEY ? added++ : -1;
            paste_add(&filter, input, now);
        }
        now += (double)random_below(&seed, 4) * PASTE_BURST_GAP / 2;
        for (struct input input; paste_take(&filter, now, &input);) {
            assert_int_equal(input.x, taken++);
        }
        require(added - taken <= 1 && paste_due(&filter) > now);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typing_is_never_taken_for_a_paste),
        cmocka_unit_test(a_burst_of_text_is_a_paste),
        cmocka_unit_test(late_pieces_are_doubted_until_the_text_rests),
        cmocka_unit_test(markers_hold_over_any_pace_but_are_not_trusted_to_end_it),
        cmocka_unit_test(every_key_comes_out_once_and_in_order),
    };
    return run_tests_in(tests);
}
