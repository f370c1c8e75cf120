#include "view/template.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static struct template_part *add_part(struct text_template *text, size_t *capacity,
                                      struct buffer *literal)
{
    text->parts = memory_grow(text->parts, capacity, text->part_count + 1, sizeof *text->parts);
    struct template_part *part = &text->parts[text->part_count++];
    part->text = memory_copy_text(buffer_text(literal));
    buffer_clear(literal);
    return part;
}

/* `open` is at a brace. Returns the brace that closes it, or NULL. */
static const char *compile_value(const char *open, struct template_part *part, size_t *offset,
                                 struct error *err)
{
    const char *close = strchr(open, '}');
    *offset = 0;
    if (close == NULL) {
        error_set(err, "this { has no closing }");
        error_advise(err, "write {{ for a plain brace");
        return NULL;
    }
    struct buffer source = {0};
    buffer_add(&source, open + 1, (size_t)(close - open - 1));
    part->value = expression_compile(buffer_text(&source), NULL, offset, err);
    buffer_free(&source);
    ++*offset;
    return part->value != NULL ? close : NULL;
}

struct text_template *template_compile(const char *source, size_t *offset, struct error *err)
{
    struct text_template *text = memory_alloc(1, sizeof *text);
    struct buffer literal = {0};
    size_t capacity = 0;
    for (const char *next = source; *next != '\0'; next++) {
        const bool doubled = (*next == '{' || *next == '}') && next[1] == *next;
        if (doubled || *next != '{') {
            buffer_add_byte(&literal, (uint8_t)*next);
            next += doubled;
            continue;
        }
        size_t within = 0;
        const char *close = compile_value(next, add_part(text, &capacity, &literal), &within, err);
        if (close == NULL) {
            if (offset != NULL) {
                *offset = (size_t)(next - source) + within;
            }
            buffer_free(&literal);
            template_free(text);
            return NULL;
        }
        next = close;
    }
    add_part(text, &capacity, &literal);
    buffer_free(&literal);
    return text;
}

void template_free(struct text_template *text)
{
    if (text == NULL) {
        return;
    }
    for (size_t i = 0; i < text->part_count; i++) {
        free(text->parts[i].text);
        expression_free(text->parts[i].value);
    }
    free(text->parts);
    free(text);
}
