/* The systemd service and the container that a process runs in. */
#pragma once

#include "process/process.h"

#define SERVICE_SUFFIX ".service"

/* Each leaves the empty `name` as it is when there is none. A service's lacks its suffix. */
void supervisor_service(const struct process *process, char *name, size_t size);
void supervisor_container(const struct process *process, char *name, size_t size);
