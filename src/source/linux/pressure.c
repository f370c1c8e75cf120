#include "source/linux/linux.h"

#include "base/file.h"
#include "base/memory.h"
#include "process/cgroup.h"
#include "source/linux/pressure.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* The host's figures move all the time, and finer steps would only fill recordings. */
#define HOST_STEP (16 * MIB)

static void set_or_explain(struct frame *part, const char *name, double number, const char *why)
{
    if (isnan(number)) {
        frame_set_absent(part, name, why);
    } else {
        frame_set(part, name, number);
    }
}

static double in_steps(double bytes, double step)
{
    return round(bytes / step) * step;
}

/* The first line reads "some avg10=1.25 avg60=...", in percent. */
static double read_pressure(int fd)
{
    char text[64] = "";
    const char *value =
        fd >= 0 && pread(fd, text, sizeof text - 1, 0) > 0 ? text_after(text, "some avg10=") : NULL;
    return value != NULL ? round(strtod(value, NULL) * 10) / 1000 : (double)NAN;
}

static const char *read_text(int fd, struct buffer *text)
{
    return fd >= 0 && file_read_fd(fd, 1 << 20, text) ? buffer_text(text) : "";
}

static void publish_host(struct pressure_files *files, struct frame *part)
{
    const char *memory = read_text(files->host_memory, &files->text);
    const double swap = process_status_bytes(memory, "SwapTotal");
    frame_set(part, "host.memory.available",
              in_steps(process_status_bytes(memory, "MemAvailable"), HOST_STEP));
    frame_set(part, "host.memory.cache",
              in_steps(process_status_bytes(memory, "Cached"), HOST_STEP));
    frame_set(part, "host.swap.total", swap);
    frame_set(part, "host.swap.used",
              in_steps(swap - process_status_bytes(memory, "SwapFree"), MIB));
    set_or_explain(part, "host.memory.pressure", read_pressure(files->host_pressure),
                   "this kernel does not track pressure; boot it with psi=1");
    frame_set(part, "process.mappings.max", cgroup_number(files->most_mappings, NULL));
}

void pressure_publish(struct pressure_files *files, const struct process *process,
                      struct frame *part)
{
    const char *status =
        process_read(process, "status", &files->text) ? buffer_text(&files->text) : "";
    frame_set(part, "process.swap", process_status_bytes(status, "VmSwap"));
    set_or_explain(part, "cgroup.memory.pressure", read_pressure(files->cgroup_pressure),
                   "only a version 2 cgroup tells its pressure");
    publish_host(files, part);
}

static void *open_source(const struct source_context *context, struct error *err)
{
    (void)err;
    const struct process *process = context->process;
    struct pressure_files *files = memory_alloc(1, sizeof *files);
    *files = (struct pressure_files){
        .cgroup_pressure = cgroup_open(process, "memory", "memory.pressure", "memory.pressure"),
        .host_memory = open("/proc/meminfo", O_RDONLY | O_CLOEXEC),
        .host_pressure = open("/proc/pressure/memory", O_RDONLY | O_CLOEXEC),
        .most_mappings = open("/proc/sys/vm/max_map_count", O_RDONLY | O_CLOEXEC),
    };
    return files;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    frame_set(part, "process.faults.major", (double)context->stat->major_faults);
    pressure_publish(state, context->process, part);
    return true;
}

void pressure_close(struct pressure_files *files)
{
    file_close(&files->cgroup_pressure);
    file_close(&files->host_memory);
    file_close(&files->host_pressure);
    file_close(&files->most_mappings);
    buffer_free(&files->text);
}

static void close_source(void *state)
{
    pressure_close(state);
    free(state);
}

const struct source_ops pressure_source = {
    .name = "pressure",
    .reads = "swap, page cache and memory pressure",
    .pace = PACE_DEFERRED,
    .period = 5,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
