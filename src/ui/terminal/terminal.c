#include "ui/terminal/terminal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"
#include "ui/canvas/canvas_output.h"
#include "ui/terminal/charset.h"
#include "ui/terminal/display.h"
#include "ui/terminal/keyboard.h"
#include "ui/terminal/rescue.h"
#include "ui/terminal/signals.h"

#include <curses.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <term.h>
#include <unistd.h>

#define FALLBACK_TYPE "xterm-256color"
/* Modes that ncurses has no call for: reports of drags, and markers around pasted text. */
#define DRAGS_ON "\033[?1002h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define ASK_BACKGROUND "\033]11;?\a"
#define ASK_STATUS "\033[5n"
#define PASTE_MARKERS_ON "\033[?2004h"
#define PASTE_MARKERS_OFF "\033[?2004l"

#define LONGEST_WAIT 3600.0
/* A write that takes this long has waited for the terminal. */
#define SLOW_WRITE 0.25

struct terminal {
    SCREEN *screen;
    FILE *in;
    FILE *out;       /* a copy of standard output, which stop_guard may take away */
    bool has_screen; /* false while the shell or another program has it */
    bool is_blank;   /* nothing has been shown since the screen was entered */
    bool like_xterm;
    bool mouse;
    bool asked_status, tells_status, awaits_status;
    struct termios shell_modes;
    struct signals signals;
    struct keyboard *keyboard;
    struct error notice;

    pid_t borrower; /* the program that has the terminal; 0 for none */
    char borrower_name[64];

    struct canvas canvas;
    struct display *display;
};

/* Empty when the terminal lacks it. */
static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value != NULL ? value : "";
}

static void send_text(const struct terminal *terminal, bool is_wanted, const char *text)
{
    if (is_wanted) {
        file_write_all(fileno(terminal->out), text, strlen(text));
    }
}

static void begin_output(const struct terminal *terminal)
{
    stop_guard(fileno(terminal->out));
}

/* When heaptop must end and nobody reads, the queued pictures make room for the farewell. */
static void end_output(void)
{
    if (!stop_unguard()) {
        tcflush(STDOUT_FILENO, TCOFLUSH);
        /* Only the pair undoes a Ctrl-S. */
        tcflow(STDOUT_FILENO, TCOOFF);
        tcflow(STDOUT_FILENO, TCOON);
        rescue_now();
    }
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
        if (types[i][0] != '\0' && setupterm(types[i], STDOUT_FILENO, &(int){0}) == OK) {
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

/* From the kernel, as exported LINES and COLUMNS would freeze the size that ncurses finds. */
static void follow_size(struct terminal *terminal)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    resize_term(int_clamp(size.ws_row > 0 ? size.ws_row : LINES, 1, CANVAS_MAX_HEIGHT),
                int_clamp(size.ws_col > 0 ? size.ws_col : COLS, 1, CANVAS_MAX_WIDTH));
    terminal_repaint(terminal);
}

static void enter_screen(struct terminal *terminal)
{
    char reset[256];
    snprintf(reset, sizeof reset, "%s%s%s%s%s%s", terminal->mouse ? MOUSE_OFF : "",
             terminal->like_xterm ? PASTE_MARKERS_OFF : "", capability("sgr0"), capability("rmkx"),
             capability("rmcup"), capability("cnorm"));
    rescue_arm(STDOUT_FILENO, reset, &terminal->shell_modes);
    begin_output(terminal);
    if (!terminal->has_screen) {
        /* It would show the picture from before, at the size from before. */
        erase();
        refresh();
        terminal->is_blank = true;
    }
    reset_prog_mode();
    send_text(terminal, terminal->mouse, DRAGS_ON);
    send_text(terminal, terminal->like_xterm, PASTE_MARKERS_ON);
    end_output();
    follow_size(terminal);
    terminal->has_screen = true;
}

static void leave_screen(struct terminal *terminal)
{
    if (terminal->has_screen) {
        begin_output(terminal);
        send_text(terminal, terminal->mouse, MOUSE_OFF);
        send_text(terminal, terminal->like_xterm, PASTE_MARKERS_OFF);
        /* Mouse reports and answers must not turn up at the shell's prompt. */
        keyboard_discard(terminal->keyboard);
        endwin();
        /* Some terminals hide it again as they leave the screen, if ncurses has scrolled. */
        send_text(terminal, terminal->like_xterm, capability("cnorm"));
        end_output();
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
    terminal->like_xterm = capability("kmous")[0] != '\0' && !text_starts_with(type, "linux");
    terminal->mouse = options->mouse && terminal->like_xterm;
    begin_output(terminal);
    cbreak();
    noecho();
    nonl();
    typeahead(-1);
    curs_set(0);
    terminal->display = display_new();
    terminal->keyboard = keyboard_new(terminal->mouse);
    def_prog_mode();
    /* Until a screen has been left once, ncurses 6 makes a write of every cursor movement. */
    endwin();
    end_output();
    enter_screen(terminal);
    send_text(terminal, options->asks_background && terminal->like_xterm, ASK_BACKGROUND);
}

/* Standard input or, when that is a stream, the controlling terminal. */
static FILE *open_keys(void)
{
    FILE *keys = isatty(STDIN_FILENO) ? fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r")
                                      : fopen("/dev/tty", "r+e");
    return keys != NULL ? keys : fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "r");
}

static void release(struct terminal *terminal)
{
    FILE *const files[] = {terminal->in, terminal->out};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] != NULL) {
            fclose(files[i]);
        }
    }
    signals_release(&terminal->signals);
    canvas_free(&terminal->canvas);
    free(terminal);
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
    terminal->in = open_keys();
    terminal->out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (terminal->in != NULL && terminal->out != NULL) {
        terminal->screen = newterm(type, terminal->out, terminal->in);
    }
    signals_settle(&terminal->signals);
    if (terminal->screen == NULL) {
        error_set(err, "cannot start a screen on a terminal of type '%s'", type);
        release(terminal);
        return NULL;
    }
    start_screen(terminal, options, type);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    leave_screen(terminal);
    display_free(terminal->display);
    keyboard_free(terminal->keyboard);
    delscreen(terminal->screen);
    release(terminal);
}

