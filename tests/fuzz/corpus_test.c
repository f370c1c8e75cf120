/* Runs each fuzz target on the inputs that were kept for it. */
#include "fuzz/support/targets.h"
#include "support/child.h"
#include "support/testing.h"

enum { TAR_BLOCK = 512, TAR_SIZE_AT = 124 };

static void test_corpus(void **state)
{
    const struct fuzz_target *target = *state;
    need_program("xz");
    const char *path = scratch_path("corpus.tar");
    const struct outcome unpacked = run_shell(
        textf("xz -dc '" SOURCE_ROOT "/tests/fuzz/corpus/%s.tar.xz' >%s", target->name, path));
    assert_int_equal(unpacked.status, 0);
    size_t length = 0;
    const char *archive = read_file(path, &length);
    size_t inputs = 0;
    for (size_t at = 0; at < length && archive[at] != '\0'; inputs++) {
        const size_t size = strtoul(archive + at + TAR_SIZE_AT, NULL, 8);
        /* A block of its own, so that a read past its end is caught. */
        uint8_t *input = memcpy(memory_alloc(size, 1), archive + at + TAR_BLOCK, size);
        target->run(input, size);
        free(input);
        at += TAR_BLOCK + (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
    }
    require(inputs > 0);
}

int main(void)
{
    testing_begin();
    int failures = 0;
    for (size_t i = 0; fuzz_target_at(i) != NULL; i++) {
        const struct CMUnitTest test[] = {{.name = fuzz_target_at(i)->name,
                                           .test_func = test_corpus,
                                           .initial_state = (void *)fuzz_target_at(i)}};
        failures += cmocka_run_group_tests(test, NULL, NULL);
    }
    return failures != 0;
}
