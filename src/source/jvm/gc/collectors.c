#include "source/jvm/gc/collectors.h"

#include "base/memory.h"

const struct collector_traits *collectors_find(const char *name)
{
    static const struct collector_traits table[] = {
        {.name = "", .full_is_routine = true},
        {.name = "CMS", .has_free_lists = true},
        {.name = "Serial", .full_is_routine = true},
        {.name = "Parallel", .full_is_routine = true},
        {.name = "G1", .evacuates_regions = true},
        {.name = "Shenandoah", .is_concurrent = true, .degenerates = true, .paces = true},
        {.name = "ZGC", .is_concurrent = true, .stalls = true},
    };
    size_t index = name != NULL ? COUNT_OF(table) - 1 : 0;
    while (index > 0 && !text_equals(table[index].name, name)) {
        index--;
    }
    return &table[index];
}

uint32_t collectors_totals(const char *name)
{
    const struct collector_traits *traits = collectors_find(name);
    const uint32_t totals =
        1U << TOTAL_PAUSES | (traits->is_concurrent ? 0 : 1U << TOTAL_YOUNG) |
        (traits->evacuates_regions ? 1U << TOTAL_EVACUATION_FAILURES | 1U << TOTAL_HUMONGOUS : 0) |
        (traits->degenerates ? 1U << TOTAL_DEGENERATED : 0) |
        (traits->stalls ? 1U << TOTAL_STALLS | 1U << TOTAL_RELOCATION_STALLS : 1U << TOTAL_FULL);
    return name != NULL ? totals : 0;
}
