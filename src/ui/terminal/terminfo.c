#include "ui/terminal/terminfo.h"

#include <string.h>
#include <unistd.h>

#define NCURSES_NOMACROS
#include <curses.h>
#include <term.h>

bool terminfo_open(const char *type)
{
    int status = 0;
    return type[0] != '\0' && setupterm(type, STDOUT_FILENO, &status) == OK;
}

void terminfo_close(void)
{
    del_curterm(cur_term);
}

bool terminfo_flag(const char *name)
{
    return tigetflag(name) > 0;
}

int terminfo_number(const char *name)
{
    const int number = tigetnum(name);
    return number > 0 ? number : 0;
}

const char *terminfo_code(const char *name)
{
    const char *code = tigetstr(name);
    return code != NULL ? code : "";
}

const char *terminfo_fill(const char *code, int first, int second)
{
    const char *filled = code[0] != '\0' ? tiparm(code, first, second) : NULL;
    return filled != NULL ? filled : "";
}

void terminfo_put(struct buffer *out, const char *code)
{
    for (const char *delay = strstr(code, "$<"); delay != NULL; delay = strstr(code, "$<")) {
        buffer_add(out, code, (size_t)(delay - code));
        code = delay + strcspn(delay, ">");
        code += *code != '\0';
    }
    buffer_add_text(out, code);
}
