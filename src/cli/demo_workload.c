#include "cli/demo_workload.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/launch.h"
#include "source/runtimes.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAIN_CLASS "HeaptopDemo"
#define START_TIMEOUT 120.0

enum { PATH_ROOM = PATH_MAX + 32 };

extern const struct embedded_file demo_files[];
enum { SOURCE_FILE, RECORDING_FILE };

/* Most wanted first. The compiler runs on each in turn, which shows whether the JDK has it. */
static const char *const collectors[] = {"-XX:+UseShenandoahGC", "-XX:+UseG1GC"};

/* Each script gets the folder to work in, the folder of the tools and the collector. */
static const char compile_script[] =
    "cd \"$0\" && exec \"$1/javac\" -J-XX:+UnlockExperimentalVMOptions \"-J$2\" -J-Xmx128m"
    " -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -cp . -proc:none " MAIN_CLASS ".java";

/*
 * One collector thread is gentle on the machine, and is easily outrun. Logging gc+stats would make
 * the JVM reset each thread's paced time.
 */
static const char run_script[] =
    "cd \"$0\" && exec \"$1/java\" -XX:+IgnoreUnrecognizedVMOptions"
    " -XX:+UnlockExperimentalVMOptions \"$2\" -Xms192m -Xmx192m -XX:ConcGCThreads=1"
    " -XX:ParallelGCThreads=1 -XX:+ShenandoahRegionSampling"
    " '-Xlog:gc,safepoint:file=gc.log::filecount=2,filesize=4m' -cp . " MAIN_CLASS;

const struct embedded_file *workload_recording(void)
{
    return &demo_files[RECORDING_FILE];
}

static bool has_program(const char *folder, const char *name)
{
    char path[PATH_ROOM];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, X_OK) == 0;
}

static bool try_tools(struct workload *workload, const char *folder, size_t length,
                      const char *tail)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", (int)length, folder, tail);
    return length > 0 && has_program(path, "java") && has_program(path, "javac") &&
           realpath(path, workload->tools) != NULL;
}

bool workload_find_jdk(struct workload *workload)
{
    const char *home = getenv("JAVA_HOME");
    if (home != NULL && try_tools(workload, home, strlen(home), "/bin")) {
        return true;
    }
    for (const char *next = getenv("PATH"); next != NULL && *next != '\0';) {
        const size_t length = strcspn(next, ":");
        if (try_tools(workload, next, length, "")) {
            return true;
        }
        next += length + (next[length] == ':');
    }
    return false;
}

static bool write_source(const struct workload *workload, struct error *err)
{
    const struct embedded_file *source = &demo_files[SOURCE_FILE];
    char path[PATH_ROOM];
    snprintf(path, sizeof path, "%s/%s", workload->folder.path, source->name);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const bool written = fd >= 0 && file_write_all(fd, source->bytes, source->length);
    file_close(&fd);
    return written || error_set_errno(err, "cannot write %s", path);
}

static const char *output_path(const struct workload *workload, char path[PATH_ROOM])
{
    snprintf(path, PATH_ROOM, "%s/output.txt", workload->folder.path);
    return path;
}

static struct launch *start_script(const struct workload *workload, const char *script,
                                   const char *collector, struct error *err)
{
    const char *const command[] = {"/bin/sh",       "-c",      script, workload->folder.path,
                                   workload->tools, collector, NULL};
    char path[PATH_ROOM];
    unlink(output_path(workload, path));
    const struct launch_options options = {
        .command = (char *const *)command,
        .output_path = path,
        .dies_with_heaptop = true,
    };
    return launch_start(&options, err);
}

/* The folder is about to go, so the error carries what the tool said. */
static bool blame(const struct workload *workload, const char *tool, struct error *err)
{
    char path[PATH_ROOM];
    struct buffer output = {0};
    file_read_at(AT_FDCWD, output_path(workload, path), 1 << 20, &output);
    error_set(err, "%s/%s failed on the demo: %.200s", workload->tools, tool, buffer_text(&output));
    buffer_free(&output);
    return error_advise(err, "set JAVA_HOME to a JDK, version 8 or later");
}

static bool compile(const struct workload *workload, const char *collector, struct error *err)
{
    struct launch *compiler = start_script(workload, compile_script, collector, err);
    if (compiler == NULL) {
        return false;
    }
    const double deadline = clock_monotonic() + START_TIMEOUT;
    int status = 1;
    while (!launch_has_ended(compiler, &status) && clock_monotonic() < deadline) {
        clock_sleep(0.01);
    }
    launch_close(compiler);
    return status == 0 || blame(workload, "javac", err);
}

static bool run(struct workload *workload, const char *collector, struct error *err)
{
    workload->launch = start_script(workload, run_script, collector, err);
    return workload->launch != NULL &&
           (launch_find_jvm(workload->launch, runtime_detect_pid, START_TIMEOUT, &workload->pid,
                            err) == LAUNCH_FOUND ||
            blame(workload, "java", err));
}

bool workload_start(struct workload *workload, struct error *err)
{
    if (!demo_folder_make(&workload->folder, err) || !write_source(workload, err)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        if (compile(workload, collectors[i], err)) {
            return run(workload, collectors[i], err);
        }
    }
    return false;
}

void workload_stop(struct workload *workload)
{
    launch_close(workload->launch);
    demo_folder_remove(&workload->folder);
}
