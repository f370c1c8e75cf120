#include "source/jvm/memory/pacing.h"

#include "source/jvm/vm/code.h"

#include <math.h>

/* No table describes an evacuation buffer (a PLAB), so each one read must have this shape. */
enum {
    BUFFER_WORDS = 0x20,
    BUFFER_BOTTOM = 0x28,
    BUFFER_TOP = 0x30,
    BUFFER_HARD_END = 0x40,
    BUFFER_ALLOCATED = 0x48,
    BUFFER_WASTED = 0x50,
    BUFFER_UNDO_WASTED = 0x58,
};

/* The pointer to it lies a few words before the paced time. */
enum { NEAREST_BUFFER = 2 * WORD_SIZE, FARTHEST_BUFFER = 3 * WORD_SIZE };

/* The pacer starts with its heap, the time of its last report, and an object with a vtable. */
enum { PACER_REPORTED = WORD_SIZE, PACER_HISTORY = 2 * WORD_SIZE, LARGEST_HEAP_OBJECT = 1 << 14 };

/* Less than any JVM takes to make its pacer; more than any pointer, read as a double. */
#define EARLIEST_PACER 1e-6
/* The counters give the end of start-up in whole milliseconds. */
#define START_UP_SLACK 0.002

static double read_double(const struct reader *reader, uint64_t address)
{
    double value = NAN;
    return reader_read(reader, address, &value, sizeof value) ? value : (double)NAN;
}

/* No table exports the heap's pointer to its pacer. 0 unless exactly one field fits. */
static uint64_t find_pacer(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    const size_t size = vm_type_size(vm, "ShenandoahHeap");
    uint64_t found = 0;
    for (size_t offset = 0; offset < size && offset < LARGEST_HEAP_OBJECT; offset += WORD_SIZE) {
        const uint64_t pacer = reader_pointer(reader, vm_heap(vm) + offset);
        if (reader_pointer(reader, pacer) == vm_heap(vm) &&
            read_double(reader, pacer + PACER_REPORTED) >= EARLIEST_PACER &&
            vm_in_library(vm,
                          reader_pointer(reader, reader_pointer(reader, pacer + PACER_HISTORY)))) {
            if (found != 0) {
                return 0;
            }
            found = pacer;
        }
    }
    return found;
}

static void explain_absence(struct pacing_layout *layout, const struct vm *vm)
{
    const double flag = vm_flag(vm, "ShenandoahPacing");
    struct error why;
    if (!layout->applies) {
        error_set(&why, "only Shenandoah paces threads");
    } else if (isnan(flag)) {
        error_set(&why, "this JDK's Shenandoah has no pacer");
    } else if (flag == 0) {
        error_set(&why, "pacing is off (-XX:-ShenandoahPacing)");
    } else {
        error_set(&why, "the pacer's machine code was not recognised in this libjvm.so");
        error_advise(&why, "-Xlog:gc+stats:file=gc.log gives it once a cycle");
    }
    text_copy(layout->absent, sizeof layout->absent, error_line(&why).text);
}

void pacing_layout_open(struct pacing_layout *layout, const struct vm *vm)
{
    *layout = (struct pacing_layout){
        .time_offset = VM_NO_OFFSET,
        .buffer_offset = VM_NO_OFFSET,
        .applies = vm_flag(vm, "UseShenandoahGC") == 1,
        .heap = vm_heap_range(vm),
    };
    const double flag = vm_flag(vm, "ShenandoahPacing");
    if (layout->applies && !isnan(flag)) {
        layout->time_offset = code_paced_time_offset(vm);
    }
    layout->paces = layout->time_offset >= 0 && flag == 1;
    layout->reset_address = layout->paces ? vm_at(find_pacer(vm), PACER_REPORTED) : 0;
    explain_absence(layout, vm);
}

void pacing_find_buffer(struct pacing_layout *layout, const struct reader *reader, uint64_t thread)
{
    for (int64_t back = NEAREST_BUFFER; back <= FARTHEST_BUFFER; back += WORD_SIZE) {
        const int64_t offset = layout->time_offset - back;
        uint8_t buffer[EVACUATION_BUFFER_SIZE];
        if (reader_read(reader, reader_pointer(reader, vm_at(thread, offset)), buffer,
                        sizeof buffer) &&
            !isnan(pacing_evacuated_bytes(layout, cursor_over(buffer, sizeof buffer)))) {
            layout->buffer_offset = offset;
            return;
        }
    }
}

double pacing_evacuated_bytes(const struct pacing_layout *layout, struct cursor buffer)
{
    const uint64_t words = cursor_field(&buffer, BUFFER_WORDS, WORD_SIZE);
    const uint64_t bottom = cursor_field(&buffer, BUFFER_BOTTOM, WORD_SIZE);
    const uint64_t top = cursor_field(&buffer, BUFFER_TOP, WORD_SIZE);
    const uint64_t end = cursor_field(&buffer, BUFFER_HARD_END, WORD_SIZE);
    const double taken = (double)cursor_field(&buffer, BUFFER_ALLOCATED, WORD_SIZE);
    const double wasted = (double)cursor_field(&buffer, BUFFER_WASTED, WORD_SIZE) +
                          (double)cursor_field(&buffer, BUFFER_UNDO_WASTED, WORD_SIZE);
    const bool in_heap = bottom >= layout->heap.address && bottom <= top && top <= end &&
                         end - layout->heap.address <= layout->heap.length;
    const bool unused = (bottom | top | end) == 0 && taken == 0;
    if (buffer.failed || words == 0 || words > layout->heap.length / WORD_SIZE ||
        !(in_heap || unused)) {
        return NAN;
    }
    const double bytes = (taken - wasted) * WORD_SIZE - (double)(end - top);
    return bytes >= 0 ? bytes : (double)NAN;
}

bool paced_time_update(struct paced_time *time, double value)
{
    const bool reset = value < time->seen;
    time->total += reset ? value : value - time->seen;
    time->seen = value;
    return reset;
}

bool pacing_was_reset(const struct pacing_layout *layout, const struct reader *reader,
                      const struct frame *upstream)
{
    const double start_up = (scalars_number(&upstream->counters, "sun.rt.vmInitDoneTime") -
                             scalars_number(&upstream->counters, "sun.rt.createVmBeginTime")) /
                            1e3;
    return layout->paces &&
           !(read_double(reader, layout->reset_address) <= start_up + START_UP_SLACK);
}
