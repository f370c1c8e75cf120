/* Build step: `manual TEMPLATE` prints the man page, filled in from the program's own tables. */
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "view/keys.h"
#include "view/library.h"

#include <stdio.h>

extern const struct embedded_file built_in_views[];

/* An option of this many commands is described once, and only named under each. */
enum { COMMON_FROM = 3 };

/*
 * `\&` keeps a line that starts with a dot or a quote from being a request. An indented line is an
 * example, and a list of choices may break after any of them.
 */
static void put_text(const char *text)
{
    for (const char *at = text; *at != '\0'; at++) {
        const char plain[] = {*at, '\0'};
        fputs(*at == '-'    ? "\\-"
              : *at == '\\' ? "\\e"
              : *at == '\'' ? "\\(aq"
              : *at == '|'  ? "|\\:"
              : *at == '\n' ? (at[1] == ' ' ? "\n.br\n\\&" : "\n\\&")
                            : plain,
              stdout);
    }
}

static void put_line(const char *text)
{
    fputs("\\&", stdout);
    put_text(text);
    putchar('\n');
}

static void put_bold(const char *lead, const char *text)
{
    fputs("\\fB", stdout);
    put_text(lead);
    put_text(text);
    fputs("\\fR", stdout);
}

static void put_name(const struct command *command)
{
    put_bold(command->name[0] != '\0' ? "heaptop " : "heaptop", command->name);
}

static void put_option(const struct option_spec *spec)
{
    puts(".TP");
    if (spec->letter != 0) {
        printf("\\fB\\-%c\\fR, ", spec->letter);
    }
    put_bold("--", spec->name);
    if (spec->value != NULL) {
        fputs(" \\fI", stdout);
        put_text(spec->value);
        fputs("\\fR", stdout);
    }
    putchar('\n');
    put_line(spec->help);
}

/* How many of the first `limit` commands take the option. */
static size_t count_uses(const struct option_spec *spec, size_t limit)
{
    size_t uses = 0;
    for (size_t i = 0; i < limit && command_at(i) != NULL; i++) {
        for (size_t j = 0; command_at(i)->options[j] != NULL; j++) {
            uses += command_at(i)->options[j] == spec;
        }
    }
    return uses;
}

static bool is_common(const struct option_spec *spec)
{
    return count_uses(spec, SIZE_MAX) >= COMMON_FROM;
}

static void put_usage(const struct command *command, const char *operands)
{
    put_name(command);
    fputs(command->options[0] != NULL ? " [OPTION...] " : " ", stdout);
    put_line(operands);
    puts(".br");
}

static void put_synopsis(void)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        put_usage(command_at(i), command_at(i)->operands);
        if (command_at(i)->launches) {
            put_usage(command_at(i), "-- COMMAND...");
        }
    }
}

static void put_command(const struct command *command)
{
    printf(".SS heaptop %s\n", command->name);
    put_line(command->summary);
    if (command->details != NULL) {
        puts(".PP");
        put_line(command->details);
    }
    size_t common = 0;
    for (size_t i = 0; command->options[i] != NULL; i++) {
        if (is_common(command->options[i])) {
            fputs(common++ == 0 ? ".PP\nCommon options: " : ", ", stdout);
            put_bold("--", command->options[i]->name);
        }
    }
    fputs(common > 0 ? ".\n" : "", stdout);
    for (size_t i = 0; command->options[i] != NULL; i++) {
        if (!is_common(command->options[i])) {
            put_option(command->options[i]);
        }
    }
}

static void put_commands(void)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        put_command(command_at(i));
    }
}

static void put_common_options(void)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        for (size_t j = 0; command_at(i)->options[j] != NULL; j++) {
            const struct option_spec *spec = command_at(i)->options[j];
            if (is_common(spec) && count_uses(spec, i) == 0) {
                put_option(spec);
            }
        }
    }
}

static void put_views(void)
{
    struct library *library = library_open(built_in_views, (const char *const[]){NULL});
    for (size_t i = 0; i < library_count(library); i++) {
        const struct library_entry *entry = library_at(library, i);
        puts(".TP 13");
        put_bold("", entry->name);
        putchar('\n');
        put_line(entry->view->description != NULL ? entry->view->description : entry->view->title);
    }
    library_close(library);
}

static void put_keys(void)
{
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        const struct action_info *info = action_info(action);
        if (info->heading != NULL) {
            printf(".PD\n.SS %s\n.PD 0\n", info->heading);
        }
        puts(".TP 18");
        for (size_t i = 0; i < KEYS_PER_ACTION && info->keys[i] != NO_KEY; i++) {
            put_bold(i > 0 ? " " : "", key_label(info->keys[i]).text);
        }
        puts("\\&");
        put_line(info->help);
    }
    puts(".PD");
}

static void put_template_line(const char *line)
{
    static const struct {
        const char *line;
        void (*put)(void);
    } parts[] = {
        {"<SYNOPSIS>\n", put_synopsis},
        {"<COMMANDS>\n", put_commands},
        {"<OPTIONS>\n", put_common_options},
        {"<VIEWS>\n", put_views},
        {"<KEYS>\n", put_keys},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (text_equals(line, parts[i].line)) {
            parts[i].put();
            return;
        }
    }
    fputs(line, stdout);
}

int main(int argc, char **argv)
{
    FILE *template = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (template == NULL) {
        fputs("usage: manual TEMPLATE\n", stderr);
        return 1;
    }
    for (char line[1024]; fgets(line, sizeof line, template) != NULL;) {
        put_template_line(line);
    }
    fclose(template);
    return fflush(stdout) == 0 ? 0 : 1;
}
