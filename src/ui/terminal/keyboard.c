#include "ui/terminal/keyboard.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"

#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A lone Esc is a key after the first. A sequence that has clearly begun gets the second. */
enum { ESCAPE_MILLISECONDS = 25, SEQUENCE_MILLISECONDS = 200 };
enum { LONGEST_SEQUENCE = 256, MOUSE_QUEUE = 8 };
/* More than a terminal's queue holds. What follows that is a paste by its speed. */
enum { MAX_SKIPPED_READS = 512 };
/* Above the codes that ncurses gives to the extended keys of terminfo. */
enum { PASTE_BEGIN_CODE = 0x1000, PASTE_END_CODE, STATUS_CODE };

/* The sequences are those that a multiplexer or a wrong TERM sends, whatever terminfo says. */
static const struct {
    int code;
    enum input_kind kind;
    uint32_t key;
    const char *sequences[4];
} meanings[] = {
    {KEY_UP, INPUT_KEY, UP_KEY, {"\033[A", "\033OA"}},
    {KEY_DOWN, INPUT_KEY, DOWN_KEY, {"\033[B", "\033OB"}},
    {KEY_RIGHT, INPUT_KEY, RIGHT_KEY, {"\033[C", "\033OC"}},
    {KEY_LEFT, INPUT_KEY, LEFT_KEY, {"\033[D", "\033OD"}},
    {KEY_HOME, INPUT_KEY, HOME_KEY, {"\033[H", "\033OH", "\033[1~", "\033[7~"}},
    {KEY_END, INPUT_KEY, END_KEY, {"\033[F", "\033OF", "\033[4~", "\033[8~"}},
    {KEY_PPAGE, INPUT_KEY, PAGE_UP_KEY, {"\033[5~"}},
    {KEY_NPAGE, INPUT_KEY, PAGE_DOWN_KEY, {"\033[6~"}},
    {KEY_DC, INPUT_KEY, DELETE_KEY, {"\033[3~"}},
    {KEY_BTAB, INPUT_KEY, SHIFT_TAB_KEY, {"\033[Z"}},
    {KEY_SLEFT, INPUT_KEY, SHIFT_LEFT_KEY, {"\033[1;2D"}},
    {KEY_SRIGHT, INPUT_KEY, SHIFT_RIGHT_KEY, {"\033[1;2C"}},
    {KEY_F(1), INPUT_KEY, F1_KEY, {"\033OP"}},
    {KEY_ENTER, INPUT_KEY, ENTER_KEY, {"\033OM"}},
    {KEY_IC, INPUT_KEY, INSERT_KEY, {NULL}},
    {KEY_BACKSPACE, INPUT_KEY, BACKSPACE_KEY, {NULL}},
    {'\b', INPUT_KEY, BACKSPACE_KEY, {NULL}},
    {'\n', INPUT_KEY, ENTER_KEY, {NULL}},
    {PASTE_BEGIN_CODE, INPUT_PASTE_BEGIN, NO_KEY, {"\033[200~"}},
    {PASTE_END_CODE, INPUT_PASTE_END, NO_KEY, {"\033[201~"}},
    {STATUS_CODE, INPUT_STATUS, NO_KEY, {"\033[0n"}},
};

static const struct input unknown = {.kind = INPUT_UNKNOWN};

struct keyboard {
    WINDOW *pad; /* reading from any other window would refresh it */
    struct paste_filter filter;
    bool is_dragging; /* the left button is down */
    bool has_more;    /* ncurses may hold input that it has already read */
};

struct keyboard *keyboard_new(bool with_mouse)
{
    struct keyboard *keyboard = memory_alloc(1, sizeof *keyboard);
    keyboard->pad = newpad(1, 1);
    keypad(keyboard->pad, TRUE);
    set_escdelay(ESCAPE_MILLISECONDS);
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        for (size_t j = 0; j < COUNT_OF(meanings[i].sequences); j++) {
            const char *sequence = meanings[i].sequences[j];
            if (sequence != NULL && key_defined(sequence) == 0) {
                define_key(sequence, meanings[i].code);
            }
        }
    }
    mouseinterval(0);
    if (with_mouse) {
        /* Without the masks for clicks, ncurses leaves presses as they are. */
        mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED |
                      REPORT_MOUSE_POSITION,
                  NULL);
    }
    paste_init(&keyboard->filter);
    return keyboard;
}

void keyboard_free(struct keyboard *keyboard)
{
    delwin(keyboard->pad);
    free(keyboard);
}

static int next_code(struct keyboard *keyboard, int milliseconds)
{
    wtimeout(keyboard->pad, milliseconds);
    return wgetch(keyboard->pad);
}

/* Takes bytes from `least` to `most` into `text`, and returns the code that ended them. */
static int take_run(struct keyboard *keyboard, int least, int most, char *text, size_t count)
{
    int code = ERR;
    size_t length = 0;
    while (length < count && (code = next_code(keyboard, SEQUENCE_MILLISECONDS)) >= least &&
           code <= most) {
        text[length++] = (char)code;
        code = ERR;
    }
    text[length] = '\0';
    return code;
}

static void put_back(int code)
{
    if (code != ERR) {
        ungetch(code);
    }
}

