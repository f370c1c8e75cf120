#include "ui/dashboard/help.h"

#include "base/memory.h"
#include "ui/dashboard/overlay.h"

#include <stdio.h>
#include <string.h>

enum { KEYS_WIDTH = 14, COLUMN_WIDTH = 38, MAX_COLUMNS = 3, MAX_LINES = 2 * ACTION_LIMIT };

struct help_line {
    const char *heading; /* set on the first line of a group */
    char keys[KEYS_WIDTH];
    const char *text;
    int column;
    int row;
};

struct help_page {
    struct help_line lines[MAX_LINES];
    size_t count;
};

static const struct help_line signs[] = {
    {.heading = "Beside a value", .keys = "~", .text = "an estimate"},
    {.keys = ">=", .text = "at least this much"},
    {.keys = "*", .text = "stale: an old value"},
    {.keys = "n/a", .text = "not known; never 0"},
    {.keys = "! !!", .text = "warning, critical"},
};

/* As many of the action's keys as fit. */
static void list_keys(const uint32_t *keys, char text[KEYS_WIDTH])
{
    size_t length = 0;
    for (size_t i = 0; i < KEYS_PER_ACTION && keys[i] != NO_KEY; i++) {
        const struct key_label name = key_label(keys[i]);
        if (length + strlen(name.text) + 1 < KEYS_WIDTH) {
            length += (size_t)snprintf(text + length, KEYS_WIDTH - length, "%s%s", i > 0 ? " " : "",
                                       name.text);
        }
    }
}

static void gather(struct help_page *page, const struct keymap *keymap)
{
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        const struct action_info *info = action_info(action);
        const char *heading = info->heading;
        if (action == ACTION_NEXT_VIEW) {
            page->lines[page->count++] =
                (struct help_line){.heading = heading, .keys = "1-9", .text = "open that view"};
            heading = NULL;
        }
        struct help_line *line = &page->lines[page->count++];
        *line = (struct help_line){.heading = heading, .text = info->help};
        list_keys(keymap->keys[action], line->keys);
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        page->lines[page->count++] = signs[i];
    }
}

/* Each group goes under the shortest column. Returns the height of the longest. */
static int arrange(struct help_page *page, int columns)
{
    int heights[MAX_COLUMNS] = {0};
    int column = 0;
    int tallest = 0;
    for (size_t i = 0; i < page->count; i++) {
        struct help_line *line = &page->lines[i];
        if (line->heading != NULL) {
            for (int other = 0; other < columns; other++) {
                column = heights[other] < heights[column] ? other : column;
            }
            heights[column] += heights[column] > 0 ? 2 : 1;
        }
        line->column = column;
        line->row = heights[column]++;
        tallest = int_max(tallest, heights[column]);
    }
    return tallest;
}

void help_draw(struct help *help, const struct keymap *keymap, struct canvas *canvas)
{
    struct help_page page = {0};
    gather(&page, keymap);
    const int columns = int_clamp((canvas->width - 4) / COLUMN_WIDTH, 1, MAX_COLUMNS);
    const int height = arrange(&page, columns);
    const struct rect area = overlay_box(canvas, columns * COLUMN_WIDTH, height, "Keys");
    help->page = area.height;
    help->scroll = int_clamp(help->scroll, 0, height - area.height);

    const struct rect clip = canvas_clip(canvas, area);
    for (size_t i = 0; i < page.count; i++) {
        const struct help_line *line = &page.lines[i];
        const int x = area.x + line->column * COLUMN_WIDTH;
        const int y = area.y + line->row - help->scroll;
        if (line->heading != NULL) {
            canvas_text(canvas, x, y - 1, line->heading, pen_bold(ROLE_STRONG));
        }
        canvas_text(canvas, x, y, line->keys, pen_of(ROLE_KEY));
        canvas_text(canvas, x + KEYS_WIDTH, y, line->text, pen_of(ROLE_TEXT));
    }
    canvas->clip = clip;

    char caption[64] = "any key closes";
    if (help->scroll + area.height < height) {
        snprintf(caption, sizeof caption, "%s: more",
                 key_label(keymap->keys[ACTION_PAGE_DOWN][0]).text);
    }
    overlay_caption(canvas, area, caption);
}

void help_act(struct help *help, enum action action)
{
    if (action == ACTION_UP || action == ACTION_DOWN) {
        help->scroll += action == ACTION_UP ? -1 : 1;
    } else if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN) {
        help->scroll += action == ACTION_PAGE_UP ? -help->page : help->page;
    } else {
        *help = (struct help){0};
    }
}
