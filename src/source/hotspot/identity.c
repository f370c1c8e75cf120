#include "source/hotspot/identity.h"

#include <math.h>
#include <string.h>

enum { MAX_ARGUMENTS = 512, PART_SIZE = 1024 };

static void read_static_text(const struct vm *vm, const char *name, char text[PART_SIZE])
{
    const struct reader *reader = vm_reader(vm);
    reader_text(reader, reader_pointer(reader, vm_static(vm, name)), text, PART_SIZE);
}

static void read_arguments(const struct vm *vm, struct text *arguments)
{
    const struct reader *reader = vm_reader(vm);
    const uint64_t array = reader_pointer(reader, vm_static(vm, "Arguments::_jvm_args_array"));
    const double count =
        reader_number(reader, vm_static(vm, "Arguments::_num_jvm_args"), sizeof(int32_t));
    struct buffer joined = {0};
    for (size_t i = 0; (double)i < count && i < MAX_ARGUMENTS; i++) {
        char argument[PART_SIZE];
        if (reader_text(reader, reader_pointer(reader, array + i * WORD_SIZE), argument,
                        sizeof argument)) {
            buffer_printf(&joined, "%s%s", joined.length > 0 ? " " : "", argument);
        }
    }
    text_set(arguments, buffer_text(&joined));
    buffer_free(&joined);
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
    char command[PART_SIZE];
    read_static_text(vm, "Arguments::_java_command", command);
    text_set(&identity->command, command);
    read_arguments(vm, &identity->arguments);
    read_release(vm, identity);
    identity->heap_max = vm_flag(vm, "MaxHeapSize");
}

static void offer_text(const struct frame *so_far, struct frame *part, const char *name,
                       const struct text *text)
{
    const bool wanted = frame_text(so_far, name) == NULL && text_get(text)[0] != '\0';
    frame_set_text(part, name, wanted ? text_get(text) : NULL);
}

void identity_publish(const struct identity *identity, const struct frame *so_far,
                      struct frame *part)
{
    offer_text(so_far, part, "jvm.name", &identity->name);
    offer_text(so_far, part, "jvm.version", &identity->version);
    offer_text(so_far, part, "jvm.command", &identity->command);
    offer_text(so_far, part, "jvm.arguments", &identity->arguments);
    frame_set(part, "heap.max",
              isnan(frame_number(so_far, "heap.max")) ? identity->heap_max : (double)NAN);
}

void identity_free(struct identity *identity)
{
    text_free(&identity->name);
    text_free(&identity->version);
    text_free(&identity->command);
    text_free(&identity->arguments);
}
