/* The lines with which JDK 8 begins each file of its GC log. */
#pragma once

#include "source/jvm/gclog/log_state.h"

/* False when the line is none of them. */
bool jdk8_heading_read(struct log_parser *parser, struct string_view line);
