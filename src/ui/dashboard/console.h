/* What the dashboard and the process list share: the terminal, the settings and messages. */
#pragma once

#include "base/buffer.h"
#include "session/session.h"
#include "ui/dashboard/notices.h"
#include "ui/terminal/terminal.h"
#include "view/library.h"

/* Brings frames to a session that is fed. `feed` returns whether there was one. */
struct feeder {
    int fd; /* readable when there is */
    bool (*feed)(void *context);
    void *context;
};

struct console {
    /* The caller sets these, and they outlive the console. */
    const struct config *config;
    struct library *library;

    struct terminal *terminal;
    struct feeder feeder; /* of the session on screen, if `feed` is set */
    struct notices notices;
    struct buffer farewell; /* lines for standard error, once the screen is gone */
    unsigned reloads;       /* counts the changes to the library */
    bool follows_background;
    bool changed; /* something that is shown has changed since the last draw */
};

/* With `follows_background`, the light theme takes over if the terminal says that it is light. */
bool console_open(struct console *console, const struct theme *theme, bool follows_background,
                  struct error *err);
/* Leaves the screen, and prints the farewell. */
void console_close(struct console *console);

/* Gives the first frame a moment to come, as a screen full of n/a would only flicker. */
void console_await_frame(struct console *console, struct session *session);
/* Waits for an input, a frame of `session`, or `timeout` seconds. */
struct input console_wait(struct console *console, struct session *session, double timeout);

/* Something that the user will still need after quitting, such as the name of a file. */
void console_remember(struct console *console, const char *format, ...) PRINTF_LIKE(2, 3);
/* An action's first key; empty when it has none. */
struct key_label console_key(const struct console *console, enum action action);
