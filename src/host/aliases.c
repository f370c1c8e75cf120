#include "host/aliases.h"

#include "base/text.h"
#include "process/supervisor.h"

#include <strings.h>

const char *const aliases_keys[ALIAS_LIMIT] = {
    [ALIAS_APP] = "app",         [ALIAS_BASE] = "base",
    [ALIAS_SERVICE] = "service", [ALIAS_CONTAINER] = "container",
    [ALIAS_SERVER] = "server",
};

struct aliases aliases_read(const struct process *process)
{
    struct aliases aliases = {0};
    struct buffer words = {0};
    if (process_read(process, "cmdline", &words)) {
        const struct app_names found = app_names_find(buffer_text(&words), words.length);
        text_copy(aliases.names[ALIAS_APP], APP_NAME_SIZE, found.app);
        text_copy(aliases.names[ALIAS_BASE], APP_NAME_SIZE, found.base);
        text_copy(aliases.names[ALIAS_SERVER], APP_NAME_SIZE, found.server);
    }
    buffer_free(&words);
    supervisor_service(process, aliases.names[ALIAS_SERVICE], APP_NAME_SIZE);
    supervisor_container(process, aliases.names[ALIAS_CONTAINER], APP_NAME_SIZE);
    return aliases;
}

void aliases_compare(struct aliases *a, struct aliases *b)
{
    for (enum alias i = 0; i < ALIAS_SERVER; i++) {
        if (a->names[i][0] != '\0' && text_equals(a->names[i], b->names[i])) {
            a->shared[i] = b->shared[i] = true;
        }
    }
}

const char *aliases_instance(const struct aliases *aliases)
{
    const char *first = "";
    for (enum alias i = 0; i < ALIAS_SERVER; i++) {
        if (aliases->names[i][0] != '\0' && !aliases->shared[i]) {
            return aliases->names[i];
        }
        first = first[0] != '\0' ? first : aliases->names[i];
    }
    return first;
}

bool aliases_match_whole(const struct aliases *aliases, const char *target)
{
    for (enum alias i = 0; i < ALIAS_LIMIT; i++) {
        const size_t length = strlen(aliases->names[i]);
        if (length > 0 && strncasecmp(target, aliases->names[i], length) == 0 &&
            (target[length] == '\0' ||
             (i == ALIAS_SERVICE && strcasecmp(target + length, SERVICE_SUFFIX) == 0))) {
            return true;
        }
    }
    return false;
}

bool aliases_match_part(const struct aliases *aliases, const char *target)
{
    for (enum alias i = 0; i < ALIAS_LIMIT; i++) {
        /* An id could hold "db" by chance. */
        if (i != ALIAS_CONTAINER && strcasestr(aliases->names[i], target) != NULL) {
            return true;
        }
    }
    return false;
}
