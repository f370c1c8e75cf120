#include "ui/terminal/terminal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "ui/glyph.h"
#include "ui/output.h"
#include "ui/terminal/charset.h"
#include "ui/terminal/keyboard.h"
#include "ui/terminal/rescue.h"
#include "ui/terminal/signals.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#define NCURSES_NOMACROS
#include <curses.h>
#include <term.h>

#define FALLBACK_TYPE "xterm-256color"
/* Presses, the wheel and drags, in the form that is not limited to 223 columns. */
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define ASK_BACKGROUND "\033]11;?\a"

#define LONGEST_WAIT 3600.0

enum { BASIC_COLOURS = 8, PALETTE_COLOURS = 256, DIRECT_COLOURS = 1 << 24 };

/* How an ink on a paper is drawn; worked out on first use. */
struct brush {
    bool known;
    bool has_paper;
    int pair;
    attr_t attributes;
};

struct terminal {
    SCREEN *screen;
    bool mouse;
    struct termios shell_modes;
    struct signals signals;
    struct keyboard keyboard;
    struct error notice;

    pid_t borrower; /* the program that has the terminal; 0 for none */
    char borrower_name[64];

    struct theme theme;
    struct brush brushes[ROLE_LIMIT][ROLE_LIMIT];
    struct canvas canvas;
    struct canvas shown; /* what ncurses holds; it has no cells when that is unknown */
};

/* Empty when the terminal lacks it. */
static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value != NULL ? value : "";
}

static void send_text(const char *text)
{
    file_write_all(STDOUT_FILENO, text, strlen(text));
}

static const char *named_type(void)
{
    const char *type = getenv("TERM");
    return type != NULL ? type : "";
}

/* The type to drive the terminal as, or NULL. */
static const char *usable_type(struct error *err)
{
    if (!isatty(STDOUT_FILENO)) {
        error_set(err, "standard output is not a terminal");
        return NULL;
    }
    const char *const types[] = {named_type(), FALLBACK_TYPE};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        int status = 0;
        if (types[i][0] != '\0' && setupterm(types[i], STDOUT_FILENO, &status) == OK) {
            const bool moves_cursor = capability("cup")[0] != '\0';
            del_curterm(cur_term);
            error_set(err, "a terminal of type '%s' cannot move its cursor", types[i]);
            error_advise(err, "for the dashboard, set TERM to your terminal's type");
            return moves_cursor ? types[i] : NULL;
        }
    }
    error_set(err, "terminfo has neither '%s' nor " FALLBACK_TYPE, named_type());
    error_advise(err, "for the dashboard, install ncurses-base");
    return NULL;
}

bool terminal_is_usable(struct error *err)
{
    return usable_type(err) != NULL;
}

static void learn_keys(struct keyboard *keyboard)
{
    static const struct {
        const char *name;
        uint32_t key;
    } keys[] = {
        {"kcuu1", UP_KEY},       {"kcud1", DOWN_KEY},      {"kcub1", LEFT_KEY},
        {"kcuf1", RIGHT_KEY},    {"kLFT", SHIFT_LEFT_KEY}, {"kRIT", SHIFT_RIGHT_KEY},
        {"kcbt", SHIFT_TAB_KEY}, {"kpp", PAGE_UP_KEY},     {"knp", PAGE_DOWN_KEY},
        {"khome", HOME_KEY},     {"kend", END_KEY},        {"kich1", INSERT_KEY},
        {"kdch1", DELETE_KEY},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keyboard_learn(keyboard, capability(keys[i].name), keys[i].key);
    }
    for (uint32_t i = 0; i < FUNCTION_KEY_COUNT; i++) {
        char name[8];
        snprintf(name, sizeof name, "kf%u", i + 1);
        keyboard_learn(keyboard, capability(name), F1_KEY + i);
    }
}

