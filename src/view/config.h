/* The configuration: built-in defaults, under the system's file, under the user's. */
#pragma once

#include "view/keys.h"
#include "view/template.h"
#include "view/theme.h"

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

struct alert_rule {
    char *name;
    struct expression *when;
    double hold; /* `for:`, the seconds that it must stay true */
    enum severity severity;
    struct text_template *message; /* NULL: the expression's source */
    bool enabled;
};

enum { CONFIG_MAX_ALERTS = 128 };

enum glyphs { GLYPHS_AUTO, GLYPHS_UNICODE, GLYPHS_ASCII };

struct config {
    double interval;   /* seconds between samples */
    double history;    /* bytes of history to keep in memory */
    double window;     /* seconds across a chart at the start */
    const char *view;  /* the first view */
    const char *theme; /* a name, a file, or "auto" */
    enum glyphs glyphs;
    bool mouse;
    struct keymap keys;
    struct alert_rule alerts[CONFIG_MAX_ALERTS];
    size_t alert_count;
    struct layer **layers; /* own what the above point to */
    size_t layer_count;
    size_t layer_capacity;
};

/* The built-in defaults. */
struct config *config_new(void);
/* Lays a file over it. On failure the config is as it was. */
bool config_add_text(struct config *config, const char *path, const char *text, size_t length,
                     struct error *err);
bool config_add_file(struct config *config, const char *path, struct error *err);
void config_free(struct config *config);

const char *severity_name(size_t severity);
