/* When each thread waits for Shenandoah's pacer, and how often. */
#pragma once

#include "source/source.h"

extern const struct source_ops pacing_source;
/* Only says whether the other has its watchpoints. */
extern const struct source_ops count_pacing_source;
