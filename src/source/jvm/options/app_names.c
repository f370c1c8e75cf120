#include "source/jvm/options/app_names.h"

#include "base/memory.h"
#include "base/string_view.h"
#include "base/text.h"
#include "source/secrets.h"

enum meaning { MEANS_APP, MEANS_BASE, MEANS_SERVER_ONLY };

/* No other value ever leaves this file. docs/commands.md lists them. */
static const struct {
    const char *prefix;
    enum meaning meaning;
    const char *server;
} known_words[] = {
    {"-Dspring.application.name=", MEANS_APP, NULL},
    {"--spring.application.name=", MEANS_APP, NULL},
    {"-Dquarkus.application.name=", MEANS_APP, NULL},
    {"-Dmicronaut.application.name=", MEANS_APP, NULL},
    {"-Dotel.service.name=", MEANS_APP, NULL},
    {"-Dcatalina.base=", MEANS_BASE, "tomcat"},
    {"org.apache.catalina.startup.Bootstrap", MEANS_SERVER_ONLY, "tomcat"},
    {"-Djetty.base=", MEANS_BASE, "jetty"},
    {"jetty.base=", MEANS_BASE, "jetty"},
    {"-Djboss.server.base.dir=", MEANS_BASE, "jboss"},
};

/* Empty for "." and "..", which name nothing. */
static struct string_view last_part(const char *path)
{
    size_t end = strlen(path);
    while (end > 0 && path[end - 1] == '/') {
        end--;
    }
    const char *slash = memrchr(path, '/', end);
    const char *start = slash != NULL ? slash + 1 : path;
    const size_t length = (size_t)(path + end - start);
    return (struct string_view){start, strspn(start, ".") < length ? length : 0};
}

static void copy_if_plain(char name[APP_NAME_SIZE], struct string_view value)
{
    const bool is_plain = secrets_plain_name(value.at, value.length) == value.length;
    text_copy_bytes(name, APP_NAME_SIZE, value.at, is_plain ? value.length : 0);
}

static void take_word(struct app_names *names, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(known_words); i++) {
        const char *value = text_after(word, known_words[i].prefix);
        if (value == NULL) {
            continue;
        }
        if (known_words[i].meaning == MEANS_APP) {
            copy_if_plain(names->app, string_view_of(value));
        } else if (known_words[i].meaning == MEANS_BASE) {
            copy_if_plain(names->base, last_part(value));
        }
        if (known_words[i].server != NULL) {
            text_copy(names->server, sizeof names->server, known_words[i].server);
        }
    }
}

struct app_names app_names_find(const char *words, size_t length)
{
    struct app_names names = {0};
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        take_word(&names, word);
    }
    return names;
}
