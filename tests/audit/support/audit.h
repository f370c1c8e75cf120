/* The audit that docs/accuracy.md describes. */
#pragma once

/*
 * Audits each set-up that `labels` lists, or all for NULL; then every audited name must have been
 * compared somewhere. Call it first in main. Returns the number of failures.
 */
int audit_run(const char *labels);
