#include "ui/widgets/table/row_stack.h"

#include "frame/stack.h"
#include "ui/widgets/draw.h"

#include <stdio.h>
#include <string.h>

enum { MOST_COMPARED = 256 };

static const char *stack_at(const struct sheet *sheet, size_t row)
{
    return table_text_at(sheet->rows.table, "stack", row);
}

const char *row_stack_of(const struct sheet *sheet, const struct outline_line *line)
{
    const char *stack = line != NULL ? stack_at(sheet, line->members[0]) : NULL;
    return stack != NULL && stack[0] != '\0' ? stack : NULL;
}

/* The bytes at the inner end of `own` that `other` has too. */
static size_t shared_end(const char *own, const char *other)
{
    const char *a = own + strlen(own);
    const char *b = other + strlen(other);
    size_t shared = 0;
    for (; a > own && b > other && a[-1] == b[-1]; a--, b--) {
        shared++;
    }
    return shared;
}

/* Copies the frame that ends at `end` or holds it, and returns where that starts. */
static size_t frame_at(const char *stack, size_t end, char frame[FRAME_NAME_SIZE])
{
    const char *before = memrchr(stack, ';', end);
    const char *start = before != NULL ? before + 1 : stack;
    text_copy_bytes(frame, FRAME_NAME_SIZE, start, strcspn(start, ";"));
    return (size_t)(start - stack);
}

static const char *other_text(const struct sheet *sheet, const struct outline_line *group,
                              uint32_t row)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *field = &sheet->fields[i];
        if (field->is_text && field->texts[group->row] == NULL && field->texts[row] != NULL) {
            return field->texts[row];
        }
    }
    return "";
}

void row_stack_difference(const struct sheet *sheet, const struct outline_line *member, char *text,
                          size_t size)
{
    const struct outline_line *group = member;
    while (group->kind == LINE_MEMBER) {
        group--;
    }
    const char *own = row_stack_of(sheet, member);
    const size_t length = own != NULL ? strlen(own) : 0;
    size_t most_shared = 0;
    bool differs = false;
    for (size_t i = 0; own != NULL && i < group->member_count && i < MOST_COMPARED; i++) {
        const char *other = stack_at(sheet, group->members[i]);
        if (other != NULL && !text_equals(other, own)) {
            const size_t shared = shared_end(own, other);
            most_shared = shared > most_shared ? shared : most_shared;
            differs = true;
        }
    }
    if (!differs) {
        text_copy(text, size, other_text(sheet, group, member->row));
        return;
    }
    char frame[FRAME_NAME_SIZE];
    const size_t start = frame_at(own, length - most_shared, frame);
    const char *site = table_text_at(sheet->rows.table, "site", member->row);
    const bool is_caller = site != NULL && text_equals(site, group->name) &&
                           strstr(own + start + strlen(frame), site) != NULL;
    snprintf(text, size, "%s %s", is_caller ? "from" : "in", stack_frame_without_package(frame));
}

static size_t count_frames(const char *stack)
{
    size_t count = 1;
    for (const char *at = stack; (at = strchr(at, ';')) != NULL; at++) {
        count++;
    }
    return count;
}

void row_stack_draw(struct opened_stack *opened, struct canvas *canvas, struct rect area)
{
    const char *stack = text_get(&opened->stack);
    const size_t count = count_frames(stack);
    selection_fit(&opened->selection, count, area.height);
    size_t end = opened->stack.length;
    for (size_t line = 0; line < count; line++) {
        char frame[FRAME_NAME_SIZE];
        const size_t start = frame_at(stack, end, frame);
        end = start - (start > 0);
        if (line >= opened->selection.top && line - opened->selection.top < (size_t)area.height) {
            canvas_label(
                canvas, rect_row(area, (int)(line - opened->selection.top)),
                canvas_measure(frame) > area.width ? stack_frame_without_package(frame) : frame,
                ALIGN_LEFT, pen_of(stack_frame_is_plumbing(frame) ? ROLE_MUTED : ROLE_STRONG));
        }
    }
    selection_draw(&opened->selection, canvas, area);
}

bool row_stack_act(struct opened_stack *opened, enum action action)
{
    if (action == ACTION_CANCEL) {
        text_clear(&opened->stack);
        opened->selection = (struct selection){0};
        return true;
    }
    return selection_act(&opened->selection, action, count_frames(text_get(&opened->stack)));
}