/* "RRRR/GGGG/BBBB", with one to four digits in each part. */
static struct input parse_background(const char *text)
{
    static const double weights[] = {0.30, 0.59, 0.11};
    double brightness = 0;
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        const size_t digits = strspn(text, "0123456789abcdefABCDEF");
        if (digits < 1 || digits > 4) {
            return unknown;
        }
        brightness += weights[i] * (double)strtol(text, NULL, 16) / (pow(16, (double)digits) - 1);
        text += digits + (text[digits] == '/');
    }
    return (struct input){.kind = INPUT_BACKGROUND, .light = brightness > 0.5};
}

/* ncurses hands on a sequence that it does not know as Esc and letters, which are no keys. */
static struct input read_after_escape(struct keyboard *keyboard)
{
    const int kind = next_code(keyboard, 0);
    if (kind != '[' && kind != 'O' && kind != ']') {
        put_back(kind);
        return (struct input){.kind = INPUT_KEY, .key = ESCAPE_KEY};
    }
    char text[LONGEST_SEQUENCE + 1];
    int end = take_run(keyboard, ' ', kind == ']' ? UINT8_MAX : '?', text, LONGEST_SEQUENCE);
    if (kind == ']' && end == ESCAPE_KEY) {
        end = next_code(keyboard, SEQUENCE_MILLISECONDS);
    }
    put_back(end > UINT8_MAX || end == ESCAPE_KEY ? end : ERR);
    const char *colour = kind == ']' ? text_after(text, "11;rgb:") : NULL;
    return colour != NULL ? parse_background(colour) : unknown;
}

/* As UTF-8 in any locale, since a container often has none. */
static struct input read_character(struct keyboard *keyboard, int lead)
{
    char bytes[5] = {(char)lead};
    const size_t rest = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : lead >= 0xC0 ? 1 : 0;
    put_back(take_run(keyboard, 0x80, 0xBF, bytes + 1, rest));
    uint32_t character = 0;
    utf8_decode(bytes, 1 + strlen(bytes + 1), &character);
    return character == UTF8_INVALID || character == NO_KEY
               ? unknown
               : (struct input){.kind = INPUT_KEY, .key = character};
}

static struct input input_of(struct keyboard *keyboard, int code)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (meanings[i].code == code) {
            return (struct input){.kind = meanings[i].kind, .key = meanings[i].key};
        }
    }
    if (code > KEY_F(0) && code <= KEY_F(FUNCTION_KEY_COUNT)) {
        return (struct input){.kind = INPUT_KEY, .key = F1_KEY + (uint32_t)(code - KEY_F(1))};
    }
    return code == ESCAPE_KEY  ? read_after_escape(keyboard)
           : code <= UINT8_MAX ? read_character(keyboard, code)
                               : unknown;
}

/* One KEY_MOUSE may stand for several reports, and the latest comes first. Returns their count. */
static size_t add_mouse(struct keyboard *keyboard, double now)
{
    MEVENT events[MOUSE_QUEUE];
    size_t count = 0;
    while (count < MOUSE_QUEUE && getmouse(&events[count]) == OK) {
        count++;
    }
    for (const MEVENT *event = events + count; event-- > events;) {
        const enum input_kind kind = event->bstate & BUTTON1_PRESSED         ? INPUT_CLICK
                                     : event->bstate & BUTTON4_PRESSED       ? INPUT_WHEEL_UP
                                     : event->bstate & BUTTON5_PRESSED       ? INPUT_WHEEL_DOWN
                                     : event->bstate & REPORT_MOUSE_POSITION ? INPUT_DRAG
                                                                             : INPUT_NONE;
        keyboard->is_dragging = kind == INPUT_DRAG ? keyboard->is_dragging : kind == INPUT_CLICK;
        if (kind != INPUT_NONE && (kind != INPUT_DRAG || keyboard->is_dragging) &&
            wenclose(stdscr, event->y, event->x)) {
            paste_add(&keyboard->filter, (struct input){.kind = kind, .x = event->x, .y = event->y},
                      now);
        }
    }
    return count;
}

/* All of it gets one time, or a paste would fall apart whenever heaptop lost the CPU. */
void keyboard_read(struct keyboard *keyboard)
{
    const double now = clock_monotonic();
    size_t count = 0;
    /* ncurses would wait for ever for the rest of a mouse report. */
    stop_guard(-1);
    for (int code;
         count + MOUSE_QUEUE < MOST_INPUTS_AT_ONCE && (code = next_code(keyboard, 0)) != ERR;
         count++) {
        if (code == KEY_MOUSE) {
            count += add_mouse(keyboard, now);
        } else if (code != KEY_RESIZE) {
            paste_add(&keyboard->filter, input_of(keyboard, code), now);
        }
    }
    stop_unguard();
    keyboard->has_more = count + MOUSE_QUEUE >= MOST_INPUTS_AT_ONCE;
}

bool keyboard_take(struct keyboard *keyboard, struct input *input)
{
    while (!paste_take(&keyboard->filter, clock_monotonic(), input)) {
        if (!keyboard->has_more) {
            return false;
        }
        keyboard_read(keyboard);
    }
    return true;
}

double keyboard_timeout(const struct keyboard *keyboard)
{
    return paste_due(&keyboard->filter) - clock_monotonic();
}

void keyboard_skip(struct keyboard *keyboard)
{
    paste_drop_keys(&keyboard->filter);
    keyboard->has_more = true;
    for (int i = 0; i < MAX_SKIPPED_READS && keyboard->has_more; i++) {
        keyboard_read(keyboard);
        paste_drop_keys(&keyboard->filter);
    }
}

void keyboard_discard(struct keyboard *keyboard)
{
    flushinp();
    keyboard->has_more = false;
    paste_init(&keyboard->filter);
}
