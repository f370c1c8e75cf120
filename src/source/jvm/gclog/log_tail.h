/* Reads a file that a process is writing, through rotation and truncation. */
#pragma once

#include "base/string_view.h"
#include "process/process.h"
#include "source/jvm/gclog/log_outputs.h"

struct log_tail;

/*
 * Starts at most `backlog` bytes before the end of the file, and skips to there again if 64 MiB
 * of reading leave it further behind. `path` is as the process sees it, and
 * `file_count` is how many archives its rotation keeps. NULL, with errno, when it cannot be read.
 */
struct log_tail *log_tail_open(const struct process *process, const struct log_output *output,
                               size_t backlog);
/*
 * Starts again at most `backlog` bytes before the end, counting the archives that were made after
 * `since`, on the wall clock. Returns whether they hold more than that.
 */
bool log_tail_rewind(struct log_tail *tail, off_t backlog, double since);
void log_tail_close(struct log_tail *tail);

enum tail_step {
    TAIL_LINE,
    TAIL_LOST, /* some lines may be missing here */
    TAIL_END,  /* of what has been written so far, or of 64 MiB of it */
};

/* The line is good until the next call. */
enum tail_step log_tail_next(struct log_tail *tail, struct string_view *line);
/* Bytes that were in the log when it was opened, and are yet to be given as lines. */
size_t log_tail_backlog(const struct log_tail *tail);
