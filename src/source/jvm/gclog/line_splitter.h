/* Cuts a stream of bytes into lines, in fixed memory. Zero-initialised, it is empty. */
#pragma once

#include "base/string_view.h"

/* Of a line longer than LINE_LIMIT, only the end is kept. */
enum { LINE_LIMIT = 16 * 1024, LINES_CAPACITY = 80 * 1024 };

struct line_splitter {
    size_t start;
    size_t end;
    bool saw_line_feed;
    bool followed_hole; /* the latest line began after one */
    char bytes[LINES_CAPACITY];
};

/* Where to put more bytes, once lines_next has failed. Report them with lines_added. */
char *line_splitter_room(struct line_splitter *lines, size_t *size);
void line_splitter_added(struct line_splitter *lines, size_t count);

/* The next whole line, good until lines_room. */
bool line_splitter_next(struct line_splitter *lines, struct string_view *line);
/* Takes what is left, a line that has no end. */
struct string_view line_splitter_rest(struct line_splitter *lines);
