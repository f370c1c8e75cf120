/* The topics of the catalogue, one a file. */
#pragma once

#include "frame/catalogue.h"

extern const struct topic agent_topic;
extern const struct topic gc_topic;
extern const struct topic heap_topic;
extern const struct topic native_topic;
extern const struct topic process_topic;
extern const struct topic runtime_topic;
extern const struct topic threads_topic;
