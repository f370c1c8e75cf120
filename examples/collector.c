/*
 * A small region-based collector that paces its threads, and shows it all to heaptop.
 *
 *     collector [SECONDS] &
 *     heaptop collector
 *
 * Each worker keeps a table of objects and replaces them at random. The collector marks by adding
 * up those tables, copies the objects out of mostly dead regions, and frees the regions. When free
 * regions run low, a worker that wants one must wait: that is pacing.
 */
#include <heaptop.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    REGIONS = 256,
    REGION_SIZE = 256 * 1024,
    WORKERS = 3,
    ROOTS = 4096,
    LARGEST_OBJECT = 2048,
    START_COLLECTING = REGIONS / 3, /* free regions */
    START_PACING = REGIONS / 5,
    COLLECTOR_RESERVE = 16,
    MILLISECOND = 1000000,
};

struct region {
    enum heaptop_region_state state;
    bool filling;
    size_t used;
    size_t live;
};

struct object {
    char *bytes;
    size_t size;
};

struct worker {
    const char *name;
    int objects_per_millisecond;
    pthread_mutex_t lock; /* holding it stops the worker */
    struct region *region;
    struct object roots[ROOTS];
};

static char heap[REGIONS][REGION_SIZE];
static struct region regions[REGIONS];
static pthread_mutex_t regions_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int free_regions = REGIONS;
static atomic_bool running = true;
static struct worker workers[WORKERS] = {
    {.name = "steady", .objects_per_millisecond = 10, .lock = PTHREAD_MUTEX_INITIALIZER},
    {.name = "busy", .objects_per_millisecond = 40, .lock = PTHREAD_MUTEX_INITIALIZER},
    {.name = "greedy", .objects_per_millisecond = 200, .lock = PTHREAD_MUTEX_INITIALIZER},
};

static heaptop_counter allocated, paced_time, paced_count;
static heaptop_gauge heap_used, heap_live;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static void nap(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * MILLISECOND}, NULL);
}

/* The caller holds regions_lock. */
static void set_state(struct region *region, enum heaptop_region_state state)
{
    free_regions += (state == HEAPTOP_FREE) - (region->state == HEAPTOP_FREE);
    region->state = state;
    if (state == HEAPTOP_FREE) {
        region->used = region->live = 0;
    }
    heaptop_region((size_t)(region - regions), state, region->used, region->live);
    heaptop_set(heap_used, (int64_t)(REGIONS - free_regions) * REGION_SIZE);
}

/* Retires the full region and takes a free one, if more than `reserve` are left. */
static struct region *next_region(struct region *full, enum heaptop_region_state state, int reserve)
{
    pthread_mutex_lock(&regions_lock);
    if (full != NULL) {
        full->filling = false;
        full->live = full->used;
        set_state(full, full->state);
    }
    struct region *region = NULL;
    for (size_t i = 0; i < REGIONS && region == NULL && free_regions > reserve; i++) {
        if (regions[i].state == HEAPTOP_FREE) {
            region = &regions[i];
            region->filling = true;
            set_state(region, state);
        }
    }
    pthread_mutex_unlock(&regions_lock);
    return region;
}

static char *allocate(struct region **region, size_t size, enum heaptop_region_state state,
                      int reserve)
{
    if (*region == NULL || (*region)->used + size > REGION_SIZE) {
        *region = next_region(*region, state, reserve);
    }
    if (*region == NULL) {
        return NULL;
    }
    (*region)->used += size;
    return heap[*region - regions] + (*region)->used - size;
}

static struct region *region_of(const struct object *object)
{
    return &regions[(object->bytes - heap[0]) / REGION_SIZE];
}

