#include "unit/ui/support/panels.h"

#include "ui/widgets/regions/heap_map.h"

#include <ctype.h>

static char *tidied(const char *from)
{
    char *line = textf("%.*s", (int)strcspn(from, "\n"), from);
    char *end = line;
    for (const char *c = line; *c != '\0'; c++) {
        const bool is_border = text_starts_with(c, "│") || text_starts_with(c, "┃");
        c += is_border ? strlen("│") - 1 : 0;
        if (!is_border && (*c != ' ' || (end > line && end[-1] != ' '))) {
            *end++ = *c;
        }
    }
    end -= end > line && end[-1] == ' ' ? 1 : 0;
    *end = '\0';
    return line;
}

char *line_from(const char *screen, const char *part)
{
    assert_contains(screen, part);
    return tidied(strstr(screen, part));
}

void assert_in_order(const char *screen, const char *words)
{
    const char *previous = screen;
    char *rest = textf("%s", words);
    for (const char *word = NULL; (word = strsep(&rest, " ")) != NULL;) {
        const char *found = strstr(screen, word);
        if (found == NULL || found < previous) {
            fail_with("\"%s\" is out of the order \"%s\" in:\n%s", word, words, screen);
        }
        previous = found;
    }
}

struct widget_outcome stage_act(struct stage *stage, enum action action)
{
    return screen_act(stage->screen, stage->session, action);
}

struct widget_outcome stage_click(struct stage *stage, const char *text)
{
    const struct rect place = find_on_canvas(&stage->canvas, text);
    return screen_click(stage->screen, stage->session, place.x, place.y);
}

char *selected_text(const struct stage *stage)
{
    const char *line = text_of_canvas(&stage->canvas);
    for (int y = 0; y < stage->canvas.height; y++, line += strcspn(line, "\n") + 1) {
        if (canvas_cell(&stage->canvas, 3, y)->pen.paper == ROLE_SELECTED) {
            return tidied(line);
        }
    }
    return textf("%s", "");
}

void add_thread(struct frame *frame, const char *name, double tid, double alloc_rate)
{
    struct table *table = frame_table(frame, "threads") != NULL
                              ? frame_add_table(frame, "threads")
                              : frame_begin_table(frame, "threads");
    const size_t row = table_add_row(table);
    const char *dash = strrchr(name, '-');
    char pool[NAME_MAX_SIZE];
    snprintf(pool, sizeof pool, "%.*s%s", dash ? (int)(dash - name) : NAME_MAX_SIZE, name,
             dash ? "-*" : "");
    table_set_text(table, table_column(table, "name"), row, name);
    table_set_text(table, table_column(table, "pool"), row, pool);
    table_set_text(table, table_column(table, "role"), row, "app");
    table_column(table, "tid")->cells[row] = tid;
    table_column(table, "alloc_rate")->cells[row] = alloc_rate;
    table_touch(table);
}

void set_regions(struct frame *frame, const char *letters)
{
    struct table *table = frame_begin_table(frame, "regions");
    table_resize(table, strlen(letters));
    for (size_t row = 0; row < table->row_count; row++) {
        enum map_state state = 0;
        while (state_style(state)->letter != toupper(letters[row])) {
            state++;
        }
        table_set_text(table, table_column(table, "state"), row, state_style(state)->name);
        table_column(table, "index")->cells[row] = (double)row;
        table_column(table, "size")->cells[row] = MIB;
        table_column(table, "used")->cells[row] = isupper(letters[row])   ? MIB
                                                  : islower(letters[row]) ? MIB / 4
                                                                          : 0;
    }
}

struct event *add_event(struct frame *frame, enum event_kind kind, const char *name, double start,
                        double duration)
{
    const struct event event = event_make(kind, name, start, duration);
    require(frame_add_event(frame, &event));
    return &frame->events[frame->event_count - 1];
}
