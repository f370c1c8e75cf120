#include "source/jvm/gclog/line_splitter.h"

char *lines_room(struct lines *lines, size_t *size)
{
    const size_t left = lines->end - lines->start;
    const size_t kept = left < LINE_LIMIT ? left : LINE_LIMIT;
    memmove(lines->bytes, lines->bytes + lines->end - kept, kept);
    lines->start = 0;
    lines->end = kept;
    *size = LINES_CAPACITY - kept;
    return lines->bytes + kept;
}

void lines_added(struct lines *lines, size_t count)
{
    lines->end += count;
}

static struct piece take_line(struct lines *lines, size_t length)
{
    struct piece line = {lines->bytes + lines->start, length};
    piece_skip(&line, length > LINE_LIMIT ? length - LINE_LIMIT : 0);
    /* Truncating a file under its writer leaves a hole; an editor may add a byte-order mark. */
    while (line.length > 0 && line.at[0] == '\0') {
        piece_skip(&line, 1);
    }
    piece_take(&line, "\xEF\xBB\xBF");
    piece_trim_end(&line);
    return line;
}

bool lines_next(struct lines *lines, struct piece *line)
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

struct piece lines_rest(struct lines *lines)
{
    const struct piece line = take_line(lines, lines->end - lines->start);
    lines->start = lines->end;
    return line;
}
