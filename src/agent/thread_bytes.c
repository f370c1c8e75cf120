#include "agent/thread_bytes.h"

#include "agent/libjvm.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { READINGS = 2, GREATEST_THREAD_SIZE = 1 << 16 };

/* The table in which HotSpot describes its structures to debuggers. */
enum { ENTRIES, STRIDE, TYPE_NAME, FIELD_NAME, OFFSET, TABLE_SYMBOLS };

static const char *const table_symbols[TABLE_SYMBOLS] = {
    [ENTRIES] = "gHotSpotVMStructs",
    [STRIDE] = "gHotSpotVMStructEntryArrayStride",
    [TYPE_NAME] = "gHotSpotVMStructEntryTypeNameOffset",
    [FIELD_NAME] = "gHotSpotVMStructEntryFieldNameOffset",
    [OFFSET] = "gHotSpotVMStructEntryOffsetOffset",
};

static uintptr_t word_at(uintptr_t address)
{
    return *(const volatile uintptr_t *)address;
}

/* GREATEST_THREAD_SIZE when there is no such field. */
static size_t offset_of(const uintptr_t *table, const char *type, const char *field)
{
    for (uintptr_t entry = table[ENTRIES]; word_at(entry + table[TYPE_NAME]) != 0;
         entry += table[STRIDE]) {
        if (strcmp((const char *)word_at(entry + table[TYPE_NAME]), type) == 0 &&
            strcmp((const char *)word_at(entry + table[FIELD_NAME]), field) == 0) {
            return word_at(entry + table[OFFSET]);
        }
    }
    return GREATEST_THREAD_SIZE;
}

static bool find_fields(struct thread_offsets *layout, JavaVM *vm)
{
    uintptr_t table[TABLE_SYMBOLS];
    for (size_t i = 0; i < TABLE_SYMBOLS; i++) {
        const void *symbol = libjvm_export(vm, table_symbols[i]);
        if (symbol == NULL) {
            return false;
        }
        table[i] = word_at((uintptr_t)symbol);
    }
    const size_t tlab = offset_of(table, "Thread", "_tlab");
    size_t *fields = layout->fields;
    fields[FIELD_RETIRED] = offset_of(table, "Thread", "_allocated_bytes");
    fields[FIELD_TLAB_START] = tlab + offset_of(table, "ThreadLocalAllocBuffer", "_start");
    fields[FIELD_TLAB_TOP] = tlab + offset_of(table, "ThreadLocalAllocBuffer", "_top");
    return (fields[FIELD_RETIRED] | fields[FIELD_TLAB_START] | fields[FIELD_TLAB_TOP]) <
           GREATEST_THREAD_SIZE;
}

bool thread_layout_find(struct thread_offsets *layout, JNIEnv *jni, jobject current)
{
    JavaVM *vm = NULL;
    if ((*jni)->GetJavaVM(jni, &vm) != JNI_OK || !find_fields(layout, vm)) {
        return false;
    }
    jclass class = (*jni)->GetObjectClass(jni, current);
    layout->address = (*jni)->GetFieldID(jni, class, "eetop", "J");
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, class);
    if (layout->address == NULL) {
        return false;
    }
    /* A thread's JNIEnv lies inside its JavaThread. */
    layout->jni = (uintptr_t)jni - thread_address(layout, jni, current);
    return layout->jni < GREATEST_THREAD_SIZE;
}

uintptr_t thread_own_address(const struct thread_offsets *layout, JNIEnv *jni)
{
    return (uintptr_t)jni - layout->jni;
}

uintptr_t thread_address(const struct thread_offsets *layout, JNIEnv *jni, jobject thread)
{
    return (uintptr_t)(*jni)->GetLongField(jni, thread, layout->address);
}

/* The thread may allocate between the two readings, but its TLAB must be the same. */
static bool add_up(uintptr_t words[READINGS][THREAD_FIELDS], uint64_t *bytes)
{
    const uintptr_t start = words[0][FIELD_TLAB_START];
    const uintptr_t top = words[0][FIELD_TLAB_TOP];
    *bytes = words[0][FIELD_RETIRED] + (top - start);
    return words[1][FIELD_RETIRED] == words[0][FIELD_RETIRED] &&
           words[1][FIELD_TLAB_START] == start && top >= start && (start != 0 || top == 0);
}

bool thread_own_bytes(const struct thread_offsets *layout, JNIEnv *jni, uint64_t *bytes)
{
    uintptr_t words[READINGS][THREAD_FIELDS];
    for (size_t reading = 0; reading < READINGS; reading++) {
        for (size_t i = 0; i < THREAD_FIELDS; i++) {
            words[reading][i] = word_at(thread_own_address(layout, jni) + layout->fields[i]);
        }
    }
    return add_up(words, bytes);
}

/* The kernel copies the words through a file, so memory that is gone is an error, not a crash. */
bool thread_bytes(const struct thread_offsets *layout, uintptr_t address, int scratch_file,
                  uint64_t *bytes)
{
    uintptr_t words[READINGS][THREAD_FIELDS];
    struct iovec places[READINGS * THREAD_FIELDS];
    const size_t count = sizeof places / sizeof *places;
    for (size_t i = 0; i < count; i++) {
        places[i] = (struct iovec){(void *)(address + layout->fields[i % THREAD_FIELDS]),
                                   sizeof(uintptr_t)};
    }
    return syscall(SYS_pwritev, scratch_file, places, count, 0L, 0L) == sizeof words &&
           pread(scratch_file, words, sizeof words, 0) == sizeof words && add_up(words, bytes);
}
