#include "source/jvm/vm/libjvm_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "process/maps.h"
#include "process/target_file.h"
#include "source/jvm/vm/elf_symbols.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHED_BUILDS = 8 };

/*
 * Many builds have no build id, so the whole first page, which would hold it, is the key. With the
 * owner in the key, one user's file never stands in for another's.
 */
struct build {
    uint8_t head[IMAGE_HEAD_SIZE];
    off_t size;
    uid_t owner;
    struct name_map symbols;
};

struct libjvm_cache {
    pthread_mutex_t lock;
    struct build builds[CACHED_BUILDS];
    size_t next;
};

struct libjvm_cache *libjvm_cache_new(void)
{
    struct libjvm_cache *cache = memory_alloc(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void libjvm_cache_free(struct libjvm_cache *cache)
{
    if (cache == NULL) {
        return;
    }
    for (size_t i = 0; i < CACHED_BUILDS; i++) {
        name_map_free(&cache->builds[i].symbols);
    }
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static bool note_libjvm(const struct mapping *mapping, void *context)
{
    struct libjvm_place *place = context;
    if (!mapping_is_libjvm(mapping)) {
        return true;
    }
    place->start = mapping->start;
    place->end = mapping->end;
    snprintf(place->path, sizeof place->path, "%s", mapping->path);
    return false;
}

bool libjvm_locate(const struct process *process, struct libjvm_place *place)
{
    place->start = 0;
    return maps_walk(process, note_libjvm, place);
}

/* Closes a file that is not the loaded build. */
static int keep_if_loaded(int fd, const struct image *image)
{
    uint8_t head[IMAGE_HEAD_SIZE];
    if (fd >= 0 && (pread(fd, head, sizeof head, 0) != (ssize_t)sizeof head ||
                    memcmp(head, image->head, sizeof head) != 0)) {
        file_close(&fd);
        errno = ENOENT;
    }
    return fd;
}

int libjvm_open(const struct process *process, const struct libjvm_place *place,
                const struct image *image, struct error *err)
{
    const int fd =
        keep_if_loaded(process_file_open(process, process_inner_path(process, place->path)), image);
    if (fd >= 0) {
        return fd;
    }
    if (errno == ENOENT) {
        error_set(err, "libjvm.so was replaced or deleted after the JVM started");
    } else {
        error_set_errno(err, "cannot open %s", place->path);
    }
    rights_advise(err, NULL, "CAP_CHECKPOINT_RESTORE (before Linux 5.9, CAP_SYS_ADMIN)");
    error_advise(err, "to read the loaded copy, %s", err->remedy);
    return keep_if_loaded(process_mapping_open(process, place->start, place->end), image);
}

static bool recall(struct libjvm_cache *cache, const struct stat *file, const struct image *image,
                   struct name_map *symbols)
{
    bool found = false;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < CACHED_BUILDS && !found; i++) {
        const struct build *build = &cache->builds[i];
        found = build->size == file->st_size && build->owner == file->st_uid &&
                memcmp(build->head, image->head, sizeof build->head) == 0;
        if (found) {
            name_map_copy(symbols, &build->symbols);
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return found;
}

static void remember(struct libjvm_cache *cache, const struct stat *file, const struct image *image,
                     const struct name_map *symbols)
{
    pthread_mutex_lock(&cache->lock);
    struct build *build = &cache->builds[cache->next++ % CACHED_BUILDS];
    name_map_free(&build->symbols);
    *build = (struct build){.size = file->st_size, .owner = file->st_uid};
    memcpy(build->head, image->head, sizeof build->head);
    name_map_copy(&build->symbols, symbols);
    pthread_mutex_unlock(&cache->lock);
}

/* The file is read with no lock held, as the read may never end. */
bool libjvm_symbols(int fd, const struct image *image, struct libjvm_cache *cache,
                    struct name_map *symbols, struct error *err)
{
    struct stat file;
    const bool is_cacheable = cache != NULL && fstat(fd, &file) == 0;
    if (is_cacheable && recall(cache, &file, image, symbols)) {
        return true;
    }
    const bool found = symbols_read(fd, symbols);
    if (found && is_cacheable) {
        remember(cache, &file, image, symbols);
    }
    if (!found) {
        error_set(err, "this JDK's libjvm.so is stripped of its symbols");
        error_advise(err, "use a JDK build that keeps them, as most do");
    }
    return found;
}
