#include "screen/support/pty.h"

#include "base/file.h"
#include "base/text.h"
#include "support/child.h"
#include "ui/terminal/paste.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

enum { MAX_PTYS = 256, PUMP_MILLISECONDS = 10 };

static struct pty *ptys[MAX_PTYS];
static size_t pty_count;

static void stop_all(void)
{
    for (size_t i = 0; i < pty_count; i++) {
        if (!ptys[i]->ended) {
            kill(-ptys[i]->pid, SIGKILL);
            waitpid(ptys[i]->pid, NULL, 0);
        }
    }
}

static int note_property(VTermProp property, VTermValue *value, void *user)
{
    struct pty *pty = user;
    if (property == VTERM_PROP_ALTSCREEN) {
        pty->alternate_screen = value->boolean;
    } else if (property == VTERM_PROP_CURSORVISIBLE) {
        pty->cursor_visible = value->boolean;
    } else if (property == VTERM_PROP_MOUSE) {
        pty->reports_mouse = value->number != VTERM_PROP_MOUSE_NONE;
    }
    return 1;
}

static void start_emulator(struct pty *pty)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = note_property};
    pty->vterm = vterm_new(pty->height, pty->width);
    vterm_set_utf8(pty->vterm, 1);
    pty->screen = vterm_obtain_screen(pty->vterm);
    vterm_screen_set_callbacks(pty->screen, &callbacks, pty);
    vterm_screen_enable_altscreen(pty->screen, 1);
    vterm_screen_reset(pty->screen, 1);
}

const char *pty_home(const char *path)
{
    return scratch_path(textf("home-%zu/%s", pty_count, path));
}

_Noreturn static void become(const struct pty *pty, const char *command)
{
    static const char *const unset[] = {"LINES",     "COLUMNS", "NO_COLOR", "COLORFGBG",
                                        "COLORTERM", "VISUAL",  "EDITOR"};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    login_tty(pty->slave);
    child_reset_signals();
    for (size_t i = 0; i < COUNT_OF(unset); i++) {
        unsetenv(unset[i]);
    }
    setenv("HEAPTOP", HEAPTOP_PROGRAM, 1);
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    setenv("TZ", "UTC", 1);
    setenv("HOME", pty_home(""), 1);
    setenv("XDG_CONFIG_HOME", pty_home("config"), 1);
    setenv("XDG_STATE_HOME", pty_home("state"), 1);
    if (chdir(pty_home("")) == 0) {
        execl("/bin/bash", "bash", "-c", command, (char *)NULL);
    }
    _exit(127);
}

struct pty *pty_start(int width, int height, const char *command)
{
    require(pty_count < MAX_PTYS);
    struct pty *pty = memory_alloc(1, sizeof *pty);
    *pty = (struct pty){.width = width, .height = height};
    const struct winsize size = {.ws_col = (unsigned short)width, .ws_row = (unsigned short)height};
    require(openpty(&pty->master, &pty->slave, NULL, NULL, &size) == 0);
    fcntl(pty->master, F_SETFD, FD_CLOEXEC);
    fcntl(pty->slave, F_SETFD, FD_CLOEXEC);
    tcgetattr(pty->slave, &pty->first_modes);
    start_emulator(pty);
    ptys[pty_count++] = pty;
    require(mkdir(pty_home(""), 0700) == 0);
    if (pty_count == 1) {
        atexit(stop_all);
    }
    pty->pid = fork();
    require(pty->pid >= 0);
    if (pty->pid == 0) {
        become(pty, command);
    }
    return pty;
}

struct pty *pty_heaptop(int width, int height, const char *arguments)
{
    struct pty *pty = pty_start(width, height, textf("exec $HEAPTOP %s", arguments));
    pty_wait_for(pty, "q quit");
    return pty;
}

/* Screens come in pieces, so this reads on until the program has paused. */
void pty_pump(struct pty *pty)
{
    struct pollfd master = {.fd = pty->master, .events = POLLIN};
    for (int wait = PUMP_MILLISECONDS; poll(&master, 1, wait) > 0; wait = 2) {
        char bytes[16384];
        const ssize_t count = read(pty->master, bytes, sizeof bytes);
        if (count <= 0) {
            break;
        }
        buffer_add(&pty->received, bytes, (size_t)count);
        vterm_input_write(pty->vterm, bytes, (size_t)count);
        const size_t answered = vterm_output_read(pty->vterm, bytes, sizeof bytes);
        require(!pty->answers || file_write_all(pty->master, bytes, answered));
    }
}

VTermScreenCell pty_cell(const struct pty *pty, int x, int y)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(pty->screen, (VTermPos){.row = y, .col = x}, &cell);
    return cell;
}

const char *pty_text(struct pty *pty)
{
    buffer_clear(&pty->text);
    for (int y = 0; y < pty->height; y++) {
        for (int x = 0; x < pty->width; x++) {
            const uint32_t character = pty_cell(pty, x, y).chars[0];
            char bytes[UTF8_MAX_BYTES];
            if (character != UINT32_MAX) { /* the right half of a wide one */
                buffer_add(&pty->text, bytes, utf8_put(character != 0 ? character : ' ', bytes));
            }
        }
        buffer_add_byte(&pty->text, '\n');
    }
    return buffer_text(&pty->text);
}

