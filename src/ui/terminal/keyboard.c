#include "ui/terminal/keyboard.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

/* How long the rest of a sequence may take. A lone Esc is a key much sooner. */
#define SEQUENCE_DELAY 0.5
#define ESCAPE_DELAY 0.025

/* More than a terminal's queue holds. What follows that is a paste by its speed. */
enum { MAX_SKIPPED_READS = 512 };

void keyboard_open(struct keyboard *keyboard)
{
    const int fd = isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open("/dev/tty", O_RDWR | O_CLOEXEC);
    *keyboard = (struct keyboard){.fd = fd >= 0 ? fd : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    paste_init(&keyboard->filter);
}

void keyboard_learn(struct keyboard *keyboard, const char *bytes, uint32_t key)
{
    struct input_decoder *decoder = &keyboard->decoder;
    if (bytes[0] == ESCAPE_KEY && bytes[1] != '\0' &&
        decoder->sequence_count < INPUT_MAX_SEQUENCES) {
        decoder->sequences[decoder->sequence_count++] = (struct key_sequence){bytes, key};
    }
}

static void decode(struct keyboard *keyboard, bool settled, double first_arrived_at)
{
    struct input input;
    for (double at = first_arrived_at; input_decode(&keyboard->decoder, settled, &input);) {
        paste_add(&keyboard->filter, input, at);
        at = keyboard->last_read;
    }
}

static bool holds_lone_escape(const struct keyboard *keyboard)
{
    return keyboard->decoder.length == 1 && keyboard->decoder.bytes[0] == ESCAPE_KEY;
}

bool keyboard_read(struct keyboard *keyboard)
{
    struct input_decoder *decoder = &keyboard->decoder;
    const double now = clock_monotonic();
    const double first_arrived_at = holds_lone_escape(keyboard) ? keyboard->last_read : now;
    const ssize_t count =
        read(keyboard->fd, decoder->bytes + decoder->length, INPUT_BUFFER_SIZE - decoder->length);
    if (count <= 0) {
        return count < 0 && (errno == EINTR || errno == EAGAIN);
    }
    decoder->length += (size_t)count;
    keyboard->last_read = now;
    decode(keyboard, false, first_arrived_at);
    return true;
}

/* When the bytes held count as all there is. Within a paste, Esc may start its end marker. */
static double settles_at(const struct keyboard *keyboard)
{
    const bool is_key =
        holds_lone_escape(keyboard) && !paste_is_open(&keyboard->filter, keyboard->last_read);
    return keyboard->decoder.length == 0
               ? INFINITY
               : keyboard->last_read + (is_key ? ESCAPE_DELAY : SEQUENCE_DELAY);
}

static bool is_readable(const struct keyboard *keyboard)
{
    struct pollfd input = {.fd = keyboard->fd, .events = POLLIN};
    return poll(&input, 1, 0) > 0 && input.revents == POLLIN;
}

bool keyboard_take(struct keyboard *keyboard, struct input *input)
{
    const double now = clock_monotonic();
    if (now >= settles_at(keyboard) && !is_readable(keyboard)) {
        decode(keyboard, true, keyboard->last_read);
    }
    return paste_take(&keyboard->filter, now, input);
}

double keyboard_timeout(const struct keyboard *keyboard)
{
    return fmin(settles_at(keyboard), paste_due(&keyboard->filter)) - clock_monotonic();
}

void keyboard_skip(struct keyboard *keyboard)
{
    paste_drop_keys(&keyboard->filter);
    for (int i = 0; i < MAX_SKIPPED_READS && is_readable(keyboard) && keyboard_read(keyboard);
         i++) {
        paste_drop_keys(&keyboard->filter);
    }
}

void keyboard_discard(struct keyboard *keyboard)
{
    tcflush(keyboard->fd, TCIFLUSH);
    keyboard->decoder.length = 0;
    paste_init(&keyboard->filter);
}
