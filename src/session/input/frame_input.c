#include "session/input/frame_input.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "history/history.h"
#include "source/file/file_source.h"
#include "source/sampler.h"
#include "view/alerts.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Slow sources join at the second frame, which a screen should not have to wait long for. */
#define SECOND_FRAME_DELAY 0.25
#define LONGEST_WAIT 3600.0
enum { MAX_WAITING_MARKS = 16, FRAMES_PER_STOP_CHECK = 64 };

struct intake {
    struct session_options options;
    struct sampler *sampler;
    struct file_source *file;
    int file_fd;
    int quit_fd;
    int stop_fd; /* the caller's */
    int exit_fd; /* readable once the process has ended, where the kernel can tell */

    struct frame *frame; /* the latest: the sampler's own, or `copy` */
    struct frame *copy;
    uint64_t count;
    double time;  /* of the latest frame */
    double began; /* a process: by the monotonic clock. A file: the time of its first frame */
    double due;
    bool ended;

    pthread_mutex_t lock; /* for the alerts and marks */
    struct alerts *alerts;
    struct event marks[MAX_WAITING_MARKS];
    size_t mark_count;
};

struct intake *intake_open_fed(const struct session_options *options)
{
    struct intake *intake = memory_alloc(1, sizeof *intake);
    intake->options = *options;
    intake->file_fd = intake->quit_fd = intake->stop_fd = intake->exit_fd = -1;
    intake->frame = intake->copy = frame_new();
    intake->time = NAN;
    if (options->alert_count > 0) {
        intake->alerts = alerts_new(options->alerts, options->alert_count);
    }
    pthread_mutex_init(&intake->lock, NULL);
    return intake;
}

static struct intake *open_stoppable(const struct session_options *options, struct error *err)
{
    struct intake *intake = intake_open_fed(options);
    intake->quit_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (intake->quit_fd < 0) {
        error_set_errno(err, "cannot open a descriptor");
        intake_close(intake);
        return NULL;
    }
    return intake;
}

struct intake *intake_open_process(pid_t pid, const struct session_options *options,
                                   struct error *err)
{
    struct intake *intake = open_stoppable(options, err);
    if (intake == NULL) {
        return NULL;
    }
    intake->options.source.interval = intake->options.interval;
    intake->sampler = sampler_open(pid, &intake->options.source, err);
    if (intake->sampler == NULL) {
        intake_close(intake);
        return NULL;
    }
    intake->exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
    return intake;
}

struct intake *intake_open_file(int fd, const char *name, const void *taken, size_t taken_length,
                                const struct session_options *options, struct error *err)
{
    struct intake *intake = open_stoppable(options, err);
    if (intake == NULL) {
        file_close(&fd);
        return NULL;
    }
    intake->file_fd = fd;
    intake->file = file_source_open(fd, name, taken, taken_length, err);
    if (intake->file == NULL) {
        intake_close(intake);
        return NULL;
    }
    if (options->source.show_secrets) {
        file_source_show_secrets(intake->file);
    }
    return intake;
}

void intake_close(struct intake *intake)
{
    if (intake->sampler != NULL) {
        sampler_close(intake->sampler);
    }
    if (intake->file != NULL) {
        file_source_close(intake->file);
    }
    intake_disown(intake);
    file_close(&intake->file_fd);
    file_close(&intake->quit_fd);
    file_close(&intake->exit_fd);
    frame_free(intake->copy);
    pthread_mutex_destroy(&intake->lock);
    free(intake);
}

static void complete_in_place(struct intake *intake, struct frame *frame)
{
    intake->frame = frame;
    intake->time = frame_axis_time(frame, intake->time);
    intake->count++;

    pthread_mutex_lock(&intake->lock);
    if (intake->alerts != NULL) {
        alerts_step(intake->alerts, intake->frame, intake->time);
    }
    for (size_t i = 0; i < intake->mark_count; i++) {
        intake->marks[i].start = intake->time;
        frame_add_event(intake->frame, &intake->marks[i]);
    }
    intake->mark_count = 0;
    pthread_mutex_unlock(&intake->lock);
}

const struct frame *intake_complete(struct intake *intake, const struct frame *frame)
{
    frame_copy(intake->copy, frame);
    complete_in_place(intake, intake->copy);
    return intake->frame;
}

