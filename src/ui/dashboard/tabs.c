/* Which views have a tab, which one is open, and editing and reloading them. */
#include "ui/dashboard/state.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define CHART_VIEW "counter-chart"

void tabs_update(struct dashboard *dashboard)
{
    struct tabs *tabs = &dashboard->tabs;
    struct scene scene = {.session = dashboard->session};
    if (shows_list(dashboard)) {
        tabs->views[0] = library_find(dashboard->console->library, HOST_VIEW)->view;
        tabs->count = 1;
        return;
    }
    scene_set_tabs(&scene, tabs->views, dashboard->console->library, tabs->name);
    tabs->count = scene.view_count;
    tabs->current = scene.current;
    /* When the current view has been deleted, the first takes its place. */
    tabs_open(dashboard, tabs->current);
}

void tabs_open(struct dashboard *dashboard, size_t index)
{
    struct tabs *tabs = &dashboard->tabs;
    if (index < tabs->count) {
        text_copy(tabs->name, sizeof tabs->name, tabs->views[index]->name);
    }
}

void tabs_step(struct dashboard *dashboard, int direction)
{
    const struct tabs *tabs = &dashboard->tabs;
    if (tabs->count > 0) {
        tabs_open(dashboard, (tabs->current + (direction > 0 ? 1 : tabs->count - 1)) % tabs->count);
    }
}

/* The current view's problem comes before any other's. NULL when all views load. */
static const struct library_entry *broken_entry(const struct dashboard *dashboard)
{
    const struct library *library = dashboard->console->library;
    const struct library_entry *broken = NULL;
    for (size_t i = 0; i < library_count(library); i++) {
        const struct library_entry *entry = library_at(library, i);
        if (entry->broken && (broken == NULL || text_equals(entry->name, dashboard->tabs.name))) {
            broken = entry;
        }
    }
    return broken;
}

const char *tabs_problem(struct dashboard *dashboard)
{
    const struct library_entry *broken = broken_entry(dashboard);
    if (broken == NULL) {
        return NULL;
    }
    /* The folder would leave no room for what is wrong. */
    char *line = dashboard->tabs.problem;
    text_copy(line, sizeof dashboard->tabs.problem, error_line(&broken->problem).text);
    const char *slash = broken->path != NULL ? strrchr(broken->path, '/') : NULL;
    const bool has_folder = slash != NULL && text_starts_with(line, broken->path);
    return has_folder ? line + (slash + 1 - broken->path) : line;
}

/* The screen must not keep anything of the views that the library has freed. */
static void take_in_change(struct dashboard *dashboard)
{
    dashboard->console->reloads++;
    screen_forget_views(dashboard->screen);
    tabs_update(dashboard);
    dashboard->views_changed = true;
}

void tabs_reload(struct dashboard *dashboard)
{
    if (!library_refresh(dashboard->console->library)) {
        return;
    }
    take_in_change(dashboard);
    const struct library_entry *broken = broken_entry(dashboard);
    if (broken != NULL) {
        notices_complain(dashboard->notices, &broken->problem);
    } else {
        notices_say(dashboard->notices, "views reloaded");
    }
}

static const char *editor_command(void)
{
    const char *const choices[] = {getenv("VISUAL"), getenv("EDITOR")};
    for (size_t i = 0; i < 2; i++) {
        if (choices[i] != NULL && choices[i][0] != '\0') {
            return choices[i];
        }
    }
    return "vi";
}

/* The editor's command may have arguments, so a shell reads it. The path is only ever data. */
static bool run_editor(struct dashboard *dashboard, const char *path, struct error *err)
{
    struct buffer script = {0};
    buffer_printf(&script, "exec %s \"$1\"", editor_command());
    const char *const argv[] = {"/bin/sh", "-c", buffer_text(&script), "sh", path, NULL};
    const bool started =
        terminal_lend(dashboard->console->terminal, editor_command(), (char *const *)argv, err);
    buffer_free(&script);
    return started;
}

void tabs_edit(struct dashboard *dashboard, int direction)
{
    struct error err;
    char *path = library_editable_path(dashboard->console->library, dashboard->tabs.name, &err);
    (void)direction;
    if (path == NULL || !run_editor(dashboard, path, &err)) {
        notices_complain(dashboard->notices, &err);
    }
    free(path);
}

/* Within YAML's single quotes, only a quote is special. */
static void add_quoted(struct buffer *yaml, const char *before, const char *text, const char *after)
{
    buffer_printf(yaml, "'%s", before);
    for (; *text != '\0'; text++) {
        buffer_add(yaml, *text == '\'' ? "''" : text, *text == '\'' ? 2 : 1);
    }
    buffer_printf(yaml, "%s'\n", after);
}

static void add_chart(struct buffer *yaml, const char *counter, bool of_rate)
{
    buffer_add_text(yaml, "  - type: chart\n    title: ");
    add_quoted(yaml, "", counter, of_rate ? ", per second" : "");
    buffer_printf(yaml, "    series:\n      - label: %s\n        color: series%d\n        value: ",
                  of_rate ? "rate" : "value", of_rate ? 2 : 1);
    add_quoted(yaml, of_rate ? "rate(counter(\"" : "counter(\"", counter, of_rate ? "\"))" : "\")");
}

void tabs_chart_counter(struct dashboard *dashboard, const char *counter)
{
    struct tabs *tabs = &dashboard->tabs;
    struct buffer yaml = {0};
    struct error err;
    buffer_add_text(&yaml, "name: " CHART_VIEW "\ntitle: Chart\nhidden: true\nrows:\n");
    add_chart(&yaml, counter, false);
    add_chart(&yaml, counter, true);
    if (library_add_text(dashboard->console->library, buffer_text(&yaml), &err) == NULL) {
        notices_complain(dashboard->notices, &err);
    } else {
        text_copy(tabs->name, sizeof tabs->name, CHART_VIEW);
        take_in_change(dashboard);
    }
    buffer_free(&yaml);
}
