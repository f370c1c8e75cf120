#include "view/loader/loader.h"

#include "base/file.h"
#include "base/memory.h"
#include "view/loader/convert.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <yaml.h>

enum { READ_SIZE = 4096, LONGEST_NAME = 48 };

static const cyaml_config_t cyaml_settings = {.mem_fn = cyaml_mem, .flags = CYAML_CFG_NO_ALIAS};

static cyaml_schema_value_t top_of(const struct shape *shape)
{
    cyaml_schema_value_t top = shape->value;
    top.flags |= CYAML_FLAG_POINTER;
    return top;
}

static int add_scalar(yaml_document_t *out, const char *text)
{
    return yaml_document_add_scalar(out, NULL, (const yaml_char_t *)text, -1,
                                    YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

/* Returns its node. Keys that are only there to hold anchors are left out. */
static int add_item(yaml_document_t *out, const struct item *item)
{
    const int node = item->kind == ITEM_SCALAR ? add_scalar(out, item->text)
                     : item->kind == ITEM_LIST
                         ? yaml_document_add_sequence(out, NULL, YAML_FLOW_SEQUENCE_STYLE)
                         : yaml_document_add_mapping(out, NULL, YAML_FLOW_MAPPING_STYLE);
    bool good = node != 0;
    for (const struct item *child = item->first; good && child != NULL; child = child->next) {
        if (item->kind == ITEM_LIST) {
            good = yaml_document_append_sequence_item(out, node, add_item(out, child));
        } else if (child->field != NULL) {
            const int key =
                add_scalar(out, child->field->same_as != NULL ? child->field->same_as : child->key);
            good =
                key != 0 && yaml_document_append_mapping_pair(out, node, key, add_item(out, child));
        }
    }
    if (!good) {
        memory_exhausted();
    }
    return node;
}

static int take_output(void *text, unsigned char *bytes, size_t length)
{
    buffer_add(text, bytes, length);
    return 1;
}

/* libcyaml takes only text, so the document is written out again in its full form. */
static void *load_checked(const struct shape *shape, const struct document *document,
                          struct error *err)
{
    yaml_document_t out;
    yaml_emitter_t emitter;
    if (!yaml_document_initialize(&out, NULL, NULL, NULL, 1, 1) ||
        !yaml_emitter_initialize(&emitter)) {
        memory_exhausted();
    }
    struct buffer text = {0};
    add_item(&out, document->root);
    yaml_emitter_set_output(&emitter, take_output, &text);
    const cyaml_schema_value_t top = top_of(shape);
    void *data = NULL;
    const cyaml_err_t status =
        yaml_emitter_dump(&emitter, &out)
            ? cyaml_load_data(text.bytes, text.length, &cyaml_settings, &top, &data, NULL)
            : CYAML_ERR_OOM;
    yaml_emitter_delete(&emitter);
    buffer_free(&text);
    if (status == CYAML_ERR_OOM || status == CYAML_ERR_LIBYAML_PARSER_INIT) {
        memory_exhausted();
    }
    if (status != CYAML_OK) {
        error_set(err, "%s: libcyaml failed: %s", document->path, cyaml_strerror(status));
    }
    return data;
}

void *loader_load(const struct shape *shape, const char *path, const char *text, size_t length,
                  const void *context, struct error *err)
{
    struct document document;
    struct checker checker = {.document = &document, .context = context, .err = err};
    const bool parsed = document_parse(&document, path, text, length, err);
    if (parsed && document.root == NULL) {
        document.root = document_new_item(&document, ITEM_MAPPING, (struct place){1, 1});
    }
    void *data = parsed && checker_check(&checker, shape, document.root)
                     ? load_checked(shape, &document, err)
                     : NULL;
    if (data != NULL && !convert_record(&checker, shape, data, document.root)) {
        loader_free(shape, data);
        data = NULL;
    }
    document_free(&document);
    return data;
}

void loader_free(const struct shape *shape, void *data)
{
    if (data != NULL) {
        const cyaml_schema_value_t top = top_of(shape);
        convert_undo(shape, data);
        cyaml_free(&cyaml_settings, &top, data, 0);
    }
}

bool loader_check_name(const char *text, struct error *err)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '-' || text[length] == '_') {
        length++;
    }
    if (length == 0 || length > LONGEST_NAME || text[length] != '\0') {
        error_set(err, "'%s' cannot be a name", text);
        return error_advise(err, "use up to %d letters, digits, - and _", LONGEST_NAME);
    }
    return true;
}

char *loader_name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash != NULL ? slash + 1 : path;
    const char *dot = strrchr(file, '.');
    char name[LONGEST_NAME + 1];
    text_copy_bytes(name, sizeof name, file,
                    dot != NULL && dot > file ? (size_t)(dot - file) : strlen(file));
    return memory_copy_text(name);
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
    const struct shape *best = shapes[0];
    size_t most = 0;
    const bool parsed =
        document_parse(&document, "", text, length, IGNORED_ERROR) && document.root != NULL;
    for (size_t i = 0; parsed && i < count; i++) {
        size_t known = 0;
        for (size_t row = 0; shape_field(shapes[i], row) != NULL; row++) {
            const struct field *field = shape_field(shapes[i], row);
            known += item_find(document.root, field->key) != NULL;
        }
        best = known > most ? shapes[i] : best;
        most = known > most ? known : most;
    }
    document_free(&document);
    return best;
}
