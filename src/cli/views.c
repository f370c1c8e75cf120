#include "cli/command.h"
#include "cli/settings.h"

#include <string.h>

static const char *summary_of(const struct library_entry *entry)
{
    return entry->view == NULL                ? ""
           : entry->view->description != NULL ? entry->view->description
                                              : entry->view->title;
}

static void list(const struct library *library, struct buffer *out)
{
    int width = 0;
    for (size_t i = 0; i < library_count(library); i++) {
        const int length = (int)strlen(library_at(library, i)->name);
        width = length > width ? length : width;
    }
    for (size_t i = 0; i < library_count(library); i++) {
        const struct library_entry *entry = library_at(library, i);
        char line[ERROR_LINE_SIZE];
        buffer_printf(out, "%-*s  ", width, entry->name);
        if (entry->broken) {
            buffer_printf(out, "broken: %s\n", error_line(&entry->problem).text);
        } else if (entry->path != NULL) {
            text_copy(line, sizeof line, entry->path);
            buffer_printf(out, "%s (%s)\n", summary_of(entry), line);
        } else {
            buffer_printf(out, "%s\n", summary_of(entry));
        }
    }
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct settings settings;
    struct buffer out = {0};
    enum status status = STATUS_DONE;
    settings_load_library(&settings);
    if (arguments->operand_count == 0) {
        list(settings.library, &out);
    } else if (!library_text(settings.library, arguments->operands[0], &out, err)) {
        status = STATUS_USAGE;
    }
    if (status == STATUS_DONE) {
        command_flush(&out, &status, err);
    }
    buffer_free(&out);
    settings_free(&settings);
    return (int)status;
}

const struct command views_command = {
    .name = "views",
    .operands = "[NAME]",
    .summary = "list the views, or print one as a starting point",
    .details = "Your own views live in ~/.config/heaptop/views. One with the name of a built-in\n"
               "view replaces it.",
    .options = (const struct option_spec *const[]){NULL},
    .max_operands = 1,
    .run = run,
};
