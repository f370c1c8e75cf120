#include "source/jvm/vm/zgc.h"

#include <stdio.h>

/* A young generation proves it. Without symbols the names must do, and the flag if it exists. */
bool zgc_is_generational(const struct vm *vm)
{
    const uint64_t young = vm_symbol(vm, "ZGeneration::_young").address;
    if (young != 0) {
        return reader_pointer(vm_reader(vm), young) != 0;
    }
    const bool is_built = vm_offset(vm, "ZGlobalsForVMStructs::_ZPointerLoadShift") >= 0 ||
                          vm_constant(vm, "ZPageType::large", -1) >= 0;
    return is_built && vm_flag(vm, "ZGenerational") != 0;
}

const char *zgc_names(const struct vm *vm, const char *names, char spelled[ZGC_NAMES_SIZE])
{
    snprintf(spelled, ZGC_NAMES_SIZE, "%s", names);
    if (!zgc_is_generational(vm) && vm_type_size(vm, "XCollectedHeap") > 0) {
        for (char *at = spelled; *at != '\0'; at++) {
            *at = *at == 'Z' ? 'X' : *at;
        }
    }
    return spelled;
}

int64_t zgc_offset(const struct vm *vm, const char *names)
{
    char spelled[ZGC_NAMES_SIZE];
    return vm_offset(vm, zgc_names(vm, names, spelled));
}

int64_t zgc_constant(const struct vm *vm, const char *names)
{
    char spelled[ZGC_NAMES_SIZE];
    return vm_constant(vm, zgc_names(vm, names, spelled), 0);
}

uint64_t zgc_globals(const struct vm *vm)
{
    char spelled[ZGC_NAMES_SIZE];
    return reader_pointer(
        vm_reader(vm), vm_static(vm, zgc_names(vm, "ZGlobalsForVMStructs::_instance_p", spelled)));
}
