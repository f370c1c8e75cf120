#include "ui/terminal/terminal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"
#include "ui/canvas/canvas_output.h"
#include "ui/terminal/charset.h"
#include "ui/terminal/keyboard.h"
#include "ui/terminal/painter.h"
#include "ui/terminal/rescue.h"
#include "ui/terminal/signals.h"
#include "ui/terminal/terminfo.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FALLBACK_TYPE "xterm-256color"
/* Presses, the wheel and drags, in the form that is not limited to 223 columns. */
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define ASK_BACKGROUND "\033]11;?\a"
#define ASK_STATUS "\033[5n"
#define PASTE_MARKERS_ON "\033[?2004h"
#define PASTE_MARKERS_OFF "\033[?2004l"

#define LONGEST_WAIT 3600.0
/* A write that takes this long has waited for the terminal. */
#define SLOW_WRITE 0.25

/* For a terminal that tells neither the kernel nor terminfo its size. */
enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 24 };

struct terminal {
    bool has_screen; /* false while the shell or another program has it */
    bool is_blank;   /* nothing has been shown since the screen was entered */
    bool like_xterm;
    bool mouse;
    bool asked_status, tells_status, awaits_status;
    int width, height;
    struct termios shell_modes;
    struct signals signals;
    struct keyboard keyboard;
    struct error notice;

    pid_t borrower; /* the program that has the terminal; 0 for none */
    char borrower_name[64];

    struct canvas canvas;
    struct painter *painter;
    struct buffer unsent;
};

static void put_code(struct terminal *terminal, const char *name)
{
    terminfo_put(&terminal->unsent, terminfo_code(name));
}

/* When heaptop must end and nobody reads, the queued pictures make room for the farewell. */
static bool send_all(struct terminal *terminal)
{
    struct buffer *unsent = &terminal->unsent;
    const bool sent = stop_write(STDOUT_FILENO, unsent->bytes, unsent->length);
    if (!sent && errno == ECANCELED) {
        tcflush(STDOUT_FILENO, TCOFLUSH);
        /* Only the pair undoes a Ctrl-S. */
        tcflow(STDOUT_FILENO, TCOOFF);
        tcflow(STDOUT_FILENO, TCOON);
    }
    buffer_clear(unsent);
    return sent;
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
        if (terminfo_open(types[i])) {
            const bool moves_cursor = terminfo_code("cup")[0] != '\0';
            terminfo_close();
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
        keyboard_learn(keyboard, terminfo_code(keys[i].name), keys[i].key);
    }
    for (uint32_t i = 0; i < FUNCTION_KEY_COUNT; i++) {
        char name[8];
        snprintf(name, sizeof name, "kf%u", i + 1);
        keyboard_learn(keyboard, terminfo_code(name), F1_KEY + i);
    }
}

static int choose_length(int by_kernel, const char *name, int usual)
{
    return by_kernel > 0 ? by_kernel : terminfo_number(name) > 0 ? terminfo_number(name) : usual;
}

/* The kernel's word comes first, as exported LINES and COLUMNS would freeze the size. */
static void follow_size(struct terminal *terminal)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    terminal->width = choose_length(size.ws_col, "cols", USUAL_WIDTH);
    terminal->height = choose_length(size.ws_row, "lines", USUAL_HEIGHT);
    terminal_repaint(terminal);
}

/* Keys come one by one and unechoed; Ctrl-C and Ctrl-Z stay signals. */
static void set_screen_modes(const struct terminal *terminal)
{
    struct termios modes = terminal->shell_modes;
    modes.c_lflag = (modes.c_lflag & ~(tcflag_t)(ICANON | ECHO | ECHONL)) | ISIG;
    modes.c_iflag &= ~(tcflag_t)ICRNL;
    modes.c_oflag &= ~(tcflag_t)ONLCR;
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
}

