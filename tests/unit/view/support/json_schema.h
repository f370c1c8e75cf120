/* The JSON Schema of a kind of YAML file, made from the loader's own table of keys. */
#pragma once

#include "view/loader/schema.h"

/* The text lasts until the program ends. */
const char *json_schema_of(const struct shape *shape);
