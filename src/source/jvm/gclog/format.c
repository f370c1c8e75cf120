/* Tells a GC log from other files. */
#include "source/jvm/gclog/log_parser.h"

#include "source/jvm/gclog/log_line.h"

static bool is_old_line(struct string_view line)
{
    const bool is_collection =
        string_view_contains(line, "[GC ") || string_view_contains(line, "[Full GC") ||
        string_view_contains(line, "[GC[") || string_view_contains(line, "[GC--");
    return (is_collection &&
            (string_view_contains(line, " secs]") || string_view_contains(line, "[GC pause"))) ||
           string_view_starts_with(line, "CommandLine flags: -XX:");
}

static bool is_unified_line(struct log_parser *parser, struct string_view text)
{
    log_parser_feed(parser, text);
    log_parser_finish(parser);
    const struct log_line line = log_line_split(text);
    return log_line_tags(&line).length > 0 || log_parser_take(parser) != NULL ||
           log_parser_facts(parser)->collector != NULL;
}

enum log_format log_format_of(const void *head, size_t length)
{
    struct log_parser *parser = log_parser_new();
    enum log_format format = LOG_FORMAT_NONE;
    struct string_view rest = {head, length};
    string_view_take(&rest, "\xEF\xBB\xBF");
    while (rest.length > 0 && format == LOG_FORMAT_NONE) {
        struct string_view line = {rest.at, 0};
        while (line.length < rest.length && rest.at[line.length] != '\n' &&
               rest.at[line.length] != '\r') {
            line.length++;
        }
        string_view_skip(&rest, line.length < rest.length ? line.length + 1 : line.length);
        string_view_trim_end(&line);
        if (is_old_line(line)) {
            format = LOG_FORMAT_JDK8;
        } else if (is_unified_line(parser, line)) {
            format = LOG_FORMAT_UNIFIED;
        }
    }
    log_parser_free(parser);
    return format;
}
