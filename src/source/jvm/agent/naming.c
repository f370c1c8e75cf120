#include "source/jvm/agent/naming.h"

#include "base/memory.h"
#include "source/derived_metrics.h"

#include <string.h>

#define UNKNOWN "[unknown]"
#define LAMBDA "$$Lambda"
#define DEEPER "[deeper]"
#define NO_FRAME "[no Java frame]"

static const char *primitive_name(char letter)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const names[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    const char *found = letter != '\0' ? strchr(letters, letter) : NULL;
    return found != NULL ? names[found - letters] : UNKNOWN;
}

static void replace(char *text, char old, char new)
{
    for (char *at = strchr(text, old); at != NULL; at = strchr(at + 1, old)) {
        *at = new;
    }
}

/* "Task$$Lambda$14.0x00007f77ec000a08.run" differs from run to run; "Task$$Lambda.run" does not. */
static void drop_lambda_numbers(char *name)
{
    char *numbers = strstr(name, LAMBDA);
    char *address = numbers != NULL ? strstr(numbers, ".0x") : NULL;
    if (address != NULL) {
        const char *rest = address + 1 + strcspn(address + 1, ".");
        memmove(numbers + strlen(LAMBDA), rest, strlen(rest) + 1);
    }
}

/* "[[Ljava/lang/String;" is "java.lang.String[][]". */
static void name_class(const char *raw, char *name, size_t size)
{
    char signature[AGENT_CLASS_SIZE];
    text_copy_bytes(signature, sizeof signature, raw, AGENT_CLASS_SIZE);
    const size_t dimensions = strspn(signature, "[");
    char *element = signature + dimensions;
    element[strcspn(element, ";")] = '\0';
    replace(element, '/', '.');
    drop_lambda_numbers(element);
    size_t length =
        text_copy(name, size, element[0] == 'L' ? element + 1 : primitive_name(*element));
    for (size_t i = 0; i < dimensions && length + sizeof "[]" <= size; i++) {
        length += text_copy(name + length, size - length, "[]");
    }
}

static void name_frame(const char *names, uint32_t offset, char name[AGENT_NAME_SIZE])
{
    char raw[AGENT_NAME_SIZE] = UNKNOWN;
    if (offset != 0 && offset < AGENT_NAMES_SIZE) {
        const size_t left = AGENT_NAMES_SIZE - offset;
        memcpy(raw, names + offset, left < sizeof raw ? left : sizeof raw);
    }
    text_copy_bytes(name, AGENT_NAME_SIZE, raw[0] != '\0' ? raw : UNKNOWN, sizeof raw);
    replace(name, ';', '?');
    drop_lambda_numbers(name);
}

static bool is_of_the_jdk(const char *frame)
{
    static const char *const prefixes[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(frame, prefixes[i])) {
            return true;
        }
    }
    return false;
}

/* "a.b.Cart.add:12" is "Cart.add:12", so that a narrow column shows what matters. */
static const char *without_package(const char *frame)
{
    const char *method = strrchr(frame, '.');
    const char *dot = method != NULL ? memrchr(frame, '.', (size_t)(method - frame)) : NULL;
    return dot != NULL ? dot + 1 : frame;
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
    name_class(sample->signature, naming->class, sizeof naming->class);
    char thread[AGENT_THREAD_SIZE];
    text_copy_bytes(thread, sizeof thread, sample->thread, sizeof sample->thread);
    derived_metrics_pool_name(thread, naming->thread, sizeof naming->thread);

    size_t start = sizeof naming->stack - 1;
    naming->stack[start] = '\0';
    text_copy(naming->place, sizeof naming->place, NO_FRAME);
    uint32_t depth = 0;
    for (; depth < sample->depth && depth < AGENT_MAX_DEPTH &&
           start > AGENT_NAME_SIZE + sizeof DEEPER;
         depth++) {
        char frame[AGENT_NAME_SIZE];
        name_frame(names, sample->frames[depth], frame);
        prepend(naming, &start, frame);
        if (depth == 0 || (is_of_the_jdk(naming->place) && !is_of_the_jdk(frame))) {
            text_copy(naming->place, sizeof naming->place, frame);
        }
    }
    if (depth == 0 || depth < sample->depth) {
        prepend(naming, &start, depth == 0 ? NO_FRAME : DEEPER);
    }
    return (struct site_names){naming->class, naming->thread, without_package(naming->place),
                               naming->stack + start};
}
