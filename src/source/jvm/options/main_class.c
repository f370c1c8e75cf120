#include "source/jvm/options/main_class.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static bool copy_name(const char *start, size_t length, char name[PROCESS_NAME_SIZE])
{
    const char *slash = memrchr(start, '/', length);
    const char *from = slash != NULL ? slash + 1 : start;
    return text_copy_bytes(name, PROCESS_NAME_SIZE, from, length - (size_t)(from - start)) > 0;
}

bool main_class_from_command(const char *command, const char *class_path,
                             char name[PROCESS_NAME_SIZE])
{
    if (command == NULL) {
        return false;
    }
    /* The path of a jar may hold blanks. Under -jar it is the class path, which shows its end. */
    const char *rest = class_path != NULL ? text_after(command, class_path) : NULL;
    const bool is_jar = rest != NULL && rest > command && (*rest == ' ' || *rest == '\0');
    return copy_name(command, is_jar ? (size_t)(rest - command) : strcspn(command, " "), name);
}

bool main_class_from_counters(const struct scalars *counters, char name[PROCESS_NAME_SIZE])
{
    return main_class_from_command(scalars_text(counters, "sun.rt.javaCommand"),
                                   scalars_text(counters, JVM_CLASS_PATH_COUNTER), name);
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

bool main_class_from_arguments(const char *words, size_t length, char name[PROCESS_NAME_SIZE])
{
    bool is_value = true; /* the launcher's own name is skipped like one */
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        /* The file may name the main class, and then the next word is an argument. */
        if (word[0] == '@') {
            return false;
        }
        if (!is_value && (word[0] != '-' || text_starts_with(word, "--module="))) {
            const char *main = word[0] == '-' ? text_after(word, "--module=") : word;
            return copy_name(main, strlen(main), name);
        }
        is_value = !is_value && takes_a_value(word);
    }
    return false;
}

void main_class_of_process(const struct process *process, const struct process_stat *stat,
                           char name[PROCESS_NAME_SIZE])
{
    struct buffer words = {0};
    if (!text_equals(stat->name, "java") || !process_read(process, "cmdline", &words) ||
        !main_class_from_arguments(buffer_text(&words), words.length, name)) {
        text_copy(name, PROCESS_NAME_SIZE, stat->name);
    }
    buffer_free(&words);
}
