/* Why a Shenandoah collection starts, as in "Free (8306K) is below minimum threshold (26214K)". */
#pragma once

#include "source/jvm/gc/cycles.h"
#include "source/jvm/gclog/scan.h"

/* Makes it the cause of the next collection. */
void trigger_parse(struct piece reason, struct cycles *cycles);
