/* Real cgroups, made below the test's own. */
#pragma once

#include <stdbool.h>

/* Its folder, which the caller removes. Skips the test, or fails it in CI, where that is refused.
 */
const char *cgroups_make(const char *controller, bool *unified);
