#include "cli/demo_folder.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "heaptop-demo-"
/* A link that holds the folder's name, so that a copy or a renamed folder is the user's own. */
#define SEAL ".made-as"

enum { REMOVAL_TRIES = 20 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* A living janitor holds the lock. */
static bool is_left_over(int fd, const char *name)
{
    struct stat status;
    char sealed[NAME_MAX + 1] = "";
    return fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
           readlinkat(fd, SEAL, sealed, sizeof sealed - 1) > 0 && text_equals(sealed, name) &&
           flock(fd, LOCK_EX | LOCK_NB) == 0;
}

static void sweep(const char *parent)
{
    DIR *listing = file_list_at(AT_FDCWD, parent);
    for (const char *name; (name = file_list_next(&listing)) != NULL;) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", parent, name);
        int fd = text_starts_with(name, PREFIX) ? open_folder(path) : -1;
        if (fd >= 0 && is_left_over(fd, name)) {
            remove_tree(path);
        }
        file_close(&fd);
    }
}

/* Outlives heaptop, even after kill -9. A dying JVM may still add a file, so it tries again. */
_Noreturn static void be_janitor(const char *path, int fd)
{
    setsid();
    signal(SIGTERM, SIG_IGN);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    char byte = 0;
    while (read(fd, &byte, 1) > 0) {
        /* Only the end of the pipe matters. */
    }
    for (int i = 0; i < REMOVAL_TRIES && access(path, F_OK) == 0; i++) {
        clock_sleep(i * 0.01);
        remove_tree(path);
    }
    _exit(0);
}

/* Returns the lock. Without one there is no seal either, and only the janitor removes it. */
static int lock_and_seal(const char *path)
{
    int fd = open_folder(path);
    if (fd >= 0 && (flock(fd, LOCK_EX) != 0 || symlinkat(strrchr(path, '/') + 1, fd, SEAL) != 0)) {
        file_close(&fd);
    }
    return fd;
}

bool demo_folder_make(struct demo_folder *folder, struct error *err)
{
    const char *parent = getenv("TMPDIR");
    parent = parent != NULL && parent[0] == '/' ? parent : "/tmp";
    sweep(parent);
    snprintf(folder->path, sizeof folder->path, "%s/" PREFIX "XXXXXX", parent);
    if (mkdtemp(folder->path) == NULL) {
        error_set_errno(err, "cannot make a folder for the demo in %s", parent);
        return error_advise(err, "set TMPDIR to one that you can write to");
    }
    int lock = lock_and_seal(folder->path);
    int ends[2] = {-1, -1};
    folder->janitor = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (folder->janitor == 0) {
        close(ends[1]);
        be_janitor(folder->path, ends[0]);
    }
    file_close(&lock);
    file_close(&ends[0]);
    folder->janitor_fd = ends[1];
    if (folder->janitor < 0) {
        error_set_errno(err, "cannot start the demo");
        file_close(&folder->janitor_fd);
        remove_tree(folder->path);
    }
    return folder->janitor > 0;
}

void demo_folder_remove(struct demo_folder *folder)
{
    if (folder->janitor > 0) {
        file_close(&folder->janitor_fd);
        waitpid(folder->janitor, NULL, 0);
    }
}
