/* New frames, from a process or a file source, with alerts and marks added. */
#pragma once

#include "session/session.h"

struct intake *intake_open_process(pid_t pid, const struct session_options *options,
                                   struct error *err);
/* Takes `fd`, even on failure. `taken` holds the bytes already read from it. */
struct intake *intake_open_file(int fd, const char *name, const void *taken, size_t taken_length,
                                const struct session_options *options, struct error *err);
/* With no source: its frames go straight to intake_complete. */
struct intake *intake_open_fed(const struct session_options *options);
void intake_close(struct intake *intake);

/* As session_next. One thread at a time may call these two. */
enum session_step intake_next(struct intake *intake, const struct frame **frame, struct error *err);
const struct frame *intake_complete(struct intake *intake, const struct frame *frame);

void intake_stop_when_readable(struct intake *intake, int fd);
/* NULL unless it watches a process. */
struct sampler *intake_sampler(const struct intake *intake);

/* Any thread may call the rest. */

/* A process gives one last frame at once. */
void intake_stop(struct intake *intake);
/* From now on it leaves the alert rules alone, so they may be freed while a read still blocks. */
void intake_disown(struct intake *intake);
/* False when too many marks are waiting. */
bool intake_mark(struct intake *intake, const char *name);

/* Whether a signal, or whatever `fd` stands for, has asked for the end. -1 never has. */
bool stop_is_asked(int fd);
