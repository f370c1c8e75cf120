#include "support/capabilities.h"

#include "support/frames.h"
#include "support/jvm.h"

enum feature { LIVE_HEAP, THREAD_ALLOCATION, REGION_MAP, EXACT_PAUSES, WAITS, SITES, FEATURES };
enum { FIRST_FEATURE_CELL = 3, LEAST_FRAMES = 12 };

static const struct {
    const char *name; /* as the README's cells have it */
    uint32_t requests;
} levels[] = {
    {"--no-memory", 0},
    {"yes", REQUEST_READ_MEMORY},
    {"`--attach`", REQUEST_READ_MEMORY | REQUEST_ATTACH},
    {"`--agent`", REQUEST_READ_MEMORY | REQUEST_ATTACH | REQUEST_AGENT},
};

static unsigned features_in(const struct frame *frame)
{
    const struct table *sites = frame_table(frame, "sites");
    bool has_exact_pause = false;
    for (size_t i = 0; i < frame->event_count; i++) {
        has_exact_pause |= frame->events[i].kind == EVENT_PAUSE && frame->events[i].exact;
    }
    const bool has[FEATURES] = {
        [LIVE_HEAP] = metric_quality(frame, "heap.used") > QUALITY_STALE,
        [THREAD_ALLOCATION] = cell_number(frame, "threads", "worker", "alloc_total") > 0,
        [REGION_MAP] = frame_table(frame, "regions") != NULL,
        [EXACT_PAUSES] = has_exact_pause,
        [WAITS] = frame_number(frame, "pacing.time") >= 0 || frame_number(frame, "stall.time") >= 0,
        [SITES] = sites != NULL && sites->row_count > 0,
    };
    unsigned found = 0;
    for (size_t i = 0; i < FEATURES; i++) {
        found |= (unsigned)has[i] << i;
    }
    return found;
}

/* A cell such as " Serial, Parallel " or " 11, 17, 21 ". */
static bool cell_lists(const char *cell, const char *word)
{
    return strstr(cell, textf(" %s,", word)) != NULL || strstr(cell, textf(" %s ", word)) != NULL;
}

static void find_row(const char *page, const struct jvm_setup *setup, char **cells, size_t count)
{
    char *lines = strstr(read_file(textf(SOURCE_ROOT "/%s", page), NULL), "| Collector ");
    for (char *line = NULL; (line = strsep(&lines, "\n")) != NULL && line[0] == '|';) {
        for (size_t i = 0; i < count; i++) {
            cells[i] = strsep(&line, "|");
            require(cells[i] != NULL);
        }
        if (cell_lists(cells[1], setup->collector) &&
            (cell_lists(cells[2], textf("%d", setup->jdk)) || cell_lists(cells[2], "all"))) {
            return;
        }
    }
    fail_with("%s has no row for %s", page, setup->label);
}

static void check_level(const struct jvm_setup *setup, pid_t pid, size_t level, unsigned promised)
{
    struct sampler *sampler = watch(pid, levels[level].requests);
    const struct frame *frame = watch_next(sampler);
    const double pauses = frame_number(frame, "gc.pause.count");
    const double deadline = clock_monotonic() + DEADLINE / 2;
    unsigned seen = 0;
    for (int frames = 0; clock_monotonic() < deadline; frames++) {
        seen |= features_in(frame);
        const bool collected = frame_number(frame, "gc.pause.count") > pauses ||
                               text_equals(setup->collector, "Epsilon");
        if ((seen & promised) == promised && collected && frames >= LEAST_FRAMES) {
            break;
        }
        frame = watch_next(sampler);
    }
    watch_end(sampler);
    if (seen != promised) {
        fail_with("with %s, the features are %#o, and the README promises %#o", levels[level].name,
                  seen, promised);
    }
}

void test_the_readme_tells_the_truth(void **state)
{
    const struct jvm_setup *setup = *state;
    char *cells[FIRST_FEATURE_CELL + FEATURES];
    find_row("docs/sources.md", setup, cells, FIRST_FEATURE_CELL + 1);
    unsigned promised = (unsigned)cell_lists(cells[FIRST_FEATURE_CELL], "live") << LIVE_HEAP;
    find_row("README.md", setup, cells, COUNT_OF(cells));
    struct child *jvm =
        jvm_start_setup(setup, text_equals(setup->collector, "Epsilon")
                                   ? "-Xmx1g KnownRate seconds=0 retain=1 worker:4:1024"
                                   : "-Xms48m -Xmx48m KnownRate seconds=0 retain=1 worker:40:1024");
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        for (size_t i = 0; i < FEATURES; i++) {
            promised |= (unsigned)cell_lists(cells[FIRST_FEATURE_CELL + i], levels[level].name)
                        << i;
        }
        check_level(setup, jvm->pid, level, promised);
    }
    child_stop(jvm);
}
