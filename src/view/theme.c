#include "view/theme.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "base/text.h"
#include "view/loader/loader.h"
#include "view/look.h"
#include "view/schemas.h"
#include "view/suggest.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

extern const struct embedded_file built_in_themes[];

static const char *const role_names[ROLE_LIMIT] = {
    [ROLE_TEXT] = "text",
    [ROLE_MUTED] = "muted",
    [ROLE_STRONG] = "strong",
    [ROLE_ABSENT] = "absent",
    [ROLE_ACCENT] = "accent",
    [ROLE_BORDER] = "border",
    [ROLE_FOCUS] = "focus",
    [ROLE_TITLE] = "title",
    [ROLE_HEADER] = "header",
    [ROLE_SELECTED] = "selected",
    [ROLE_MATCH] = "match",
    [ROLE_CURSOR] = "cursor",
    [ROLE_TRACK] = "track",
    [ROLE_BAR] = "bar",
    [ROLE_TAB] = "tab",
    [ROLE_TAB_ACTIVE] = "tab_active",
    [ROLE_KEY] = "key",
    [ROLE_GOOD] = "good",
    [ROLE_INFO] = "info",
    [ROLE_WARNING] = "warning",
    [ROLE_CRITICAL] = "critical",
    [ROLE_BANNER_INFO] = "banner_info",
    [ROLE_BANNER_WARNING] = "banner_warning",
    [ROLE_BANNER_CRITICAL] = "banner_critical",
    [ROLE_SERIES1] = "series1",
    [ROLE_SERIES2] = "series2",
    [ROLE_SERIES3] = "series3",
    [ROLE_SERIES4] = "series4",
    [ROLE_SERIES5] = "series5",
    [ROLE_SERIES6] = "series6",
    [ROLE_SERIES7] = "series7",
    [ROLE_SERIES8] = "series8",
    [ROLE_HEAT1] = "heat1",
    [ROLE_HEAT2] = "heat2",
    [ROLE_HEAT3] = "heat3",
    [ROLE_HEAT4] = "heat4",
    [ROLE_HEAT5] = "heat5",
    [ROLE_HEAT6] = "heat6",
    [ROLE_FREE] = "free",
    [ROLE_UNCOMMITTED] = "uncommitted",
    [ROLE_EDEN] = "eden",
    [ROLE_SURVIVOR] = "survivor",
    [ROLE_OLD] = "old",
    [ROLE_REGULAR] = "regular",
    [ROLE_HUMONGOUS] = "humongous",
    [ROLE_CSET] = "cset",
    [ROLE_PINNED] = "pinned",
    [ROLE_TRASH] = "trash",
    [ROLE_TLAB] = "tlab",
    [ROLE_GCLAB] = "gclab",
    [ROLE_SHARED] = "shared",
    [ROLE_YOUNG] = "young",
    [ROLE_GLOBAL] = "global",
    [ROLE_MARK] = "mark",
    [ROLE_EVACUATE] = "evacuate",
    [ROLE_UPDATE_REFS] = "update-refs",
    [ROLE_PHASE] = "phase",
    [ROLE_DEGENERATED] = "degenerated",
    [ROLE_FULL] = "full",
    [ROLE_PAUSE] = "pause",
    [ROLE_SAFEPOINT] = "safepoint",
    [ROLE_PACING] = "pacing",
    [ROLE_STALL] = "stall",
    [ROLE_LOCK] = "lock",
    [ROLE_THROTTLE] = "throttle",
    [ROLE_BOOKMARK] = "bookmark",
};

const char *role_name(size_t role)
{
    return role < ROLE_LIMIT ? role_names[role] : NULL;
}

enum role role_named(const char *name, enum role otherwise)
{
    for (enum role role = 0; name != NULL && role < ROLE_LIMIT; role++) {
        if (text_equals(role_names[role], name)) {
            return role;
        }
    }
    return otherwise;
}

