/* What a command takes from YAML: config, theme and views. Any failure is STATUS_USAGE. */
#pragma once

#include "cli/arguments.h"
#include "session/session.h"
#include "view/config.h"
#include "view/library.h"

/* List those that the command takes. One that is not listed counts as not given. */
extern const struct option_spec view_option;
extern const struct option_spec theme_option;
extern const struct option_spec config_option;

struct settings {
    struct config *config; /* the command lays its own flags, such as --interval, over it */
    struct theme theme;    /* "auto" is settled by NO_COLOR and COLORFGBG */
    bool theme_is_auto;    /* and neither of those had a say, so the terminal may be asked */
    struct library *library;
    char *view; /* the name of the first view, which is in the library and has loaded */
};

/* On failure there is nothing to free. */
bool settings_load(const struct arguments *arguments, struct settings *settings, struct error *err);
/* For a command that draws nothing: only `config` is set. */
bool settings_load_config(const struct arguments *arguments, struct settings *settings,
                          struct error *err);
/* Only the built-in and system configs that the file at `path` would be laid over. */
bool settings_load_config_below(const char *path, struct settings *settings, struct error *err);
/* Adds the theme and the views to settings that have a config. */
bool settings_complete(const struct arguments *arguments, struct settings *settings,
                       struct error *err);
/* For a command that is about the views themselves: only `library` is set. */
void settings_load_library(struct settings *settings);
void settings_free(struct settings *settings);

/* What the config says of sampling and alerts, and with `keeps_history` of history too. */
struct session_options settings_session_options(const struct config *config, bool keeps_history);

enum { MAX_PLACES = 10 };

struct places {
    const char *paths[MAX_PLACES + 1]; /* the system's first, the user's last; ends with NULL */
    size_t count;
};

/* Where "config.yaml", "views" or "themes" is looked for. */
struct places places_of(const char *name);
void places_free(struct places *places);
