/* Why a Shenandoah collection starts, as in "Free (8306K) is below minimum threshold (26214K)". */
#pragma once

#include "base/string_view.h"
#include "source/jvm/gc/cycles.h"

/* Makes it the cause of the next collection. */
void trigger_parse(struct string_view reason, struct cycles *cycles);
