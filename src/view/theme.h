/* Colours by role. Widgets name a role; only the theme knows what it looks like. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum role {
    ROLE_TEXT,
    ROLE_MUTED, /* labels, axes, hints */
    ROLE_STRONG,
    ROLE_ABSENT, /* n/a and its reason */
    ROLE_ACCENT,
    ROLE_BORDER,
    ROLE_FOCUS, /* the border of the panel that has the keys */
    ROLE_TITLE,
    ROLE_HEADER, /* of a table */
    ROLE_SELECTED,
    ROLE_MATCH, /* what a filter found */
    ROLE_CURSOR,
    ROLE_TRACK, /* the empty part of a gauge; grid lines */
    ROLE_BAR,   /* the top and bottom lines of the screen */
    ROLE_TAB,
    ROLE_TAB_ACTIVE,
    ROLE_KEY,
    ROLE_GOOD,
    ROLE_INFO,
    ROLE_WARNING,
    ROLE_CRITICAL,
    ROLE_BANNER_INFO,
    ROLE_BANNER_WARNING,
    ROLE_BANNER_CRITICAL,
    ROLE_SERIES1,
    ROLE_SERIES2,
    ROLE_SERIES3,
    ROLE_SERIES4,
    ROLE_SERIES5,
    ROLE_SERIES6,
    ROLE_SERIES7,
    ROLE_SERIES8,
    ROLE_HEAT1, /* least */
    ROLE_HEAT2,
    ROLE_HEAT3,
    ROLE_HEAT4,
    ROLE_HEAT5,
    ROLE_HEAT6, /* most */
    ROLE_FREE,
    ROLE_UNCOMMITTED,
    ROLE_EDEN,
    ROLE_SURVIVOR,
    ROLE_OLD,
    ROLE_REGULAR,
    ROLE_HUMONGOUS,
    ROLE_CSET,
    ROLE_PINNED,
    ROLE_TRASH,
    ROLE_TLAB,
    ROLE_GCLAB,
    ROLE_SHARED,
    ROLE_YOUNG,
    ROLE_GLOBAL,
    ROLE_MARK, /* the phase */
    ROLE_EVACUATE,
    ROLE_UPDATE_REFS,
    ROLE_PHASE, /* any other concurrent phase */
    ROLE_DEGENERATED,
    ROLE_FULL,
    ROLE_PAUSE,
    ROLE_SAFEPOINT,
    ROLE_PACING,
    ROLE_STALL,
    ROLE_LOCK,
    ROLE_THROTTLE,
    ROLE_BOOKMARK, /* an event of kind mark */
    ROLE_LIMIT,
};

enum { SERIES_ROLES = 8, HEAT_ROLES = 6 };

/* A colour is one of these, or 0 to 255 in xterm's palette, or COLOUR_RGB | 0xRRGGBB. */
enum { COLOUR_DEFAULT = -1, COLOUR_RGB = 1 << 24 };

enum attribute {
    ATTRIBUTE_BOLD = 1 << 0,
    ATTRIBUTE_DIM = 1 << 1,
    ATTRIBUTE_UNDERLINE = 1 << 2,
    ATTRIBUTE_REVERSE = 1 << 3,
};

struct look {
    int32_t foreground;
    int32_t background;
    /* For a terminal of 8 colours: 0 to 7, or COLOUR_DEFAULT. */
    int32_t basic_foreground;
    int32_t basic_background;
    uint32_t attributes;
};

enum { THEME_NAME_SIZE = 64 };

/* Plain data. Under NO_COLOR, use the theme named "monochrome". */
struct theme {
    char name[THEME_NAME_SIZE];
    bool light;   /* made for a light background */
    bool letters; /* its colours do not tell regions and phases apart by themselves */
    struct look looks[ROLE_LIMIT];
};

/* As in YAML: "muted", "series1", "update-refs". NULL from ROLE_LIMIT on. */
const char *role_name(size_t role);
/* Region states, phases and kinds of event are roles under their own names. */
enum role role_named(const char *name, enum role otherwise);

/* A built-in theme's name, or a file. `folders`, NULL or ended by NULL, may hold NAME.yaml. */
bool theme_load(const char *name_or_path, const char *const *folders, struct theme *theme,
                struct error *err);
bool theme_parse(const char *path, const char *text, size_t length, struct theme *theme,
                 struct error *err);

enum { BUILT_IN_THEMES = 4 };

/* "dark", "light", "colorblind", "monochrome"; NULL past the last. */
const char *theme_built_in_name(size_t index);
