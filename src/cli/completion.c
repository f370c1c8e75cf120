/* `heaptop --complete WORD...`: what the shells offer on Tab, from the tables of commands. */
#include "base/text.h"
#include "cli/command.h"
#include "cli/settings.h"
#include "host/discovery.h"
#include "source/jvm/counters/jstat.h"

#include <stdio.h>

struct word {
    const char *text;
    int kept; /* the length of a leading "--option=", which every offer repeats */
};

static void offer(struct word word, const char *dashes, const char *name, const char *meaning)
{
    char whole[256];
    snprintf(whole, sizeof whole, "%.*s%s%s", word.kept, word.text, dashes, name);
    if (text_starts_with(whole, word.text)) {
        char safe_whole[sizeof whole];
        char safe_meaning[256];
        text_copy(safe_whole, sizeof safe_whole, whole);
        text_copy(safe_meaning, sizeof safe_meaning, meaning != NULL ? meaning : "");
        printf("%s\t%s\n", safe_whole, safe_meaning);
    }
}

static void offer_files(void)
{
    puts(":files");
}

static void offer_views(struct word word)
{
    struct settings settings;
    settings_load_library(&settings);
    for (size_t i = 0; i < library_count(settings.library); i++) {
        const struct library_entry *entry = library_at(settings.library, i);
        offer(word, "", entry->name, entry->view != NULL ? entry->view->description : NULL);
    }
    settings_free(&settings);
}

static void offer_themes(struct word word)
{
    offer(word, "", "auto", NULL);
    for (size_t i = 0; theme_built_in_name(i) != NULL; i++) {
        offer(word, "", theme_built_in_name(i), NULL);
    }
}

/* `choices` reads "text|json". */
static void offer_choices(struct word word, const char *choices)
{
    while (*choices != '\0') {
        const size_t length = strcspn(choices, "|");
        char choice[64];
        text_copy_bytes(choice, sizeof choice, choices, length);
        offer(word, "", choice, NULL);
        choices += length + (choices[length] == '|');
    }
}

static void offer_values(struct word word, const struct option_spec *spec)
{
    if (strchr(spec->value, '|') != NULL) {
        offer_choices(word, spec->value);
    } else if (spec == &view_option) {
        offer_views(word);
    } else if (spec == &theme_option) {
        offer_themes(word);
    }
    if (spec == &view_option || spec == &theme_option || text_equals(spec->value, "FILE")) {
        offer_files();
    }
}

static void offer_options(struct word word, const struct command *command)
{
    for (size_t i = 0; command->options[i] != NULL; i++) {
        offer(word, "--", command->options[i]->name, command->options[i]->help);
    }
    for (size_t i = 0; text_equals(command->name, "stat") && jstat_option_at(i) != NULL; i++) {
        offer(word, "-", jstat_option_at(i)->name, NULL);
    }
    offer(word, "--", "help", "show the help");
    if (command->name[0] == '\0') {
        offer(word, "--", "version", "show the version");
    }
}

/* Names are offered once one is begun: until then each process would be listed twice. */
static void offer_processes(struct word word)
{
    struct candidates found = {0};
    discovery_scan(&found);
    for (size_t i = 0; i < found.count; i++) {
        char pid[16];
        snprintf(pid, sizeof pid, "%d", found.items[i].pid);
        offer(word, "", pid, found.items[i].name);
        if (word.text[0] != '\0') {
            offer(word, "", found.items[i].name, pid);
            offer(word, "", aliases_instance(&found.items[i].aliases), pid);
        }
    }
    candidates_free(&found);
}

static void offer_operands(struct word word, const struct command *command)
{
    const bool target = strstr(command->operands, "TARGET") != NULL;
    if (target && strchr(word.text, '/') == NULL) {
        offer_processes(word);
    }
    if (target || strstr(command->operands, "FILE") != NULL) {
        offer_files();
    } else if (text_equals(command->name, "views")) {
        offer_views(word);
    }
}

static void offer_commands(struct word word)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        if (command_at(i)->name[0] != '\0') {
            offer(word, "", command_at(i)->name, command_at(i)->summary);
        }
    }
}

/* The option that `text` names, followed by `ending`, if it takes a value. */
static const struct option_spec *valued_option(const struct command *command, const char *text,
                                               char ending)
{
    const char *name = text_after(text, "--");
    for (size_t i = 0; command->options[i] != NULL; i++) {
        const struct option_spec *spec = command->options[i];
        const char *rest = name != NULL ? text_after(name, spec->name) : NULL;
        const char short_form[] = {'-', spec->letter, '\0'};
        const bool is_short = ending == '\0' && spec->letter != 0 && text_equals(text, short_form);
        if (spec->value != NULL && (is_short || (rest != NULL && rest[0] == ending))) {
            return spec;
        }
    }
    return NULL;
}

static bool is_in_launched_command(char *const *words, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        if (text_equals(words[i], "--")) {
            return true;
        }
    }
    return false;
}

/* Among `words`, which are those before the one being completed. */
static size_t count_operands(const struct command *command, char *const *words, size_t count)
{
    size_t operands = 0;
    for (size_t i = command->name[0] != '\0'; i < count; i++) {
        if (valued_option(command, words[i], '\0') != NULL) {
            i++;
        } else if (words[i][0] != '-' || words[i][1] == '\0') {
            operands++;
        }
    }
    return operands;
}

void completion_print(char *const *words, size_t count)
{
    const struct command *named = count > 1 ? command_named(words[0]) : NULL;
    const struct command *command = named != NULL ? named : command_named("");
    struct word word = {.text = count > 0 ? words[count - 1] : ""};
    const struct option_spec *before =
        count > 1 ? valued_option(command, words[count - 2], '\0') : NULL;
    const struct option_spec *joined = valued_option(command, word.text, '=');
    if (is_in_launched_command(words, count)) {
        offer_files();
    } else if (before != NULL) {
        offer_values(word, before);
    } else if (joined != NULL) {
        word.kept = (int)(strlen(joined->name) + strlen("--="));
        offer_values(word, joined);
    } else if (word.text[0] == '-') {
        offer_options(word, command);
    } else if (count <= 1) {
        offer_commands(word);
        offer_operands(word, command);
    } else if (count_operands(command, words, count - 1) < command->max_operands) {
        offer_operands(word, command);
    }
}
