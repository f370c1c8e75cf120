/*
 * What has been allocated, by site: a class, a thread pool and a stack. When there are too many,
 * the least of them are folded together, so the sums stay right and the memory bounded.
 */
#pragma once

#include "base/agent_format.h"
#include "base/string_pool.h"

#define SITE_OTHER "[other]"

enum { SITE_PERIODS = 10 };

struct amount {
    double bytes;
    double objects;
    double samples;
};

struct site {
    struct amount total;
    struct amount live;
    float recent_bytes[SITE_PERIODS]; /* a ring, of the times between the latest tables */
    float recent_samples[SITE_PERIODS];
};

/* Each is safe to print. */
struct site_names {
    const char *class;
    const char *thread;
    const char *place; /* the innermost frame outside the JDK, with its line */
    const char *stack; /* outermost first, joined by ';' */
};

/* Zero-initialised, it is empty. A site's index is its key's id. */
struct site_book {
    struct string_pool keys;
    struct site *sites;
    size_t capacity;
    struct buffer scratch;
};

struct site_limits {
    size_t sites;
    size_t text; /* bytes of names */
};

uint32_t site_book_add(struct site_book *book, struct site_names names);
/* They last until the book is next used. */
struct site_names site_book_names(struct site_book *book, uint32_t index);
bool site_book_exceeds(const struct site_book *book, struct site_limits limits);
/*
 * Replaces `to` with the sites of `from`, in their order. The greatest stay whole, within `limits`.
 * The next lose their stacks, and add at most half as many rows; the rest become one. `moves` gets
 * the new index of each.
 */
void site_book_fold(struct site_book *from, struct site_book *to, struct site_limits limits,
                    uint32_t *moves);
void site_book_free(struct site_book *book);

void amount_add(struct amount *sum, struct amount part);
