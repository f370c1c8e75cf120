/* The sources that read what heaptop's agent publishes from inside a JVM. */
#pragma once

#include "source/source.h"

/* Mean bytes between samples, unless the user chooses. */
enum { AGENT_DEFAULT_INTERVAL = 2 << 20 };

/* Loads the agent if need be, and gives the table `sites`. */
extern const struct source_ops agent_source;
/* The barrier's figures, from an agent that was given to the JVM at its start. */
extern const struct source_ops barriers_source;
