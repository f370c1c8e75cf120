#include "view/view.h"

#include "base/memory.h"
#include "view/loader/loader.h"
#include "view/schemas.h"

#include <math.h>

struct view *view_parse(const char *path, const char *text, size_t length, struct error *err)
{
    struct view *view = loader_load(&view_shape, path, text, length, NULL, err);
    if (view == NULL) {
        return NULL;
    }
    /* libcyaml frees these two with the rest. */
    view->name = view->name != NULL ? view->name : loader_name_of_file(path);
    view->title = view->title != NULL ? view->title : memory_copy_text(view->name);
    view->root.type = WIDGET_ROWS;
    view->root.height = view->root.width = (struct extent){EXTENT_SHARE, 1};
    view->root.window = NAN;
    view->root.unit = UNIT_LIMIT;
    view->root.color = ROLE_LIMIT;
    return view;
}

void view_free(struct view *view)
{
    loader_free(&view_shape, view);
}

static bool is_stack(const struct expression *expression)
{
    const char *column = expression != NULL ? expression_facts(expression)->subject : NULL;
    return column != NULL && (text_equals(column, "site") || text_equals(column, "stack"));
}

bool view_panel_shows_stacks(const struct panel *panel)
{
    bool shows = panel->type == WIDGET_STACKS;
    if (panel->table != NULL && text_equals(panel->table, "threads")) {
        shows = is_stack(panel->label) || is_stack(panel->group);
        for (size_t i = 0; i < panel->column_count; i++) {
            shows |= is_stack(panel->columns[i].value);
        }
    }
    for (size_t i = 0; i < panel->child_count; i++) {
        shows |= view_panel_shows_stacks(&panel->children[i]);
    }
    return shows;
}
