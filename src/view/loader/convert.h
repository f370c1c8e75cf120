/* Compiles the expressions, and reads the quantities, that libcyaml has loaded as text. */
#pragma once

#include "view/loader/checker.h"
#include "view/template.h"

/* `record` was loaded from the checked `mapping`, which tells where each text stands. */
bool convert_record(struct checker *checker, const struct shape *shape, void *record,
                    const struct item *mapping);
/* Frees what that has made, also after a failure. */
void convert_undo(const struct shape *shape, void *record);
