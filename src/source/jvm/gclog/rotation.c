#include "source/jvm/gclog/rotation.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/string_view.h"
#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

static struct string_view without_compression(const char *path)
{
    static const char *const endings[] = {".gz", ".xz", ".zst", ".bz2", ".lz4", ".current"};
    struct string_view name = string_view_of(path);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        name.length -= string_view_ends_with(name, endings[i]) ? strlen(endings[i]) : 0;
    }
    return name;
}

static struct string_view stem_of(const char *path)
{
    enum { DATE_LENGTH = 8 };
    struct string_view stem = without_compression(path);
    size_t end = stem.length;
    while (end > 1 && ascii_is_digit(path[end - 1])) {
        end--;
    }
    if (end < stem.length &&
        (path[end - 1] == '.' || (path[end - 1] == '-' && stem.length - end >= DATE_LENGTH))) {
        stem.length = end - 1;
    }
    return stem;
}

static bool is_equal(struct string_view a, struct string_view b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

bool rotation_is_one_set(const char *path, const char *other)
{
    return is_equal(stem_of(path), stem_of(other));
}

size_t rotation_count_others(const char *path, char *stem, size_t size)
{
    const char *slash = strrchr(path, '/');
    const char *own = slash != NULL ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(own - path), path);
    text_copy_bytes(stem, size, path, stem_of(path).length);
    size_t count = 0;
    DIR *listing = file_list_at(AT_FDCWD, folder);
    for (const char *name; (name = file_list_next(&listing)) != NULL;) {
        count += rotation_is_one_set(own, name) &&
                 !is_equal(without_compression(own), without_compression(name));
    }
    return count;
}
