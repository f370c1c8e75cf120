#include "source/jvm/attach/temp_folder.h"

#include "base/file.h"
#include "base/text.h"
#include "process/mapped_files.h"
#include "process/target_file.h"

#include <ctype.h>
#include <stdio.h>

#define OPTION "-XX:AltTempDir="

static bool take_path(const char *start, size_t length, char path[TEMP_FOLDER_SIZE])
{
    if (length == 0 || length >= TEMP_FOLDER_SIZE || start[0] != '/') {
        return false;
    }
    snprintf(path, TEMP_FOLDER_SIZE, "%.*s", (int)length, start);
    return true;
}

bool temp_folder_of_counter_file(const char *file, char path[TEMP_FOLDER_SIZE])
{
    const char *name = strrchr(file, '/');
    const char *user = name != NULL ? memrchr(file, '/', (size_t)(name - file)) : NULL;
    return user != NULL && text_starts_with(user, "/hsperfdata_") &&
           take_path(file, (size_t)(user - file), path);
}

bool temp_folder_of_options(const char *options, char path[TEMP_FOLDER_SIZE])
{
    const char *value = NULL;
    for (const char *at = options; (at = strstr(at, OPTION)) != NULL; at++) {
        value = at == options || at[-1] == ' ' ? at + strlen(OPTION) : value;
    }
    return value != NULL && take_path(value, strcspn(value, " "), path);
}

struct temp_folder temp_folder_find(const struct process *process, const struct scalars *counters)
{
    struct temp_folder folder = {.path = USUAL_TEMP_FOLDER};
    struct mapped_files files;
    const char *options = scalars_text(counters, "java.rt.vmArgs");
    if (mapped_files_read(process, &files, IGNORED_ERROR) && files.has_counters) {
        folder.is_proven =
            temp_folder_of_counter_file(process_inner_path(process, files.path), folder.path);
    }
    if (!folder.is_proven && options != NULL) {
        temp_folder_of_options(options, folder.path);
    }
    int fd = process_directory_open(process, folder.path);
    if (fd < 0 && !folder.is_proven) {
        folder = (struct temp_folder){.path = USUAL_TEMP_FOLDER};
    }
    file_close(&fd);
    return folder;
}

const char *temp_folder_for_commands(const struct temp_folder *folder)
{
    for (const char *at = folder->path; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && strchr("/._-+@", *at) == NULL) {
            return USUAL_TEMP_FOLDER;
        }
    }
    return folder->path[0] != '\0' ? folder->path : USUAL_TEMP_FOLDER;
}
