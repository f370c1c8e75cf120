/* A JVM's tables, threads and heap, through the made-up JVM; and its library's file. */
#include "base/file.h"
#include "fuzz/support/promises.h"
#include "fuzz/support/scripted_jvm.h"
#include "source/jvm/vm/code.h"
#include "source/jvm/vm/elf_symbols.h"

#include <sys/mman.h>

enum { SAMPLES = 4 };

void fuzz_hotspot(const uint8_t *bytes, size_t length)
{
    struct cursor patches;
    struct fake_jvm *jvm = scripted_jvm_new(bytes, length, &patches);
    struct error err;
    for (int sample = 0; sample < SAMPLES; sample++) {
        if ((sample == 0 && !fake_open(jvm, &err)) || !fake_sample(jvm, &err)) {
            check_error(&err);
            break;
        }
        require(!(frame_number(jvm->part, "alloc.rate") < 0));
        require(!(frame_number(jvm->part, "heap.used") < 0));
        scripted_jvm_damage(jvm, &patches);
    }
    check_frame(jvm->part);
    fake_jvm_free(jvm);
}

static void search_code(const struct code_patterns *patterns, const uint8_t *code, size_t length)
{
    int64_t offset = VM_NO_OFFSET;
    patterns->first_field(code, length);
    patterns->updated_field(code, length);
    if (length > LONGEST_CODE_PATTERN) {
        patterns->paced_time_updates(code, length, length - LONGEST_CODE_PATTERN, &offset);
    }
}

void fuzz_symbols(const uint8_t *bytes, size_t length)
{
    int fd = memfd_create("libjvm.so", MFD_CLOEXEC);
    require(fd >= 0 && file_write_all(fd, bytes, length));
    struct name_map symbols = {0};
    symbols_read(fd, &symbols);
    name_map_free(&symbols);
    file_close(&fd);

    char *mangled = fuzz_text(bytes, length);
    char name[VM_NAME_SIZE];
    require(!symbol_demangle(mangled, name) || strlen(name) <= length);
    free(mangled);
    search_code(&code_patterns_x86_64, bytes, length);
    search_code(&code_patterns_aarch64, bytes, length);
}
