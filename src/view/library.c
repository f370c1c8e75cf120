#include "view/library.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "view/loader/loader.h"
#include "view/suggest.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILES = 256, ORDER_STEP = 10, ORDER_OF_ADDED = 1000 };

/* File times are coarse: a second change this soon after the first may not show in them. */
#define SETTLING_TIME 2.0

/* Of two views with one name, that of the higher rank is shown. */
enum { RANK_BUILT_IN, RANK_TEXT, RANK_FIRST_FOLDER, RANK_CHOSEN = 1000 };

/* Where a view comes from. */
struct origin {
    struct library_entry entry;
    size_t rank;
    int32_t order;
    struct buffer text; /* as last read */
    struct stat stamp;  /* zero when the file is not there */
    bool went_missing;  /* at the last look, as it may in the middle of a save */
};

struct folder {
    char *path;
    struct stat stamp;
};

struct shown {
    struct library_entry entry;
    const struct origin *origin;
    int32_t order;
};

struct library {
    struct folder *folders;
    size_t folder_count;
    struct origin *origins;
    size_t origin_count;
    size_t origin_capacity;
    struct shown *shown;
    size_t shown_count;
};

/* Takes a new stamp, and tells whether it differs. An editor that saves by rename changes the
 * inode. */
static bool restamp(const char *path, struct stat *stamp)
{
    const struct stat old = *stamp;
    if (stat(path, stamp) != 0) {
        *stamp = (struct stat){0};
    }
    return old.st_ino != stamp->st_ino || old.st_size != stamp->st_size ||
           old.st_ctim.tv_sec != stamp->st_ctim.tv_sec ||
           old.st_ctim.tv_nsec != stamp->st_ctim.tv_nsec;
}

static bool is_settling(const struct stat *stamp)
{
    const double age = clock_wall() - (double)stamp->st_ctim.tv_sec;
    return age > -SETTLING_TIME && age < SETTLING_TIME;
}

static struct origin *add_origin(struct library *library, size_t rank, const char *path)
{
    struct origin *origin =
        ARRAY_ADD(library->origins, library->origin_count, library->origin_capacity);
    *origin = (struct origin){.rank = rank, .order = ORDER_OF_ADDED};
    origin->entry.path = path != NULL ? memory_copy_text(path) : NULL;
    return origin;
}

static void remove_origin(struct library *library, size_t index)
{
    struct origin *origin = &library->origins[index];
    view_free(origin->entry.view);
    free(origin->entry.name);
    free(origin->entry.path);
    buffer_free(&origin->text);
    memmove(origin, origin + 1, (--library->origin_count - index) * sizeof *origin);
}

/* A NULL view keeps the last good one. */
static void settle(struct origin *origin, struct view *view, const char *path)
{
    struct library_entry *entry = &origin->entry;
    entry->broken = view == NULL;
    if (view != NULL) {
        view_free(entry->view);
        free(entry->name);
        entry->view = view;
        entry->name = memory_copy_text(view->name);
    } else if (entry->name == NULL) {
        entry->name = loader_name_of_file(path);
    }
}

static void parse(struct origin *origin, const char *path)
{
    settle(
        origin,
        view_parse(path, buffer_text(&origin->text), origin->text.length, &origin->entry.problem),
        path);
}

static void read_origin(struct origin *origin)
{
    restamp(origin->entry.path, &origin->stamp);
    if (loader_read_file(origin->entry.path, &origin->text, &origin->entry.problem)) {
        parse(origin, origin->entry.path);
    } else {
        settle(origin, NULL, origin->entry.path);
    }
}

static struct origin *find_file(const struct library *library, const char *path, size_t rank)
{
    for (size_t i = 0; i < library->origin_count; i++) {
        struct origin *origin = &library->origins[i];
        if (origin->rank == rank && text_equals(origin->entry.path, path)) {
            return origin;
        }
    }
    return NULL;
}

/* Not an editor's lock, swap or backup file. */
static int is_view_file(const struct dirent *file)
{
    return file->d_name[0] != '.' &&
           (text_ends_with(file->d_name, ".yaml") || text_ends_with(file->d_name, ".yml"));
}

static bool add_new_files(struct library *library, size_t index)
{
    struct folder *folder = &library->folders[index];
    if (!restamp(folder->path, &folder->stamp) && !is_settling(&folder->stamp)) {
        return false;
    }
    const size_t before = library->origin_count;
    struct dirent **files = NULL;
    const int count = scandir(folder->path, &files, is_view_file, alphasort);
    struct buffer path = {0};
    for (int i = 0; i < count; i++) {
        struct stat status;
        buffer_clear(&path);
        buffer_printf(&path, "%s/%s", folder->path, files[i]->d_name);
        if (library->origin_count < MAX_FILES &&
            find_file(library, buffer_text(&path), RANK_FIRST_FOLDER + index) == NULL &&
            stat(buffer_text(&path), &status) == 0 && S_ISREG(status.st_mode)) {
            read_origin(add_origin(library, RANK_FIRST_FOLDER + index, buffer_text(&path)));
        }
        free(files[i]);
    }
    free(files);
    buffer_free(&path);
    return library->origin_count > before;
}

