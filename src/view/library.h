/* The views on offer: the built-in ones, and the user's, which add to them or replace them. */
#pragma once

#include "base/embedded.h"
#include "view/view.h"

struct library_entry {
    char *name;
    char *path;           /* NULL for a built-in view */
    struct view *view;    /* the last good one; NULL when there never was one */
    bool broken;          /* the file as it stands does not load */
    struct error problem; /* why */
};

struct library;

/* `folders` ends with NULL; a later one wins; the last is the user's. None needs to exist. */
struct library *library_open(const struct embedded_file *built_in, const char *const *folders);
void library_close(struct library *library);

/* In the order of the tabs. Entries, views and indexes last until the library next changes. */
size_t library_count(const struct library *library);
const struct library_entry *library_at(const struct library *library, size_t index);
/* NULL when there is none. */
const struct library_entry *library_find(const struct library *library, const char *name);

/* A view's name, or a file, which joins the library and is watched. Fails when it is broken. */
const struct library_entry *library_choose(struct library *library, const char *name_or_path,
                                           struct error *err);
/* Adds or replaces a view that has no file, such as the chart of one counter. */
const struct library_entry *library_add_text(struct library *library, const char *text,
                                             struct error *err);

/*
 * Looks for saved, new and deleted files: a few stat calls, so call it about twice a second. True
 * when the library has changed, and then every earlier pointer into it is void.
 */
bool library_refresh(struct library *library);

/* Appends the view's YAML. */
bool library_text(const struct library *library, const char *name, struct buffer *out,
                  struct error *err);
/* The file to edit. A view that has none is first copied to the user's folder. Free the result. */
char *library_editable_path(const struct library *library, const char *name, struct error *err);
