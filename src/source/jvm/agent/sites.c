#include "source/jvm/agent/sites.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* No safe text holds one. */
#define SEPARATOR "\n"

enum detail { DETAIL_WHOLE, DETAIL_PLACE, DETAIL_NONE };

struct rank {
    double share;
    uint32_t index;
};

void amount_add(struct amount *sum, struct amount part)
{
    sum->bytes += part.bytes;
    sum->objects += part.objects;
    sum->samples += part.samples;
}

uint32_t site_book_add(struct site_book *book, struct site_names names)
{
    buffer_clear(&book->scratch);
    buffer_printf(&book->scratch, "%s" SEPARATOR "%s" SEPARATOR "%s" SEPARATOR "%s", names.class,
                  names.thread, names.place, names.stack);
    const size_t known = book->keys.count;
    const uint32_t index = string_pool_intern(&book->keys, buffer_text(&book->scratch));
    if (index == known) {
        ARRAY_GROW(book->sites, book->capacity, known + 1);
        book->sites[index] = (struct site){0};
    }
    return index;
}

struct site_names site_book_names(struct site_book *book, uint32_t index)
{
    buffer_clear(&book->scratch);
    buffer_add_text(&book->scratch, string_pool_get(&book->keys, index));
    char *rest = buffer_text(&book->scratch);
    struct site_names names;
    names.class = strsep(&rest, SEPARATOR);
    names.thread = strsep(&rest, SEPARATOR);
    names.place = strsep(&rest, SEPARATOR);
    names.stack = rest;
    return names;
}

bool site_book_exceeds(const struct site_book *book, struct site_limits limits)
{
    return book->keys.count > limits.sites || book->keys.chars.length > limits.text;
}

static void add_site(struct site *sum, const struct site *site)
{
    amount_add(&sum->total, site->total);
    amount_add(&sum->live, site->live);
    for (size_t i = 0; i < SITE_PERIODS; i++) {
        sum->recent_bytes[i] += site->recent_bytes[i];
        sum->recent_samples[i] += site->recent_samples[i];
    }
}

static double recent_bytes(const struct site *site)
{
    double bytes = 0;
    for (size_t i = 0; i < SITE_PERIODS; i++) {
        bytes += site->recent_bytes[i];
    }
    return bytes;
}

static int greater_first(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : (a->index < b->index ? -1 : 1);
}

/* A site counts by its greatest share, so that a slow leak is not lost among the garbage. */
static void rank_sites(const struct site_book *book, struct rank *ranks)
{
    struct site all = {0};
    for (size_t i = 0; i < book->keys.count; i++) {
        add_site(&all, &book->sites[i]);
    }
    const double all_recent = recent_bytes(&all);
    for (uint32_t i = 0; i < book->keys.count; i++) {
        const struct site *site = &book->sites[i];
        const double share =
            fmax(fmax(site->total.bytes / all.total.bytes, site->live.bytes / all.live.bytes),
                 fmax(recent_bytes(site) / all_recent, 0));
        ranks[i] = (struct rank){.share = share, .index = i};
    }
    qsort(ranks, book->keys.count, sizeof *ranks, greater_first);
}

static uint32_t add_with_detail(struct site_book *to, struct site_names names, enum detail detail)
{
    char stack[sizeof SITE_OTHER ";" + AGENT_NAME_SIZE] = SITE_OTHER;
    if (detail == DETAIL_NONE || strcmp(names.class, SITE_OTHER) == 0) {
        names = (struct site_names){SITE_OTHER, "", SITE_OTHER, stack};
    } else if (detail == DETAIL_PLACE) {
        const size_t length = strcspn(names.place, ":");
        strncat(strncat(stack, ";", 2), names.place,
                length < AGENT_NAME_SIZE ? length : AGENT_NAME_SIZE - 1);
        names = (struct site_names){names.class, "", names.place, stack};
    }
    return site_book_add(to, names);
}

/* Fills `details`, using `to` to count the rows that they come to. */
static void choose_details(struct site_book *from, struct site_book *to, struct site_limits limits,
                           uint32_t *details)
{
    struct rank *ranks = memory_alloc(from->keys.count + 1, sizeof *ranks);
    rank_sites(from, ranks);
    string_pool_clear(&to->keys);
    enum detail detail = DETAIL_WHOLE;
    size_t most = limits.sites;
    for (size_t i = 0; i < from->keys.count; i++) {
        if (detail == DETAIL_WHOLE && site_book_exceeds(to, limits)) {
            detail = DETAIL_PLACE;
            most = to->keys.count + limits.sites / 2;
        }
        const uint32_t index = ranks[i].index;
        const uint32_t row = add_with_detail(to, site_book_names(from, index), detail);
        details[index] = detail == DETAIL_WHOLE || row < most ? detail : DETAIL_NONE;
    }
    free(ranks);
}

void site_book_fold(struct site_book *from, struct site_book *to, struct site_limits limits,
                    uint32_t *moves)
{
    choose_details(from, to, limits, moves);
    string_pool_clear(&to->keys);
    for (uint32_t i = 0; i < from->keys.count; i++) {
        moves[i] = add_with_detail(to, site_book_names(from, i), (enum detail)moves[i]);
        add_site(&to->sites[moves[i]], &from->sites[i]);
    }
}

void site_book_free(struct site_book *book)
{
    string_pool_free(&book->keys);
    free(book->sites);
    buffer_free(&book->scratch);
}
