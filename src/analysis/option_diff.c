#include "analysis/option_diff.h"

#include "source/jvm/options/jvm_options.h"
#include "source/secrets.h"

#include <string.h>

/* Enough for any JVM, and a bound on the time that a made-up file can take. */
enum { MOST_FLAGS = 2048 };

static void set_flag(struct table *all, const char *side, const char *name, const char *value)
{
    size_t row = 0;
    if (!table_find_row(all, "name", name, &row)) {
        row = table_add_row(all);
        table_set_text(all, table_add_column(all, "name", UNIT_NONE, KIND_TEXT), row, name);
    }
    table_set_text(all, table_add_column(all, side, UNIT_NONE, KIND_TEXT), row, value);
}

static void add_options(struct table *all, const char *side, const char *options)
{
    for (struct string_view rest = string_view_of(options); rest.length > 0;) {
        const struct string_view option = jvm_options_take(&rest);
        char text[TEXT_MAX_SIZE];
        if (text_copy_bytes(text, sizeof text, option.at, option.length) > 0 &&
            !text_equals(text, OPTIONS_CUT_MARK)) {
            const char *value = NULL;
            const char *name = jvm_options_split(text, &value);
            set_flag(all, side, name, value);
        }
    }
}

static void add_flags(struct table *all, const char *side, const struct table *flags)
{
    for (size_t row = 0; row < flags->row_count && row < MOST_FLAGS; row++) {
        const char *name = table_text_at(flags, "name", row);
        const char *value = table_text_at(flags, "value", row);
        if (name != NULL && value != NULL) {
            set_flag(all, side, name, value);
        }
    }
}

static bool is_masked(const char *text)
{
    return text != NULL && strstr(text, SECRET_MASK) != NULL;
}

/* A side's flags table makes up for the -XX flags that its options have lost, but for no others. */
static bool may_be_lost(const char *name, const char *options, bool has_flags)
{
    return jvm_options_are_cut(options) && (name[0] == '-' || is_masked(name) || !has_flags);
}

bool option_diff_list(const struct analysis *a, const struct analysis *b, struct table *different,
                      struct table *unknown)
{
    const bool has_options = a->has_arguments && b->has_arguments;
    const bool has_flags = a->flags->row_count > 0 && b->flags->row_count > 0;
    const char *options_a = has_options ? analysis_identity(a, IDENTITY_ARGUMENTS) : "";
    const char *options_b = has_options ? analysis_identity(b, IDENTITY_ARGUMENTS) : "";
    struct table *all = table_new("flags");
    table_reset(all);
    table_reset(different);
    table_reset(unknown);
    add_options(all, "a", options_a);
    add_options(all, "b", options_b);
    if (has_flags) {
        add_flags(all, "a", a->flags);
        add_flags(all, "b", b->flags);
    }
    for (size_t row = 0; row < all->row_count; row++) {
        const char *name = table_text_at(all, "name", row);
        const char *in_a = table_text_at(all, "a", row);
        const char *in_b = table_text_at(all, "b", row);
        if (name == NULL) {
            continue;
        }
        const bool in_both = in_a != NULL && in_b != NULL;
        const bool is_unknown =
            in_both ? is_masked(name) || is_masked(in_a) || is_masked(in_b)
                    : may_be_lost(name, in_a == NULL ? options_a : options_b, has_flags);
        if (!is_unknown && in_both && text_equals(in_a, in_b)) {
            continue;
        }
        if (in_a != NULL) {
            set_flag(is_unknown ? unknown : different, "a", name, in_a);
        }
        if (in_b != NULL) {
            set_flag(is_unknown ? unknown : different, "b", name, in_b);
        }
    }
    if (jvm_options_are_cut(options_a) || jvm_options_are_cut(options_b)) {
        set_flag(unknown, "a", OPTIONS_CUT_MARK, NULL);
    }
    table_free(all);
    return has_options || has_flags;
}
