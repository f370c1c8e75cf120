/* Reads one target of `heaptop report` into a run, within --from and --to. */
#pragma once

#include "cli/target.h"
#include "report/gate.h"

struct gates {
    struct gate *items[MAX_OPTIONS];
    size_t count;
};

/*
 * `operand` is NULL for a launched command. With STATUS_DONE, `*run` is concluded and the caller
 * closes `target`, which waits for such a command. If the run is judged, the gates see
 * every frame.
 */
enum status report_reader_read(const struct arguments *arguments, struct operands operands,
                               const struct gates *all_gates, bool is_judged, struct target *target,
                               struct run **run, struct error *err);
