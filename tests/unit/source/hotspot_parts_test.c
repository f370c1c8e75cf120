/* The pieces of the memory source that need no JVM. */
#include "process/refusal.h"
#include "source/jvm/memory/gather.h"
#include "source/jvm/memory/heap.h"
#include "source/jvm/memory/pacing.h"
#include "source/jvm/memory/phase_reader.h"
#include "source/jvm/memory/thread_names.h"
#include "source/jvm/vm/code.h"
#include "source/jvm/vm/elf_symbols.h"
#include "source/jvm/vm/forwarding.h"
#include "support/child.h"
#include "support/testing.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

static void test_a_fault_spares_the_rest_of_a_batch(void **state)
{
    need_memory_reads();
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 7, page);
    mprotect(pages + page, page, PROT_NONE);
    const uint64_t addresses[] = {(uintptr_t)pages, (uintptr_t)pages + page - 1, 0, UINT64_MAX};
    const struct reader reader = reader_of_process(getpid());
    struct batch batch = {0};
    for (size_t i = 0; i < 3000; i++) {
        batch_add(&batch, addresses[i < 1500 ? 0 : i % 4], 2);
    }
    batch_run(&batch, &reader);
    for (size_t i = 0; i < 3000; i++) {
        assert_int_equal(batch_word(&batch, i), i < 1500 || i % 4 == 0 ? 0x0707 : 0);
    }
    assert_absent(batch_number(&batch, 2999));
    batch_free(&batch);
    munmap(pages, 2 * page);
}

static void count_visit(void *context, size_t index, struct cursor structure)
{
    assert_int_equal(cursor_u64(&structure), index);
    ++*(size_t *)context;
}

static void test_gathered_structures_reach_their_owners(void **state)
{
    need_memory_reads();
    enum { WORDS = 1 << 17, PICKED = 500 };
    uint64_t *words = memory_alloc(WORDS, sizeof *words);
    const struct reader reader = reader_of_process(getpid());
    struct gather gather = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < PICKED; i++) {
        const size_t index = random_below(&seed, WORDS);
        words[index] = index;
        gather_add(&gather, (uintptr_t)&words[index], index);
    }
    size_t visits = 0;
    gather_run(&gather, &reader, WORD_SIZE,
               &(struct gather_visitor){.visit = count_visit, .context = &visits});
    assert_int_equal(visits, PICKED);
    gather_free(&gather);
    free(words);
}

