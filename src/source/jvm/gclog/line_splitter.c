#include "source/jvm/gclog/line_splitter.h"

char *line_splitter_room(struct line_splitter *lines, size_t *size)
{
    const size_t left = lines->end - lines->start;
    const size_t kept = left < LINE_LIMIT ? left : LINE_LIMIT;
    memmove(lines->bytes, lines->bytes + lines->end - kept, kept);
    lines->start = 0;
    lines->end = kept;
    *size = LINES_CAPACITY - kept;
    return lines->bytes + kept;
}

void line_splitter_added(struct line_splitter *lines, size_t count)
{
    lines->end += count;
}

static struct string_view take_line(struct line_splitter *lines, size_t length)
{
    struct string_view line = {lines->bytes + lines->start, length};
    string_view_skip(&line, length > LINE_LIMIT ? length - LINE_LIMIT : 0);
    /* Truncating a file under its writer leaves a hole; an editor may add a byte-order mark. */
    lines->followed_hole = line.length > 0 && line.at[0] == '\0';
    while (line.length > 0 && line.at[0] == '\0') {
        string_view_skip(&line, 1);
    }
    string_view_take(&line, "\xEF\xBB\xBF");
    string_view_trim_end(&line);
    return line;
}

bool line_splitter_next(struct line_splitter *lines, struct string_view *line)
{
    const char *start = lines->bytes + lines->start;
    const size_t left = lines->end - lines->start;
    const char *end = memchr(start, '\n', left);
    if (end != NULL) {
        lines->saw_line_feed = true;
    } else if (!lines->saw_line_feed) {
        end = memchr(start, '\r', left);
    }
    if (end == NULL) {
        return false;
    }
    *line = take_line(lines, (size_t)(end - start));
    lines->start += (size_t)(end - start) + 1;
    return true;
}

struct string_view line_splitter_rest(struct line_splitter *lines)
{
    const struct string_view line = take_line(lines, lines->end - lines->start);
    lines->start = lines->end;
    return line;
}
