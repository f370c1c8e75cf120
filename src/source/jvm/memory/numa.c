#include "source/jvm/memory/numa.h"

/*
 * No table exports the list of nodes, which is among the first fields that follow a plain space's.
 * Each node has its id and then its space. The proof is that those spaces cover eden exactly.
 */
enum { NODE_SPACE = WORD_SIZE, FIELDS_SEARCHED = 4, ATTEMPTS = 3 };

static uint64_t bottom_of(const struct vm *vm, uint64_t space)
{
    return vm_follow(vm, space, "MutableSpace::_bottom ImmutableSpace::_bottom");
}

static uint64_t end_of(const struct vm *vm, uint64_t space)
{
    return vm_follow(vm, space, "MutableSpace::_end ImmutableSpace::_end");
}

static size_t parts_in_list(const struct vm *vm, uint64_t eden, uint64_t list, uint64_t *parts)
{
    const struct reader *reader = vm_reader(vm);
    const double length =
        vm_number(vm, list, "GrowableArrayBase::_len GenericGrowableArray::_len", sizeof(int32_t));
    const uint64_t nodes = vm_follow(vm, list, "GrowableArray<int>::_data");
    const size_t count = length <= MAX_NUMA_NODES ? (size_t)length : 0;
    uint64_t covered = bottom_of(vm, eden);
    for (size_t i = 0; i < count; i++) {
        const uint64_t node = reader_pointer(reader, nodes + i * WORD_SIZE);
        parts[i] = reader_pointer(reader, vm_at(node, NODE_SPACE));
        if (bottom_of(vm, parts[i]) != covered) {
            return 0;
        }
        covered = end_of(vm, parts[i]);
    }
    return covered != 0 && covered == end_of(vm, eden) ? count : 0;
}

size_t numa_find_parts(const struct vm *vm, uint64_t eden, uint64_t parts[MAX_NUMA_NODES])
{
    const uint64_t fields = eden + vm_type_size(vm, "MutableSpace");
    size_t count = 0;
    /* A collection that moves the bounds meanwhile spoils one attempt. */
    for (size_t i = 0; i < ATTEMPTS * FIELDS_SEARCHED && count == 0; i++) {
        const uint64_t list =
            reader_pointer(vm_reader(vm), fields + i % FIELDS_SEARCHED * WORD_SIZE);
        count = parts_in_list(vm, eden, list, parts);
    }
    return count;
}
