/* The configuration: built-in defaults, under the system's file, under the user's. */
#pragma once

#include "view/actions.h"
#include "view/template.h"
#include "view/theme.h"

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

struct alert_rule {
    char *name;
    struct expression *when;
    double hold; /* `for:`, the seconds that it must stay true */
    enum severity severity;
    struct template *message; /* NULL: the expression's source */
    bool enabled;
};

enum { CONFIG_MAX_ALERTS = 128, CONFIG_MAX_BINDINGS = 512, KEY_NAME_SIZE = 16 };

/*
 * A key's name is the one character that it types, or: space enter tab shift-tab esc backspace
 * delete insert up down left right shift-left shift-right home end pgup pgdn f1..f12 ctrl-a..ctrl-z
 */
struct binding {
    char key[KEY_NAME_SIZE];
    enum action action;
};

enum glyphs { GLYPHS_AUTO, GLYPHS_UNICODE, GLYPHS_ASCII };

struct config {
    double interval;   /* seconds between samples */
    double history;    /* bytes of history to keep in memory */
    double window;     /* seconds across a chart at the start */
    const char *view;  /* the first view */
    const char *theme; /* a name, a file, or "auto" */
    enum glyphs glyphs;
    bool mouse;
    struct binding bindings[CONFIG_MAX_BINDINGS]; /* a key is there once; an action's best first */
    size_t binding_count;
    struct alert_rule alerts[CONFIG_MAX_ALERTS]; /* only the enabled ones */
    size_t alert_count;
    struct loaded **layers; /* own what the above point to */
    size_t layer_count;
};

/* The built-in defaults. */
struct config *config_new(void);
/* Lays a file over it. On failure the config is as it was. */
bool config_add_text(struct config *config, const char *path, const char *text, size_t length,
                     struct error *err);
bool config_add_file(struct config *config, const char *path, struct error *err);
void config_free(struct config *config);

/* ACTION_NONE when the key is not bound. */
enum action config_action(const struct config *config, const char *key);
/* The action's keys in turn; NULL past the last. */
const char *config_key(const struct config *config, enum action action, size_t index);

const char *severity_name(size_t severity);

/* A built-in theme's name, or a file. `folders` may hold NAME.yaml; it ends with NULL, or is NULL.
 */
bool theme_load(const char *name_or_path, const char *const *folders, struct theme *theme,
                struct error *err);
/* "dark", "light", "colorblind", "monochrome"; NULL past the last. */
const char *theme_built_in_name(size_t index);
