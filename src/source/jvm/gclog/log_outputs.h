/* Which log files a JVM writes, and what goes into them, by its options. */
#pragma once

#include "base/string_view.h"

#include <limits.h>

/* What a log can hold. */
enum log_topic {
    TOPIC_GC = 1 << 0,     /* pauses, phases and stalls, but for the next */
    TOPIC_PHASES = 1 << 1, /* ZGC's pauses and phases */
    TOPIC_PACING = 1 << 2,
    TOPIC_SAFEPOINTS = 1 << 3,
    TOPIC_MARKING = 1 << 4, /* G1's phases */
};

enum { LOG_TOPIC_COUNT = 5, LOG_MAX_OUTPUTS = 8, LOG_DEFAULT_FILE_COUNT = 5 };

#define CURRENT_ENDING ".current"

struct log_output {
    char path[PATH_MAX]; /* as given, so it may be relative and hold %p or %t */
    unsigned topics;
    int file_count;      /* archives that rotation keeps */
    bool marks_current;  /* as JDK 8 does: the file that is written is PATH.N.current */
    bool has_host_clock; /* its nanoseconds are the monotonic clock's, and not the uptime */
    bool is_new;         /* heaptop has just switched it on */
};

struct log_outputs {
    struct log_output items[LOG_MAX_OUTPUTS];
    size_t count;
};

/* `arguments` are as in jvm_options.h. Standard output and standard error are left out. */
void log_outputs_parse(const char *arguments, struct log_outputs *outputs);
