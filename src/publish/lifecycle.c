/* The file: its making, its removal, and what a fork does to it. */
#include "publish/heaptop.h"

#include "base/published_format.h"
#include "publish/image.h"
#include "publish/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert((int)HEAPTOP_MAX_COUNTERS == PUBLISHED_COUNTERS &&
                   (int)HEAPTOP_MAX_THREADS == PUBLISHED_THREADS &&
                   (int)HEAPTOP_MAX_REGIONS == PUBLISHED_REGIONS,
               "the reader has the same limits");

int heaptop_enabled_ = 1;

static int file = -1;
static char file_path[64];

static void close_file(void)
{
    ht_image_unshare();
    if (file >= 0) {
        close(file);
    }
    file = -1;
}

static void after_fork_in_child(void)
{
    close_file();
    ht_counters_restart();
    ht_phases_restart();
    ht_image_unlock();
}

/* Other threads may still be adding, so the memory stays as it is. */
__attribute__((destructor)) static void remove_file(void)
{
    if (file >= 0) {
        unlink(file_path);
    }
}

static void register_fork_handlers(void)
{
    pthread_atfork(ht_image_lock, ht_image_unlock, after_fork_in_child);
}

void ht_lifecycle_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handlers);
}

bool ht_lifecycle_is_enabled(void)
{
    return __atomic_load_n(&heaptop_enabled_, __ATOMIC_RELAXED) != 0;
}

/* A live owner holds a lock, which also shows from another pid namespace. */
static void remove_if_abandoned(int folder, const char *name)
{
    const long pid = strtol(name, NULL, 10);
    if (pid <= 0 || (pid != getpid() && (kill((pid_t)pid, 0) == 0 || errno != ESRCH))) {
        return;
    }
    const int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
            unlinkat(folder, name, 0);
        }
        close(fd);
    }
}

/* Not the JVMs' own folder: their tools would take this process for a JVM, and signal it. */
static DIR *open_folder(char *path, size_t size)
{
    snprintf(path, size, "/tmp" PUBLISHED_FOLDER "%u", geteuid());
    mkdir(path, 0700);
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) {
        return NULL;
    }
    struct stat status;
    errno = EPERM;
    const bool is_ours = fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    DIR *folder = is_ours ? fdopendir(fd) : NULL;
    if (folder == NULL) {
        close(fd);
    }
    return folder;
}

static int create_file(void)
{
    char folder_path[32];
    DIR *folder = open_folder(folder_path, sizeof folder_path);
    if (folder == NULL) {
        return errno;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(folder)) != NULL;) {
        remove_if_abandoned(dirfd(folder), entry->d_name);
    }
    closedir(folder);
    snprintf(file_path, sizeof file_path, "%s/%d", folder_path, getpid());
    file = open(file_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return errno;
    }
    flock(file, LOCK_EX | LOCK_NB);
    const int failure = ht_image_share(file);
    if (failure != 0) {
        remove_file();
        close_file();
    }
    return failure;
}

static void publish_enabled(void)
{
    ht_image_store(ht_image_cell(PUBLISHED_ENABLED, HEAPTOP_COUNT, CELL_BITS),
                   ht_lifecycle_is_enabled());
}

int heaptop_start(const char *name)
{
    const char *setting = getenv("HEAPTOP");
    if (setting != NULL && strcmp(setting, "off") == 0) {
        heaptop_enable(0);
        return 0;
    }
    ht_lifecycle_prepare();
    ht_image_lock();
    ht_image_store_text(ht_image_text(PUBLISHED_NAME), name != NULL ? name : "");
    publish_enabled();
    const int failure = file < 0 ? create_file() : 0;
    ht_image_unlock();
    return failure;
}

void heaptop_stop(void)
{
    ht_image_lock();
    if (file >= 0) {
        /* For a heaptop that still has the file open. */
        ht_image_store(ht_image_cell(PUBLISHED_ENABLED, HEAPTOP_COUNT, CELL_BITS), 0);
        remove_file();
        close_file();
    }
    ht_image_unlock();
}

void heaptop_enable(int enabled)
{
    ht_lifecycle_prepare();
    ht_image_lock();
    __atomic_store_n(&heaptop_enabled_, enabled != 0, __ATOMIC_RELAXED);
    publish_enabled();
    ht_image_unlock();
}
