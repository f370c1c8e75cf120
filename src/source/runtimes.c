#include "source/runtimes.h"

#include "base/memory.h"
#include "source/jvm/agent/agent.h"
#include "source/jvm/areas/jvm_areas.h"
#include "source/jvm/attach/attach.h"
#include "source/jvm/counters/counter_file.h"
#include "source/jvm/counters/interpreter.h"
#include "source/jvm/event_log/event_log.h"
#include "source/jvm/gclog/gclog.h"
#include "source/jvm/memory/hotspot.h"
#include "source/jvm/nmt/nmt.h"
#include "source/jvm/objects/direct_buffers.h"
#include "source/jvm/pacing/pacing_waits.h"
#include "source/linux/linux.h"
#include "source/mmv/mmv.h"
#include "source/published/published.h"

const struct source_entry source_entries[] = {
    {.ops = &proc_source},
    {.ops = &proc_threads_source},
    {.ops = &throttle_source},
    {.ops = &counter_file_source, .identifies = true},
    {.ops = &hotspot_counters_source, .jvm_only = true, .identifies = true},
    {.ops = &mmv_source, .identifies = true},
    {.ops = &interpreter_source},
    {.ops = &published_source},
    {.ops = &hotspot_source, .jvm_only = true, .announces = true, .identifies = true},
    {.ops = &rings_source, .jvm_only = true},
    {.ops = &pacing_source, .jvm_only = true},
    {.ops = &count_pacing_source, .jvm_only = true, .announces = true},
    {.ops = &pressure_source},
    {.ops = &landmarks_source, .jvm_only = true},
    {.ops = &resident_source},
    {.ops = &direct_buffers_source, .jvm_only = true},
    {.ops = &nmt_source, .jvm_only = true},
    {.ops = &gclog_source, .jvm_only = true},
    {.ops = &attach_source, .announces = true},
    {.ops = &nmt_attach_source, .jvm_only = true},
    {.ops = &nmt_detail_source, .jvm_only = true, .announces = true},
    {.ops = &agent_source, .jvm_only = true, .announces = true},
    {.ops = &barriers_source, .jvm_only = true, .announces = true},
};

const size_t source_count = COUNT_OF(source_entries);
