#include "source/sources.h"

#include "base/memory.h"
#include "source/gclog/gclog.h"
#include "source/hsperf/counter_file.h"
#include "source/hsperf/interpreter.h"
#include "source/proc/proc.h"

const struct source_entry source_entries[] = {
    {.ops = &proc_source},        {.ops = &proc_threads_source},
    {.ops = &throttle_source},    {.ops = &counter_file_source, .identifies = true},
    {.ops = &interpreter_source},
    {.ops = &gclog_source},
};

const size_t source_count = COUNT_OF(source_entries);
