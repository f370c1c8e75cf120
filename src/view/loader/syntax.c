#include "view/loader/syntax.h"

#include "base/memory.h"

#include <string.h>

enum { INTRUDER_REACH = 3 };

/* By libyaml's words. The first that fits is taken. */
static const struct {
    const char *problem;
    const char *remedy;
} remedies[] = {
    {"tab character", "indent with spaces, not tabs"},
    {"cannot start any token", "put text that starts with %, @ or ` in quotes"},
    {"mapping values are not allowed",
     "check the indentation, and put text that holds ': ' in quotes"},
    {"expected ':'", "a key needs a colon and a space after it"},
    {"expected key",
     "check the indentation; text that starts with a quote or { must be quoted whole"},
    {"<document start>", "every line at the top needs the form 'key: value'"},
    {"expected '-'", "check the indentation"},
    {"expected ','", "close the bracket, or put the text in quotes"},
    {"end of stream", "a quote is not closed"},
    {"escape character", "use single quotes around text with a backslash"},
    {"UTF-", "save the file as UTF-8"},
    {"Unicode", "save the file as UTF-8"},
    {"control characters", "this is not a text file, or it is UTF-16 with no byte order mark"},
};

/* What comes with text that was pasted. A syntax error may show only some lines after it. */
static const struct {
    const char *bytes;
    const char *cause;
    const char *remedy;
} intruders[] = {
    {"\n\t", "a tab character indents this line", "indent with spaces"},
    {"```", "a Markdown fence", "remove the lines that start with ```"},
    {":\xC2\xA0", "a no-break space follows this colon", "replace it with a plain space"},
    {"\n\xC2\xA0", "a no-break space indents this line", "indent with plain spaces"},
};

struct place place_of(yaml_mark_t mark)
{
    return (struct place){mark.line + 1, mark.column + 1};
}

static struct place place_at_byte(const char *text, size_t offset)
{
    struct place place = {1, 1};
    for (size_t i = 0; i < offset; i++) {
        place = text[i] == '\n' ? (struct place){place.line + 1, 1}
                                : (struct place){place.line, place.column + 1};
    }
    return place;
}

static struct place blame_intruder(const char *text, size_t length, struct place fault,
                                   struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(intruders); i++) {
        const char *found = memmem(text, length, intruders[i].bytes, strlen(intruders[i].bytes));
        const struct place place =
            found != NULL ? place_at_byte(text, (size_t)(found - text) + (*found == '\n')) : fault;
        if (found != NULL && place.line <= fault.line &&
            place.line + INTRUDER_REACH >= fault.line) {
            error_set(err, "not valid YAML: %s", intruders[i].cause);
            error_advise(err, "%s", intruders[i].remedy);
            return place;
        }
    }
    return fault;
}

struct place syntax_explain(const yaml_parser_t *parser, const char *text, size_t length,
                            struct error *err)
{
    const char *problem = parser->problem != NULL ? parser->problem : "out of memory";
    error_set(err, "not valid YAML: %s", problem);
    for (size_t i = COUNT_OF(remedies); i > 0; i--) {
        if (strstr(problem, remedies[i - 1].problem) != NULL) {
            error_advise(err, "%s", remedies[i - 1].remedy);
        }
    }
    if (parser->error == YAML_READER_ERROR) {
        return place_at_byte(text,
                             parser->problem_offset < length ? parser->problem_offset : length);
    }
    /* These are noticed only further on, but the fault is where they began. */
    const bool began_earlier =
        strstr(problem, "expected ':'") != NULL || strstr(problem, "end of stream") != NULL;
    return blame_intruder(
        text, length, place_of(began_earlier ? parser->context_mark : parser->problem_mark), err);
}
