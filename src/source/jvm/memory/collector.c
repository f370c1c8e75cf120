#include "source/jvm/memory/collector.h"

#include "base/memory.h"
#include "source/jvm/vm/zgc.h"

static bool always(const struct vm *vm)
{
    (void)vm;
    return true;
}

static bool never(const struct vm *vm)
{
    return !always(vm);
}

static const struct collector collectors[] = {
    {"G1", "UseG1GC", always, &g1_reader, &g1_phase_reader},
    {"Shenandoah", "UseShenandoahGC", shenandoah_is_generational, &shenandoah_reader,
     &shenandoah_phase_reader},
    {"ZGC", "UseZGC", zgc_is_generational, &zgc_reader, &zgc_phase_reader},
    {"Parallel", "UseParallelGC", always, &contiguous_reader, NULL},
    {"CMS", "UseConcMarkSweepGC", always, NULL, &cms_phase_reader},
    {"Epsilon", "UseEpsilonGC", never, &contiguous_reader, NULL},
    {"Serial", "UseSerialGC", always, &contiguous_reader, NULL},
};

const struct collector *collector_of(const struct vm *vm)
{
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        if (vm_flag(vm, collectors[i].flag) == 1) {
            return &collectors[i];
        }
    }
    /* JDK 8 falls back on Serial without setting its flag. */
    const bool by_default = vm_flag(vm, "UseSerialGC") == 0 && vm_flag(vm, "UseParNewGC") >= 0;
    return by_default ? &collectors[COUNT_OF(collectors) - 1] : NULL;
}
