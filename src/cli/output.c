/* A command's standard output. */
#include "base/stop.h"
#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

bool command_flush(struct buffer *text, enum status *status, struct error *err)
{
    /* Dying of this signal would skip undoing what was done to the target. */
    signal(SIGPIPE, SIG_IGN);
    const bool written = stop_write(STDOUT_FILENO, text->bytes, text->length);
    buffer_clear(text);
    if (!written && errno != EPIPE) {
        if (errno == ECANCELED) {
            error_set(err, "stopped with output unwritten: nobody is reading it");
        } else {
            error_set_errno(err, "cannot write the output");
        }
        *status = STATUS_UNREADABLE;
    }
    return written;
}

void command_warn(const struct error *warning)
{
    stop_print("heaptop: %s\n", error_line(warning).text);
}
