#include "source/jvm_name.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static bool copy_name(const char *start, size_t length, char name[JVM_NAME_SIZE])
{
    const char *slash = memrchr(start, '/', length);
    const char *from = slash != NULL ? slash + 1 : start;
    return text_copy_bytes(name, JVM_NAME_SIZE, from, length - (size_t)(from - start)) > 0;
}

bool jvm_name_from_command(const char *command, char name[JVM_NAME_SIZE])
{
    if (command == NULL) {
        return false;
    }
    size_t length = strcspn(command, " ");
    /* The folder of a jar may hold blanks. */
    const char *jar = command[0] == '/' ? strstr(command, ".jar") : NULL;
    if (jar != NULL && jar > command + length && memchr(command, '.', length) == NULL) {
        length = (size_t)(jar - command) + strlen(".jar");
    }
    return copy_name(command, length, name);
}

static bool takes_a_value(const char *option)
{
    static const char *const options[] = {
        "-cp",
        "-classpath",
        "--class-path",
        "-p",
        "--module-path",
        "--add-modules",
        "--add-opens",
        "--add-exports",
        "--add-reads",
        "--patch-module",
        "--source",
        "--upgrade-module-path",
        "--limit-modules",
        "--enable-native-access",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (text_equals(option, options[i])) {
            return true;
        }
    }
    return false;
}

bool jvm_name_from_arguments(const char *words, size_t length, char name[JVM_NAME_SIZE])
{
    bool is_value = true; /* the launcher's own name is skipped like one */
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (!is_value && word[0] != '-' && word[0] != '@') {
            return copy_name(word, strlen(word), name);
        }
        is_value = !is_value && takes_a_value(word);
    }
    return false;
}

void jvm_name_of_process(const struct process *process, const struct process_stat *stat,
                         char name[JVM_NAME_SIZE])
{
    struct buffer words = {0};
    if (!text_equals(stat->name, "java") || !process_read(process, "cmdline", &words) ||
        !jvm_name_from_arguments(buffer_text(&words), words.length, name)) {
        text_copy(name, JVM_NAME_SIZE, stat->name);
    }
    buffer_free(&words);
}
