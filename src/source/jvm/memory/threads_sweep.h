/* Reads the threads that a sample has chosen. The JVM may free any of them meanwhile. */
#pragma once

#include "source/jvm/memory/threads.h"

/* A thread would need decades to allocate this much. */
#define ABSURD_BYTES 0x1p62

struct tracked_thread threads_untracked(uint64_t address);
/* Keeps what the thread has done. Another may have its address by now. */
void threads_retire(struct threads *threads, struct tracked_thread *thread);
/* And is still worth trying again. */
bool threads_lacks_name(const struct tracked_thread *thread);

/* `thorough`: also those that look unchanged are read in full. False if the list moved. */
bool threads_sweep(struct threads *threads, bool thorough, double uptime);
