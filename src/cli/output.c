#include "cli/output.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

bool output_flush(struct buffer *text, enum status *status, struct error *err)
{
    /* Dying of either signal would skip undoing what was done to the target. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const bool written = file_write_all(STDOUT_FILENO, text->bytes, text->length);
    buffer_clear(text);
    if (!written && errno != EPIPE) {
        error_set_errno(err, "cannot write the output");
        *status = STATUS_UNREADABLE;
    }
    return written;
}
