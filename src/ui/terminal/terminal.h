/* The user's terminal: shows a canvas, and gives keys, clicks, resizes and signals as inputs. */
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/terminal/input.h"
#include "view/config.h"

struct terminal;

struct terminal_options {
    enum glyphs glyphs;
    bool mouse;
    bool asks_background; /* the answer, if one comes, is an INPUT_BACKGROUND */
};

/* Whether standard output is a terminal that can hold a screen. It is not touched. */
bool terminal_is_usable(struct error *err);

/* Takes over the screen, and the signals that end, stop or resize a program. */
struct terminal *terminal_open(const struct terminal_options *options, struct error *err);
/* SIGHUP stays blocked, so that the caller can still finish its files. */
void terminal_close(struct terminal *terminal);

/* What the user should know about how the terminal is driven. False when there is nothing. */
bool terminal_take_notice(struct terminal *terminal, struct error *notice);
void terminal_set_theme(struct terminal *terminal, const struct theme *theme);

/* A blank canvas of the terminal's size, for terminal_show. */
struct canvas *terminal_canvas(struct terminal *terminal);
/* Sends the cells that have changed. */
void terminal_show(struct terminal *terminal);
/* As terminal_show, for a picture that the user must see first: keys pressed so far are dropped. */
void terminal_show_first(struct terminal *terminal);
/* Whether the input that was last returned came after that picture had reached the terminal. */
bool terminal_has_shown(const struct terminal *terminal);
/* The next terminal_show sends every cell. */
void terminal_repaint(struct terminal *terminal);

/* INPUT_NONE once `fd` (or -1) is readable, or after `timeout` seconds. */
struct input terminal_wait(struct terminal *terminal, int fd, double timeout);

/*
 * Hands the terminal to a program, such as an editor, and returns at once. Until it ends nothing
 * is shown and no key is read; then comes an INPUT_REDRAW, and a notice if it failed.
 */
bool terminal_lend(struct terminal *terminal, const char *name, char *const *argv,
                   struct error *err);
