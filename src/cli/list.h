/* The processes that can be watched, printed once. */
#pragma once

#include "cli/command.h"

/* As `heaptop list` prints them, for a dashboard that has no terminal. */
enum status list_print(struct error *err);
