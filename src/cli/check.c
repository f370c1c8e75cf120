#include "base/file.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/settings.h"
#include "recording/recording.h"
#include "view/loader/loader.h"
#include "view/schemas.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DESCRIPTION_SIZE = 256 };

static const struct arguments no_arguments;

/* Copies the first bytes of a pipe, and leaves them in it. */
static ssize_t peek_pipe(int fd, uint8_t *head, size_t size)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0) {
        return -1;
    }
    const ssize_t count = tee(fd, copy[1], size, 0) > 0 ? read(copy[0], head, size) : -1;
    file_close(&copy[0]);
    file_close(&copy[1]);
    return count;
}

/* A named pipe is left alone: opening it twice would lose its writer. */
static ssize_t peek(const char *path, uint8_t *head, size_t size)
{
    struct stat status;
    if (stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) ||
          (S_ISFIFO(status.st_mode) && text_starts_with(path, "/dev/")))) {
        return -1;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return -1;
    }
    const ssize_t count =
        S_ISREG(status.st_mode) ? pread(fd, head, size, 0) : peek_pipe(fd, head, size);
    file_close(&fd);
    return count;
}

static bool is_recording(const char *path)
{
    uint8_t head[RECORDING_SNIFF_BYTES];
    const ssize_t count = peek(path, head, sizeof head);
    return count > 0 && recording_sniff(head, (size_t)count);
}

static bool check_view(const char *path, struct buffer *text, char *description, struct error *err)
{
    struct view *view = view_parse(path, buffer_text(text), text->length, err);
    const bool good = view != NULL;
    snprintf(description, DESCRIPTION_SIZE, "view '%s'", good ? view->name : "");
    view_free(view);
    return good;
}

/* As it would be used: over the system's config, and with the view and theme that it names. */
static bool check_config(const char *path, struct buffer *text, char *description,
                         struct error *err)
{
    struct settings settings;
    if (!settings_load_config_below(path, &settings, err)) {
        return false;
    }
    const bool good =
        config_add_text(settings.config, path, buffer_text(text), text->length, err) &&
        settings_complete(&no_arguments, &settings, err);
    size_t rules = 0;
    for (size_t i = 0; good && i < settings.config->alert_count; i++) {
        rules += settings.config->alerts[i].enabled;
    }
    snprintf(description, DESCRIPTION_SIZE, "config, %zu alert rule%s in all", rules,
             rules == 1 ? "" : "s");
    settings_free(&settings);
    return good;
}

static enum status check_yaml(const char *path, const struct shape *shape, char *description,
                              struct error *err)
{
    static const struct shape *const shapes[] = {&view_shape, &config_shape, &theme_shape};
    struct buffer text = {0};
    struct theme theme;
    if (!loader_read_file(path, &text, err)) {
        const enum status status = text.length > 0 ? STATUS_USAGE : STATUS_UNREADABLE;
        buffer_free(&text);
        return status;
    }
    shape = shape != NULL
                ? shape
                : loader_guess_shape(shapes, COUNT_OF(shapes), buffer_text(&text), text.length);
    snprintf(description, DESCRIPTION_SIZE, "theme");
    const bool good = shape == &view_shape ? check_view(path, &text, description, err)
                      : shape == &config_shape
                          ? check_config(path, &text, description, err)
                          : theme_parse(path, buffer_text(&text), text.length, &theme, err);
    buffer_free(&text);
    return good ? STATUS_DONE : STATUS_USAGE;
}

/* Errors carry no "heaptop: ", so that an editor can jump to file:line:column. */
static enum status report(const char *path, enum status status, const char *description,
                          const struct error *problem)
{
    char line[ERROR_LINE_SIZE];
    if (status == STATUS_DONE) {
        text_copy(line, sizeof line, path);
        printf("%s: ok, %s\n", line, description);
        fflush(stdout);
    } else {
        fprintf(stderr, "%s\n", error_line(problem).text);
    }
    return status;
}

/* With no `shape`, the content tells what the file is. */
static enum status check_file(const char *path, const struct shape *shape)
{
    char description[DESCRIPTION_SIZE];
    struct error problem;
    if (is_recording(path)) {
        const bool good = recording_verify(path, description, sizeof description, &problem);
        return report(path, good ? STATUS_DONE : STATUS_UNREADABLE, description, &problem);
    }
    return report(path, check_yaml(path, shape, description, &problem), description, &problem);
}

static enum status worse(enum status a, enum status b)
{
    return a > b ? a : b;
}

static enum status check_all_in_use(void)
{
    enum status status = STATUS_DONE;
    size_t count = 0;
    struct places configs = places_of("config.yaml");
    for (size_t i = 0; i < configs.count; i++) {
        if (access(configs.paths[i], F_OK) == 0) {
            status = worse(status, check_file(configs.paths[i], &config_shape));
            count++;
        }
    }
    places_free(&configs);

    struct settings settings;
    settings_load_library(&settings);
    for (size_t i = 0; i < library_count(settings.library); i++) {
        const struct library_entry *entry = library_at(settings.library, i);
        if (entry->broken) {
            status = worse(status, report("", STATUS_USAGE, "", &entry->problem));
        } else if (entry->path != NULL) {
            status = worse(status, check_file(entry->path, &view_shape));
        }
        count += entry->path != NULL;
    }
    settings_free(&settings);
    if (count == 0) {
        puts("There is no config and no view of your own. Both live in ~/.config/heaptop.");
    }
    return status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    (void)err;
    enum status status = arguments->operand_count == 0 ? check_all_in_use() : STATUS_DONE;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path =
            text_equals(arguments->operands[i], "-") ? "/dev/stdin" : arguments->operands[i];
        const char *name = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
        status = worse(status,
                       check_file(path, text_equals(name, "config.yaml") ? &config_shape : NULL));
    }
    return (int)status;
}

const struct command check_command = {
    .name = "check",
    .operands = "[FILE...]",
    .summary = "validate views, config, themes or recordings",
    .details = "With no FILE, checks the config and the views that heaptop would load.",
    .options = (const struct option_spec *const[]){NULL},
    .max_operands = SIZE_MAX,
    .run = run,
};
