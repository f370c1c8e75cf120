/* The three kinds of YAML file. */
#pragma once

#include "view/loader/shape.h"

extern const struct shape view_shape;
extern const struct shape config_shape;
extern const struct shape theme_shape;

/* For a field's `check`: letters, digits, - and _. */
bool check_plain_name(const char *text, struct error *err);
