/* The real program on a real pseudo-terminal, whose screen libvterm keeps. */
#pragma once

#include "base/buffer.h"
#include "support/testing.h"

#include <sys/types.h>
#include <termios.h>
#include <vterm.h>

#define UP "\033OA"
#define DOWN "\033OB"
#define RIGHT "\033OC"
#define LEFT "\033OD"
#define HOME "\033OH"
#define END "\033OF"
#define ESCAPE "\033"

struct pty {
    pid_t pid;
    int master;
    int slave; /* held open to read its modes */
    int width;
    int height;
    struct termios first_modes;
    VTerm *vterm;
    VTermScreen *screen;
    struct buffer received; /* every byte, for a test that looks at the sequences */
    struct buffer text;
    bool alternate_screen;
    bool cursor_visible;
    bool reports_mouse;
    bool answers; /* set it to have the emulator answer the program's questions */
    bool ended;
    int status; /* once ended: its exit status, or 128 + the signal */
};

/*
 * Runs a shell command line, in which $HEAPTOP is the program. TERM is xterm-256color, and the home
 * folder is an empty one of its own: pty_home names a path in the latest.
 */
struct pty *pty_start(int width, int height, const char *command);
/* "exec $HEAPTOP ARGUMENTS", once its footer is on screen. */
struct pty *pty_heaptop(int width, int height, const char *arguments);
const char *pty_home(const char *path);

/* Takes in what the program has written, waiting a little for it. */
void pty_pump(struct pty *pty);
/* The screen, a line for each row. It lasts until the next call. */
const char *pty_text(struct pty *pty);
bool pty_shows(struct pty *pty, const char *text);
/* The row that holds `text`, and its place if `x` and `y` are not NULL. Waits for it. */
char *pty_find(struct pty *pty, const char *text, int *x, int *y);
VTermScreenCell pty_cell(const struct pty *pty, int x, int y);

/* Pumps until `condition` holds. A failure prints the screen. */
#define pty_wait_until(pty, condition)                                                             \
    for (const double deadline_ = clock_monotonic() + DEADLINE; !(condition); pty_pump(pty))       \
    (clock_monotonic() < deadline_ ? (void)0                                                       \
                                   : fail_with("never true: %s\n%s", #condition, pty_text(pty)))
void pty_wait_for(struct pty *pty, const char *text);
void pty_wait_for_no(struct pty *pty, const char *text);

/* Types the keys one by one, as fast as can still be told from a paste. */
void pty_send(struct pty *pty, const char *keys);
/* Sends the bytes at once, with no markers but their own. */
void pty_paste(struct pty *pty, const char *bytes);
/* Whether the program has read all that was sent. */
bool pty_is_drained(struct pty *pty);
/* Sends keys, and waits for the text that they bring. */
void pty_press(struct pty *pty, const char *keys, const char *text);
void pty_click(struct pty *pty, int x, int y);
void pty_click_on(struct pty *pty, const char *text);
void pty_resize(struct pty *pty, int width, int height);
/* Closes the terminal under the program. */
void pty_hang_up(struct pty *pty);

/* The main screen, the cursor, no mouse reports, and the modes that it started with. */
bool pty_is_restored(struct pty *pty);
bool pty_has_ended(struct pty *pty);
/* Waits for the end of the command, and returns its status. */
int pty_wait(struct pty *pty);
/* Presses q, and asserts a clean end on a restored terminal. */
void pty_quit(struct pty *pty);
