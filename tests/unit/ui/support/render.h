/* A view, a session fed by the test, and the screen that they make. */
#pragma once

#include "support/testing.h"
#include "ui/screen/screen.h"

struct stage {
    struct session *session;
    struct frame *frame; /* the test fills it, and stage_feed passes it on */
    struct view *view;
    struct screen *screen;
    struct canvas canvas; /* colourless at first */
    struct scene scene;
};

/* `yaml` is a whole view, or NULL where the test sets the scene's views itself. */
struct stage *stage_open(const char *yaml);
/* A view of one panel, whose keys are given in flow style: "type: chart, value: heap.used". */
struct stage *stage_open_panel(const char *keys);
void stage_close(struct stage *stage);

/* Feeds the frame as that of `uptime`, on a clock that read 12:00:00 UTC at 0; drops its events. */
void stage_feed(struct stage *stage, double uptime);
/* Feeds `seconds` of a made-up JVM that has every metric and table of the catalogue. */
void stage_feed_everything(struct stage *stage, double seconds, uint64_t seed);

void stage_draw(struct stage *stage, int width, int height);
/* Draws, and returns the text, which lasts until the program ends. */
char *stage_text(struct stage *stage, int width, int height);

/* The same for a canvas that the test drew on. */
char *text_of_canvas(const struct canvas *canvas);
/* Where `text` starts on the canvas. Fails the test if it is not there. */
struct rect find_on_canvas(const struct canvas *canvas, const char *text);