static struct shown *find_shown(const struct library *library, const char *name)
{
    for (size_t i = 0; i < library->shown_count; i++) {
        if (text_equals(library->shown[i].entry.name, name)) {
            return &library->shown[i];
        }
    }
    return NULL;
}

/* One that replaces another takes its place among the tabs, and its view until it has its own. */
static void show(struct library *library, const struct origin *origin)
{
    struct shown *shown = find_shown(library, origin->entry.name);
    if (shown == NULL) {
        shown = &library->shown[library->shown_count++];
        shown->order = origin->order;
    }
    const struct shown hidden = *shown;
    shown->entry = origin->entry;
    shown->origin = origin;
    if (origin->entry.view == NULL) {
        shown->entry.view = hidden.entry.view;
    } else if (origin->entry.view->order != 0) {
        shown->order = origin->entry.view->order;
    }
    if (hidden.origin != NULL && hidden.origin->rank == origin->rank &&
        origin->entry.path != NULL && origin->rank < RANK_CHOSEN && !shown->entry.broken) {
        shown->entry.broken = true;
        error_set(&shown->entry.problem, "%s and %s are both named '%s'", hidden.entry.path,
                  origin->entry.path, origin->entry.name);
        error_advise(&shown->entry.problem, "change 'name' in one of them");
    }
}

static int by_rank(const void *a, const void *b)
{
    const struct origin *left = a;
    const struct origin *right = b;
    return left->rank != right->rank ? (left->rank > right->rank) - (left->rank < right->rank)
                                     : strcmp(left->entry.name, right->entry.name);
}

static int by_order(const void *a, const void *b)
{
    const struct shown *left = a;
    const struct shown *right = b;
    return left->order != right->order ? left->order - right->order
                                       : strcmp(left->entry.name, right->entry.name);
}

static void arrange(struct library *library)
{
    free(library->shown);
    library->shown = memory_alloc(library->origin_count + 1, sizeof *library->shown);
    library->shown_count = 0;
    if (library->origin_count > 0) {
        qsort(library->origins, library->origin_count, sizeof *library->origins, by_rank);
    }
    for (size_t i = 0; i < library->origin_count; i++) {
        show(library, &library->origins[i]);
    }
    qsort(library->shown, library->shown_count, sizeof *library->shown, by_order);
}

struct library *library_open(const struct embedded_file *built_in, const char *const *folders)
{
    struct library *library = memory_alloc(1, sizeof *library);
    for (size_t i = 0; built_in[i].name != NULL; i++) {
        struct origin *origin = add_origin(library, RANK_BUILT_IN, NULL);
        origin->order = (int32_t)(i + 1) * ORDER_STEP;
        buffer_add(&origin->text, built_in[i].bytes, built_in[i].length);
        parse(origin, built_in[i].name);
    }
    while (folders[library->folder_count] != NULL) {
        library->folder_count++;
    }
    library->folders = memory_alloc(library->folder_count + 1, sizeof *library->folders);
    for (size_t i = 0; i < library->folder_count; i++) {
        library->folders[i].path = memory_copy_text(folders[i]);
        add_new_files(library, i);
    }
    arrange(library);
    return library;
}

void library_close(struct library *library)
{
    if (library == NULL) {
        return;
    }
    while (library->origin_count > 0) {
        remove_origin(library, library->origin_count - 1);
    }
    for (size_t i = 0; i < library->folder_count; i++) {
        free(library->folders[i].path);
    }
    free(library->folders);
    free(library->origins);
    free(library->shown);
    free(library);
}

static bool refresh_origin(struct library *library, size_t index)
{
    struct origin *origin = &library->origins[index];
    /* A pipe, as from --view <(...), can be read only once. */
    if (origin->entry.path == NULL ||
        (origin->stamp.st_ino != 0 && !S_ISREG(origin->stamp.st_mode))) {
        return false;
    }
    const bool changed = restamp(origin->entry.path, &origin->stamp);
    const bool missing = origin->stamp.st_ino == 0;
    const bool stayed_missing = missing && origin->went_missing;
    origin->went_missing = missing && changed;
    if (stayed_missing && origin->rank < RANK_CHOSEN) {
        remove_origin(library, index);
        return true;
    }
    if (stayed_missing || (changed && !missing)) {
        read_origin(origin);
        return true;
    }
    return false;
}

