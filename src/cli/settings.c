#include "cli/settings.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

extern const struct embedded_file built_in_views[];

const struct option_spec view_option = {"view", 0, "VIEW",
                                        "the view to show: a name or a YAML file"};
const struct option_spec theme_option = {
    "theme", 0, "THEME", "auto, dark, light, colorblind, monochrome or a YAML file"};
const struct option_spec config_option = {"config", 0, "FILE",
                                          "read this in place of your config.yaml"};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

/* The XDG rules have a relative folder ignored. */
static void add_place(struct places *places, const char *folder, size_t length, const char *within,
                      const char *name)
{
    if (folder[0] == '/') {
        struct buffer path = {0};
        buffer_printf(&path, "%.*s%s/heaptop/%s", (int)length, folder, within, name);
        places->paths[places->count++] = buffer_text(&path);
    }
}

/* The first of the list matters most, so it is added last. */
static void add_system_places(struct places *places, const char *list, size_t room,
                              const char *name)
{
    const size_t length = strcspn(list, ":");
    if (list[length] == ':' && room > 1) {
        add_system_places(places, list + length + 1, room - 1, name);
    }
    add_place(places, list, length, "", name);
}

static void add_user_place(struct places *places, const char *name)
{
    const char *folder = variable("XDG_CONFIG_HOME");
    const char *home = variable("HOME");
    if (folder != NULL && folder[0] == '/') {
        add_place(places, folder, strlen(folder), "", name);
    } else if (home != NULL) {
        add_place(places, home, strlen(home), "/.config", name);
    }
}

static struct places system_places(const char *name)
{
    struct places places = {0};
    const char *list = variable("XDG_CONFIG_DIRS");
    add_system_places(&places, list != NULL ? list : "/etc/xdg:/etc", MAX_PLACES - 1, name);
    return places;
}

struct places places_of(const char *name)
{
    struct places places = system_places(name);
    add_user_place(&places, name);
    return places;
}

void places_free(struct places *places)
{
    while (places->count > 0) {
        free((void *)places->paths[--places->count]);
    }
}

/* Under sudo -u, HOME may be a folder that cannot be entered: that is no config, not a fault. */
static bool load_configs(struct settings *settings, struct places places, const char *stop_at,
                         struct error *err)
{
    *settings = (struct settings){.config = config_new()};
    bool good = true;
    for (size_t i = 0; i < places.count && good; i++) {
        if (stop_at != NULL && file_is_same(places.paths[i], stop_at)) {
            break;
        }
        good = access(places.paths[i], F_OK) != 0 ||
               config_add_file(settings->config, places.paths[i], err);
    }
    places_free(&places);
    if (!good) {
        settings_free(settings);
    }
    return good;
}

bool settings_load_config_below(const char *path, struct settings *settings, struct error *err)
{
    return load_configs(settings, system_places("config.yaml"), path, err);
}

bool settings_load_config(const struct arguments *arguments, struct settings *settings,
                          struct error *err)
{
    const char *chosen = arguments_text(arguments, &config_option);
    if (chosen == NULL) {
        return load_configs(settings, places_of("config.yaml"), NULL, err);
    }
    if (settings_load_config_below(chosen, settings, err) &&
        config_add_file(settings->config, chosen, err)) {
        return true;
    }
    settings_free(settings);
    return false;
}

static struct library *open_library(void)
{
    struct places places = places_of("views");
    struct library *library = library_open(built_in_views, places.paths);
    places_free(&places);
    return library;
}

void settings_load_library(struct settings *settings)
{
    *settings = (struct settings){.library = open_library()};
}

/* NULL when the environment does not tell. COLORFGBG ends with the background's number. */
static const char *theme_of_environment(void)
{
    const char *colours = variable("COLORFGBG");
    const char *background = colours != NULL ? strrchr(colours, ';') : NULL;
    if (variable("NO_COLOR") != NULL) {
        return "monochrome";
    }
    if (background == NULL || background[1] < '0' || background[1] > '9') {
        return NULL;
    }
    return text_equals(background, ";7") || text_equals(background, ";15") ? "light" : "dark";
}

/* Says that the fault is in the config, where the user may not think to look. */
static bool blame_config(const char *key, struct error *err)
{
    const struct error reason = *err;
    error_set(err, "'%s' in the config: %s", key, reason.cause);
    return error_advise(err, "%s", reason.remedy);
}

static bool load_theme(const char *flag, struct settings *settings, struct error *err)
{
    const char *name = flag != NULL ? flag : settings->config->theme;
    if (strcasecmp(name, "auto") == 0) {
        name = theme_of_environment();
        settings->theme_is_auto = name == NULL;
    }
    struct places places = places_of("themes");
    const bool loaded =
        theme_load(name != NULL ? name : "dark", places.paths, &settings->theme, err);
    places_free(&places);
    return loaded || (flag == NULL && blame_config("theme", err));
}

static bool choose_view(const char *flag, struct settings *settings, struct error *err)
{
    const char *name = flag != NULL ? flag : settings->config->view;
    settings->library = open_library();
    const bool is_known = library_find(settings->library, name) != NULL;
    const struct library_entry *entry = library_choose(settings->library, name, err);
    if (entry == NULL) {
        return flag == NULL && !is_known && blame_config("view", err);
    }
    settings->view = memory_copy_text(entry->name);
    return true;
}

bool settings_complete(const struct arguments *arguments, struct settings *settings,
                       struct error *err)
{
    if (load_theme(arguments_text(arguments, &theme_option), settings, err) &&
        choose_view(arguments_text(arguments, &view_option), settings, err)) {
        return true;
    }
    settings_free(settings);
    return false;
}

bool settings_load(const struct arguments *arguments, struct settings *settings, struct error *err)
{
    return settings_load_config(arguments, settings, err) &&
           settings_complete(arguments, settings, err);
}

struct session_options settings_session_options(const struct config *config, bool keeps_history)
{
    return (struct session_options){
        .interval = config->interval,
        .history_bytes = keeps_history ? (size_t)config->history : 0,
        .span = keeps_history ? config->window : 0,
        .alerts = config->alerts,
        .alert_count = config->alert_count,
    };
}

void settings_free(struct settings *settings)
{
    config_free(settings->config);
    library_close(settings->library);
    free(settings->view);
    *settings = (struct settings){0};
}
