#include "view/loader/loader.h"

#include "base/file.h"
#include "base/memory.h"
#include "view/loader/checker.h"
#include "view/view.h"

#include <cyaml/cyaml.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 4096 };

/* libcyaml's description of one shape. */
struct schema {
    const struct shape *shape;
    cyaml_schema_field_t *fields;
    cyaml_schema_value_t *entries; /* for each field that is a list */
    struct schema *older;
};

struct loaded {
    struct schema *schemas;
    cyaml_schema_value_t top;
    void *data;
    struct compiled *compiled;
    size_t compiled_count;
};

static const cyaml_config_t cyaml_settings = {.mem_fn = cyaml_mem, .flags = CYAML_CFG_NO_ALIAS};

static const cyaml_schema_field_t extent_fields[] = {
    CYAML_FIELD_INT("kind", CYAML_FLAG_DEFAULT, struct extent, kind),
    CYAML_FIELD_FLOAT("amount", CYAML_FLAG_DEFAULT, struct extent, amount),
    CYAML_FIELD_END,
};

static const cyaml_schema_field_t *schema_of(struct loaded *loaded, const struct shape *shape);

static cyaml_schema_value_t schema_of_value(struct loaded *loaded, const struct field *field)
{
    cyaml_schema_value_t value = {.type = CYAML_INT, .data_size = (uint32_t)field->size};
    if (field->kind == FIELD_TEXT) {
        value = (cyaml_schema_value_t){
            CYAML_VALUE_STRING(CYAML_FLAG_POINTER, char, 0, CYAML_UNLIMITED)};
    } else if (field->kind == FIELD_DURATION || field->kind == FIELD_SIZE) {
        value.type = CYAML_FLOAT;
    } else if (field->kind == FIELD_EXTENT || field->kind == FIELD_RECORD) {
        value.type = CYAML_MAPPING;
        value.mapping.fields =
            field->kind == FIELD_EXTENT ? extent_fields : schema_of(loaded, field->shape);
    }
    return value;
}

/* Two keys may share a member, as `rows` and `panels` do. */
static bool has_own_member(const struct shape *shape, const struct field *field)
{
    bool own = (field->flags & FIELD_SHORT) == 0;
    for (const struct field *earlier = shape->fields; earlier < field && own; earlier++) {
        own = earlier->member == NULL || !text_equals(earlier->member, field->member);
    }
    return own;
}

static const cyaml_schema_field_t *schema_of(struct loaded *loaded, const struct shape *shape)
{
    for (const struct schema *known = loaded->schemas; known != NULL; known = known->older) {
        if (known->shape == shape) {
            return known->fields;
        }
    }
    size_t count = 0;
    while (shape->fields[count].key != NULL) {
        count++;
    }
    struct schema *schema = memory_alloc(1, sizeof *schema);
    *schema = (struct schema){shape, memory_alloc(count + 1, sizeof *schema->fields),
                              memory_alloc(count + 1, sizeof *schema->entries), loaded->schemas};
    loaded->schemas = schema;
    cyaml_schema_field_t *out = schema->fields;
    for (size_t i = 0; i < count; i++) {
        const struct field *field = &shape->fields[i];
        if (!has_own_member(shape, field)) {
            continue;
        }
        schema->entries[i] = schema_of_value(loaded, field);
        *out = (cyaml_schema_field_t){.key = field->member,
                                      .data_offset = (uint32_t)field->offset,
                                      .value = schema->entries[i]};
        if ((field->flags & FIELD_LIST) != 0) {
            out->count_offset = (uint32_t)field->count_offset;
            out->count_size = sizeof(size_t);
            out->value = (cyaml_schema_value_t){
                .type = CYAML_SEQUENCE,
                .flags = CYAML_FLAG_POINTER,
                .data_size = (uint32_t)field->size,
                .sequence = {.entry = &schema->entries[i], .max = CYAML_UNLIMITED},
            };
        }
        out++->value.flags |= CYAML_FLAG_OPTIONAL;
    }
    return schema->fields;
}

