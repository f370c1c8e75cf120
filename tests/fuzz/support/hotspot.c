/* A JVM's tables, threads and heap, through the made-up JVM; and its library's file. */
#include "base/file.h"
#include "fuzz/support/promises.h"
#include "source/hotspot/code.h"
#include "source/hotspot/symbols.h"
#include "unit/source/support/fake_jvm.h"

#include <sys/mman.h>

enum { SAMPLES = 4, PATCHES_A_SAMPLE = 4, PATCHED_SIZE = 1 << 15, REGION_SIZE = 32 };

/* Each of its words points at it, so it can stand for a structure of any type. */
enum { OBJECT = FAKE_BASE + FAKE_MEMORY_SIZE / 4, OBJECT_SIZE = 4096 };

static struct fake_jvm *copy_of_fake(void)
{
    static struct fake_jvm *original;
    if (original == NULL) {
        original = fake_jvm_new(NULL);
        for (size_t at = 0; at < OBJECT_SIZE; at += WORD_SIZE) {
            fake_put(original, OBJECT + at, OBJECT);
        }
    }
    struct fake_jvm *jvm = memcpy(memory_alloc(1, sizeof *jvm), original, sizeof *jvm);
    jvm->reader.context = jvm;
    jvm->so_far = frame_new();
    jvm->part = frame_new();
    return jvm;
}

/*
 * A line is "KIND NAME NUMBER". The kinds are f (field), s (static), t (type), c (constant),
 * u (the collector's flag) and w (the object's word at NAME). With no number, it is the object.
 */
static void obey(struct fake_jvm *jvm, char *line)
{
    const char kind = *strsep(&line, " ");
    const char *name = strsep(&line, " ");
    const uint64_t number = line != NULL ? strtoull(line, NULL, 0) : OBJECT;
    if (name == NULL || strlen(name) >= VM_NAME_SIZE) {
        return;
    }
    if (kind == 'u') {
        fake_choose_collector(jvm, name);
    } else if (kind == 's') {
        fake_export_static(jvm, name, number);
    } else if (kind == 'w') {
        fake_put(jvm, OBJECT + strtoul(name, NULL, 0) % OBJECT_SIZE, number);
    } else {
        fake_export(jvm,
                    kind == 'f'   ? FAKE_FIELDS
                    : kind == 't' ? FAKE_TYPES
                                  : FAKE_CONSTANTS,
                    name, number);
    }
}

static void damage(struct fake_jvm *jvm, struct cursor *patches)
{
    for (int i = 0; i < PATCHES_A_SAMPLE; i++) {
        const uint8_t where = cursor_u8(patches);
        if (where < FAKE_REGIONS - 1) {
            fuzz_patch(patches, jvm->memory + (jvm->regions[where] - FAKE_BASE), REGION_SIZE);
        } else if (where % 2 == 0) {
            fuzz_patch(patches, jvm->memory + (OBJECT - FAKE_BASE), OBJECT_SIZE / 4);
        } else {
            fuzz_patch(patches, jvm->memory, jvm->used < PATCHED_SIZE ? jvm->used : PATCHED_SIZE);
        }
    }
}

/* Lines that make the JVM another, a NUL, and then the damage done before each sample. */
void fuzz_hotspot(const uint8_t *bytes, size_t length)
{
    struct fake_jvm *jvm = copy_of_fake();
    char *lines = fuzz_text(bytes, length);
    struct cursor patches = cursor_over(bytes, length);
    cursor_take(&patches, strlen(lines) + 1);
    char *rest = lines;
    for (int count = 0; count < FAKE_MAX_EXPORTS - 1 && rest != NULL; count++) {
        obey(jvm, strsep(&rest, "\n"));
    }
    free(lines);
    damage(jvm, &patches);
    struct error err;
    for (int sample = 0; sample < SAMPLES; sample++) {
        if ((sample == 0 && !fake_open(jvm, &err)) || !fake_sample(jvm, &err)) {
            check_error(&err);
            break;
        }
        require(!(frame_number(jvm->part, "alloc.rate") < 0));
        require(!(frame_number(jvm->part, "heap.used") < 0));
        damage(jvm, &patches);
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
}
