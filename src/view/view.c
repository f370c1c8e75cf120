#include "view/view.h"

#include "base/memory.h"
#include "view/loader/loader.h"
#include "view/shapes.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 48 };

bool check_plain_name(const char *text, struct error *err)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '-' || text[length] == '_') {
        length++;
    }
    if (length == 0 || length > LONGEST_NAME || text[length] != '\0') {
        error_set(err, "'%s' cannot be a name", text);
        return error_advise(err, "use up to %d letters, digits, - and _", LONGEST_NAME);
    }
    return true;
}

char *view_name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash != NULL ? slash + 1 : path;
    const char *dot = strrchr(file, '.');
    char name[LONGEST_NAME + 1];
    text_copy_bytes(name, sizeof name, file,
                    dot != NULL && dot > file ? (size_t)(dot - file) : strlen(file));
    return memory_copy_text(name);
}

struct view *view_parse(const char *path, const char *text, size_t length, struct error *err)
{
    void *data = NULL;
    struct loaded *loaded = loader_load(&view_shape, path, text, length, NULL, &data, err);
    if (loaded == NULL) {
        return NULL;
    }
    struct view *view = data;
    view->loaded = loaded;
    /* libcyaml frees these two with the rest. */
    view->name = view->name != NULL ? view->name : view_name_of_file(path);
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
    loaded_free(view != NULL ? view->loaded : NULL);
}