/* Where there is no second screen to leave, the shell's prompt goes below the last picture. */
static void put_farewell(struct terminal *terminal)
{
    buffer_add_text(&terminal->unsent, terminal->mouse ? MOUSE_OFF : "");
    buffer_add_text(&terminal->unsent, terminal->like_xterm ? PASTE_MARKERS_OFF : "");
    put_code(terminal, "sgr0");
    terminfo_put(&terminal->unsent, terminfo_fill(terminfo_code("cup"), terminal->height - 1, 0));
    put_code(terminal, "el");
    put_code(terminal, "rmkx");
    put_code(terminal, "cnorm");
    put_code(terminal, "rmcup");
}

static void enter_screen(struct terminal *terminal)
{
    follow_size(terminal);
    put_farewell(terminal);
    rescue_arm(STDOUT_FILENO, buffer_text(&terminal->unsent), &terminal->shell_modes);
    buffer_clear(&terminal->unsent);
    set_screen_modes(terminal);
    if (!terminal->has_screen) {
        put_code(terminal, "smcup");
        terminal->is_blank = true;
    }
    put_code(terminal, "smkx");
    put_code(terminal, "civis");
    buffer_add_text(&terminal->unsent, terminal->mouse ? MOUSE_ON : "");
    buffer_add_text(&terminal->unsent, terminal->like_xterm ? PASTE_MARKERS_ON : "");
    send_all(terminal);
    terminal->has_screen = true;
}

static void leave_screen(struct terminal *terminal)
{
    if (terminal->has_screen) {
        put_farewell(terminal);
        if (!send_all(terminal)) {
            put_farewell(terminal);
            send_all(terminal);
        }
        /* Mouse reports and answers must not turn up at the shell's prompt. */
        keyboard_discard(&terminal->keyboard);
        tcsetattr(STDOUT_FILENO, TCSANOW, &terminal->shell_modes);
        rescue_disarm();
        terminal->has_screen = false;
    }
}

static void start_screen(struct terminal *terminal, const struct terminal_options *options,
                         const char *type)
{
    if (!text_equals(type, named_type())) {
        error_set(&terminal->notice, "terminal type '%s' is unknown, so " FALLBACK_TYPE " is used",
                  named_type());
    }
    terminal->like_xterm = terminfo_code("kmous")[0] != '\0' && !text_starts_with(type, "linux");
    terminal->mouse = options->mouse && terminal->like_xterm;
    terminal->canvas.ascii = !charset_choose(options->glyphs, type);
    terminal->painter = painter_new();
    tcgetattr(STDOUT_FILENO, &terminal->shell_modes);
    keyboard_open(&terminal->keyboard);
    learn_keys(&terminal->keyboard);
    enter_screen(terminal);
    buffer_add_text(&terminal->unsent,
                    options->asks_background && terminal->like_xterm ? ASK_BACKGROUND : "");
    send_all(terminal);
}

struct terminal *terminal_open(const struct terminal_options *options, struct error *err)
{
    struct error problem;
    const char *type = usable_type(&problem);
    if (type == NULL) {
        *err = problem;
        return NULL;
    }
    if (!terminfo_open(type)) {
        error_set(err, "cannot start a screen on a terminal of type '%s'", type);
        return NULL;
    }
    struct terminal *terminal = memory_alloc(1, sizeof *terminal);
    if (!signals_take(&terminal->signals, err)) {
        terminfo_close();
        free(terminal);
        return NULL;
    }
    start_screen(terminal, options, type);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    leave_screen(terminal);
    painter_free(terminal->painter);
    terminfo_close();
    signals_release(&terminal->signals);
    file_close(&terminal->keyboard.fd);
    canvas_free(&terminal->canvas);
    buffer_free(&terminal->unsent);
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
    terminal->canvas.colorless =
        !painter_has_colours(terminal->painter) || theme_is_colorless(theme);
    painter_set_theme(terminal->painter, theme);
}

struct canvas *terminal_canvas(struct terminal *terminal)
{
    canvas_reset(&terminal->canvas, terminal->width, terminal->height);
    return &terminal->canvas;
}

