#include "cli/dashboard.h"

#include "base/file.h"
#include "cli/demo_workload.h"
#include "cli/target_options.h"
#include "ui/terminal/terminal.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEMO_SPAN 30.0
#define NO_JDK "no JDK was found in JAVA_HOME or PATH, so this is a recording of the demo"

static int show(const struct arguments *given, const char *operand, const struct showing *showing,
                struct error *err)
{
    struct arguments arguments = *given;
    arguments.operands = (char *const *)&operand;
    arguments.operand_count = 1;
    return command_show_dashboard(&arguments, showing, err);
}

/* A snapshot reads a path, so the recording is given one that is on no disk. */
static int print_recording(const struct arguments *arguments, struct error *err)
{
    const struct embedded_file *recording = workload_recording();
    int fd = memfd_create(recording->name, MFD_CLOEXEC);
    int status = STATUS_UNREADABLE;
    if (fd >= 0 && file_write_all(fd, recording->bytes, recording->length)) {
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        status = show(arguments, path, &(struct showing){0}, err);
    } else {
        error_set_errno(err, "cannot unpack the recording");
    }
    file_close(&fd);
    return status;
}

static int replay(const struct arguments *arguments, struct error *err)
{
    struct error reason;
    fputs("heaptop: " NO_JDK "\n", stderr);
    if (!terminal_is_usable(&reason)) {
        return print_recording(arguments, err);
    }
    const struct showing showing = {
        .recording = workload_recording(), .span = DEMO_SPAN, .notice = NO_JDK};
    return command_show_dashboard(arguments, &showing, err);
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct workload workload = {0};
    if (!workload_find_jdk(&workload)) {
        return replay(arguments, err);
    }
    if (isatty(STDERR_FILENO)) {
        fputs("heaptop: starting the demo's JVM\n", stderr);
    }
    int status = STATUS_UNREADABLE;
    if (workload_start(&workload, err)) {
        const struct showing showing = {
            .stays_on_target = true,
            .span = DEMO_SPAN,
            .requests = REQUEST_HOLDERS | REQUEST_WHEN_FULL,
            .notice = "in its first minute, the demo outruns its collector, and then leaks",
        };
        char pid[16];
        snprintf(pid, sizeof pid, "%d", (int)workload.pid);
        *err = (struct error){0};
        status = show(arguments, pid, &showing, err);
    }
    workload_stop(&workload);
    return status;
}

const struct command demo_command = {
    .name = "demo",
    .operands = "",
    .summary = "start a small Java workload and watch it",
    .details = "It runs on the JDK in JAVA_HOME or PATH, with Shenandoah if that has it and else\n"
               "with G1, and ends with heaptop. With no JDK, a recording of it is played.",
    .options =
        (const struct option_spec *const[]){SCREEN_OPTIONS, TARGET_OPTIONS, &option_duration, NULL},
    .run = run,
};
