/* Cuts a stream of bytes into lines, in fixed memory. Zero-initialised, it is empty. */
#pragma once

#include "source/jvm/gclog/scan.h"

/* Of a line longer than LINE_LIMIT, only the end is kept. */
enum { LINE_LIMIT = 4096, LINES_CAPACITY = 64 * 1024 };

struct lines {
    size_t start;
    size_t end;
    bool saw_line_feed;
    char bytes[LINES_CAPACITY];
};

/* Where to put more bytes, once lines_next has failed. Report them with lines_added. */
char *lines_room(struct lines *lines, size_t *size);
void lines_added(struct lines *lines, size_t count);

/* The next whole line, good until lines_room. */
bool lines_next(struct lines *lines, struct piece *line);
/* Takes what is left, a line that has no end. */
struct piece lines_rest(struct lines *lines);
