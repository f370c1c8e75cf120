/*
 * New frames, from a process or a file source. Each gets its alerts and marks, and goes into a
 * history in memory: on request, or on a thread that waits for nobody.
 */
#pragma once

#include "history/history.h"
#include "session/session.h"
#include "source/file_format.h"
#include "view/expression.h"

/* With no source yet. */
struct frame_input *frame_input_new(const struct session_options *options);
bool frame_input_open_process(struct frame_input *input, pid_t pid, struct error *err);
/* Takes `set`, even on failure. NULL is a failure. */
bool frame_input_open_files(struct frame_input *input, struct file_set *set, struct error *err);
/* Of its files, or of none. Not once the thread has started. */
struct file_status frame_input_file_status(const struct frame_input *input);
/* Before the first frame, for one that was made with no history. */
void frame_input_keep_history(struct frame_input *input, size_t bytes);
/* Call frame_input_stop first, and free the history's cursors. */
void frame_input_free(struct frame_input *input);

/* NULL where none is kept. */
struct history *frame_input_history(const struct frame_input *input);
/* NULL unless it watches a process. */
struct sampler *frame_input_sampler(const struct frame_input *input);
void frame_input_stop_when_readable(struct frame_input *input, int fd);
/* As session_want_by. */
void frame_input_want_by(struct frame_input *input, double uptime);

/* One frame, as session_next or session_feed. Not once the thread has started. */
enum session_step frame_input_next(struct frame_input *input, const struct frame **frame,
                                   struct error *err);
void frame_input_feed(struct frame_input *input, const struct frame *frame);

/* The thread signals `ready_fd`, an eventfd, after each frame and at the end. */
bool frame_input_start(struct frame_input *input, int ready_fd, struct error *err);
/* Waits for the last frame. A thread that stays blocked is left to clean up after itself. */
void frame_input_stop(struct frame_input *input);

/* The rest is safe while the thread runs. */

/* The share of its files that has been read. */
double frame_input_progress(const struct frame_input *input);
bool frame_input_has_ended(struct frame_input *input);
/* A source's notice, or why the thread's frames ended early. Each is given once. */
bool frame_input_take_problem(struct frame_input *input, struct error *problem);
/* False when too many marks are waiting. */
bool frame_input_mark(struct frame_input *input, const char *name);
/* From now on the rollup has this too, by its source, so that its peaks outlast the frames. */
void frame_input_watch(struct frame_input *input, const struct expression *expression);
