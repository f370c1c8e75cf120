/* The README and docs/ name only commands, options, pages and headings that exist. */
#include "base/text.h"
#include "cli/command.h"
#include "support/testing.h"

#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <unistd.h>

enum { MAX_WORDS = 32 };

/* Returns how many things it checked. */
typedef size_t line_check(const char *page, const char *line, bool in_block);

static size_t check_every_line(line_check *check)
{
    glob_t pages;
    size_t checked = 0;
    require(glob(SOURCE_ROOT "/{README,docs/*}.md", GLOB_BRACE, NULL, &pages) == 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *page = textf("%s", pages.gl_pathv[i]);
        const char *fence = NULL;
        char *rest = read_file(page, NULL);
        for (const char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
            if (text_starts_with(line, "```")) {
                fence = fence == NULL ? line : NULL;
            } else if (fence == NULL || text_equals(fence, "```sh")) {
                checked += check(page, line, fence != NULL);
            }
        }
    }
    globfree(&pages);
    return checked;
}

/* As a shell splits it, up to a pipe, a redirection or a comment. */
static int split_words(const char *command, char *words[MAX_WORDS])
{
    char *rest = textf("%s", command);
    int count = 0;
    while (rest != NULL && strchr("|>&#", *(rest += strspn(rest, " "))) == NULL) {
        const bool quoted = *rest == '\'';
        rest += quoted;
        require(count + 1 < MAX_WORDS);
        words[count++] = strsep(&rest, quoted ? "'" : " ");
    }
    words[count] = NULL;
    return count;
}

static bool values_are_valid(const struct arguments *arguments, struct error *err)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        const struct option_spec *spec = arguments->options[i].spec;
        const char *kind = spec->value != NULL ? spec->value : "";
        double seconds = 0;
        size_t choice = 0;
        if ((text_equals(kind, "D") && !arguments_duration(arguments, spec, &seconds, err)) ||
            (strchr(kind, '|') != NULL && !arguments_choice(arguments, spec, &choice, err))) {
            return false;
        }
    }
    return true;
}

static bool is_accepted(const char *text, struct error *err)
{
    char *words[MAX_WORDS];
    const int count = split_words(text, words);
    const struct command *named = count > 1 ? command_named(words[1]) : NULL;
    const struct command *command = named != NULL ? named : command_named("");
    const int skipped = named != NULL;
    if (command->parses_itself || strstr(text, " --help") != NULL ||
        strstr(text, " --version") != NULL) {
        return true;
    }
    struct arguments arguments;
    if (!arguments_parse(count - skipped, words + skipped, command->options, &arguments, err)) {
        return false;
    }
    const size_t launched = arguments.launch != NULL;
    if (arguments.operand_count + launched > command->max_operands ||
        launched > command->launches) {
        return error_set(err, "too many arguments");
    }
    return values_are_valid(&arguments, err);
}

static size_t check_commands_in(const char *page, const char *code)
{
    size_t checked = 0;
    for (const char *at = code; (at = strstr(at, "heaptop ")) != NULL; at++) {
        struct error err;
        if (at > code && strchr(" /", at[-1]) == NULL) {
            continue;
        }
        if (!is_accepted(at, &err)) {
            fail_with("%s: %s: %s", page, at, err.cause);
        }
        checked++;
    }
    return checked;
}

static size_t check_commands(const char *page, const char *line, bool in_block)
{
    if (in_block) {
        return check_commands_in(page, textf("%.*s", (int)strcspn(line, "#"), line));
    }
    size_t checked = 0;
    char *rest = textf("%s", line);
    while (strsep(&rest, "`") != NULL && rest != NULL) {
        checked += check_commands_in(page, strsep(&rest, "`"));
    }
    return checked;
}

static void test_every_command_is_accepted(void **state)
{
    require(check_every_line(check_commands) > 100);
}

static void test_a_wrong_command_would_be_noticed(void **state)
{
    static const char *const wrong[] = {
        "heaptop record 1 --forever",    "heaptop export 1 --format xml",
        "heaptop record 1 --keep 1hour", "heaptop doktor 1",
        "heaptop list -- java",
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct error err;
        require(!is_accepted(wrong[i], &err));
    }
}

/* The anchors of a page's headings, as GitHub makes them, each between blanks. */
static const char *anchors_of(const char *page)
{
    const char *anchors = " ";
    char *rest = read_file(page, NULL);
    for (char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        if (line[0] != '#') {
            continue;
        }
        int length = 0;
        for (const char *at = line + strspn(line, "# "); *at != '\0'; at++) {
            if (isalnum((unsigned char)*at) || strchr(" -_", *at) != NULL) {
                line[length++] = (char)(*at == ' ' ? '-' : tolower((unsigned char)*at));
            }
        }
        anchors = textf("%s%.*s ", anchors, length, line);
    }
    return anchors;
}

static size_t check_links(const char *page, const char *line, bool in_block)
{
    size_t checked = 0;
    for (const char *at = line; !in_block && (at = strstr(at, "](")) != NULL; at++) {
        char *anchor = textf("%.*s", (int)strcspn(at + 2, ")"), at + 2);
        const char *file = strsep(&anchor, "#");
        if (strstr(file, "://") != NULL) {
            continue;
        }
        const char *path = *file != '\0' ? textf("%s/%s", dirname(textf("%s", page)), file) : page;
        if (access(path, F_OK) != 0 ||
            (anchor != NULL && strstr(anchors_of(path), textf(" %s ", anchor)) == NULL)) {
            fail_with("%s has a link that leads nowhere: %s", page, line);
        }
        checked++;
    }
    return checked;
}

static void test_every_link_resolves(void **state)
{
    require(check_every_line(check_links) > 50);
}

static void test_the_readme_lists_every_page(void **state)
{
    const char *readme = read_file(SOURCE_ROOT "/README.md", NULL);
    glob_t pages;
    require(glob(SOURCE_ROOT "/docs/*.md", 0, NULL, &pages) == 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        assert_contains(readme, textf("(%s)", text_after(pages.gl_pathv[i], SOURCE_ROOT "/")));
    }
    globfree(&pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_command_is_accepted),
        cmocka_unit_test(test_a_wrong_command_would_be_noticed),
        cmocka_unit_test(test_every_link_resolves),
        cmocka_unit_test(test_the_readme_lists_every_page),
    };
    return run_tests_in(tests);
}
