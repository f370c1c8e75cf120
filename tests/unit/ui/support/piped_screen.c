#include "unit/ui/support/piped_screen.h"

#include "base/file.h"
#include "support/testing.h"

#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

struct piped_screen {
    SCREEN *screen;
    int keys[2];
    int output[2];
    FILE *in;
    FILE *out;
};

struct piped_screen *piped_screen_open(const char *type, int width, int height)
{
    struct piped_screen *screen = memory_alloc(1, sizeof *screen);
    require(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
    require(pipe2(screen->keys, O_NONBLOCK) == 0 && pipe2(screen->output, O_NONBLOCK) == 0);
    screen->in = fdopen(screen->keys[0], "r");
    screen->out = fdopen(screen->output[1], "w");
    screen->screen = newterm(type, screen->out, screen->in);
    require(screen->screen != NULL);
    resize_term(height, width);
    noecho();
    nonl();
    meta(stdscr, TRUE); /* as on any terminal of eight bits */
    typeahead(-1);
    return screen;
}

void piped_screen_close(struct piped_screen *screen)
{
    endwin();
    delscreen(screen->screen);
    fclose(screen->in);
    fclose(screen->out);
    close(screen->keys[1]);
    close(screen->output[0]);
    free(screen);
}

void piped_screen_type(struct piped_screen *screen, const void *bytes, size_t length)
{
    require(file_write_all(screen->keys[1], bytes, length));
}

void piped_screen_refresh(struct piped_screen *screen, struct buffer *sent)
{
    refresh();
    buffer_clear(sent);
    char bytes[4096];
    for (ssize_t count; (count = read(screen->output[0], bytes, sizeof bytes)) > 0;) {
        buffer_add(sent, bytes, (size_t)count);
    }
}
