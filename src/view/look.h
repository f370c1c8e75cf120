/* How a theme writes a look: "bold 214/yellow on #202020". */
#pragma once

#include "base/error.h"
#include "view/theme.h"

struct look look_plain(void);
bool look_parse(const char *text, struct look *look, struct error *err);
