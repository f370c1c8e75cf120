#include "source/jvm/memory/origin.h"

#include "source/jvm/counters/uptime.h"
#include "source/jvm/vm/vm.h"

#include <math.h>

double origin_read(const struct process *process, struct library_cache *cache)
{
    struct error ignored;
    struct vm *vm = vm_open(process, &ignored);
    double origin = NAN;
    if (vm != NULL) {
        vm_load_details(vm, cache);
        origin =
            reader_number(vm_reader(vm), vm_static(vm, "initial_time_count"), WORD_SIZE) / 1e9 -
            monotonic_lead(process);
    }
    vm_close(vm);
    return origin;
}
