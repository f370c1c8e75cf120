/* libyaml's errors, told as what the person has probably done. */
#pragma once

#include "view/loader/document.h"

#include <yaml.h>

struct place place_of(yaml_mark_t mark);
/* Sets `err` from a parser that has failed on `text`, and returns the place of the fault. */
struct place syntax_explain(const yaml_parser_t *parser, const char *text, size_t length,
                            struct error *err);
