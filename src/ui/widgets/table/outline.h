/* The lines of a table panel: its rows filtered, grouped, sorted and cut to the limit. */
#pragma once

#include "ui/widgets/search.h"
#include "ui/widgets/table/sheet.h"

enum line_kind { LINE_ROW, LINE_GROUP, LINE_MEMBER, LINE_TOTAL };

struct outline_line {
    enum line_kind kind;
    bool open;    /* a group whose members follow */
    uint32_t row; /* of the sheet */
    uint64_t key;
    const char *name;        /* of a group */
    const uint32_t *members; /* the table's rows that it stands for */
    uint32_t member_count;
};

struct sorting {
    int field; /* NO_FIELD keeps the table's own order */
    bool descending;
    int tie_field; /* its greatest go first among equals; or NO_FIELD */
};

enum { OUTLINE_MAX_OPEN = 64 };

/* Zero-initialised, it is empty, and all groups are closed. */
struct outline {
    struct outline_line *lines;
    size_t count;
    struct outline_line total; /* of all rows that passed the filters, whatever the limit */

    uint64_t open[OUTLINE_MAX_OPEN];
    size_t open_count;

    uint32_t *order; /* all rows; kept between frames, in which it seldom changes */
    size_t order_count;
    uint32_t *passed;
    uint32_t *group_of; /* for each of `passed` */
    uint32_t *members;  /* `passed`, group by group */
    struct outline_line *groups;
    struct string_pool group_names;
    size_t row_capacity;
    size_t line_capacity;
    size_t group_capacity;
};

/* Replaces the sheet's summary rows. The lines last until the sheet changes. */
void outline_build(struct outline *outline, struct sheet *sheet, struct sorting sorting,
                   const struct search *search);
/* It shows at the next build. */
void outline_set_open(struct outline *outline, uint64_t group_key, bool open);
bool outline_find(const struct outline *outline, uint64_t key, size_t *index);
void outline_free(struct outline *outline);