/* Replaces the numbers that stand for expressions and templates with the things themselves. */
static void link_compiled(const struct loaded *loaded, const struct shape *shape, char *record)
{
    for (const struct field *field = shape->fields; field->key != NULL; field++) {
        if (!has_own_member(shape, field)) {
            continue;
        }
        char *member = record + field->offset;
        if (field->kind == FIELD_EXPRESSION || field->kind == FIELD_TEMPLATE) {
            uintptr_t number = 0;
            memcpy(&number, member, sizeof number);
            const struct compiled compiled =
                number > 0 ? loaded->compiled[number - 1] : (struct compiled){0};
            const void *pointer =
                field->kind == FIELD_TEMPLATE ? (void *)compiled.text : compiled.expression;
            memcpy(member, &pointer, sizeof pointer);
        } else if (field->kind == FIELD_RECORD) {
            char *entries = NULL;
            size_t count = 0;
            memcpy(&entries, member, sizeof entries);
            memcpy(&count, record + field->count_offset, sizeof count);
            for (size_t i = 0; i < count; i++) {
                link_compiled(loaded, field->shape, entries + i * field->size);
            }
        }
    }
}

static bool build(struct loaded *loaded, const struct shape *shape, const struct checker *checker)
{
    loaded->top = (cyaml_schema_value_t){
        .type = CYAML_MAPPING,
        .flags = CYAML_FLAG_POINTER,
        .data_size = (uint32_t)shape->size,
        .mapping = {.fields = schema_of(loaded, shape)},
    };
    const cyaml_err_t status = cyaml_load_data(checker->plain.bytes, checker->plain.length,
                                               &cyaml_settings, &loaded->top, &loaded->data, NULL);
    if (status == CYAML_ERR_OOM || status == CYAML_ERR_LIBYAML_PARSER_INIT) {
        memory_exhausted();
    }
    if (status != CYAML_OK) {
        return error_set(checker->err, "%s: libcyaml failed: %s", checker->document->path,
                         cyaml_strerror(status));
    }
    link_compiled(loaded, shape, loaded->data);
    return true;
}

struct loaded *loader_load(const struct shape *shape, const char *path, const char *text,
                           size_t length, const void *context, void **data, struct error *err)
{
    struct document document;
    struct checker checker = {.document = &document, .context = context, .err = err};
    bool good = document_parse(&document, path, text, length, err);
    if (good && document.root == NULL) {
        document.root = document_new_item(&document, ITEM_MAPPING, (struct place){1, 1});
    }
    good = good && checker_write_record(&checker, shape, document.root);

    struct loaded *loaded = memory_alloc(1, sizeof *loaded);
    loaded->compiled = checker.compiled;
    loaded->compiled_count = checker.compiled_count;
    good = good && build(loaded, shape, &checker);
    buffer_free(&checker.plain);
    document_free(&document);
    if (!good) {
        loaded_free(loaded);
        return NULL;
    }
    *data = loaded->data;
    return loaded;
}

void loaded_free(struct loaded *loaded)
{
    if (loaded == NULL) {
        return;
    }
    if (loaded->data != NULL) {
        cyaml_free(&cyaml_settings, &loaded->top, loaded->data, 0);
    }
    for (size_t i = 0; i < loaded->compiled_count; i++) {
        expression_free(loaded->compiled[i].expression);
        template_free(loaded->compiled[i].text);
    }
    while (loaded->schemas != NULL) {
        struct schema *schema = loaded->schemas;
        loaded->schemas = schema->older;
        free(schema->fields);
        free(schema->entries);
        free(schema);
    }
    free(loaded->compiled);
    free(loaded);
}

/* A pipe will do too, but one that nobody writes to reads as empty. */
bool loader_read_file(const char *path, struct buffer *text, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    ssize_t count = fd >= 0 && fcntl(fd, F_SETFL, 0) == 0 ? 1 : -1;
    buffer_clear(text);
    while (count > 0 && text->length <= DOCUMENT_MAX_BYTES) {
        count = read(fd, buffer_reserve(text, READ_SIZE), READ_SIZE);
        text->length += count > 0 ? (size_t)count : 0;
    }
    file_close(&fd);
    if (count > 0) {
        return error_set(err, "%s: larger than %d KiB", path, DOCUMENT_MAX_BYTES / 1024);
    }
    return count == 0 || error_set_errno(err, "cannot read %s", path);
}

bool loader_is_path(const char *word)
{
    return strpbrk(word, "/.") != NULL;
}

const struct shape *loader_guess_shape(const struct shape *const *shapes, size_t count,
                                       const char *text, size_t length)
{
    struct document document;
    struct error ignored;
    const struct shape *best = shapes[0];
    size_t most = 0;
    const bool parsed =
        document_parse(&document, "", text, length, &ignored) && document.root != NULL;
    for (size_t i = 0; parsed && i < count; i++) {
        size_t known = 0;
        for (const struct field *field = shapes[i]->fields; field->key != NULL; field++) {
            known += item_find(document.root, field->key) != NULL;
        }
        best = known > most ? shapes[i] : best;
        most = known > most ? known : most;
    }
    document_free(&document);
    return best;
}
