#include "ui/dashboard/picker.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "host/host.h"
#include "ui/screen/screen.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

struct picker {
    struct console *console;
    struct session_options options;
    struct session *session;
    struct dashboard *dashboard;
    double started_at;

    int ready_fd;
    pthread_mutex_t lock;
    struct frame *latest; /* the host's thread writes it, under the lock */
};

struct picker *picker_new(struct console *console, const struct session_options *options)
{
    struct picker *picker = memory_alloc(1, sizeof *picker);
    picker->console = console;
    picker->options = *options;
    picker->options.interval = options->interval > 0 ? options->interval : HOST_DEFAULT_INTERVAL;
    picker->session = session_open_fed(&(struct session_options){
        .interval = picker->options.interval,
        .history_bytes = options->history_bytes,
        .span = options->span,
    });
    picker->dashboard = dashboard_new(console, picker->session, HOST_VIEW);
    picker->started_at = clock_monotonic();
    picker->latest = frame_new();
    pthread_mutex_init(&picker->lock, NULL);
    return picker;
}

void picker_free(struct picker *picker)
{
    if (picker != NULL) {
        dashboard_free(picker->dashboard);
        session_close(picker->session);
        frame_free(picker->latest);
        pthread_mutex_destroy(&picker->lock);
        free(picker);
    }
}

static void post_round(const struct host_round *round, void *context)
{
    struct picker *picker = context;
    pthread_mutex_lock(&picker->lock);
    frame_copy(picker->latest, round->frame);
    /* The host's own count starts again with each run. */
    picker->latest->uptime = round_to_milliseconds(clock_monotonic() - picker->started_at);
    eventfd_write(picker->ready_fd, 1);
    pthread_mutex_unlock(&picker->lock);
}

static bool take_round(void *context)
{
    struct picker *picker = context;
    eventfd_t rounds = 0;
    pthread_mutex_lock(&picker->lock);
    if (eventfd_read(picker->ready_fd, &rounds) == 0) {
        frame_set_text(picker->latest, "process.name", "all JVMs");
        session_feed(picker->session, picker->latest);
    }
    pthread_mutex_unlock(&picker->lock);
    return rounds > 0;
}

enum dashboard_exit picker_run(struct picker *picker, bool can_go_back, pid_t *pid,
                               struct error *err)
{
    picker->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (picker->ready_fd < 0) {
        error_set_errno(err, "cannot list the processes");
        return DASHBOARD_QUIT;
    }
    enum dashboard_exit exit = DASHBOARD_QUIT;
    struct host *host = host_start(&picker->options, post_round, picker, err);
    if (host != NULL) {
        picker->console->feeder = (struct feeder){picker->ready_fd, take_round, picker};
        exit = dashboard_run(picker->dashboard, can_go_back ? PLACE_LIST_OVER_TARGET : PLACE_LIST);
        picker->console->feeder = (struct feeder){0};
        *pid = dashboard_choice(picker->dashboard);
        host_stop(host);
    }
    file_close(&picker->ready_fd);
    return exit;
}