/* False when the end is asked for first. */
static bool wait_until(struct intake *intake, double due)
{
    enum { QUIT, STOP, EXIT };
    struct pollfd watched[] = {
        [QUIT] = {.fd = intake->quit_fd, .events = POLLIN},
        [STOP] = {.fd = intake->stop_fd, .events = POLLIN},
        [EXIT] = {.fd = intake->exit_fd, .events = POLLIN},
    };
    int ready = 0;
    do {
        const struct timespec left =
            clock_timespec(fmin(LONGEST_WAIT, fmax(0, due - clock_monotonic())));
        ready = ppoll(watched, COUNT_OF(watched), &left, NULL);
    } while (ready <= 0 && clock_monotonic() < due);
    if (watched[EXIT].revents != 0) {
        file_close(&intake->exit_fd);
    }
    return watched[QUIT].revents == 0 && watched[STOP].revents == 0;
}

/* Keeps to the beat, but samples that were missed, as in a suspension, are not made up for. */
static void schedule_next(struct intake *intake)
{
    const struct session_options *options = &intake->options;
    const bool hurried = intake->count == 1 && !options->source.patient;
    const double now = clock_monotonic();
    intake->due += hurried ? fmin(options->interval, SECOND_FRAME_DELAY) : options->interval;
    if (intake->due < now) {
        intake->due = now + options->interval / 2;
    }
}

/* Waits for the next sample's turn. False when it is to be the last. */
static bool await_turn(struct intake *intake)
{
    const struct session_options *options = &intake->options;
    const double end = options->duration > 0 ? intake->began + options->duration : (double)INFINITY;
    /* Rounding in the sum of intervals must not leave a sliver of time for one more frame. */
    const bool reaches_end = intake->due > end - options->interval / 100;
    return wait_until(intake, reaches_end ? end : intake->due) && !reaches_end;
}

static enum session_step next_sample(struct intake *intake)
{
    const bool first = intake->count == 0;
    const bool more = first || await_turn(intake);
    struct frame *sample = sampler_sample(intake->sampler);
    if (sample == NULL) {
        return SESSION_END;
    }
    if (first) {
        intake->began = intake->due = clock_monotonic();
    }
    complete_in_place(intake, sample);
    const char *state = frame_text(sample, "process.state");
    intake->ended = !more || intake->count == intake->options.count ||
                    (state != NULL && text_equals(state, "exited"));
    if (intake->ended) {
        sampler_flush_events(intake->sampler, intake->frame);
    }
    schedule_next(intake);
    return SESSION_FRAME;
}

bool stop_is_asked(int fd)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    return fd >= 0 && poll(&watched, 1, 0) > 0;
}

static enum session_step next_from_file(struct intake *intake, struct error *err)
{
    if (intake->count % FRAMES_PER_STOP_CHECK == FRAMES_PER_STOP_CHECK - 1 &&
        (stop_is_asked(intake->quit_fd) || stop_is_asked(intake->stop_fd))) {
        return SESSION_END;
    }
    const struct frame *frame = NULL;
    const enum file_step step = file_source_next(intake->file, &frame, err);
    if (step != FILE_FRAME) {
        return step == FILE_END ? SESSION_END : SESSION_FAILED;
    }
    const double time = frame_axis_time(frame, intake->time);
    if (intake->count == 0) {
        intake->began = time;
    }
    if (intake->options.duration > 0 && time > intake->began + intake->options.duration) {
        return SESSION_END;
    }
    intake_complete(intake, frame);
    intake->ended = intake->count == intake->options.count;
    return SESSION_FRAME;
}

enum session_step intake_next(struct intake *intake, const struct frame **frame, struct error *err)
{
    if (intake->ended || (intake->sampler == NULL && intake->file == NULL)) {
        return SESSION_END;
    }
    const enum session_step step =
        intake->sampler != NULL ? next_sample(intake) : next_from_file(intake, err);
    intake->ended = intake->ended || step != SESSION_FRAME;
    *frame = intake->frame;
    return step;
}

void intake_stop_when_readable(struct intake *intake, int fd)
{
    intake->stop_fd = fd;
}

struct sampler *intake_sampler(const struct intake *intake)
{
    return intake->sampler;
}

void intake_stop(struct intake *intake)
{
    if (intake->quit_fd >= 0) {
        eventfd_write(intake->quit_fd, 1);
    }
}

void intake_disown(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    if (intake->alerts != NULL) {
        alerts_free(intake->alerts);
        intake->alerts = NULL;
    }
    pthread_mutex_unlock(&intake->lock);
}

bool intake_mark(struct intake *intake, const char *name)
{
    pthread_mutex_lock(&intake->lock);
    const bool room = intake->mark_count < MAX_WAITING_MARKS;
    if (room) {
        intake->marks[intake->mark_count++] = event_make(EVENT_MARK, name, NAN, NAN);
    }
    pthread_mutex_unlock(&intake->lock);
    return room;
}
