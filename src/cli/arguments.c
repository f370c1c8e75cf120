#include "cli/arguments.h"

#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256 };

struct getopt_tables {
    struct option longs[MAX_OPTIONS + 1];
    char shorts[2 * MAX_OPTIONS + 2];
};

static int option_code(const struct option_spec *const *specs, size_t index)
{
    return specs[index]->letter != 0 ? specs[index]->letter : FIRST_LONG_CODE + (int)index;
}

static void build_tables(const struct option_spec *const *specs, struct getopt_tables *tables)
{
    *tables = (struct getopt_tables){.shorts = ":"};
    size_t length = 1;
    for (size_t i = 0; i < MAX_OPTIONS && specs[i] != NULL; i++) {
        tables->longs[i] = (struct option){
            .name = specs[i]->name,
            .has_arg = specs[i]->value != NULL ? required_argument : no_argument,
            .val = option_code(specs, i),
        };
        if (specs[i]->letter != 0) {
            tables->shorts[length++] = specs[i]->letter;
            if (specs[i]->value != NULL) {
                tables->shorts[length++] = ':';
            }
        }
    }
}

static const struct option_spec *spec_with_code(const struct option_spec *const *specs, int code)
{
    for (size_t i = 0; specs[i] != NULL; i++) {
        if (option_code(specs, i) == code) {
            return specs[i];
        }
    }
    return NULL;
}

static bool explain_refusal(const struct option_spec *const *specs, const char *word,
                            struct error *err)
{
    const struct option_spec *spec = spec_with_code(specs, optopt);
    if (spec != NULL && spec->value != NULL) {
        return error_set(err, "--%s needs a value (%s)", spec->name, spec->value);
    }
    if (spec != NULL) {
        return error_set(err, "--%s takes no value", spec->name);
    }
    return optopt != 0 ? error_set(err, "unknown option '-%c'", optopt)
                       : error_set(err, "unknown option '%s'", word);
}

bool arguments_parse(int argc, char **argv, const struct option_spec *const *specs,
                     struct arguments *arguments, struct error *err)
{
    *arguments = (struct arguments){0};
    int own = 1;
    while (own < argc && !text_equals(argv[own], "--")) {
        own++;
    }
    if (own + 1 == argc) {
        return error_set(err, "no command follows '--'");
    }
    arguments->launch = own < argc ? argv + own + 1 : NULL;

    struct getopt_tables tables;
    build_tables(specs, &tables);
    optind = 0;
    for (int code = 0; (code = getopt_long(own, argv, tables.shorts, tables.longs, NULL)) != -1;) {
        const struct option_spec *spec = spec_with_code(specs, code);
        if (spec == NULL) {
            return explain_refusal(specs, argv[optind - 1], err);
        }
        if (arguments->option_count == MAX_OPTIONS) {
            return error_set(err, "more than %d options", MAX_OPTIONS);
        }
        arguments->options[arguments->option_count++] =
            (struct given_option){.spec = spec, .value = spec->value != NULL ? optarg : ""};
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(own - optind);
    return true;
}

const char *arguments_text(const struct arguments *arguments, const struct option_spec *spec)
{
    for (size_t i = arguments->option_count; i > 0; i--) {
        if (arguments->options[i - 1].spec == spec) {
            return arguments->options[i - 1].value;
        }
    }
    return NULL;
}

bool arguments_has(const struct arguments *arguments, const struct option_spec *spec)
{
    return arguments_text(arguments, spec) != NULL;
}

bool arguments_duration(const struct arguments *arguments, const struct option_spec *spec,
                        double *out, struct error *err)
{
    const char *text = arguments_text(arguments, spec);
    struct error reason;
    if (text == NULL || unit_parse_duration(text, out, &reason)) {
        return true;
    }
    error_set(err, "--%s: %s", spec->name, reason.cause);
    return error_advise(err, "%s", reason.remedy);
}

bool arguments_count(const struct arguments *arguments, const struct option_spec *spec,
                     uint64_t *out, struct error *err)
{
    const char *text = arguments_text(arguments, spec);
    if (text == NULL) {
        return true;
    }
    errno = 0;
    *out = strtoull(text, NULL, 10);
    if (errno != 0 || *out == 0 || text[strspn(text, "0123456789")] != '\0') {
        error_set(err, "--%s: '%s' is not a count", spec->name, text);
        return error_advise(err, "write a whole number from 1 up");
    }
    return true;
}

bool arguments_choice(const struct arguments *arguments, const struct option_spec *spec,
                      size_t *out, struct error *err)
{
    const char *text = arguments_text(arguments, spec);
    if (text == NULL) {
        return true;
    }
    const char *word = spec->value;
    for (size_t index = 0; *word != '\0'; index++) {
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0) {
            *out = index;
            return true;
        }
        word += length + (word[length] == '|');
    }
    error_set(err, "--%s: '%s' is not known", spec->name, text);
    return error_advise(err, "choose one of %s", spec->value);
}
