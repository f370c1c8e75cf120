#include "source/jvm/vm/class_names.h"

#include "base/text.h"

#define LAMBDA "$$Lambda"

static const char *primitive_name(char letter)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const names[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    const char *found = letter != '\0' ? strchr(letters, letter) : NULL;
    return found != NULL ? names[found - letters] : "[unknown]";
}

/* "Task$$Lambda$14.0x00007f77ec000a08.run" differs from run to run; "Task$$Lambda.run" does not. */
void class_names_tidy(char *name)
{
    for (char *at = strpbrk(name, "/+"); at != NULL; at = strpbrk(at + 1, "/+")) {
        *at = '.';
    }
    char *numbers = strstr(name, LAMBDA);
    char *address = numbers != NULL ? strstr(numbers, ".0x") : NULL;
    if (address != NULL) {
        const char *rest = address + 1 + strcspn(address + 1, ".");
        memmove(numbers + strlen(LAMBDA), rest, strlen(rest) + 1);
    }
}

void class_names_respell(const char *spelled, char *name, size_t size)
{
    char signature[CLASS_NAME_SIZE];
    text_copy(signature, sizeof signature, spelled);
    const size_t dimensions = strspn(signature, "[");
    const bool is_signature = dimensions > 0 || text_ends_with(spelled, ";");
    char *element = signature + dimensions;
    element[strcspn(element, ";")] = '\0';
    class_names_tidy(element);
    size_t length = text_copy(name, size,
                              !is_signature       ? element
                              : element[0] == 'L' ? element + 1
                                                  : primitive_name(*element));
    for (size_t i = 0; i < dimensions && length + sizeof "[]" <= size; i++) {
        length += text_copy(name + length, size - length, "[]");
    }
}
