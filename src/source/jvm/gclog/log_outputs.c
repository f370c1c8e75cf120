#include "source/jvm/gclog/log_outputs.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/options/jvm_options.h"

#include <strings.h>

enum { MOST_FILES = 1000 };

/* Takes up to the next `separator` that is outside quotes, and the separator too. */
static struct string_view take_field(struct string_view *rest, char separator)
{
    struct string_view field = {rest->at, 0};
    for (bool quoted = false;
         field.length < rest->length && (quoted || field.at[field.length] != separator);
         field.length++) {
        quoted ^= field.at[field.length] == '"';
    }
    string_view_skip(rest, field.length < rest->length ? field.length + 1 : field.length);
    return field;
}

static bool is_word(struct string_view piece, const char *word)
{
    return piece.length == strlen(word) && strncasecmp(piece.at, word, piece.length) == 0;
}

/* Whether a selector such as "gc+stats" or "gc*" picks the lines that have just these tags. */
static bool selects(struct string_view selector, const char *first, const char *second)
{
    const bool wildcard = string_view_ends_with(selector, "*");
    selector.length -= wildcard;
    if (is_word(selector, "all")) {
        return true;
    }
    size_t matched = 0;
    while (selector.length > 0) {
        const struct string_view tag = take_field(&selector, '+');
        if (!is_word(tag, first) && (second == NULL || !is_word(tag, second))) {
            return false;
        }
        matched++;
    }
    return matched > 0 && (wildcard || matched == (second != NULL ? 2U : 1U));
}

static void apply_selections(struct string_view selections, struct log_output *output)
{
    static const struct {
        enum log_topic topic;
        const char *first;
        const char *second;
    } tag_sets[] = {
        {TOPIC_GC, "gc", NULL},
        {TOPIC_PHASES, "gc", "phases"},
        {TOPIC_MARKING, "gc", "marking"},
        {TOPIC_PACING, "gc", "stats"},
        {TOPIC_SAFEPOINTS, "safepoint", NULL},
    };
    selections = selections.length > 0 ? selections : string_view_of("all");
    while (selections.length > 0) {
        struct string_view level = take_field(&selections, ',');
        const struct string_view selector = take_field(&level, '=');
        const bool silent =
            is_word(level, "off") || is_word(level, "warning") || is_word(level, "error");
        for (size_t i = 0; i < COUNT_OF(tag_sets); i++) {
            if (selects(selector, tag_sets[i].first, tag_sets[i].second)) {
                const unsigned topic = tag_sets[i].topic;
                output->topics = silent ? output->topics & ~topic : output->topics | topic;
            }
        }
    }
}

static bool is_stream(const char *path)
{
    return text_equals(path, "stdout") || text_equals(path, "stderr") || path[0] == '#' ||
           text_starts_with(path, "/dev/std") || text_starts_with(path, "/proc/");
}

/* NULL when there is no room. */
static struct log_output *output_named(struct log_outputs *outputs, struct string_view name)
{
    name = name.length > 0 ? name : string_view_of("stdout");
    string_view_take(&name, "file=");
    if (name.length >= 2 && string_view_ends_with(name, "\"") && string_view_take(&name, "\"")) {
        name.length--;
    }
    for (size_t i = 0; i < outputs->count; i++) {
        if (string_view_equals(name, outputs->items[i].path)) {
            return &outputs->items[i];
        }
    }
    if (outputs->count == LOG_MAX_OUTPUTS || name.length >= PATH_MAX) {
        return NULL;
    }
    struct log_output *output = &outputs->items[outputs->count++];
    memcpy(output->path, name.at, name.length);
    output->path[name.length] = '\0';
    output->topics = 0;
    output->has_host_clock = output->is_new = output->marks_current = false;
    output->file_count = LOG_DEFAULT_FILE_COUNT;
    return output;
}

static bool has_host_clock(struct string_view decorators)
{
    bool found = false;
    while (decorators.length > 0) {
        const struct string_view name = take_field(&decorators, ',');
        if (is_word(name, "u") || is_word(name, "um") || is_word(name, "un") ||
            is_word(name, "uptime") || is_word(name, "uptimemillis") ||
            is_word(name, "uptimenanos")) {
            return false;
        }
        found |= is_word(name, "tn") || is_word(name, "timenanos");
    }
    return found;
}

/* SELECTIONS:OUTPUT:DECORATORS:OPTIONS */
static void read_xlog(struct string_view value, struct log_outputs *outputs)
{
    const struct string_view selections = take_field(&value, ':');
    struct log_output *output = output_named(outputs, take_field(&value, ':'));
    if (output == NULL) {
        return;
    }
    apply_selections(selections, output);
    struct string_view rest = value;
    output->has_host_clock = has_host_clock(take_field(&rest, ':'));
    if (string_view_take_through(&value, "filecount=")) {
        const double count = string_view_take_number(&value);
        output->file_count = count <= MOST_FILES ? (int)count : LOG_DEFAULT_FILE_COUNT;
    }
}

/* Later JDKs do not start with these flags. */
static void read_old_rotation(const char *arguments, struct log_output *output)
{
    struct string_view rest = string_view_of(arguments);
    const double count = string_view_take_through(&rest, "-XX:NumberOfGCLogFiles=")
                             ? string_view_take_number(&rest)
                             : 0;
    if (strstr(arguments, "-XX:+UseGCLogFileRotation") != NULL && count > 1 &&
        count <= MOST_FILES) {
        output->marks_current = true;
        output->file_count = (int)count;
    }
}

static void parse_with_streams(const char *arguments, struct log_outputs *outputs)
{
    const bool details = strstr(arguments, "-XX:+PrintGCDetails") != NULL;
    outputs->count = 0;
    for (struct string_view rest = string_view_of(arguments); rest.length > 0;) {
        struct string_view option = jvm_options_take(&rest);
        if (string_view_equals(option, "-Xlog:disable")) {
            outputs->count = 0;
        } else if (string_view_take(&option, "-Xlog:") ||
                   (string_view_equals(option, "-Xlog") && string_view_take(&option, "-Xlog"))) {
            read_xlog(option, outputs);
        } else if (string_view_take(&option, "-Xloggc:")) {
            struct log_output *output = output_named(outputs, option);
            if (output != NULL) {
                apply_selections(string_view_of(details ? "gc*" : "gc"), output);
                read_old_rotation(arguments, output);
            }
        }
    }
}

void log_outputs_parse(const char *arguments, struct log_outputs *outputs)
{
    parse_with_streams(arguments, outputs);
    size_t files = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        if (!is_stream(outputs->items[i].path)) {
            memmove(&outputs->items[files++], &outputs->items[i], sizeof outputs->items[i]);
        }
    }
    outputs->count = files;
}