/* In the order of the files in config/meson.build. */
const char *theme_built_in_name(size_t index)
{
    static const char *const names[BUILT_IN_THEMES] = {"dark", "light", "colorblind", "monochrome"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

struct role_entry {
    enum role role;
    char *look;
};

struct theme_file {
    int32_t extends;
    int32_t light;
    int32_t letters;
    struct role_entry *roles;
    size_t role_count;
};

static bool check_look(const char *text, struct error *err)
{
    struct look look;
    return look_parse(text, &look, err);
}

static cyaml_strval_t role_words[ROLE_LIMIT];
static cyaml_strval_t theme_words[BUILT_IN_THEMES];

static const cyaml_schema_field_t role_fields[] = {
    CHOICE_KEY(struct role_entry, role, role_words, "role", "what is drawn", .choices = role_name),
    TEXT_KEY(struct role_entry, look, "look", "such as 'bold red on #202020'",
             .flags = FIELD_HOLDS_HASH, .check = check_look),
    CYAML_FIELD_END,
};

static const struct shape role_shape = {.name = "role",
                                        .value = MAPPING_OF(struct role_entry, role_fields)};

static const cyaml_schema_field_t theme_fields[] = {
    CHOICE_KEY(struct theme_file, extends, theme_words, "extends",
               "the built-in theme that gives every other role", .choices = theme_built_in_name,
               .fallback = "dark"),
    SWITCH_KEY(struct theme_file, light, "light", "made for a light background", .unset = -1),
    SWITCH_KEY(struct theme_file, letters, "letters", "regions and phases also carry a letter",
               .unset = -1),
    RECORDS_KEY(struct theme_file, roles, role_count, role_shape, "roles", "how each role looks",
                .flags = FIELD_LIST | FIELD_NAMED),
    CYAML_FIELD_END,
};

const struct shape theme_shape = {.name = "theme",
                                  .value = MAPPING_OF(struct theme_file, theme_fields)};

/* A built-in theme that extends itself stands alone. */
static bool apply(const struct embedded_file *file, struct theme *theme, struct error *err)
{
    struct theme_file *given =
        loader_load(&theme_shape, file->name, file->bytes, file->length, NULL, err);
    if (given == NULL) {
        return false;
    }
    const struct embedded_file *base = &built_in_themes[given->extends];
    *theme = (struct theme){0};
    for (size_t i = 0; i < ROLE_LIMIT; i++) {
        theme->looks[i] = look_plain();
    }
    bool good = base == file || apply(base, theme, err);
    for (size_t i = 0; good && i < given->role_count; i++) {
        good = look_parse(given->roles[i].look, &theme->looks[given->roles[i].role], err);
    }
    theme->light = given->light >= 0 ? given->light : theme->light;
    theme->letters = given->letters >= 0 ? given->letters : theme->letters;
    char *name = loader_name_of_file(file->name);
    text_copy(theme->name, sizeof theme->name, name);
    free(name);
    loader_free(&theme_shape, given);
    return good;
}

bool theme_parse(const char *path, const char *text, size_t length, struct theme *theme,
                 struct error *err)
{
    return apply(&(struct embedded_file){path, text, length}, theme, err);
}

static bool load_file(const char *path, struct theme *theme, struct error *err)
{
    struct buffer text = {0};
    const bool good = loader_read_file(path, &text, err) &&
                      theme_parse(path, buffer_text(&text), text.length, theme, err);
    buffer_free(&text);
    return good;
}

static bool load_built_in(const char *name, struct theme *theme, struct error *err)
{
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; theme_built_in_name(i) != NULL; i++) {
        if (strcasecmp(name, theme_built_in_name(i)) == 0) {
            return apply(&built_in_themes[i], theme, err);
        }
        suggestion_offer(&suggestion, theme_built_in_name(i));
    }
    error_set(err, "no theme is named '%s'", name);
    return suggestion_advise(&suggestion,
                             "choose auto, dark, light, colorblind, monochrome or a file", err);
}

bool theme_load(const char *name_or_path, const char *const *folders, struct theme *theme,
                struct error *err)
{
    if (loader_is_path(name_or_path)) {
        return load_file(name_or_path, theme, err);
    }
    size_t count = 0;
    while (folders != NULL && folders[count] != NULL) {
        count++;
    }
    for (; count > 0; count--) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.yaml", folders[count - 1], name_or_path);
        if (access(path, F_OK) == 0) {
            return load_file(path, theme, err);
        }
    }
    return load_built_in(name_or_path, theme, err);
}