/* From the kernel, as exported LINES and COLUMNS would freeze the size that ncurses finds. */
static void follow_size(struct terminal *terminal)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
        resize_term(size.ws_row < CANVAS_MAX_HEIGHT ? size.ws_row : CANVAS_MAX_HEIGHT,
                    size.ws_col < CANVAS_MAX_WIDTH ? size.ws_col : CANVAS_MAX_WIDTH);
    }
    terminal_repaint(terminal);
}

static void enter_screen(struct terminal *terminal)
{
    char reset[256];
    snprintf(reset, sizeof reset, "%s%s%s%s%s", terminal->mouse ? MOUSE_OFF : "",
             capability("sgr0"), capability("rmkx"), capability("cnorm"), capability("rmcup"));
    rescue_arm(STDOUT_FILENO, reset, &terminal->shell_modes);
    if (isendwin()) {
        doupdate();
    }
    reset_prog_mode();
    follow_size(terminal);
    send_text(terminal->mouse ? MOUSE_ON : "");
}

static void leave_screen(struct terminal *terminal)
{
    if (!isendwin()) {
        send_text(terminal->mouse ? MOUSE_OFF : "");
        /* Mouse reports and answers must not turn up at the shell's prompt. */
        keyboard_discard(&terminal->keyboard);
        endwin();
        rescue_disarm();
    }
}

