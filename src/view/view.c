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
