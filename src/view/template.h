/* Text with values in it: "{heap.used} of {heap.max}". "{{" and "}}" are plain braces. */
#pragma once

#include "view/expression.h"

struct template_part {
    char *text;               /* comes first; may be empty, and may hold newlines */
    struct expression *value; /* NULL in the last part */
};

struct text_template {
    struct template_part *parts;
    size_t part_count;
};

/* Fails as expression_compile does. */
struct text_template *template_compile(const char *source, size_t *offset, struct error *err);
void template_free(struct text_template *text);
