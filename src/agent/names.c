#include "agent/names.h"

#include "base/agent_format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOT_BITS = 17, SLOTS = 1 << SLOT_BITS, MAX_PROBES = 64, NO_LOCATION = -1 };
/* Deeper frames go without their line, and so share one name for each method. */
enum { FRAMES_WITH_LINES = 32 };

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

struct slot {
    _Atomic(jmethodID) method;
    int32_t location;
    _Atomic uint32_t offset; /* 0 until the rest is written */
};

struct names {
    char *shared;
    _Atomic size_t used;
    struct slot slots[SLOTS];
};

struct names *names_new(char *shared)
{
    struct names *names = calloc(1, sizeof *names);
    if (names != NULL) {
        names->shared = shared;
        names->used = 1;
    }
    return names;
}

void names_free(struct names *names)
{
    free(names);
}

static int line_of(jvmtiEnv *jvmti, jmethodID method, int32_t location)
{
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL;
    if (location < 0 || (*jvmti)->GetLineNumberTable(jvmti, method, &count, &lines) != 0) {
        return 0;
    }
    jvmtiLineNumberEntry best = {.start_location = NO_LOCATION};
    for (jint i = 0; i < count; i++) {
        if (lines[i].start_location <= location && lines[i].start_location > best.start_location) {
            best = lines[i];
        }
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
    return best.line_number;
}

/* Returns the length; 0 when the JVM does not say. */
static size_t spell(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method, int32_t location,
                    char text[AGENT_NAME_SIZE])
{
    jclass class = NULL;
    char *signature = NULL;
    char *name = NULL;
    text[0] = '\0';
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) == 0 &&
        (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) == 0 &&
        (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL) == 0 && signature[0] == 'L') {
        const int line = line_of(jvmti, method, location);
        /* With a precision of 0, the number 0 prints as nothing. */
        snprintf(text, AGENT_NAME_SIZE, "%.*s.%s%s%.0d", (int)strlen(signature) - 2, signature + 1,
                 name, line != 0 ? ":" : "", line);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    if (class != NULL) {
        (*jni)->DeleteLocalRef(jni, class);
    }
    for (char *slash = strchr(text, '/'); slash != NULL; slash = strchr(slash, '/')) {
        *slash = '.';
    }
    return strlen(text);
}

static uint32_t add(struct names *names, struct slot *slot, jvmtiEnv *jvmti, JNIEnv *jni,
                    jmethodID method, int32_t location)
{
    char text[AGENT_NAME_SIZE];
    const size_t length =
        names->used < AGENT_NAMES_SIZE ? spell(jvmti, jni, method, location, text) : 0;
    const size_t offset = length > 0 ? atomic_fetch_add(&names->used, length + 1) : 0;
    if (offset == 0 || offset + length >= AGENT_NAMES_SIZE) {
        return 0;
    }
    memcpy(names->shared + offset, text, length + 1);
    /* If another thread took the slot meanwhile, the name is written again next time. */
    if (atomic_compare_exchange_strong(&slot->method, &(jmethodID){NULL}, method)) {
        slot->location = location;
        slot->offset = (uint32_t)offset;
    }
    return (uint32_t)offset;
}

static uint32_t name_of(struct names *names, jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method,
                        int32_t location)
{
    const uint64_t mixed = ((uintptr_t)method ^ (uint64_t)location << 44) * GOLDEN_RATIO;
    for (size_t probe = 0; probe < MAX_PROBES && method != NULL; probe++) {
        struct slot *slot = &names->slots[((mixed >> (64 - SLOT_BITS)) + probe) % SLOTS];
        if (slot->method == NULL) {
            return add(names, slot, jvmti, jni, method, location);
        }
        const uint32_t offset = slot->offset;
        if (offset != 0 && slot->method == method && slot->location == location) {
            return offset;
        }
    }
    return 0;
}

void names_of_stack(struct names *names, jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames,
                    size_t count, uint32_t *offsets)
{
    for (size_t i = 0; i < count; i++) {
        offsets[i] = name_of(names, jvmti, jni, frames[i].method,
                             i < FRAMES_WITH_LINES ? (int32_t)frames[i].location : NO_LOCATION);
    }
}