bool terminal_take_notice(struct terminal *terminal, struct error *notice)
{
    *notice = terminal->notice;
    terminal->notice.cause[0] = '\0';
    return notice->cause[0] != '\0';
}

void terminal_set_theme(struct terminal *terminal, const struct theme *theme)
{
    terminal->canvas.colorless = !has_colors() || canvas_is_colorless_in(theme);
    terminal->canvas.letters = theme->letters;
    display_set_theme(terminal->display, theme);
}

struct canvas *terminal_canvas(struct terminal *terminal)
{
    canvas_reset(&terminal->canvas, COLS, LINES);
    return &terminal->canvas;
}

static void paint(struct terminal *terminal, bool asks_status)
{
    display_draw(terminal->display, &terminal->canvas);
    begin_output(terminal);
    refresh();
    send_text(terminal, asks_status, ASK_STATUS);
    end_output();
}

/* A terminal answers in order, so what comes after its status was typed after the picture. */
void terminal_show_first(struct terminal *terminal)
{
    if (!terminal->has_screen) {
        return;
    }
    terminal->awaits_status =
        terminal->like_xterm && (!terminal->asked_status || terminal->tells_status);
    terminal->asked_status = true;
    terminal->is_blank = false;
    keyboard_skip(terminal->keyboard);
    const double began = clock_monotonic();
    paint(terminal, terminal->awaits_status);
    if (clock_monotonic() - began > SLOW_WRITE) {
        keyboard_skip(terminal->keyboard);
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
        paint(terminal, false);
    }
}

void terminal_repaint(struct terminal *terminal)
{
    display_forget(terminal->display);
}

bool terminal_lend(struct terminal *terminal, const char *name, char *const *argv,
                   struct error *err)
{
    leave_screen(terminal);
    if (!signals_spawn(argv, fileno(terminal->in), &terminal->borrower, err)) {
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
    const pid_t foreground = tcgetpgrp(fileno(terminal->in));
    return foreground < 0 || foreground == getpgrp();
}

static struct input take_input(struct terminal *terminal)
{
    for (struct input input; keyboard_take(terminal->keyboard, &input);) {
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
        {.fd = fileno(terminal->in), .events = terminal->has_screen ? POLLIN : 0},
        {.fd = fd, .events = POLLIN},
    };
    ppoll(watched, COUNT_OF(watched), &limit, NULL);
    if (watched[0].revents != 0) {
        input.kind = answer_signal(terminal, signals_next(&terminal->signals));
    } else if ((watched[1].revents & ~POLLIN) != 0) {
        input.kind = INPUT_END;
    } else {
        if (watched[1].revents != 0) {
            keyboard_read(terminal->keyboard);
        }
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
    input = wait_once(terminal, fd, fmin(timeout, keyboard_timeout(terminal->keyboard)));
    /* Whether more follows a key at once can only be told while nothing else is being done. */
    while (input.kind == INPUT_NONE && keyboard_timeout(terminal->keyboard) <= PASTE_BURST_GAP) {
        input = wait_once(terminal, -1, keyboard_timeout(terminal->keyboard));
    }
    return input;
}
