#include "source/jvm/attach/client.h"

#include "base/clock.h"
#include "base/file.h"
#include "source/jvm/attach/listener.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { READ_SIZE = 16 * 1024, QUOTED_LENGTH = 200, POLL_MILLISECONDS = 20 };

struct attach_target attach_target_of(const struct process *process, const struct scalars *counters)
{
    /* Counters are readable only once the JVM has started, which is after it handles signals. */
    const char *capabilities = scalars_text(counters, "sun.rt.jvmCapabilities");
    struct attach_target target = {
        .process = process, .support = ATTACH_UNKNOWN, .temp = temp_folder_find(process, counters)};
    if (capabilities != NULL && capabilities[0] != '\0') {
        target.support = capabilities[0] == '1' ? ATTACH_ENABLED : ATTACH_DISABLED;
    }
    return target;
}

struct attach_target attach_target_of_source(const struct source_context *context)
{
    struct attach_target target = attach_target_of(context->process, &context->upstream->counters);
    target.give_up_at = context->give_up_at;
    return target;
}

static bool encode(const struct attach_request *request, struct buffer *message, struct error *err)
{
    buffer_clear(message);
    buffer_add(message, "1", sizeof "1");
    buffer_add(message, request->operation, strlen(request->operation) + 1);
    for (size_t i = 0; i < ATTACH_ARGUMENTS; i++) {
        const char *argument = request->arguments[i] != NULL ? request->arguments[i] : "";
        if (strlen(argument) > ATTACH_ARGUMENT_LIMIT) {
            return error_set(err, "a JVM takes attach arguments of at most %d bytes",
                             ATTACH_ARGUMENT_LIMIT);
        }
        buffer_add(message, argument, strlen(argument) + 1);
    }
    return true;
}

static bool receive(const struct attach_target *target, int fd, double deadline,
                    struct buffer *reply, struct error *err)
{
    do {
        const ssize_t count = recv(fd, buffer_reserve(reply, READ_SIZE), READ_SIZE, 0);
        if (count == 0) {
            return true;
        }
        if (count > 0) {
            reply->length += (size_t)count;
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, POLL_MILLISECONDS);
        } else {
            return error_set_errno(err, "the JVM broke off its reply");
        }
        if (reply->length > ATTACH_REPLY_LIMIT) {
            return error_set(err, "the JVM's reply is over %d MiB", ATTACH_REPLY_LIMIT >> 20);
        }
    } while (!attach_wait_is_over(target, deadline));
    error_set(err, "the JVM did not answer in time");
    return error_advise(err, "it may be in a long pause, or serving another tool");
}

/* Takes the first line, which is the status, off the reply. */
static bool take_status(struct buffer *reply, struct error *err)
{
    const char *text = buffer_text(reply);
    char *end = NULL;
    const long status = strtol(text, &end, 10);
    if (end == text || *end != '\n') {
        return error_set(err, "the JVM closed the connection without an answer");
    }
    reply->length -= (size_t)(end + 1 - text);
    memmove(reply->bytes, end + 1, reply->length);
    if (status == 0) {
        return true;
    }
    text = buffer_text(reply);
    const size_t length = strcspn(text, "\n");
    return error_set(err, "the JVM refused, with status %ld: %.*s", status,
                     length < QUOTED_LENGTH ? (int)length : QUOTED_LENGTH, text);
}

static bool refuse_stopped(struct error *err)
{
    error_set(err, "the JVM is stopped");
    return error_advise(err, "heaptop attaches once it runs again");
}

bool attach_check_running(const struct process *process, struct error *err)
{
    return !listener_is_stopped(process) || refuse_stopped(err);
}

enum attach_result attach_run(const struct attach_target *target,
                              const struct attach_request *request, struct buffer *reply,
                              struct error *err)
{
    const double deadline = clock_monotonic() + request->timeout;
    const bool stopped = listener_is_stopped(target->process);
    int fd = -1;
    if (stopped && !request->even_if_stopped) {
        refuse_stopped(err);
    } else if (encode(request, reply, err)) {
        fd = listener_connect(target, deadline, err);
    }
    /* A request is far smaller than a socket's buffer, so it goes whole or not at all. */
    if (fd >= 0 && send(fd, reply->bytes, reply->length, MSG_NOSIGNAL) != (ssize_t)reply->length) {
        error_set_errno(err, "cannot write to the JVM's attach socket");
        file_close(&fd);
    }
    buffer_clear(reply);
    if (fd < 0) {
        return ATTACH_FAILED;
    }
    const bool answered = stopped ? refuse_stopped(err) : receive(target, fd, deadline, reply, err);
    file_close(&fd);
    if (!answered) {
        return ATTACH_UNANSWERED;
    }
    return take_status(reply, err) ? ATTACH_DONE : ATTACH_FAILED;
}

enum attach_result attach_command(const struct attach_target *target, const char *command,
                                  double timeout, struct buffer *reply, struct error *err)
{
    const struct attach_request request = {
        .operation = "jcmd", .arguments = {command}, .timeout = timeout};
    return attach_run(target, &request, reply, err);
}
