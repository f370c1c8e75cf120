/* Texts and keys from outside: GC logs, the kernel's files, command lines and the terminal. */
#include "fuzz/support/promises.h"
#include "process/cgroup.h"
#include "process/maps.h"
#include "source/jvm/gclog/log_outputs.h"
#include "source/jvm/options/jvm_options.h"
#include "source/jvm/options/main_class.h"
#include "source/secrets.h"
#include "ui/terminal/input.h"

void fuzz_gclog(const uint8_t *bytes, size_t length)
{
    check_file(bytes, length);
}

static void read_stat(char *text)
{
    struct process_stat stat;
    if (process_stat_parse(text, &stat)) {
        check_text(stat.name);
    }
}

static void read_status(char *text)
{
    const char *field = process_status_field(text, "Uid");
    require(field == NULL || field <= text + strlen(text));
    process_status_inner_id(text);
}

static void read_mapping(char *text)
{
    struct mapping mapping;
    if (mapping_parse(text, &mapping)) {
        require(mapping.start <= mapping.end);
        require(!mapping_is_libjvm(&mapping) || strstr(mapping.path, "libjvm") != NULL);
        require(!mapping_is_mmv(&mapping) || strstr(mapping.path, "mmv") != NULL);
    }
}

static void read_cgroup(char *text)
{
    bool unified = false;
    const char *path = cgroup_path(text, "cpu", &unified);
    require(path == NULL || strchr(path, '\n') == NULL);
}

static void read_command(char *text)
{
    char name[PROCESS_NAME_SIZE];
    if (jvm_name_from_command(text, NULL, name)) {
        check_text(name);
    }
    static secrets_rule *const rules[] = {jvm_options_mask, secrets_mask_command,
                                          secrets_mask_message, secrets_mask_mapping};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct buffer masked = {0};
        rules[i](text, &masked);
        require(strlen(buffer_text(&masked)) == masked.length);
        buffer_free(&masked);
    }
    struct log_outputs outputs;
    log_outputs_parse(text, &outputs);
    require(outputs.count <= LOG_MAX_OUTPUTS);
}

void fuzz_proc(const uint8_t *bytes, size_t length)
{
    static void (*const readers[])(char *) = {read_stat, read_status, read_mapping, read_cgroup,
                                              read_command};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        char *text = fuzz_text(bytes, length);
        readers[i](text);
        free(text);
    }
    char *words = fuzz_text(bytes, length);
    char name[PROCESS_NAME_SIZE];
    if (jvm_name_from_arguments(words, length, name)) {
        check_text(name);
    }
    free(words);
}

/* The bytes arrive in pieces. The decoder must never be left full, or keys would stop working. */
void fuzz_input(const uint8_t *bytes, size_t length)
{
    struct input_decoder decoder = {0};
    uint64_t choice = fuzz_choice(bytes, length);
    for (size_t at = 0; at < length;) {
        require(decoder.length < INPUT_BUFFER_SIZE);
        const size_t room = 1 + random_below(&choice, INPUT_BUFFER_SIZE - decoder.length);
        const size_t count = room < length - at ? room : length - at;
        memcpy(decoder.bytes + decoder.length, bytes + at, count);
        decoder.length += count;
        at += count;
        for (struct input input; input_decode(&decoder, at == length, &input);) {
            require(input.kind != INPUT_NONE);
        }
    }
}
