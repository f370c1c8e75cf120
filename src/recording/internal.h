/* What a recording shares with its readers. */
#pragma once

#include "recording/archive.h"
#include "recording/losses.h"

struct recording {
    struct archive archive;
    struct frame_range frames;
    bool closed;         /* by its writer */
    struct chunk tail;   /* the newest chunk, while it has no summary block */
    struct summary open; /* of `tail` */
    struct losses losses;
};
