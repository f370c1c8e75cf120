#include "ui/dashboard/console.h"

#include "base/clock.h"
#include "base/stop.h"
#include "base/text.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

enum { FIRST_FRAME_MILLISECONDS = 150 };

static void collect_warnings(struct console *console, struct session *session)
{
    struct error warning;
    while (terminal_take_notice(console->terminal, &warning) ||
           (session != NULL && session_take_warning(session, &warning))) {
        notices_queue(&console->notices, SEVERITY_WARNING, error_line(&warning).text);
        console->changed = true;
    }
}

bool console_open(struct console *console, const struct theme *theme, bool follows_background,
                  struct error *err)
{
    const struct terminal_options options = {
        .glyphs = console->config->glyphs,
        .mouse = console->config->mouse,
        .asks_background = follows_background,
    };
    console->terminal = terminal_open(&options, err);
    if (console->terminal == NULL) {
        return false;
    }
    terminal_set_theme(console->terminal, theme);
    console->follows_background = follows_background;
    console->changed = true;
    collect_warnings(console, NULL);
    return true;
}

void console_close(struct console *console)
{
    terminal_close(console->terminal);
    stop_write(STDERR_FILENO, console->farewell.bytes, console->farewell.length);
    buffer_free(&console->farewell);
}

static void use_light_theme(struct console *console)
{
    struct theme theme;
    struct error err;
    if (theme_load("light", NULL, &theme, &err)) {
        terminal_set_theme(console->terminal, &theme);
    }
}

static int frames_fd(const struct console *console, const struct session *session)
{
    return console->feeder.feed != NULL ? console->feeder.fd : session_fd(session);
}

static void take_frames(struct console *console, struct session *session)
{
    const struct feeder *feeder = &console->feeder;
    console->changed |= feeder->feed != NULL && feeder->feed(feeder->context);
    console->changed |= session_update(session, clock_monotonic());
}

void console_await_frame(struct console *console, struct session *session)
{
    struct pollfd frames = {.fd = frames_fd(console, session), .events = POLLIN};
    take_frames(console, session);
    const struct session_status status = session_status(session);
    /* A long log shows its progress meanwhile. */
    if (isnan(status.start) && status.origin != ORIGIN_FILE &&
        poll(&frames, 1, FIRST_FRAME_MILLISECONDS) > 0) {
        take_frames(console, session);
    }
}

struct input console_wait(struct console *console, struct session *session, double timeout)
{
    const double now = clock_monotonic();
    timeout = fmin(timeout, notices_timeout(&console->notices, now));
    timeout = fmin(timeout, session_timeout(session, now));
    const struct input input =
        terminal_wait(console->terminal, frames_fd(console, session), timeout);
    take_frames(console, session);
    console->changed |= notices_expire(&console->notices, clock_monotonic());
    if (input.origin == INPUT_TYPED && (input.kind == INPUT_KEY || input.kind == INPUT_CLICK)) {
        notices_dismiss(&console->notices);
    }
    collect_warnings(console, session);
    if (input.kind == INPUT_BACKGROUND && input.light && console->follows_background) {
        use_light_theme(console);
    }
    return input;
}

void console_remember(struct console *console, const char *format, ...)
{
    char line[NOTICE_SIZE];
    TEXT_FORMAT(line, sizeof line, format);
    buffer_printf(&console->farewell, "heaptop: %s\n", line);
}

struct key_label console_key(const struct console *console, enum action action)
{
    return key_label(console->config->keys.keys[action][0]);
}