bool library_refresh(struct library *library)
{
    bool changed = false;
    for (size_t i = library->origin_count; i > 0; i--) {
        changed = refresh_origin(library, i - 1) || changed;
    }
    for (size_t i = 0; i < library->folder_count; i++) {
        changed = add_new_files(library, i) || changed;
    }
    if (changed) {
        arrange(library);
    }
    return changed;
}

size_t library_count(const struct library *library)
{
    return library->shown_count;
}

const struct library_entry *library_at(const struct library *library, size_t index)
{
    return index < library->shown_count ? &library->shown[index].entry : NULL;
}

const struct library_entry *library_find(const struct library *library, const char *name)
{
    const struct shown *shown = find_shown(library, name);
    return shown != NULL ? &shown->entry : NULL;
}

static const struct shown *require_shown(const struct library *library, const char *name,
                                         struct error *err)
{
    const struct shown *shown = find_shown(library, name);
    if (shown == NULL) {
        struct suggestion suggestion = suggestion_for(name);
        for (size_t i = 0; i < library->shown_count; i++) {
            suggestion_offer(&suggestion, library->shown[i].entry.name);
        }
        error_set(err, "no view is named '%s'", name);
        suggestion_advise(&suggestion, "'heaptop views' lists them", err);
    }
    return shown;
}

/* Keeps the newest origin if it has loaded, in place of any of its rank and name. */
static const struct library_entry *adopt_newest(struct library *library, struct error *err)
{
    const struct origin newest = library->origins[library->origin_count - 1];
    if (newest.entry.broken) {
        *err = newest.entry.problem;
        remove_origin(library, library->origin_count - 1);
    }
    for (size_t i = library->origin_count; !newest.entry.broken && i > 1; i--) {
        const struct origin *older = &library->origins[i - 2];
        if (older->rank == newest.rank && text_equals(older->entry.name, newest.entry.name)) {
            remove_origin(library, i - 2);
        }
    }
    arrange(library);
    return newest.entry.broken ? NULL : library_find(library, newest.entry.name);
}

const struct library_entry *library_choose(struct library *library, const char *name_or_path,
                                           struct error *err)
{
    struct stat status;
    if (find_shown(library, name_or_path) == NULL &&
        (loader_is_path(name_or_path) ||
         (stat(name_or_path, &status) == 0 && S_ISREG(status.st_mode)))) {
        read_origin(add_origin(library, RANK_CHOSEN, name_or_path));
        return adopt_newest(library, err);
    }
    const struct shown *shown = require_shown(library, name_or_path, err);
    if (shown != NULL && shown->entry.broken) {
        *err = shown->entry.problem;
    }
    return shown != NULL && !shown->entry.broken ? &shown->entry : NULL;
}

const struct library_entry *library_add_text(struct library *library, const char *text,
                                             struct error *err)
{
    struct origin *origin = add_origin(library, RANK_TEXT, NULL);
    buffer_add_text(&origin->text, text);
    parse(origin, "view");
    return adopt_newest(library, err);
}

bool library_text(const struct library *library, const char *name, struct buffer *out,
                  struct error *err)
{
    const struct shown *shown = require_shown(library, name, err);
    /* `heaptop views gc > views/gc.yaml` finds that file empty, and means the view it hides. */
    for (size_t i = library->origin_count; i > 0; i--) {
        const struct origin *origin = &library->origins[i - 1];
        if (origin->text.length > 0 && text_equals(origin->entry.name, name)) {
            buffer_add(out, origin->text.bytes, origin->text.length);
            break;
        }
    }
    return shown != NULL;
}

/* A file that is there already is left as it is. */
static bool create_file(char *path, const struct buffer *text, struct error *err)
{
    if (!file_make_parents(path)) {
        return error_set_errno(err, "cannot make the folder %s", path);
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool created = fd >= 0 ? file_write_all(fd, text->bytes, text->length) : errno == EEXIST;
    file_close(&fd);
    return created || error_set_errno(err, "cannot write %s", path);
}

char *library_editable_path(const struct library *library, const char *name, struct error *err)
{
    const struct shown *shown = require_shown(library, name, err);
    if (shown == NULL) {
        return NULL;
    }
    const size_t rank = shown->origin->rank;
    if (rank == RANK_CHOSEN ||
        (rank >= RANK_FIRST_FOLDER && rank - RANK_FIRST_FOLDER + 1 == library->folder_count)) {
        return memory_copy_text(shown->entry.path);
    }
    if (library->folder_count == 0) {
        error_set(err, "there is no folder for your views");
        error_advise(err, "set HOME or XDG_CONFIG_HOME");
        return NULL;
    }
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s.yaml", library->folders[library->folder_count - 1].path, name);
    if (!create_file(buffer_text(&path), &shown->origin->text, err)) {
        buffer_free(&path);
        return NULL;
    }
    return buffer_text(&path);
}
