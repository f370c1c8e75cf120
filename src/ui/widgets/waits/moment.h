/* Going from an event in a list to its moment. */
#pragma once

#include "ui/widget.h"

/*
 * Pauses at the first frame that knows of the event, which sources deliver a little after its end.
 * The context's frame is no longer good afterwards.
 */
struct outcome moment_of(const struct widget_context *context, enum event_kind kind, double start,
                         double end);
