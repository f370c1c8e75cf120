#include "ui/dashboard/console.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static void collect_warnings(struct console *console, struct session *session)
{
    struct error warning;
    while (terminal_take_notice(console->terminal, &warning) ||
           (session != NULL && session_take_warning(session, &warning))) {
        char line[ERROR_LINE_SIZE];
        notices_queue(&console->notices, SEVERITY_WARNING, error_line(&warning, line, sizeof line));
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
    fputs(buffer_text(&console->farewell), stderr);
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

struct input console_wait(struct console *console, struct session *session, double timeout)
{
    double now = clock_monotonic();
    timeout = fmin(timeout, notices_timeout(&console->notices, now));
    if (session != NULL) {
        timeout = fmin(timeout, session_timeout(session, now));
    }
    const struct input input =
        terminal_wait(console->terminal, session != NULL ? session_fd(session) : -1, timeout);
    now = clock_monotonic();
    console->changed |= session != NULL && session_update(session, now);
    console->changed |= notices_expire(&console->notices, now);
    if (input.kind == INPUT_KEY || input.kind == INPUT_CLICK) {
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
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char safe[NOTICE_SIZE];
    text_copy(safe, sizeof safe, line);
    buffer_printf(&console->farewell, "heaptop: %s\n", safe);
}

struct key_label console_key(const struct console *console, enum action action)
{
    return key_label(console->config->keys.keys[action][0]);
}
