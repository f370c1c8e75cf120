/* The lines of the screen around its panels. */
#pragma once

#include "ui/screen/screen.h"

enum { BARS_MAX_SPOTS = 2 * SCREEN_MAX_TABS };

/* Where things that can be clicked were drawn. */
struct spots {
    struct {
        struct rect area;
        struct hit hit;
    } items[BARS_MAX_SPOTS];
    size_t count;
    struct rect track; /* of the scrub bar, which runs from `start` to `end` */
    double start;
    double end;
};

struct hit spots_find(const struct spots *spots, int x, int y);

/* Each takes the rows that it needs, if any, off the top or the bottom of `*area`. */
void bars_draw_title_bar(struct canvas *canvas, struct rect *area, const struct scene *scene);
void bars_draw_tabs(struct canvas *canvas, struct rect *area, const struct scene *scene,
                    struct spots *spots);
void bars_draw_banner(struct canvas *canvas, struct rect *area, const struct scene *scene,
                      struct spots *spots);
void bars_draw_footer(struct canvas *canvas, struct rect *area, const struct scene *scene,
                      struct spots *spots);
void bars_draw_scrub_bar(struct canvas *canvas, struct rect *area, struct session *session,
                         struct spots *spots);
