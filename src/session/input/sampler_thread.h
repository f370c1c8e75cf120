/* Moves frames from an intake into a ring: on request, or on a thread that waits for nobody. */
#pragma once

#include "history/memory_history.h"
#include "session/input/frame_input.h"
#include "view/expression.h"

/* Takes both. `ring` is NULL where no history is kept. */
struct pump *pump_new(struct intake *intake, struct ring *ring);
/* Call pump_stop first, and free the ring's tapes. */
void pump_free(struct pump *pump);

/* One frame, as session_next. Not once the thread has started. */
enum session_step pump_next(struct pump *pump, const struct frame **frame, struct error *err);
void pump_feed(struct pump *pump, const struct frame *frame);

/* The thread signals `ready_fd`, an eventfd, after each frame and at the end. */
bool pump_start(struct pump *pump, int ready_fd, struct error *err);
/* Waits for the last frame. A thread that stays blocked is left to clean up after itself. */
void pump_stop(struct pump *pump);

/* The rest is safe while the thread runs. */

bool pump_has_ended(struct pump *pump);
/* A source's notice, or why the thread's frames ended early. Each is given once. */
bool pump_take_problem(struct pump *pump, struct error *problem);
/* From now on the ring digests this too, by its source, so its peaks outlast the frames. */
void pump_watch(struct pump *pump, const struct expression *expression);
