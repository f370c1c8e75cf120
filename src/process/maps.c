#include "process/maps.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool take_number(char **text, int base, char separator, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(*text, &end, base);
    const bool taken = end != *text && (*end == separator || *end == '\0');
    *text = end + (*end != '\0');
    return taken;
}

bool mapping_parse(char *line, struct mapping *mapping)
{
    static const char deleted[] = " (deleted)";
    const size_t access_length = sizeof mapping->access - 1;
    *mapping = (struct mapping){0};
    if (!take_number(&line, 16, '-', &mapping->start) ||
        !take_number(&line, 16, ' ', &mapping->end) || mapping->end < mapping->start ||
        strcspn(line, " ") != access_length) {
        return false;
    }
    memcpy(mapping->access, line, access_length);
    line += access_length;
    uint64_t device = 0;
    if (!take_number(&line, 16, ' ', &mapping->offset) || !take_number(&line, 16, ':', &device) ||
        !take_number(&line, 16, ' ', &device) || !take_number(&line, 10, ' ', &mapping->inode)) {
        return false;
    }
    line += strspn(line, " ");
    mapping->deleted = text_ends_with(line, deleted);
    if (mapping->deleted) {
        line[strlen(line) - strlen(deleted)] = '\0';
    }
    mapping->path = line;
    return true;
}

bool maps_walk(const struct process *process, mapping_visitor *visit, void *context)
{
    int fd = openat(process->directory, "maps", O_RDONLY | O_CLOEXEC);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (file == NULL) {
        file_close(&fd);
        return false;
    }
    char *line = NULL;
    size_t capacity = 0;
    for (bool more = true; more && getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        struct mapping mapping;
        more = !mapping_parse(line, &mapping) || visit(&mapping, context);
    }
    const bool read = !ferror(file);
    free(line);
    fclose(file);
    return read;
}

bool mapping_is_libjvm(const struct mapping *mapping)
{
    return mapping->offset == 0 && text_ends_with(mapping->path, "/libjvm.so");
}

bool mapping_is_heap_file(const struct mapping *mapping)
{
    const char *name = strrchr(mapping->path, '/');
    return mapping->access[3] == 's' && name != NULL &&
           (text_starts_with(name, "/memfd:java_heap") || text_starts_with(name, "/java_heap."));
}

bool mapping_is_mmv(const struct mapping *mapping)
{
    const char *folder = strstr(mapping->path, "/mmv/");
    return text_equals(mapping->access, "rw-s") && !mapping->deleted && mapping->offset == 0 &&
           folder != NULL && strchr(folder + strlen("/mmv/"), '/') == NULL;
}
