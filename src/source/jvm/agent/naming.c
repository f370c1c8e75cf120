#include "source/jvm/agent/naming.h"

#include "frame/stack.h"
#include "source/derived_metrics.h"
#include "source/jvm/vm/class_names.h"

#include <string.h>

#define UNKNOWN "[unknown]"
#define NO_FRAME "[no Java frame]"

static void name_frame(const char *names, uint32_t offset, char name[AGENT_NAME_SIZE])
{
    char raw[AGENT_NAME_SIZE] = UNKNOWN;
    if (offset != 0 && offset < AGENT_NAMES_SIZE) {
        const size_t left = AGENT_NAMES_SIZE - offset;
        memcpy(raw, names + offset, left < sizeof raw ? left : sizeof raw);
    }
    text_copy_bytes(name, AGENT_NAME_SIZE, raw[0] != '\0' ? raw : UNKNOWN, sizeof raw);
    for (char *at = strchr(name, ';'); at != NULL; at = strchr(at, ';')) {
        *at = '?';
    }
    class_names_tidy(name);
}

/* Puts a frame, less its line, in front of the stack that starts at `*start`. */
static void prepend(struct naming *naming, size_t *start, const char *frame)
{
    if (naming->stack[*start] != '\0') {
        naming->stack[--*start] = ';';
    }
    const size_t length = strcspn(frame, ":");
    *start -= length;
    memcpy(naming->stack + *start, frame, length);
}

struct site_names naming_of_sample(struct naming *naming, const struct agent_sample *sample,
                                   const char *names)
{
    char signature[AGENT_CLASS_SIZE];
    text_copy_bytes(signature, sizeof signature, sample->signature, sizeof signature);
    class_names_respell(signature, naming->class, sizeof naming->class);
    char thread[AGENT_THREAD_SIZE];
    text_copy_bytes(thread, sizeof thread, sample->thread, sizeof sample->thread);
    derived_metrics_pool_name(thread, naming->thread, sizeof naming->thread);

    size_t start = sizeof naming->stack - 1;
    naming->stack[start] = '\0';
    text_copy(naming->place, sizeof naming->place, NO_FRAME);
    uint32_t depth = 0;
    for (; depth < sample->depth && depth < AGENT_MAX_DEPTH &&
           start > AGENT_NAME_SIZE + sizeof FRAME_DEEPER;
         depth++) {
        char frame[AGENT_NAME_SIZE];
        name_frame(names, sample->frames[depth], frame);
        prepend(naming, &start, frame);
        if (depth == 0 || (stack_frame_is_of_jdk(naming->place) && !stack_frame_is_of_jdk(frame))) {
            text_copy(naming->place, sizeof naming->place, frame);
        }
    }
    if (depth == 0 || depth < sample->depth) {
        prepend(naming, &start, depth == 0 ? NO_FRAME : FRAME_DEEPER);
    }
    return (struct site_names){naming->class, naming->thread,
                               stack_frame_without_package(naming->place), naming->stack + start};
}