bool pty_shows(struct pty *pty, const char *text)
{
    return strstr(pty_text(pty), text) != NULL;
}

static void wait_on_text(struct pty *pty, const char *text, bool wanted)
{
    const double deadline = clock_monotonic() + DEADLINE;
    for (size_t seen = SIZE_MAX; clock_monotonic() < deadline; pty_pump(pty)) {
        if (pty->received.length != seen && pty_shows(pty, text) == wanted) {
            return;
        }
        seen = pty->received.length;
    }
    fail_with("never %s '%s':\n%s", wanted ? "showed" : "lost", text, pty_text(pty));
}

void pty_wait_for(struct pty *pty, const char *text)
{
    wait_on_text(pty, text, true);
}

void pty_wait_for_no(struct pty *pty, const char *text)
{
    wait_on_text(pty, text, false);
}

char *pty_find(struct pty *pty, const char *text, int *x, int *y)
{
    pty_wait_for(pty, text);
    const char *row = pty_text(pty);
    const char *found = strstr(row, text);
    int row_number = 0;
    for (; strchr(row, '\n') < found; row = strchr(row, '\n') + 1) {
        row_number++;
    }
    if (x != NULL && y != NULL) {
        *y = row_number;
        *x = 0;
        for (const char *byte = row; byte < found; byte++) {
            *x += (*byte & 0xC0) != 0x80;
        }
    }
    return textf("%.*s", (int)strcspn(row, "\n"), row);
}

void pty_paste(struct pty *pty, const char *bytes)
{
    require(file_write_all(pty->master, bytes, strlen(bytes)));
}

bool pty_is_drained(struct pty *pty)
{
    return poll(&(struct pollfd){.fd = pty->slave, .events = POLLIN}, 1, 0) == 0 ||
           pty_has_ended(pty);
}

static size_t length_of_key(const char *keys)
{
    if (text_starts_with(keys, "\033]")) {
        return strlen(keys);
    }
    if (text_starts_with(keys, "\033[") || text_starts_with(keys, "\033O")) {
        return strnlen(keys, 3 + strspn(keys + 2, "0123456789;<"));
    }
    uint32_t character = 0;
    return utf8_decode(keys, strlen(keys), &character);
}

void pty_send(struct pty *pty, const char *keys)
{
    for (size_t length = 0; *keys != '\0'; keys += length) {
        length = length_of_key(keys);
        /* The pause counts from the read, so a program that is held up sees it too. */
        pty_wait_until(pty, pty_is_drained(pty));
        clock_sleep(1.1 * PASTE_BURST_GAP);
        require(file_write_all(pty->master, keys, length));
    }
}

void pty_press(struct pty *pty, const char *keys, const char *text)
{
    pty_send(pty, keys);
    pty_wait_for(pty, text);
}

void pty_click(struct pty *pty, int x, int y)
{
    require(pty->reports_mouse);
    pty_send(pty, textf("\033[<0;%d;%dM\033[<0;%d;%dm", x + 1, y + 1, x + 1, y + 1));
}

void pty_click_on(struct pty *pty, const char *text)
{
    int x = 0;
    int y = 0;
    pty_find(pty, text, &x, &y);
    pty_click(pty, x, y);
}

void pty_resize(struct pty *pty, int width, int height)
{
    const struct winsize size = {.ws_col = (unsigned short)width, .ws_row = (unsigned short)height};
    pty_pump(pty);
    pty->width = width;
    pty->height = height;
    vterm_set_size(pty->vterm, height, width);
    require(ioctl(pty->master, TIOCSWINSZ, &size) == 0);
}

void pty_hang_up(struct pty *pty)
{
    file_close(&pty->master);
    file_close(&pty->slave);
}

bool pty_is_restored(struct pty *pty)
{
    struct termios modes;
    require(tcgetattr(pty->slave, &modes) == 0);
    return !pty->alternate_screen && pty->cursor_visible && !pty->reports_mouse &&
           modes.c_lflag == pty->first_modes.c_lflag && modes.c_iflag == pty->first_modes.c_iflag &&
           modes.c_oflag == pty->first_modes.c_oflag;
}

bool pty_has_ended(struct pty *pty)
{
    int status = 0;
    if (!pty->ended && waitpid(pty->pid, &status, WNOHANG) == pty->pid) {
        pty->ended = true;
        pty->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return pty->ended;
}

int pty_wait(struct pty *pty)
{
    pty_wait_until(pty, pty_has_ended(pty));
    pty_pump(pty);
    return pty->status;
}

void pty_quit(struct pty *pty)
{
    pty_send(pty, "q");
    if (pty_wait(pty) != 0 || !pty_is_restored(pty)) {
        fail_with("ended with status %d, alternate screen %d, cursor %d, mouse %d:\n%s",
                  pty->status, pty->alternate_screen, pty->cursor_visible, pty->reports_mouse,
                  pty_text(pty));
    }
}
