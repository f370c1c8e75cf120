#include "ui/terminal/keyboard.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <termios.h>
#include <unistd.h>

/* How long the rest of a sequence may take. A lone Esc is a key much sooner. */
#define SEQUENCE_DELAY 0.5
#define ESCAPE_DELAY 0.025

void keyboard_open(struct keyboard *keyboard)
{
    const int fd = isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open("/dev/tty", O_RDWR | O_CLOEXEC);
    *keyboard = (struct keyboard){.fd = fd >= 0 ? fd : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
}

void keyboard_learn(struct keyboard *keyboard, const char *bytes, uint32_t key)
{
    struct input_decoder *decoder = &keyboard->decoder;
    if (bytes[0] == ESCAPE_KEY && bytes[1] != '\0' &&
        decoder->sequence_count < INPUT_MAX_SEQUENCES) {
        decoder->sequences[decoder->sequence_count++] = (struct key_sequence){bytes, key};
    }
}

bool keyboard_read(struct keyboard *keyboard)
{
    struct input_decoder *decoder = &keyboard->decoder;
    const ssize_t count =
        read(keyboard->fd, decoder->bytes + decoder->length, INPUT_BUFFER_SIZE - decoder->length);
    if (count <= 0) {
        return count < 0 && (errno == EINTR || errno == EAGAIN);
    }
    decoder->length += (size_t)count;
    keyboard->last_read = clock_monotonic();
    return true;
}

double keyboard_timeout(const struct keyboard *keyboard)
{
    const struct input_decoder *decoder = &keyboard->decoder;
    const bool lone_escape = decoder->length == 1 && decoder->bytes[0] == ESCAPE_KEY;
    const double delay = lone_escape ? ESCAPE_DELAY : SEQUENCE_DELAY;
    return decoder->length == 0 ? INFINITY : keyboard->last_read + delay - clock_monotonic();
}

void keyboard_discard(struct keyboard *keyboard)
{
    tcflush(keyboard->fd, TCIFLUSH);
    keyboard->decoder.length = 0;
}
