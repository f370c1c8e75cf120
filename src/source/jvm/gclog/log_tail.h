/* Reads a file that a process is writing, through rotation and truncation. */
#pragma once

#include "process/process.h"
#include "source/jvm/gclog/scan.h"

struct follower;

/*
 * Starts at most `backlog` bytes before the end of the file, and skips to there again if 64 MiB
 * of reading leave it further behind. `path` is as the process sees it, and
 * `file_count` is how many archives its rotation keeps. NULL, with errno, when it cannot be read.
 */
struct follower *follower_open(const struct process *process, const char *path, int file_count,
                               size_t backlog);
/*
 * Starts again at most `backlog` bytes before the end, counting the archives that were made after
 * `since`, on the wall clock. Returns whether they hold more than that.
 */
bool follower_rewind(struct follower *follower, off_t backlog, double since);
void follower_close(struct follower *follower);

enum follower_step {
    FOLLOWER_LINE,
    FOLLOWER_LOST, /* some lines may be missing here */
    FOLLOWER_END,  /* of what has been written so far, or of 64 MiB of it */
};

/* The line is good until the next call. */
enum follower_step follower_next(struct follower *follower, struct piece *line);
/* Bytes that were in the log when it was opened, and are yet to be given as lines. */
size_t follower_backlog(const struct follower *follower);
