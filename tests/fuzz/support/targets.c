#include "fuzz/support/targets.h"

#include "base/memory.h"

static const struct fuzz_target targets[] = {
    {"agent", fuzz_agent},
    {"areas", fuzz_areas},
    {"config", fuzz_config},
    {"counters", fuzz_counters},
    {"expression", fuzz_expression},
    {"frames", fuzz_frames},
    {"gclog", fuzz_gclog},
    {"hotspot", fuzz_hotspot},
    {"input", fuzz_input},
    {"jdk8", fuzz_jdk8},
    {"mmv", fuzz_mmv},
    {"native", fuzz_native},
    {"objects", fuzz_objects},
    {"proc", fuzz_proc},
    {"recording", fuzz_recording},
    {"rings", fuzz_rings},
    {"stacks", fuzz_stacks},
    {"symbols", fuzz_symbols},
    {"view", fuzz_view},
};

const struct fuzz_target *fuzz_target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}
