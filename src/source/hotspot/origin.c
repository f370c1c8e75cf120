#include "source/hotspot/origin.h"

#include "source/hotspot/vm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How far its time namespace sets the monotonic clock ahead. A kernel without them has no file. */
static double monotonic_offset(const struct process *process)
{
    static const char key[] = "monotonic";
    struct buffer text = {0};
    const char *line =
        process_read(process, "timens_offsets", &text) ? strstr(buffer_text(&text), key) : NULL;
    char *rest = NULL;
    double offset = line != NULL ? strtod(line + strlen(key), &rest) : 0;
    offset += line != NULL ? strtod(rest, NULL) / 1e9 : 0;
    buffer_free(&text);
    return offset;
}

double origin_read(const struct process *process, struct library_cache *cache)
{
    struct error ignored;
    struct process self;
    struct vm *vm = vm_open(process, &ignored);
    double origin = NAN;
    if (vm != NULL && process_open(&self, getpid(), &ignored)) {
        vm_load_details(vm, cache);
        origin =
            reader_number(vm_reader(vm), vm_static(vm, "initial_time_count"), WORD_SIZE) / 1e9 -
            monotonic_offset(process) + monotonic_offset(&self);
        process_close(&self);
    }
    vm_close(vm);
    return origin;
}