/* A terminal answers in order, so what comes after its status was typed after the picture. */
void terminal_show_first(struct terminal *terminal)
{
    if (!terminal->has_screen) {
        return;
    }
    painter_paint(terminal->painter, &terminal->canvas, &terminal->unsent);
    terminal->awaits_status =
        terminal->like_xterm && (!terminal->asked_status || terminal->tells_status);
    buffer_add_text(&terminal->unsent, terminal->awaits_status ? ASK_STATUS : "");
    terminal->asked_status = true;
    terminal->is_blank = false;
    keyboard_skip(&terminal->keyboard);
    const double began = clock_monotonic();
    send_all(terminal);
    if (clock_monotonic() - began > SLOW_WRITE) {
        keyboard_skip(&terminal->keyboard);
    }
}

bool terminal_has_shown(const struct terminal *terminal)
{
    return !terminal->awaits_status;
}

void terminal_show(struct terminal *terminal)
{
    if (terminal->is_blank) {
        terminal_show_first(terminal);
    } else if (terminal->has_screen) {
        painter_paint(terminal->painter, &terminal->canvas, &terminal->unsent);
        send_all(terminal);
    }
}

void terminal_repaint(struct terminal *terminal)
{
    painter_forget(terminal->painter);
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
        stop_note();
        return INPUT_END;
    }
    if (number == SIGTSTP) {
        leave_screen(terminal);
        signals_suspend();
    }
    if (number == SIGCHLD && lent) {
        take_back(terminal);
    }
    if ((number == SIGCONT || number == SIGWINCH) && terminal->has_screen) {
        enter_screen(terminal);
        return INPUT_REDRAW;
    }
    return INPUT_NONE;
}

/* After Ctrl-Z the program may be sent to the background, where it samples on and can be ended. */
static bool may_come_back(const struct terminal *terminal)
{
    if (terminal->has_screen || terminal->borrower != 0) {
        return false;
    }
    const pid_t foreground = tcgetpgrp(terminal->keyboard.fd);
    return foreground < 0 || foreground == getpgrp();
}

static struct input take_input(struct terminal *terminal)
{
    for (struct input input; keyboard_take(&terminal->keyboard, &input);) {
        if (input.kind != INPUT_STATUS) {
            return input;
        }
        terminal->tells_status = true;
        terminal->awaits_status = false;
    }
    return (struct input){0};
}

static struct input wait_once(struct terminal *terminal, int fd, double timeout)
{
    struct input input = {0};
    const struct timespec limit = clock_timespec(fmin(timeout, LONGEST_WAIT));
    struct pollfd watched[] = {
        {.fd = terminal->signals.fd, .events = POLLIN},
        {.fd = terminal->keyboard.fd, .events = terminal->has_screen ? POLLIN : 0},
        {.fd = fd, .events = POLLIN},
    };
    ppoll(watched, COUNT_OF(watched), &limit, NULL);
    if (watched[0].revents != 0) {
        input.kind = answer_signal(terminal, signals_next(&terminal->signals));
    } else if ((watched[1].revents & ~POLLIN) != 0 ||
               (watched[1].revents != 0 && !keyboard_read(&terminal->keyboard))) {
        input.kind = INPUT_END;
    } else {
        input = take_input(terminal);
    }
    return input;
}

struct input terminal_wait(struct terminal *terminal, int fd, double timeout)
{
    struct input input = take_input(terminal);
    if (input.kind != INPUT_NONE) {
        return input;
    }
    if (may_come_back(terminal)) {
        enter_screen(terminal);
        return (struct input){.kind = INPUT_REDRAW};
    }
    input = wait_once(terminal, fd, fmin(timeout, keyboard_timeout(&terminal->keyboard)));
    /* Whether more follows a key at once can only be told while nothing else is being done. */
    while (input.kind == INPUT_NONE && keyboard_timeout(&terminal->keyboard) <= PASTE_BURST_GAP) {
        input = wait_once(terminal, -1, keyboard_timeout(&terminal->keyboard));
    }
    return input;
}
