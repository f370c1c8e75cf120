#include "source/jvm/memory/identity.h"

#include "base/memory.h"
#include "source/jvm/options/jvm_options.h"
#include "source/jvm/options/main_class.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 16384, MAX_WORDS_SIZE = 1 << 20, PART_SIZE = 1024 };

static void read_static_text(const struct vm *vm, const char *name, char text[PART_SIZE])
{
    const struct reader *reader = vm_reader(vm);
    reader_text(reader, reader_pointer(reader, vm_static(vm, name)), text, PART_SIZE);
}

/* Replaces `text` with a C string. False when its end was not reached. */
static bool read_string(const struct reader *reader, uint64_t address, struct buffer *text)
{
    buffer_clear(text);
    while (text->length < MAX_WORDS_SIZE) {
        /* No part crosses into another page, which may not be mapped. */
        const uint64_t at = address + text->length;
        const size_t size = PART_SIZE - at % PART_SIZE;
        char *part = (char *)buffer_reserve(text, size);
        if (!reader_read(reader, at, part, size)) {
            return false;
        }
        const size_t length = strnlen(part, size);
        text->length += length;
        if (length < size) {
            return true;
        }
    }
    return false;
}

static struct words read_command(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    struct buffer text = {0};
    const uint64_t address = reader_pointer(reader, vm_static(vm, "Arguments::_java_command"));
    struct words command = {.is_cut = !read_string(reader, address, &text)};
    command.text = text.length > 0 ? memory_copy_text(buffer_text(&text)) : NULL;
    buffer_free(&text);
    return command;
}

static struct words read_arguments(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    const uint64_t array = reader_pointer(reader, vm_static(vm, "Arguments::_jvm_args_array"));
    const double count =
        reader_number(reader, vm_static(vm, "Arguments::_num_jvm_args"), sizeof(int32_t));
    struct buffer joined = {0};
    struct buffer argument = {0};
    struct words arguments = {0};
    for (size_t i = 0; (double)i < count && !arguments.is_cut; i++) {
        const uint64_t address = reader_pointer(reader, array + i * WORD_SIZE);
        arguments.is_cut = i == MAX_ARGUMENTS || joined.length >= MAX_WORDS_SIZE ||
                           !read_string(reader, address, &argument);
        if (!arguments.is_cut) {
            jvm_options_add(&joined, buffer_text(&argument));
        }
    }
    if (count == 0 || joined.length > 0) {
        arguments.text = memory_copy_text(buffer_text(&joined));
    }
    buffer_free(&argument);
    buffer_free(&joined);
    return arguments;
}

/* The description reads "NAME (RELEASE) for linux-amd64 JRE (VERSION), built ...". */
static void read_release(const struct vm *vm, struct identity *identity)
{
    char description[PART_SIZE];
    char release[PART_SIZE];
    read_static_text(vm, "Abstract_VM_Version::_s_internal_vm_info_string", description);
    read_static_text(vm, "Abstract_VM_Version::_s_vm_release", release);
    /* Up to JDK 8 HotSpot had release numbers of its own. */
    char *old_version = strstr(description, "(1.8.");
    char *version = old_version != NULL ? old_version + 1 : release;
    version[strcspn(version, "+-)")] = '\0';
    text_set(&identity->version, version);
    char *name_end = strstr(description, " (");
    if (name_end != NULL) {
        *name_end = '\0';
        text_set(&identity->name, description);
    }
}

void identity_read(struct identity *identity, const struct vm *vm)
{
    identity->command = read_command(vm);
    identity->arguments = read_arguments(vm);
    read_release(vm, identity);
    identity->heap_max = vm_flag(vm, "MaxHeapSize");
}

static void offer_text(const struct frame *upstream, struct frame *part, const char *name,
                       const struct text *text)
{
    const bool wanted = frame_text(upstream, name) == NULL && text_get(text)[0] != '\0';
    frame_set_text(part, name, wanted ? text_get(text) : NULL);
}

static void offer_words(struct frame *part, const char *name, const struct words *words)
{
    const struct scalar *given = scalars_find(&part->metrics, name);
    if (given == NULL || given->quality == QUALITY_ABSENT) {
        jvm_options_publish(part, name, words->text, words->is_cut,
                            "cut short: heaptop keeps 8 KiB of a text");
    }
}

void identity_publish(const struct identity *identity, const struct frame *upstream,
                      struct frame *part)
{
    offer_text(upstream, part, "jvm.name", &identity->name);
    offer_text(upstream, part, "jvm.version", &identity->version);
    offer_words(part, "jvm.command", &identity->command);
    offer_words(part, "jvm.arguments", &identity->arguments);
    /* The launcher's command line does not name a main class that comes from an @file. */
    const char *known = frame_text(upstream, "process.name");
    char name[PROCESS_NAME_SIZE];
    const bool names = known != NULL && text_equals(known, "java") &&
                       main_class_from_command(identity->command.text, NULL, name);
    frame_set_text(part, "process.name", names ? name : NULL);
    frame_set(part, "heap.max",
              isnan(frame_number(upstream, "heap.max")) ? identity->heap_max : (double)NAN);
}

void identity_free(struct identity *identity)
{
    text_free(&identity->name);
    text_free(&identity->version);
    free(identity->command.text);
    free(identity->arguments.text);
}
