#include "fuzz/support/scripted_jvm.h"

#include "fuzz/support/promises.h"

enum { PATCHES_A_ROUND = 4, PATCHED_SIZE = 1 << 15, REGION_SIZE = 32 };

struct script {
    struct fake_jvm *jvm;
    uint64_t place;
    size_t exports;
};

struct fake_jvm *scripted_jvm_plain(void)
{
    static struct fake_jvm *original;
    if (original == NULL) {
        original = fake_jvm_new(NULL);
        for (size_t at = 0; at < SCRIPTED_OBJECT_SIZE; at += WORD_SIZE) {
            fake_put(original, SCRIPTED_OBJECT + at, SCRIPTED_OBJECT);
        }
    }
    struct fake_jvm *jvm = memcpy(memory_alloc(1, sizeof *jvm), original, sizeof *jvm);
    jvm->reader.context = jvm;
    jvm->upstream = frame_new();
    jvm->part = frame_new();
    return jvm;
}

static uint64_t place_of(const char *text)
{
    return SCRIPTED_OBJECT + strtoul(text, NULL, 0) % SCRIPTED_OBJECT_SIZE;
}

static uint64_t number_of(const char *text)
{
    if (text == NULL) {
        return SCRIPTED_OBJECT;
    }
    return text[0] == '@' ? place_of(text + 1) : strtoull(text, NULL, 0);
}

static void declare(struct fake_jvm *jvm, char kind, const char *name, uint64_t number)
{
    if (kind == 'u') {
        fake_choose_collector(jvm, name);
    } else if (kind == 's') {
        fake_export_static(jvm, name, number);
    } else if (kind == 'f') {
        fake_export(jvm, FAKE_FIELDS, name, number);
    } else {
        fake_export(jvm, kind == 't' ? FAKE_TYPES : FAKE_CONSTANTS, name, number);
    }
}

static void obey(struct script *script, char *line)
{
    struct fake_jvm *jvm = script->jvm;
    const char kind = *strsep(&line, " ");
    const char *name = strsep(&line, " ");
    if (name == NULL || strlen(name) >= VM_NAME_SIZE) {
        return;
    }
    if (kind == 'w') {
        script->place = place_of(name);
        fake_put(jvm, script->place, number_of(line));
    } else if (kind == 'x' && line != NULL) {
        script->place = place_of(name);
        memcpy(jvm->memory + (script->place - FAKE_BASE), line, strnlen(line, VM_NAME_SIZE) + 1);
    } else if (kind == 'y') {
        fake_add_symbol(jvm, name, script->place, number_of(line));
    } else if (++script->exports < FAKE_MAX_EXPORTS) {
        declare(jvm, kind, name, number_of(line));
    }
}

struct fake_jvm *scripted_jvm_new(const uint8_t *bytes, size_t length, struct cursor *patches)
{
    struct script script = {.jvm = scripted_jvm_plain(), .place = SCRIPTED_OBJECT};
    char *lines = fuzz_text(bytes, length);
    *patches = cursor_over(bytes, length);
    cursor_take(patches, strlen(lines) + 1);
    for (char *rest = lines; rest != NULL;) {
        obey(&script, strsep(&rest, "\n"));
    }
    free(lines);
    scripted_jvm_damage(script.jvm, patches);
    return script.jvm;
}

void scripted_jvm_damage(struct fake_jvm *jvm, struct cursor *patches)
{
    for (int i = 0; i < PATCHES_A_ROUND; i++) {
        const uint8_t where = cursor_u8(patches);
        if (where < FAKE_REGIONS - 1) {
            fuzz_patch(patches, jvm->memory + (jvm->regions[where] - FAKE_BASE), REGION_SIZE);
        } else if (where % 2 == 0) {
            fuzz_patch(patches, jvm->memory + (SCRIPTED_OBJECT - FAKE_BASE),
                       SCRIPTED_OBJECT_SIZE / 4);
        } else {
            fuzz_patch(patches, jvm->memory, jvm->used < PATCHED_SIZE ? jvm->used : PATCHED_SIZE);
        }
    }
}