/* The scarcer the regions and the more it allocates, the longer a worker waits. */
static void pace(const struct worker *worker)
{
    const int shortage = START_PACING - free_regions;
    const int delay = shortage * worker->objects_per_millisecond / 200;
    if (delay > 0) {
        const int64_t start = now();
        nap(delay);
        heaptop_add(paced_time, now() - start);
        heaptop_add(paced_count, 1);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    heaptop_name_thread(worker->name);
    for (unsigned seed = 1; running; nap(1)) {
        pthread_mutex_lock(&worker->lock);
        for (int i = 0; i < worker->objects_per_millisecond; i++) {
            const size_t size = 16 + (size_t)rand_r(&seed) % LARGEST_OBJECT;
            char *bytes = allocate(&worker->region, size, HEAPTOP_EDEN, COLLECTOR_RESERVE);
            if (bytes != NULL) {
                memset(bytes, i, size);
                worker->roots[rand_r(&seed) % ROOTS] = (struct object){bytes, size};
                heaptop_add(allocated, (int64_t)size);
            }
        }
        pthread_mutex_unlock(&worker->lock);
        pace(worker);
    }
    return NULL;
}

/* With the world stopped: counts live bytes, and picks the regions that are mostly dead. */
static void mark(void)
{
    size_t live[REGIONS] = {0};
    int64_t total = 0;
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        pthread_mutex_lock(&worker->lock);
        for (const struct object *root = worker->roots; root < worker->roots + ROOTS; root++) {
            if (root->bytes != NULL) {
                live[region_of(root) - regions] += root->size;
                total += (int64_t)root->size;
            }
        }
    }
    pthread_mutex_lock(&regions_lock);
    for (size_t i = 0; i < REGIONS; i++) {
        if (regions[i].state != HEAPTOP_FREE && !regions[i].filling) {
            regions[i].live = live[i];
            set_state(&regions[i], live[i] < REGION_SIZE / 2 ? HEAPTOP_CSET : regions[i].state);
        }
    }
    pthread_mutex_unlock(&regions_lock);
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        pthread_mutex_unlock(&worker->lock);
    }
    heaptop_set(heap_live, total);
}

/* A few objects at a time, while the worker runs on. One that finds no room pins its region. */
static void evacuate(struct worker *worker, struct region **to)
{
    enum { BATCH = 64 };
    for (struct object *root = worker->roots; root < worker->roots + ROOTS; nap(1)) {
        pthread_mutex_lock(&worker->lock);
        for (const struct object *end = root + BATCH; root < end; root++) {
            if (root->bytes == NULL || region_of(root)->state != HEAPTOP_CSET) {
                continue;
            }
            char *copy = allocate(to, root->size, HEAPTOP_OLD, 0);
            if (copy != NULL) {
                root->bytes = memcpy(copy, root->bytes, root->size);
            } else {
                pthread_mutex_lock(&regions_lock);
                set_state(region_of(root), HEAPTOP_PINNED);
                pthread_mutex_unlock(&regions_lock);
            }
        }
        pthread_mutex_unlock(&worker->lock);
    }
}

static void collect(int64_t cycle, struct region **to)
{
    heaptop_pause("mark", cycle);
    mark();
    heaptop_phase("evacuate", cycle);
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        evacuate(worker, to);
    }
    heaptop_phase("cleanup", cycle);
    pthread_mutex_lock(&regions_lock);
    for (struct region *region = regions; region < regions + REGIONS; region++) {
        if (region->state == HEAPTOP_CSET) {
            set_state(region, HEAPTOP_FREE);
        }
    }
    pthread_mutex_unlock(&regions_lock);
    heaptop_idle();
}

static void publish(void)
{
    heaptop_set_text(heaptop_text_new("gc.collector"), "Example");
    heaptop_set(heaptop_gauge_new("heap.max", HEAPTOP_BYTES), sizeof heap);
    heaptop_set(heaptop_gauge_new("heap.committed", HEAPTOP_BYTES), sizeof heap);
    heap_used = heaptop_gauge_new("heap.used", HEAPTOP_BYTES);
    heap_live = heaptop_gauge_new("heap.live", HEAPTOP_BYTES);
    allocated = heaptop_counter_new("alloc.total", HEAPTOP_BYTES);
    paced_time = heaptop_counter_new("pacing.time", HEAPTOP_NANOSECONDS);
    paced_count = heaptop_counter_new("pacing.count", HEAPTOP_COUNT);
    heaptop_regions(REGIONS, REGION_SIZE);
    heaptop_idle();
    const int failure = heaptop_start("collector");
    if (failure != 0) {
        fprintf(stderr, "collector: heaptop will not see me: %s\n", strerror(failure));
    }
}

int main(int argc, char **argv)
{
    const long seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 60;
    publish();
    pthread_t threads[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) {
        pthread_create(&threads[i], NULL, work, &workers[i]);
    }
    puts("READY");
    fflush(stdout);

    struct region *to = NULL;
    int64_t cycles = 0;
    for (const int64_t end = now() + seconds * 1000 * MILLISECOND; now() < end; nap(5)) {
        if (free_regions < START_COLLECTING) {
            collect(cycles++, &to);
        }
    }
    running = false;
    for (size_t i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
    }
    printf("%lld cycles\n", (long long)cycles);
    return 0;
}
