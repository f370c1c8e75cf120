/* The three kinds of YAML file. */
#pragma once

#include "view/loader/schema.h"

extern const struct shape view_shape;
extern const struct shape config_shape;
extern const struct shape theme_shape;
