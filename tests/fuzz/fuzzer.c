/* libFuzzer's way into the target that FUZZ_TARGET names. `./dev fuzz` runs it. */
#include "fuzz/support/targets.h"
#include "support/testing.h"

static fuzz_function *chosen;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name != NULL && fuzz_target_at(i) != NULL; i++) {
        if (strcmp(fuzz_target_at(i)->name, name) == 0) {
            chosen = fuzz_target_at(i)->run;
            return 0;
        }
    }
    fputs("FUZZ_TARGET names no target\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    chosen(bytes, length);
    return 0;
}
