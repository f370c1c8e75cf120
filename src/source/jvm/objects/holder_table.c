/* From a tree of holders to its table: which nodes get a row, and what their paths are called. */
#include "source/jvm/objects/holder_tree.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

/* Beside the largest nodes, each class keeps those that hold most of it, so that it can be looked
 * up. */
enum { LARGEST_NODES = 300, CLASS_NODES = 200, NODES_PER_CLASS = 3, MOST_ANCESTORS = 64 };

struct ranked_node {
    uint32_t node;
    double objects; /* with all below it */
    double bytes;
};

static int largest_first(const void *left, const void *right)
{
    const struct ranked_node *a = left;
    const struct ranked_node *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1)
                                : (a->node > b->node) - (a->node < b->node);
}

static struct ranked_node *rank(const struct holder_tree *tree, bool with_all_below)
{
    struct ranked_node *ranks = memory_alloc(tree->count, sizeof *ranks);
    for (size_t i = tree->count; i-- > 0;) {
        const struct holder_node *node = &tree->nodes[i];
        ranks[i] = (struct ranked_node){(uint32_t)i, ranks[i].objects + node->objects,
                                        ranks[i].bytes + node->bytes};
        if (with_all_below && node->step.parent != NO_NODE) {
            ranks[node->step.parent].objects += ranks[i].objects;
            ranks[node->step.parent].bytes += ranks[i].bytes;
        }
    }
    qsort(ranks, tree->count, sizeof *ranks, largest_first);
    return ranks;
}

static void choose_by_class(const struct holder_tree *tree, bool *is_chosen)
{
    struct ranked_node *ranks = rank(tree, false);
    uint8_t *taken = memory_alloc(tree->shapes->book->count, sizeof *taken);
    for (size_t i = 0, chosen = 0; i < tree->count && chosen < CLASS_NODES; i++) {
        if (taken[tree->nodes[ranks[i].node].class] < NODES_PER_CLASS) {
            taken[tree->nodes[ranks[i].node].class]++;
            chosen++;
            for (uint32_t node = ranks[i].node; node != NO_NODE;
                 node = tree->nodes[node].step.parent) {
                is_chosen[node] = true;
            }
        }
    }
    free(taken);
    free(ranks);
}

/* "Cache.entries", by the class that declares it. A static field's has its package too. */
static void name_field(const struct class_book *book, struct path_step step, char *text,
                       size_t size)
{
    const bool is_static = step.parent == NO_NODE;
    char field[CLASS_NAME_SIZE];
    uint64_t klass = book->items[step.holder].klass;
    bool is_named = false;
    for (int i = 0; i < MOST_ANCESTORS && klass != 0 && !is_named; i++) {
        is_named = class_field_name(book->vm, klass, step.offset, is_static, field, sizeof field);
        klass = is_named ? klass : vm_follow(book->vm, klass, "Klass::_super");
    }
    char spelled[CLASS_NAME_SIZE];
    char class[CLASS_NAME_SIZE];
    class_name(book->vm, is_named ? klass : book->items[step.holder].klass, spelled,
               sizeof spelled);
    class_names_respell(spelled, class, sizeof class);
    const char *simple = strrchr(class, '.') != NULL ? strrchr(class, '.') + 1 : class;
    const char *inner = strrchr(simple, '$');
    simple = inner != NULL && inner[1] >= 'A' && strstr(simple, "$$") == NULL ? inner + 1 : simple;
    snprintf(text, size, "%s%s.%s", is_static ? "static " : "", is_static ? class : simple,
             is_named ? field : "(hidden)");
}

static void name_step(const struct holder_tree *tree, const struct holder_node *node, char *text,
                      size_t size)
{
    if (node->label != 0) {
        text_copy(text, size, string_pool_get(&tree->labels, node->label - 1));
    } else if (node->step.offset == STEP_LOCAL || node->step.offset == STEP_ELEMENT) {
        text_copy(text, size, node->step.offset == STEP_LOCAL ? "(local variable)" : "[i]");
    } else {
        name_field(tree->shapes->book, node->step, text, size);
    }
}

/* The step to an array's element is named only at the end of a path. */
static void put_path(struct table *table, size_t row, size_t parent, const char *step,
                     struct buffer *text)
{
    buffer_clear(text);
    buffer_add_text(text, table_text_at(table, "root", parent));
    table_put_text(table, "root", row, buffer_text(text));
    const char *above = table_text_at(table, "path", parent);
    above = above != NULL ? above : "";
    size_t length = strlen(above);
    length -= text_equals(above, "[i]")         ? length
              : text_ends_with(above, " > [i]") ? strlen(" > [i]")
                                                : 0;
    buffer_clear(text);
    buffer_printf(text, "%.*s%s%s", (int)length, above, length > 0 ? " > " : "", step);
    table_put_text(table, "path", row, buffer_text(text));
    table_put(table, "parent", row, (double)parent);
}

void holder_tree_publish(const struct holder_tree *tree, struct table *table)
{
    struct class_book *book = tree->shapes->book;
    struct ranked_node *ranks = rank(tree, true);
    bool *is_chosen = memory_alloc(tree->count, sizeof *is_chosen);
    size_t *rows = memory_alloc(tree->count, sizeof *rows);
    struct buffer text = {0};
    choose_by_class(tree, is_chosen);
    for (size_t i = 0; i < tree->count && ranks[i].bytes > 0; i++) {
        const struct holder_node *node = &tree->nodes[ranks[i].node];
        if (i >= LARGEST_NODES && !is_chosen[ranks[i].node]) {
            continue;
        }
        const size_t row = rows[ranks[i].node] = table_add_row(table);
        char step[2 * CLASS_NAME_SIZE + 16];
        name_step(tree, node, step, sizeof step);
        if (node->step.parent == NO_NODE) {
            table_put_text(table, "root", row, step);
        } else {
            put_path(table, row, rows[node->step.parent], step, &text);
        }
        table_put_text(table, "step", row, step);
        if (node->objects > 0) {
            const uint32_t name = class_book_name(book, &book->items[node->class]);
            table_put_text(table, "class", row, string_pool_get(&book->names, name));
        }
        table_put(table, "objects", row, ranks[i].objects);
        table_put(table, "bytes", row, ranks[i].bytes);
        table_put(table, "own_bytes", row, node->bytes);
    }
    buffer_free(&text);
    free(rows);
    free(is_chosen);
    free(ranks);
}
