/* Texts and keys from outside: GC logs, the kernel's files, command lines and the terminal. */
#include "fuzz/support/promises.h"
#include "process/cgroup.h"
#include "process/maps.h"
#include "source/jvm/gclog/log_outputs.h"
#include "source/jvm/gclog/log_parser.h"
#include "source/jvm/gclog/log_sign.h"
#include "source/jvm/options/jvm_options.h"
#include "source/jvm/options/main_class.h"
#include "source/secrets.h"
#include "ui/terminal/keyboard.h"
#include "unit/ui/support/piped_screen.h"

void fuzz_gclog(const uint8_t *bytes, size_t length)
{
    check_file(bytes, length);
}

/* Each line is a copy of its own, so that a read past its end is caught. */
void fuzz_jdk8(const uint8_t *bytes, size_t length)
{
    struct log_parser *parser = log_parser_new();
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && bytes[end] != '\n') {
            end++;
        }
        char *line = malloc(end - start + (end == start));
        require(line != NULL);
        memcpy(line, bytes + start, end - start);
        const struct string_view text = {line, end - start};
        require(log_line_sign(text).prefix.length <= text.length);
        log_parser_feed(parser, text);
        for (const struct event *event; (event = log_parser_take(parser)) != NULL;) {
            require(!(event->duration < 0) && !isinf(event->start) && !(event->heap_after < 0));
            check_text(event->name);
            check_text(event->cause);
            check_text(event->detail);
        }
        free(line);
    }
    check_text(log_parser_facts(parser)->version);
    log_parser_free(parser);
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
    if (main_class_from_command(text, NULL, name)) {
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
    if (main_class_from_arguments(words, length, name)) {
        check_text(name);
    }
    free(words);
}

/* A last key ends whatever sequence is open, so that nothing is waited for. */
void fuzz_input(const uint8_t *bytes, size_t length)
{
    struct piped_screen *screen = piped_screen_open("xterm-256color", 80, 24);
    struct keyboard *keyboard = keyboard_new(true);
    piped_screen_type(screen, bytes, length < 4096 ? length : 4096);
    piped_screen_type(screen, "\033[A", 3);
    keyboard_read(keyboard);
    for (struct input input; keyboard_take(keyboard, &input);) {
        require(input.kind != INPUT_NONE && input.x >= 0 && input.y >= 0);
    }
    keyboard_free(keyboard);
    piped_screen_close(screen);
}
