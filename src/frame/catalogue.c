#include "frame/catalogue.h"

#include "base/memory.h"
#include "base/text.h"
#include "frame/catalogue/topics.h"

static const struct topic *const topics[] = {
    &heap_topic,   &gc_topic,      &threads_topic, &runtime_topic,
    &native_topic, &process_topic, &agent_topic,
};

const struct topic *catalogue_topic(size_t index)
{
    return index < COUNT_OF(topics) ? topics[index] : NULL;
}

static const struct definition *find_definition(const struct definition *list, const char *name)
{
    for (; list->name != NULL; list++) {
        if (text_equals(list->name, name)) {
            return list;
        }
    }
    return NULL;
}

const struct definition *catalogue_metric(const char *name)
{
    const struct definition *found = NULL;
    for (size_t i = 0; i < COUNT_OF(topics) && found == NULL; i++) {
        found = find_definition(topics[i]->metrics, name);
    }
    return found;
}

const struct table_definition *catalogue_table(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        for (const struct table_definition *table = topics[i]->tables; table->name != NULL;
             table++) {
            if (text_equals(table->name, name)) {
                return table;
            }
        }
    }
    return NULL;
}

const struct definition *catalogue_column(const char *table, const char *name)
{
    const struct table_definition *definition = catalogue_table(table);
    return definition != NULL ? find_definition(definition->columns, name) : NULL;
}