static void set_modes(void)
{
    cbreak();
    noecho();
    nonl();
    def_prog_mode();
    keypad(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    curs_set(0);
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    /* Until a screen has been left once, ncurses 6 makes a write of every cursor movement. */
    endwin();
}

static void start_screen(struct terminal *terminal, const struct terminal_options *options,
                         const char *type)
{
    if (!text_equals(type, named_type())) {
        error_set(&terminal->notice, "terminal type '%s' is unknown, so " FALLBACK_TYPE " is used",
                  named_type());
    }
    const bool like_xterm = capability("kmous")[0] != '\0' && !text_starts_with(type, "linux");
    terminal->mouse = options->mouse && like_xterm;
    keyboard_open(&terminal->keyboard);
    learn_keys(&terminal->keyboard);
    set_modes();
    enter_screen(terminal);
    send_text(options->asks_background && like_xterm ? ASK_BACKGROUND : "");
}

struct terminal *terminal_open(const struct terminal_options *options, struct error *err)
{
    struct error problem;
    const char *type = usable_type(&problem);
    if (type == NULL) {
        *err = problem;
        return NULL;
    }
    struct terminal *terminal = memory_alloc(1, sizeof *terminal);
    if (!signals_take(&terminal->signals, err)) {
        free(terminal);
        return NULL;
    }
    terminal->canvas.ascii = !charset_choose(options->glyphs, type);
    tcgetattr(STDOUT_FILENO, &terminal->shell_modes);
    terminal->screen = newterm(type, stdout, stdin);
    signals_settle(&terminal->signals);
    if (terminal->screen == NULL) {
        error_set(err, "cannot start a screen on a terminal of type '%s'", type);
        signals_release(&terminal->signals);
        free(terminal);
        return NULL;
    }
    start_screen(terminal, options, type);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    leave_screen(terminal);
    delscreen(terminal->screen);
    signals_release(&terminal->signals);
    file_close(&terminal->keyboard.fd);
    canvas_free(&terminal->canvas);
    canvas_free(&terminal->shown);
    free(terminal);
}

bool terminal_take_notice(struct terminal *terminal, struct error *notice)
{
    *notice = terminal->notice;
    terminal->notice.cause[0] = '\0';
    return notice->cause[0] != '\0';
}

void terminal_set_theme(struct terminal *terminal, const struct theme *theme)
{
    terminal->theme = *theme;
    terminal->canvas.colorless = !has_colors() || theme_is_colorless(theme);
    memset(terminal->brushes, 0, sizeof terminal->brushes);
    terminal_repaint(terminal);
}

/* On a direct-colour terminal a number is red, green and blue, but for the first eight. */
static int colour_number(int32_t colour, int32_t basic)
{
    if (COLORS < PALETTE_COLOURS || colour == COLOUR_DEFAULT) {
        return COLORS < PALETTE_COLOURS ? basic : COLOUR_DEFAULT;
    }
    if (COLORS < DIRECT_COLOURS || colour < BASIC_COLOURS) {
        return colour_to_palette(colour);
    }
    const int rgb = (int)colour_to_rgb(colour);
    return rgb < PALETTE_COLOURS ? rgb + PALETTE_COLOURS : rgb;
}

static attr_t attributes_of(uint32_t bits)
{
    return (bits & ATTRIBUTE_BOLD ? A_BOLD : 0) | (bits & ATTRIBUTE_DIM ? A_DIM : 0) |
           (bits & ATTRIBUTE_UNDERLINE ? A_UNDERLINE : 0) |
           (bits & ATTRIBUTE_REVERSE ? A_REVERSE : 0);
}

static struct brush make_brush(struct pen pen, const struct theme *theme)
{
    const struct look look = pen_resolve(pen, theme);
    struct brush brush = {.known = true, .attributes = attributes_of(look.attributes)};
    const int foreground = colour_number(look.foreground, look.basic_foreground);
    const int background = colour_number(look.background, look.basic_background);
    if (has_colors() && (foreground != COLOUR_DEFAULT || background != COLOUR_DEFAULT)) {
        const int pair = alloc_pair(foreground, background);
        brush.pair = pair > 0 ? pair : 0;
        brush.has_paper = background != COLOUR_DEFAULT;
    }
    return brush;
}

static struct brush brush_for(struct terminal *terminal, struct pen pen)
{
    struct brush *known = &terminal->brushes[pen.ink][pen.paper];
    if (!known->known) {
        *known = make_brush(pen_on(pen.ink, pen.paper), &terminal->theme);
    }
    struct brush brush = *known;
    brush.attributes |= attributes_of(pen.emphasis);
    return brush;
}

static bool shows_on_blank(struct brush brush)
{
    return brush.has_paper || (brush.attributes & (A_REVERSE | A_UNDERLINE)) != 0;
}

static void put_cell(int x, int y, const struct cell *cell, struct brush brush)
{
    wchar_t text[] = {(wchar_t)cell->glyph, (wchar_t)cell->mark, L'\0'};
    /* A character that the C library measures differently would shift the rest of its line. */
    if (cell->glyph >= 0x80 && wcwidth(text[0]) != glyph_width(cell->glyph)) {
        text[0] = L'?';
    }
    cchar_t character;
    setcchar(&character, text, brush.attributes, 0, &brush.pair);
    mvadd_wchnstr(y, x, &character, 1);
}

/*
 * A blank looks the same in any ink. One between two glyphs takes the ink of the first, which
 * saves two changes of colour: in a region map, those are most of the bytes.
 */
static void put_row(struct terminal *terminal, int y)
{
    const int width = terminal->canvas.width;
    const struct cell *cells = canvas_cell(&terminal->canvas, 0, y);
    struct cell *old = &terminal->shown.cells[y * width];
    if (memcmp(cells, old, (size_t)width * sizeof *old) == 0) {
        return;
    }
    for (int x = 0; x < width; x++) {
        const struct cell *cell = &cells[x];
        if (cell->glyph == old[x].glyph && cell->mark == old[x].mark &&
            pen_equal(cell->pen, old[x].pen)) {
            continue;
        }
        old[x] = *cell;
        if (cell->glyph == GLYPH_CONTINUED) {
            continue;
        }
        const struct brush brush = brush_for(terminal, cell->pen);
        put_cell(x, y, cell, brush);
        if (x + 2 < width && cell[0].glyph != ' ' && cell[1].glyph == ' ' && cell[2].glyph != ' ' &&
            !shows_on_blank(brush) && !shows_on_blank(brush_for(terminal, cell[1].pen))) {
            x++;
            old[x] = cells[x];
            put_cell(x, y, &cells[x], brush);
        }
    }
}

struct canvas *terminal_canvas(struct terminal *terminal)
{
    canvas_reset(&terminal->canvas, COLS, LINES);
    return &terminal->canvas;
}

void terminal_show(struct terminal *terminal)
{
    const struct canvas *canvas = &terminal->canvas;
    struct canvas *shown = &terminal->shown;
    if (isendwin()) {
        return;
    }
    if (shown->width != canvas->width || shown->height != canvas->height) {
        canvas_reset(shown, canvas->width, canvas->height);
        erase();
        clearok(curscr, TRUE);
    }
    for (int y = 0; y < canvas->height; y++) {
        put_row(terminal, y);
    }
    refresh();
}

void terminal_repaint(struct terminal *terminal)
{
    terminal->shown.width = 0;
}

bool terminal_lend(struct terminal *terminal, const char *name, char *const *argv,
                   struct error *err)
{
    leave_screen(terminal);
    if (!signals_spawn(argv, terminal->keyboard.fd, &terminal->borrower, err)) {
        terminal->borrower = 0;
        return false;
    }
    text_copy(terminal->borrower_name, sizeof terminal->borrower_name, name);
    return true;
}

static void take_back(struct terminal *terminal)
{
    int status = 0;
    if (waitpid(terminal->borrower, &status, WNOHANG) == 0) {
        return;
    }
    if (status != 0) {
        error_set(&terminal->notice, "'%s' ended with status %d", terminal->borrower_name,
                  WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
    terminal->borrower = 0;
}

static enum input_kind answer_signal(struct terminal *terminal, int number)
{
    const bool lent = terminal->borrower != 0;
    if (number == SIGTERM || number == SIGHUP || (number == SIGINT && !lent)) {
        return INPUT_END;
    }
    if (number == SIGTSTP) {
        leave_screen(terminal);
        signals_suspend();
    }
    if (number == SIGCHLD && lent) {
        take_back(terminal);
    }
    if ((number == SIGCONT || number == SIGWINCH) && !isendwin()) {
        enter_screen(terminal);
        return INPUT_REDRAW;
    }
    return INPUT_NONE;
}

/* After Ctrl-Z the program may be sent to the background, where it samples on and can be ended. */
static bool may_come_back(const struct terminal *terminal)
{
    if (!isendwin() || terminal->borrower != 0) {
        return false;
    }
    const pid_t foreground = tcgetpgrp(terminal->keyboard.fd);
    return foreground < 0 || foreground == getpgrp();
}

struct input terminal_wait(struct terminal *terminal, int fd, double timeout)
{
    struct input input = {0};
    if (input_decode(&terminal->keyboard.decoder, false, &input)) {
        return input;
    }
    if (may_come_back(terminal)) {
        enter_screen(terminal);
        return (struct input){.kind = INPUT_REDRAW};
    }
    struct pollfd watched[] = {
        {.fd = terminal->signals.fd, .events = POLLIN},
        {.fd = terminal->keyboard.fd, .events = isendwin() ? 0 : POLLIN},
        {.fd = fd, .events = POLLIN},
    };
    const double wait = fmin(fmin(timeout, keyboard_timeout(&terminal->keyboard)), LONGEST_WAIT);
    const struct timespec limit = clock_timespec(fmax(wait, 0));
    ppoll(watched, COUNT_OF(watched), &limit, NULL);
    if (watched[0].revents != 0) {
        input.kind = answer_signal(terminal, signals_next(&terminal->signals));
    } else if ((watched[1].revents & ~POLLIN) != 0 ||
               (watched[1].revents != 0 && !keyboard_read(&terminal->keyboard))) {
        input.kind = INPUT_END;
    } else {
        input_decode(&terminal->keyboard.decoder, keyboard_timeout(&terminal->keyboard) <= 0,
                     &input);
    }
    return input;
}
