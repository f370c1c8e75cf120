/*
 * The JVM holds its threads a little longer than it times a pause, and writes its log then. When
 * that write blocks, no pause shows the stop. A long one becomes a safepoint of its own.
 */
#pragma once

#include "source/jvm/event_log/event_decoder.h"

/* The VM thread may lose the CPU to those that it woke, so the records cannot tell when they ran.
 */
struct around_pauses {
    double operation;  /* when the one began that was last looked at */
    double held_at;    /* the latest that its threads were seen held; NaN for never */
    double running_at; /* the first time after that at which they were seen running; or NaN */
    double pause_end;  /* of the latest pause, as it was given */
};

/* A look at the threads, taken at `uptime` while the decoder's operation was under way. */
void around_pauses_note(struct around_pauses *around, const struct event_decoder *decoder,
                        bool are_held, double uptime);
/*
 * For a part whose pauses are fitted to their timers. At most `sync_time` went by in stopping the
 * threads for any of them.
 */
void around_pauses_add(struct around_pauses *around, const struct event_decoder *decoder,
                       double sync_time, struct frame *part);
