/* The ranked table of the host's processes. */
#pragma once

#include "host/member.h"

/* Sorts `members`, worst first. */
void host_table_fill(struct frame *frame, struct host_member **members, size_t count);
