/* Where heaptop keeps the files that the user has not named: $XDG_STATE_HOME/heaptop. */
#pragma once

#include "base/error.h"

/* An unused path that ends in LABEL-DATE-TIME.EXTENSION. Makes the folder, for the user alone. */
bool state_file_path(const char *label, const char *extension, char *path, size_t size,
                     struct error *err);