static void test_demangling(void **state)
{
    static const char *const cases[][2] = {
        {"_ZN6Events9_messagesE", "Events::_messages"},
        {"_ZNK14ShenandoahHeap8gc_stateEv", "ShenandoahHeap::gc_state"},
        {"_ZTV13VM_ThreadDump", "vtable:VM_ThreadDump"},
        {"_ZL8_next_id", "_next_id"},
        {"ZGlobalPhase", "ZGlobalPhase"},
        {"_ZN5ArrayIiE4sizeEv", NULL},
        {"_ZN6Events9_mess", NULL},
        {"_ZN99999999999999999999999aE", NULL},
        {"_Z", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char name[VM_NAME_SIZE];
        assert_int_equal(symbol_demangle(cases[i][0], name), cases[i][1] != NULL);
        require(cases[i][1] == NULL || strcmp(name, cases[i][1]) == 0);
    }
}

static bool has_symbols(const char *path)
{
    struct name_map symbols = {0};
    const int fd = open(path, O_RDONLY);
    const bool read = symbols_read(fd, &symbols);
    assert_int_equal(symbols.names.count, 0);
    close(fd);
    return read;
}

static void test_files_without_the_wanted_symbols(void **state)
{
    assert_true(has_symbols(BUILD_ROOT "/heaptop"));
    assert_false(has_symbols(scratch_text("text.so", "no library")));
    const char *cut = scratch_path("cut.so");
    run_shell(textf("head -c 100000 '%s' > '%s'", BUILD_ROOT "/heaptop", cut));
    assert_false(has_symbols(cut));
}

static void test_machine_code(void **state)
{
    const struct code_patterns *x86 = &code_patterns_x86_64;
    assert_int_equal(x86->first_field(BYTES("\x0F\xB6\x87\xF1\x02\0\0\xC3")), 0x2F1);
    assert_int_equal(x86->first_field(BYTES("\xF3\x0F\x1E\xFA\x55\x48\x89\xE5\x8B\x47\x10")), 0x10);
    assert_int_equal(x86->first_field(BYTES("\x8B\x46\x10")), VM_NO_OFFSET);
    assert_int_equal(x86->first_field(BYTES("\x8B\x87\xF1")), VM_NO_OFFSET);
    assert_int_equal(x86->updated_field(BYTES("\x55\x8B\x83\0\x01\0\0\x8B\x83\xDC\x03\0\0\xFF\xC0"
                                              "\x89\x83\xDC\x03\0\0")),
                     0x3DC);
    int64_t offset = 0;
    assert_int_equal(x86->paced_time_updates(
                         BYTES("\xF2\x41\x0F\x58\x45\x70\xF2\x41\x0F\x11\x45\x70"), 9, &offset),
                     1);
    assert_int_equal(offset, 0x70);
    assert_int_equal(
        x86->paced_time_updates(BYTES("\xF2\x0F\x58\x40\x60\xF2\x0F\x11\x40\x68"), 9, &offset), 0);
    assert_null(code_patterns_for(EM_RISCV));
}

/* As Debian's JDK 17 has them. */
static void test_machine_code_of_arm64(void **state)
{
    const struct code_patterns *arm = code_patterns_for(EM_AARCH64);
    static const uint32_t gc_state[] = {0x910AC400, 0x39410000, 0xD65F03C0};
    static const uint32_t cycles[] = {0xAA1403E0, 0x94123ACC, 0xB943CE60, 0x11000400, 0xB903CE60};
    static const uint32_t pace[] = {0xF8606AE0, 0xFD403001, 0x1E602820, 0xFD003000, 0xA9425BF5};
    assert_int_equal(arm->first_field((const uint8_t *)gc_state, sizeof gc_state), 0x2F1);
    assert_int_equal(arm->first_field((const uint8_t *)gc_state, 6), VM_NO_OFFSET);
    assert_int_equal(arm->first_field((const uint8_t *)cycles, sizeof cycles), VM_NO_OFFSET);
    assert_int_equal(arm->updated_field((const uint8_t *)cycles, sizeof cycles), 972);
    assert_int_equal(arm->updated_field((const uint8_t *)cycles, 16), VM_NO_OFFSET);
    int64_t offset = 0;
    assert_int_equal(
        arm->paced_time_updates((const uint8_t *)pace, sizeof pace, sizeof pace, &offset), 1);
    assert_int_equal(offset, 96);
    assert_int_equal(arm->paced_time_updates((const uint8_t *)pace, 12, 12, &offset), 0);
}

enum { SWITCH_ADDRESS = 0x725990, SWITCH_TABLE = 0xEEBCB0 };

static size_t copy_switch(const struct reader *reader, const struct range *ranges, size_t count,
                          void *into)
{
    static const uint32_t code[] = {0x7100981F, 0x54000089, 0xD0003E20, 0x91328000, 0xD65F03C0,
                                    0xD0003E21, 0x9132C021, 0x38604821, 0x10000060, 0x8B218801,
                                    0xD61F0020, 0xD0003E20, 0x91240000, 0xD65F03C0, 0xD0003E20,
                                    0x9123C000, 0xD65F03C0};
    static const uint8_t table[] = {3, 0, 1};
    const bool is_table = ranges->address >= SWITCH_TABLE;
    struct cursor bytes =
        cursor_slice(is_table ? cursor_over(table, sizeof table) : cursor_over(code, sizeof code),
                     ranges->address - (is_table ? SWITCH_TABLE : SWITCH_ADDRESS), ranges->length);
    if (bytes.failed) {
        return 0;
    }
    memcpy(into, bytes.next, ranges->length);
    return ranges->length;
}

static void test_a_switch_of_arm64(void **state)
{
    const struct reader reader = {.copy = copy_switch};
    const struct code_patterns *arm = code_patterns_for(EM_AARCH64);
    assert_int_equal(arm->switch_result(&reader, SWITCH_ADDRESS, 0), 0xEEB8F0);
    assert_int_equal(arm->switch_result(&reader, SWITCH_ADDRESS, 1), 0xEEB900);
    assert_int_equal(arm->switch_result(&reader, SWITCH_ADDRESS, 2), 0);
    assert_int_equal(arm->switch_result(&reader, SWITCH_ADDRESS, 39), 0);
}

static void test_java_strings(void **state)
{
    char text[THREAD_NAME_SIZE];
    java_string_decode(cursor_over(BYTES("caf\xE9\0!")), false, text, sizeof text);
    assert_string_equal(text, "café?!");
    java_string_decode(cursor_over(BYTES("\x3D\xD8\x00\xDE\x3D\xD8z\0\x00\xDE\x01")), true, text,
                       sizeof text);
    assert_string_equal(text, "😀?z?");
    uint8_t accents[200];
    memset(accents, 0xE9, sizeof accents);
    java_string_decode(cursor_over(accents, sizeof accents), false, text, sizeof text);
    assert_int_equal(strlen(text), THREAD_NAME_SIZE - 2);
}

static void test_paced_time_across_resets(void **state)
{
    struct paced_time time = {0};
    assert_false(paced_time_update(&time, 0.5));
    assert_true(paced_time_update(&time, 0.25));
    assert_false(paced_time_update(&time, 1));
    assert_same(time.total, 1.5);
}

static void test_shenandoah_phase_words(void **state)
{
    assert_string_equal(shenandoah_phase_word("Concurrent Mark Roots "), "mark");
    assert_string_equal(shenandoah_phase_word("Concurrent Update Thread Roots"), "update-refs");
    assert_string_equal(shenandoah_phase_word("Pause Degenerated GC (G)"), "degenerated");
    assert_null(shenandoah_phase_word("Concurrent Uncommit"));
}

static void assert_explained(struct circumstances known, const char *cause, const char *remedy)
{
    struct error err;
    known.pid = 42;
    strcpy(known.user, "kafka");
    assert_false(refusal_explain(&known, &err));
    assert_contains(err.cause, cause);
    assert_contains(err.remedy, remedy);
}

static void test_refusals_name_their_remedy(void **state)
{
    struct circumstances known = {0};
    assert_explained(known, "seccomp", "process_vm_readv");
    known.call_works = true;
    known.yama_scope = 1;
    assert_explained(known, "belongs to user kafka", "sudo heaptop 42");
    known.same_user = true;
    assert_explained(known, "another group", "sudo heaptop 42");
    known.same_group = true;
    assert_explained(known, "not dumpable", "sudo heaptop 42");
    known.maps_readable = true;
    assert_explained(known, "ptrace_scope is 1", "heaptop -- java");
    known.yama_scope = 2;
    assert_explained(known, "ptrace_scope is 2", "sudo heaptop 42");
    known.root = true;
    assert_explained(known, "Yama", "SYS_PTRACE");
    known.maps_readable = false;
    assert_explained(known, "lacks CAP_SYS_PTRACE", "--cap-add");
    known.may_trace = true;
    assert_explained(known, "security module", "SELinux");
    known.yama_scope = 3;
    assert_explained(known, "ptrace_scope is 3", "reboot");
}

static uint64_t coloured(uint64_t address, unsigned remap, uint64_t remembered)
{
#ifdef __x86_64__
    return address << (13 + remap) | UINT64_C(1) << (12 + remap) | remembered << 4;
#else
    return address << 16 | (15 ^ UINT64_C(1) << remap) << 12 | remembered << 4;
#endif
}

static void test_a_place_that_both_generations_have_left(void **state)
{
    enum { YOUNG_PLACE = 0x400000, OLD_PLACE = 0x600000 };
    const uint64_t heap = UINT64_C(1) << 42;
    need_memory_reads();
    /* Each is the page's start, its alignment, and a count of entries before the one there is. */
    const uint64_t young[] = {0, 3, 1, YOUNG_PLACE << 1 | 1};
    const uint64_t old[] = {0, 3, 1, OLD_PLACE << 1 | 1};
    const uint64_t *const tables[] = {young, old};
    const uint64_t good_mask = coloured(0, 0, 0);
    const struct reader reader = reader_of_process(getpid());
    const struct forwarding forwarding = {.reader = &reader,
                                          .generational = true,
                                          .tables = {(uintptr_t)&tables[0], (uintptr_t)&tables[1]},
                                          .good_mask_address = (uintptr_t)&good_mask,
                                          .offset_mask = heap - 1,
                                          .granule_shift = 21,
                                          .alignment_shift = 8,
                                          .entry_count = 16,
                                          .header_size = 24};
    assert_int_equal(forwarding_resolve(&forwarding, coloured(heap, 0, 3)), heap);
    assert_int_equal(forwarding_resolve(&forwarding, coloured(heap, 1, 3)), heap | YOUNG_PLACE);
    assert_int_equal(forwarding_resolve(&forwarding, coloured(heap, 2, 1)), heap | OLD_PLACE);
    assert_int_equal(forwarding_resolve(&forwarding, coloured(heap, 3, 1)), heap | YOUNG_PLACE);
    assert_int_equal(forwarding_resolve(&forwarding, coloured(heap, 3, 3)), heap | OLD_PLACE);
}

static void test_the_colour_tells_a_new_record_from_the_last(void **state)
{
    const uint64_t heap = UINT64_C(1) << 42;
    need_memory_reads();
    const uint64_t young[] = {1 << 20, 0};
    const uint64_t old[] = {0, 1 << 20};
    const struct reader reader = reader_of_process(getpid());
    struct forwarding forwarding = {.reader = &reader,
                                    .generational = true,
                                    .tables = {(uintptr_t)young, (uintptr_t)old},
                                    .offset_mask = heap - 1,
                                    .granule_shift = 21};
    for (unsigned remap = 0; remap < 4; remap++) {
        for (unsigned table = 0; table < 2; table++) {
            assert_int_equal(forwarding_has_flipped(&forwarding, heap + (table << 21),
                                                    coloured(0, 0, 0), coloured(0, remap, 0), 0),
                             remap >> table & 1);
        }
    }
    forwarding.generational = false;
    const uint64_t marked = heap;
    const uint64_t next_marked = 2 * heap;
    const uint64_t remapped = 4 * heap;
    assert_false(forwarding_has_flipped(&forwarding, heap, remapped, remapped, 0));
    assert_false(forwarding_has_flipped(&forwarding, heap, remapped, marked, 1));
    assert_true(forwarding_has_flipped(&forwarding, heap, marked, remapped, 0));
    assert_true(forwarding_has_flipped(&forwarding, heap, marked, next_marked, 1));
    assert_true(forwarding_has_flipped(&forwarding, heap, remapped, remapped, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_fault_spares_the_rest_of_a_batch),
        cmocka_unit_test(test_gathered_structures_reach_their_owners),
        cmocka_unit_test(test_demangling),
        cmocka_unit_test(test_files_without_the_wanted_symbols),
        cmocka_unit_test(test_machine_code),
        cmocka_unit_test(test_machine_code_of_arm64),
        cmocka_unit_test(test_a_switch_of_arm64),
        cmocka_unit_test(test_java_strings),
        cmocka_unit_test(test_paced_time_across_resets),
        cmocka_unit_test(test_shenandoah_phase_words),
        cmocka_unit_test(test_a_place_that_both_generations_have_left),
        cmocka_unit_test(test_the_colour_tells_a_new_record_from_the_last),
        cmocka_unit_test(test_refusals_name_their_remedy),
    };
    return run_tests_in(tests);
}
